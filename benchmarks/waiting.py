"""How long a user waits, beside another checkout: for a first run, an edit, and the defaults."""

import os
import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks import peers
from benchmarks.rows import Row, Settings
from benchmarks.timing import one_core
from simcore.pipeline.project import ROOT

SMALL_STUDY = "studies: {{small: {{kind: pressure, temperature: {}}}}}"

# Given a checkout and a folder of its own, gives a function that takes one measurement.
Trial = Callable[[Path, Path], Callable[[], float]]


def rows(settings: Settings) -> Iterator[Row]:
    with one_core():
        yield _compare("the first `simcore evolve`", _first_evolve, settings)
        yield _compare("one number changed, to the new report", _edit, settings)


def default_studies(settings: Settings) -> Iterator[Row]:
    """The processor time of the other checkout's default studies, on all the cores."""
    config = settings.peers.get(peers.SIMCORE, ROOT) / "config" / "config.yaml"

    def trial(root: Path, folder: Path) -> Callable[[], float]:
        numbers = count()

        def run(*arguments: str) -> float:
            (fresh := folder / str(next(numbers))).mkdir()
            before = _processor_seconds()
            _snakemake(root, fresh, "--configfile", str(config), *arguments)
            return _processor_seconds() - before

        run("--until", "compile")
        return run

    yield _compare("the default studies, processor time", trial, settings)


def _first_evolve(root: Path, folder: Path) -> Callable[[], float]:
    (folder / "two.csv").write_text("x,y,vx,vy\n2,5,1,0\n7,5,-1,0\n")
    command, numbers = ["simcore", "evolve", "two.csv", "--box", "10", "--time", "3"], count()
    return lambda: _module(root, folder, command, NUMBA_CACHE_DIR=str(folder / str(next(numbers))))


def _edit(root: Path, folder: Path) -> Callable[[], float]:
    temperatures = count(1)

    def run() -> float:
        (folder / "small.yaml").write_text(SMALL_STUDY.format(next(temperatures)))
        return _snakemake(root, folder, "--configfile", "small.yaml")

    run()
    return run


def _compare(case: str, trial: Trial, settings: Settings) -> Row:
    roots = [ROOT, *filter(None, [settings.peers.get(peers.SIMCORE)])]
    with TemporaryDirectory() as ours, TemporaryDirectory() as theirs:
        runs = [
            trial(root, Path(folder)) for root, folder in zip(roots, (ours, theirs), strict=False)
        ]
        seconds = [[run() for run in runs] for _ in range(settings.repeats)]
    first, *other = zip(*seconds, strict=True)
    return Row(case, None, "s", first, other[0] if other else (), peers.SIMCORE)


def _snakemake(root: Path, folder: Path, *arguments: str) -> float:
    cores = str(len(os.sched_getaffinity(0)))
    return _module(
        root, folder, ["snakemake", "-s", str(root / "Snakefile"), "--cores", cores, *arguments]
    )


def _module(root: Path, folder: Path, command: list[str], **variables: str) -> float:
    """The seconds that `python -m` takes, with the simcore in `root`."""
    start, environment = perf_counter(), os.environ | variables | {"PYTHONPATH": str(root)}
    done = subprocess.run(
        [sys.executable, "-m", *command],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise peers.PeerError(f"{' '.join(command)} failed in {root}: {done.stderr[-2000:]}")
    return perf_counter() - start


def _processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime
