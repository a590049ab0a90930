"""Compile an engine's kernels once, so that the jobs that follow find them in the cache."""

from pathlib import Path

from simcore.engines import engine_class
from simcore.initial import gas


def compile_kernels(output: Path) -> None:
    """`output` is named for an engine or "growth", and a dimension: "edmd-2d"."""
    name, dimensions = output.name.removesuffix("d").rsplit("-", 1)
    if name == "growth":
        gas(64, packing_fraction=0.4, dimensions=int(dimensions), placement="compressed")
    else:
        sim = engine_class(name)(gas(64, dimensions=int(dimensions)))
        sim.advance(1.0)
        sim.reverse()
        sim.advance(1.0)
        sim.log10_distances(sim)
    output.touch()
