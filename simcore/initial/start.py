"""The initial condition of a run and its scales. A generated one is planned without numpy."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import TypeAdapter

from simcore import initial, limits
from simcore.errors import InputError
from simcore.initial.plan import GasPlan
from simcore.initial.planning import plan_gas
from simcore.model.bodies.reference import require_bodies_inside
from simcore.model.magnitudes import require_representable
from simcore.model.revisions import Standing
from simcore.model.setup import Setup, parts_from_json
from simcore.storage.digests import digest
from simcore.storage.memo import memoised
from simcore.storage.sources import package_fingerprint
from simcore.theory.mixtures import MassGroup, mixing_factor
from simcore.theory.scales import Scales

if TYPE_CHECKING:
    from simcore.model.state import State

_SHARED_START_PARTICLES = 1_000_000
_MASS_GROUPS = 200


@dataclass(frozen=True)
class Start:
    """An initial condition, which a seed turns into a state."""

    source: Literal["gas", "point_gas", "read_state"]
    arguments: dict[str, Any]  # for that function, with any obstacles as JSON
    scales: Scales
    temperature: float  # at the start; the scales have the one to which walls bring the gas
    species: dict[str, int]  # how many particles each has, in the order of the state's rows
    may_grow: bool = False  # placing the particles may need the growing EDMD
    digest: str = ""  # of the file
    reader: Standing | None = None  # of the file
    own_columns: tuple[str, ...] = ()  # the arguments that the file overrules
    file_bytes: int = 0
    drift_temperature: float = 0.0  # what a file's drift would add to the temperature, as heat
    named: tuple[str, ...] = ()  # the species that have results of their own

    def state(self, seed: Sequence[int], **changes: Any) -> State:
        """Make the state. `changes` replace arguments of a generated gas, but not of a file."""
        if self.source != "read_state":
            arguments = _with_shapes(self.arguments) | changes
            gas: State = getattr(initial, self.source)(**arguments, seed=seed)
            if self.source == "gas" or not self.scales.layered:
                return gas
            margin = self.scales.diameter / 2 * ~gas.periodic
            return gas.replace(positions=margin + gas.positions * (1 - 2 * margin / gas.box))
        from simcore.files import read_state

        if digest(self.arguments["path"]) != self.digest:
            raise ValueError(f"{self.arguments['path']} changed while this job waited: run again")
        return read_state(**self.arguments, seed=seed)


def _with_shapes(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {**arguments, "obstacles": parts_from_json(arguments.get("obstacles", {}))}


def among_obstacles(start: Start, setup: Setup) -> Start:
    """Place a generated gas around the obstacles, or check that a file's gas is clear of them."""
    require_bodies_inside(setup, start.scales.box)
    scales, shapes = start.scales, setup.to_json()["obstacles"]
    if start.source != "read_state":
        arguments = start.arguments | {"obstacles": shapes}
        placed = generated_start(arguments, scales.excludes_volume, scales.weight)
        return replace(placed, scales=scales)

    def check() -> bytes:
        from simcore.model.bodies.primitives import require_clear

        require_clear(start.state([1]), setup.obstacles, scales.excludes_volume)
        return b"clear"

    remembered([start.digest, start.arguments, shapes, scales.excludes_volume], check)
    # Obstacles turn a drift into heat, so the drift enters the time scales too.
    heat = scales.temperature + start.drift_temperature
    return replace(start, scales=scales._replace(temperature=heat))


def remembered(inputs: list[Any], compute: Callable[[], bytes], module: str = __file__) -> bytes:
    """Cache a result on disk, for these inputs and the code that `module` imports."""
    return memoised(json.dumps([*inputs, package_fingerprint(Path(module))]).encode(), compute)


def generated_start(arguments: dict[str, Any], excludes_volume: bool, weight: float) -> Start:
    """Describe a generated gas. DSMC shares the hard-particle engines' start where it can."""
    small = weight == 1 and arguments["particles"] <= _SHARED_START_PARTICLES
    small = small and "axisymmetric" not in arguments
    plan = cached_plan(arguments, excludes_volume or (small and _fits(arguments)))
    counts = dict(zip(plan.names, plan.counts, strict=True))
    temperature = arguments["temperature"]
    if any(plan.temperatures):
        pairs = zip(plan.counts, plan.temperatures, strict=True)
        temperature = math.fsum(n * (own or temperature) for n, own in pairs) / plan.particles
    scales = _scales(plan, excludes_volume, weight)._replace(temperature=temperature)
    named = _named_species(arguments.get("species") or ())
    start = Start("point_gas", arguments, scales, temperature, counts, named=named)
    return replace(start, source="gas", may_grow=plan.may_grow) if plan.excludes_volume else start


def cached_plan(arguments: dict[str, Any], excludes_volume: bool) -> GasPlan:
    """The plan at a temperature of 1, which all the points of a sweep over temperature share."""
    return _plan(json.dumps(arguments | {"temperature": 1.0}), excludes_volume)


@lru_cache(maxsize=4096)
def _plan(arguments: str, excludes_volume: bool) -> GasPlan:
    return plan_gas(**_with_shapes(json.loads(arguments)), excludes_volume=excludes_volume)


