rule plot:
    """A study's figures and films. Which of them apply depends on what it sweeps."""
    input:
        SUMMARY,
        task=JOBS.plot_task,
    output:
        report(
            directory(FIGURES),
            patterns=["{figure}.png", "{figure}.gif", "{figure}.mp4"],
            caption="../report/figure.rst",
            category="{study}",
            labels={"result": "{figure}"},
        ),
    log:
        "logs/plot/{study}.log",
    resources:
        mem_mb=4000,
        runtime=15,
    params:
        captions=JOBS.captions,
    shell:
        python("plot", "{input.task:q}")
