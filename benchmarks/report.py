"""The table, the CSV file and the scaling plot."""

import os
import platform
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import TypeAlias

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from benchmarks.rows import Row
from simcore.storage.atomic import atomic_path

# The rows so far, by the name of their group.
Results: TypeAlias = dict[str, list[Row]]

HEADINGS = (
    "Group",
    "Case",
    "N",
    "Unit",
    "Ours",
    "Against",
    "Peer",
    "Ratio (range)",
    "Check",
)
PLOTTED_GROUPS = ("edmd-2d", "edmd-3d", "dsmc")


def hardware() -> dict[str, str]:
    """The machine and the software that the figures belong to."""
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return {
        "processor": models[0] if models else platform.machine(),
        "cores": str(len(os.sched_getaffinity(0))),
        "memory": f"{memory / 2**30:.0f} GiB",
        "python": platform.python_version(),
        **{package: version(package) for package in ("simcore", "numba", "numpy")},
    }


def table_head() -> str:
    return f"{_line(HEADINGS)}\n{_line(['---'] * len(HEADINGS))}"


def table_line(group: str, row: Row) -> str:
    ratio = ""
    if row.ratios:
        ratio = f"{median(row.ratios):.2f} ({min(row.ratios):.2f}–{max(row.ratios):.2f})"
    particles = f"{row.particles:,}" if row.particles else ""
    ours, peer = (f"{median(side):.4g}" if side else "" for side in (row.ours, row.peer))
    measured = [row.unit, ours, row.against, peer, ratio]
    return _line([group, row.case, particles, *measured, row.check + " (failed)" * (not row.sound)])


def save(results: Results, machine: dict[str, str], folder: Path) -> None:
    """Write `table.md` and `results.csv`."""
    lines = [table_line(group, row) for group, rows in results.items() for row in rows]
    described = "; ".join(f"{name}: {value}" for name, value in machine.items())
    with atomic_path(folder / "table.md") as path:
        path.write_text("\n".join([table_head(), *lines, "", described, ""]), encoding="utf-8")
    records = [_record(group, row) | machine for group, rows in results.items() for row in rows]
    with atomic_path(folder / "results.csv") as path:
        pd.DataFrame(records).astype({"particles": "Int64"}).to_csv(path, index=False)


def save_plot(results: Results, folder: Path) -> None:
    """Write `scaling.png`: speed against N, with a panel for each group that has a peer code."""
    groups = [group for group in PLOTTED_GROUPS if results.get(group)]
    if not groups:
        return
    with sns.axes_style("whitegrid"):
        figure = Figure(figsize=(5.5 * len(groups), 4.2), layout="constrained")
        panels = figure.subplots(1, len(groups), squeeze=False)[0]
        for group, axes in zip(groups, panels, strict=True):
            unit = results[group][0].unit
            points = [
                {"N": row.particles, "speed": speed, "case": row.case, "code": code}
                for row in results[group]
                if row.unit == unit
                for code, speeds in (("simcore", row.ours), (row.against, row.peer))
                for speed in speeds
            ]
            sns.lineplot(
                pd.DataFrame(points),
                x="N",
                y="speed",
                hue="case",
                style="code",
                markers=True,
                palette="colorblind",
                estimator="median",
                errorbar=("pi", 100),
                err_style="bars",
                ax=axes,
            )
            axes.set(xscale="log", yscale="log", xlabel="particles", ylabel=unit, title=group)
            axes.yaxis.set(
                major_locator=LogLocator(subs=(1, 2, 5)), minor_formatter=NullFormatter()
            )
            axes.yaxis.set_major_formatter("{x:g}")
            sns.move_legend(axes, "upper left", bbox_to_anchor=(1, 1), frameon=False)
        with atomic_path(folder / "scaling.png") as path:
            figure.savefig(path, format="png", dpi=120)


def _line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _record(group: str, row: Row) -> dict[str, object]:
    record: dict[str, object] = {
        "group": group,
        "case": row.case,
        "particles": row.particles,
        "unit": row.unit,
        "against": row.against,
        "repeats": len(row.ours),
    }
    for name, values in (("ours", row.ours), ("peer", row.peer), ("ratio", row.ratios)):
        for suffix, summary in (("", median), ("_min", min), ("_max", max)):
            record[name + suffix] = summary(values) if values else None
    return record | {"check": row.check, "sound": row.sound}
