"""The moment on each obstacle about its chosen point, and a body's moment coefficients."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from simcore.config.columns import Column
from simcore.config.experiment import Experiment
from simcore.measure.wording import measured_in
from simcore.model.bodies.reference import Surroundings
from simcore.model.bodies.shape import original
from simcore.model.geometry import AXES
from simcore.model.setup import Setup
from simcore.model.values import Vector
from simcore.studies.flow.bodies import Body
from simcore.theory.scales import Scales


def moment_axes(point: Experiment, setup: Setup) -> str:
    """The axes about which there may be a moment. There is none in equilibrium."""
    if not setup.driven or point.axisymmetric:
        return ""
    return "xyz" if setup.geometry.axes == 3 else "z"


def moment_columns(point: Experiment, setup: Setup, bodies: Mapping[str, Body]) -> Iterator[Column]:
    for name in point.obstacles or ():
        for quantity in ("moment", "moment_coefficient")[: 1 + (name in bodies)]:
            for axis in moment_axes(point, setup):
                yield f"{quantity}_{name}_{axis}", f"obstacles.{name}"


def moment_reader(point: Experiment, setup: Setup, scales: Scales) -> Callable[[Any], Any]:
    """A function that reads an engine's running totals of `moment_NAME_x` to `_z`.

    They include an obstacle's copies and, as its drag does, their mirror images in a stream.
    """
    import numpy as np

    around, axes = Surroundings.of(setup, scales.box), moment_axes(point, setup)
    groups: dict[tuple[str, tuple[tuple[int, float], ...]], list[str]] = defaultdict(list)
    for copy, shape in setup.obstacles.items() if axes else ():
        groups[original(copy), tuple(around.mirrors(shape) * any(around.stream))].append(copy)
    pivots = {}
    for name, keys in (point.obstacles or {}).items():
        own = (keys.moment_about or Vector()).parts(3, "moment_about")
        pivots[name] = np.subtract(keys.shape_keys()[1].placed(own), point.origin)

    def read(sim: Any) -> dict[str, float]:
        totals: dict[str, float] = defaultdict(float)
        if groups:
            pushes, twists = sim.obstacle_momentum, sim.obstacle_angular_momentum((0, 0, 0))
        for (name, mirrors), copies in groups.items():
            force = np.append(sum(pushes[copy] for copy in copies), 0.0)[:3]
            moment = sum(twists[copy] for copy in copies)
            for axis, plane in mirrors:
                unit = np.eye(3)[axis]
                image = force * (1 - 2 * unit)
                moment = 2 * moment * unit + np.cross(2 * plane * unit, image)
                force = force + image
            moment = moment - np.cross(pivots[name], force)
            for about in axes:
                totals[f"moment_{name}_{about}"] += moment[AXES.index(about)]
        return dict(totals)

    return read


def moment_coefficients(
    name: str, means: Mapping[str, Any], force: float, length: float
) -> dict[str, Any]:
    """A body's columns, given the reference `force` and `length`. An earlier run may have none."""
    found = {
        f"moment_coefficient_{name}_{ending}": means[column] / (force * length)
        for axis in AXES
        for ending in (axis, f"{axis}_error")
        if (column := f"moment_{name}_{ending}") in means
    }
    return found and found | {f"reference_length_{name}": length}


def moment_in_words(row: Mapping[str, Any], name: str) -> str:
    """A sentence on the moments that differ from 0 by three errors, after a space; or nothing."""
    parts = [
        f"{measured_in(row, column)} about {axis} "
        f"(coefficient {measured_in(row, f'moment_coefficient_{name}_{axis}')})"
        for axis in AXES
        if (column := f"moment_{name}_{axis}") in row
        if abs(row[column]) > 3 * row[f"{column}_error"]
    ]
    return f" Its moment is {', and '.join(parts)}." * bool(parts)
