"""Whether a flow is refined, and about how many particles and steps it then takes."""

import math
from collections.abc import Collection
from typing import NamedTuple

from simcore import limits
from simcore.config import pumping
from simcore.config.amount import THREADS, choose_amount
from simcore.config.experiment import Experiment
from simcore.engines.dsmc import spec
from simcore.errors import InputError
from simcore.model.faces import Vessel
from simcore.model.geometry import FACES
from simcore.model.passage import open_area, open_bounds
from simcore.model.setup import Setup
from simcore.studies.flow.bodies import in_fast_stream
from simcore.theory.scales import Scales

REFINED_FROM = 150_000  # particles on uniform cells
# The share of the settling time that is spent on the first grid. Then, for each coarse grid, its
# refinement relative to the last grid's, and its share.
FIRST_GRID = 1 / 8
COARSE_GRIDS = ((1 / 8, 1 / 8), (1 / 4, 1 / 8), (1 / 4, 1 / 8), (1 / 2, 1 / 2))
_UNIFORM_KEYS = (
    "cell_size", "time_step", "weight", "particles", "oversampling", "cell_axes", "subcells",
    "file",
)  # fmt: skip
# Particles per volume, over those of a planar gas that resolves its free path.
_VESSEL_FILLING, _RING_FILLING = 0.4, 1.5
_STEPS_PER_PATH, _FEWEST_STEPS, _MOST_STEPS = 40, 2000, 12_000


class RefinedSize(NamedTuple):
    particles: float
    steps: float  # that are measured, at least


def choose_refinement(point: Experiment, asked: float | None) -> float | None:
    """The point's refinement, or None for uniform cells. It sets the keys that follow from that.

    A refined flow starts with few particles, and finds as it runs how many it needs.
    """
    written = set(point.model_fields_set)
    if (reason := _why_uniform(point, written)) and asked:
        raise InputError("refinement", f"{reason}: leave `refinement` out")
    if reason or asked == 0 or point.free_molecular:
        return None
    trial = point.model_copy(update={"particles": spec.FEWEST})
    choose_amount(trial)
    if point.box and "weight" in trial.model_fields_set:  # a density leaves the particles open
        scales = trial.start_without_obstacles().scales
        setup = point.setup(scales)
        if not asked and pumping.is_rare_chamber(point, scales, setup):
            return None
        needs_zones = point.axisymmetric or Vessel.among(setup.walls)
        if not (
            asked or needs_zones or point.spec.particles_for(point, scales, setup) > REFINED_FROM
        ):
            return None
        filled = spec.flow_scales(point, scales, setup).particles / scales.particles
        point.particles, asked = math.ceil(spec.FEWEST / filled), asked or 1.0
    if asked and "threads" not in written:
        point.threads = THREADS
    return asked


def _why_uniform(point: Experiment, written: Collection[str]) -> str:
    """The reason that the point cannot have a refined grid, if there is one."""
    is_open = point.open_faces() or any(it.is_open for it in point.given_walls().values())
    if point.engine != "dsmc" or not (is_open or point.exchanging_key):
        return "only a flow on `dsmc` through an open face, or onto a pump, can be refined"
    if key := next((it for it in _UNIFORM_KEYS if it in written and getattr(point, it)), None):
        return f"`{key}` asks for uniform cells, weight and step"
    if point.gravity.chosen() or any(wall.piston for wall in point.given_walls().values()):
        return "a flow with gravity or a piston cannot be refined"
    return ""


def refined_size(point: Experiment, scales: Scales, setup: Setup, refinement: float) -> RefinedSize:
    """Estimate from the gas that must resolve its free path: round the bodies, or by the inlets."""
    path, axes = spec.flow_scales(point, scales, setup).free_path, setup.varying_axes
    sides = [scales.box[axis] / path for axis in axes]
    volume, length = math.prod(sides), max(sides)  # in free paths
    if setup.obstacles and in_fast_stream(setup, scales):
        length = min(length, max(shape.chord for shape in setup.obstacles.values()) / path)
        volume = min(volume, 2 * length ** len(axes) + 100 * length ** (len(axes) - 1))
    elif setup.obstacles and len(setup.feeds) < len(setup.reservoirs):  # as in a nozzle
        inlet = _inlet_area(scales, setup) / path ** (len(axes) - 1)
        volume = min(volume, 2 * inlet ** (len(axes) / (len(axes) - 1)))
    densest = max((it.number_density for it in setup.feeds), default=0.0)
    for face, vessel in Vessel.among(setup.walls).items():
        own = _vessel_volume(scales, setup, face, vessel.depth) / path ** len(axes)
        volume += _VESSEL_FILLING * own * vessel.number_density / densest
    volume *= _RING_FILLING if scales.axisymmetric else 1.0
    wanted = spec.FEWEST_PER_CELL * volume / spec.CELL_IN_PATHS ** len(axes)
    particles = max(
        min(wanted, max(spec.MOST_REFINED, wanted / spec.WIDEST_REFINED[len(axes)] ** len(axes))),
        spec.FEWEST,
    )
    steps = min(max(_STEPS_PER_PATH * length, _FEWEST_STEPS), _MOST_STEPS)
    particles *= refinement ** len(axes)
    require_affordable(particles, refinement, len(axes))
    return RefinedSize(max(particles, spec.FEWEST_COARSE), steps * max(refinement, 0.5))


def require_affordable(particles: float, refinement: float, axes: int) -> None:
    if particles > limits.PARTICLES:
        most = refinement * (0.8 * limits.PARTICLES / particles) ** (1 / axes)
        remedy = f", or accept the errors of `refinement: {most:.1g}`" * (most > 0.25)
        raise InputError(
            "refinement",
            f"the flow needs about {particles:.1g} particles even on a refined grid, and the limit "
            f"is {limits.PARTICLES:,}: thin the gas, or make the set-up smaller{remedy}",
        )


def _inlet_area(scales: Scales, setup: Setup) -> float:
    """The area of the faces that feed the box and no obstacle covers, along the axes that vary."""
    box, area = scales.box, 0.0
    for face in (face for face, it in setup.reservoirs.items() if it.number_density):
        low, high = open_bounds(setup, box, face)
        depth = math.prod(side for axis, side in enumerate(box) if axis not in setup.varying_axes)
        area += (
            open_area(setup, box, face)
            / depth
            / setup.geometry.ring_factor((low[1] + high[1]) / 2, box)
        )
    return area


def _vessel_volume(scales: Scales, setup: Setup, face: str, depth: float) -> float:
    """The volume of the vessel at a `face`, along the axes that vary."""
    (low, high), volume = open_bounds(setup, scales.box, face), depth
    for axis in (axis for axis in setup.varying_axes if axis != FACES[face][0]):
        sides = [it for it in FACES if FACES[it][0] == axis and not setup.is_symmetry_plane(it)]
        volume *= high[axis] - low[axis] + depth * len(sides)
    return volume