def _named_species(names: Collection[str]) -> tuple[str, ...]:
    return tuple(filter(None, names)) if len(names) <= limits.NAMED_SPECIES else ()


def _fits(arguments: dict[str, Any]) -> bool:
    with suppress(InputError):
        return bool(cached_plan(arguments, excludes_volume=True))
    return False


@lru_cache(maxsize=64)
def _scales(plan: GasPlan, excludes_volume: bool, weight: float) -> Scales:
    def mean(values: Sequence[float]) -> float:
        pairs = zip(plan.counts, values, strict=True)
        return float(sum(count * value for count, value in pairs) / plan.particles)

    m1, m2, m3 = ([plan.moment(k, power) for k in range(len(plan.counts))] for power in (1, 2, 3))
    groups = list(map(MassGroup, plan.counts, plan.masses, m1, m2))
    return Scales(
        particles=plan.particles,
        box=plan.box,
        periodic=plan.periodic,
        packing_fraction=plan.packing_fraction,
        temperature=plan.temperature,
        moments=(mean(m1), mean(m2), mean(m3)),
        mass=mean([mass**-0.5 for mass in plan.masses]) ** -2,
        equal=plan.equal_radii and len(set(plan.masses)) == 1,
        excludes_volume=excludes_volume,
        weight=weight,
        mixing=mixing_factor(groups, plan.dimensions),
    )


def _mass_groups(state: State) -> list[MassGroup]:
    """Group the particles by mass, coarsely enough to sum over every pair of groups."""
    import numpy as np

    logs = np.log(state.mass / state.mass.min())
    group = np.rint(logs * (_MASS_GROUPS / (logs.max() or 1.0))).astype(np.int64)
    counts, *sums = (
        np.bincount(group, each) for each in (None, state.mass, state.radius, state.radius**2)
    )
    rows = np.column_stack([counts, *sums])[counts > 0].tolist()
    return [MassGroup(count, *(total / count for total in totals)) for count, *totals in rows]


def file_start(arguments: dict[str, Any], excludes_volume: bool, weight: float) -> Start:
    """Describe the gas in a file. Reading is costly, so each version of a file is read once."""
    path = Path(arguments["path"])
    try:
        status = path.stat()
        version = f"{path.resolve()} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"
        return _cached_file_start(json.dumps(arguments), version, excludes_volume, weight)
    except OSError as error:
        raise InputError("file", f"cannot read {path.absolute()}: {error.strerror}") from None
    except ValueError as error:
        raise InputError("file", str(error)) from None


@lru_cache(maxsize=256)
def _cached_file_start(key: str, version: str, excludes_volume: bool, weight: float) -> Start:
    adapter = TypeAdapter(Start)

    def read() -> bytes:
        start = _read_start(json.loads(key), excludes_volume, weight)
        return adapter.dump_json(start, warnings=False)

    return adapter.validate_json(remembered([key, version, excludes_volume, weight], read))


def _read_start(arguments: Any, excludes_volume: bool, weight: float) -> Start:
    import numpy as np

    from simcore.files import read_state, read_with_standing

    read_digest = digest(arguments["path"])
    wraps = arguments.get("periodic")
    if isinstance(wraps, list) and not wraps[2]:  # only the file knows whether there is a z axis
        arguments["periodic"] = None
        arguments["periodic"] = wraps[: read_state(**arguments).dimensions]
    state, reader = read_with_standing(**arguments)
    require_representable(
        state.box.max(), float(np.abs(state.velocities).max()), state.mass.max(), state.dimensions
    )
    if excludes_volume:
        from simcore.engines.kernels.overlaps import require_no_overlap

        try:
            require_no_overlap(state)
        except ValueError as error:
            raise ValueError(f"{arguments['path']}: {error}") from None
    m1, m2, m3 = (float((state.radius**power).mean()) for power in (1, 2, 3))
    scales = Scales(
        particles=len(state),
        box=tuple(state.box.tolist()),
        periodic=tuple(state.periodic.tolist()),
        packing_fraction=state.packing_fraction,
        temperature=state.temperature,
        moments=(m1, m2, m3),
        mass=float((state.mass**-0.5).mean() ** -2),
        equal=bool(all(values.min() == values.max() for values in (state.radius, state.mass))),
        excludes_volume=excludes_volume,
        weight=weight,
        mixing=mixing_factor(_mass_groups(state), state.dimensions),
    )
    drift_heat = float(state.mass.sum() * (state.drift @ state.drift))
    given = (key for key in ("radius", "mass") if key in arguments)
    names = dict.fromkeys(() if state.species is None else state.species.tolist())
    return Start(
        "read_state",
        arguments,
        scales,
        state.temperature,
        {"all": len(state)},
        digest=read_digest,
        reader=reader,
        own_columns=tuple(key for key in given if np.any(getattr(state, key) != arguments[key])),
        drift_temperature=drift_heat / max(state.degrees_of_freedom, 1),
        file_bytes=Path(arguments["path"]).stat().st_size,
        named=_named_species(names),
    )
