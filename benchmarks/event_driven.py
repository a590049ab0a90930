"""The event-driven engines: beside their peers, on uneven gases, and beside each other."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import simcore
from benchmarks import peers
from benchmarks.rows import Row, Settings
from benchmarks.timing import (
    Runner,
    Sample,
    compare_rates,
    interleave,
    one_core,
    settling_collisions,
    time_engine,
)
from simcore.engines.base import Engine
from simcore.model.state import State
from simcore.theory import kinetic

SPEED = "M collisions/s"
COST = "ns/collision"

# The sizes between which the growth of the cost per collision is measured.
GROWTH_FROM, GROWTH_TO = 10_000, 1_000_000

# Above these packings the start may stay crystalline, and the fluid's collision rate is no check.
FLUID_UP_TO = {2: 0.5, 3: 0.4}

# The first window is short even for the largest and densest gas. Later ones adapt.
FIRST_DURATION = 1e-3

# Heating and losses balance near a temperature of 1, at which the peer starts.
SHEAR: dict[str, Any] = {"restitution": 0.99, "shear_rate": 0.14}

Driver = Callable[[Path, State], AbstractContextManager[peers.Advance]]
DISK_CODES: dict[str, Driver] = {
    peers.GRAPHICAL_EDMD: peers.graphical_edmd,
    peers.SMALLENBURG_2D: peers.smallenburg,
}


def disks(settings: Settings) -> Iterator[Row]:
    """Periodic disks beside other codes, and the growth of the cost with their number."""
    with one_core():
        for packing in settings.packings_or(0.05, 0.3, 0.7):
            small = None
            for particles in settings.sizes_or(1_000, 10_000, 100_000, 1_000_000):
                start = simcore.gas(particles, packing_fraction=packing, periodic=True)
                engine = simcore.EDMD(start)
                ours = _settled(engine, settings)
                yield from _races(engine, ours, DISK_CODES, settings)
                if particles == GROWTH_FROM:
                    small = ours
                if particles == GROWTH_TO and small is not None:
                    case, against = f"growth, packing {packing:g}", f"N = {GROWTH_FROM:,}"
                    yield _relative_cost(case, particles, ours, small, against, settings)


def sheared(settings: Settings) -> Iterator[Row]:
    """Inelastic disks under shear, beside Graphical-EDMD."""
    name = peers.GRAPHICAL_EDMD_SHEAR
    for particles in settings.sizes_or(10_000):
        start, rival = simcore.gas(particles, packing_fraction=0.3, periodic=True), None
        engine = simcore.EDMD(start.with_shear(SHEAR["shear_rate"]), **SHEAR)
        with one_core(), ExitStack() as stack:
            if name in settings.peers:  # from the start, as later our images have an offset
                peer = peers.graphical_edmd(settings.peers[name], start, **SHEAR)
                rival = Runner(stack.enter_context(peer), settings.window, FIRST_DURATION)
                rival.warm_up(settling_collisions(particles))
            ours, theirs = interleave(settings.repeats, _settled(engine, settings), rival)
        check, sound = compare_rates(ours, theirs, enskog_rate(start), theory_holds=False)
        speeds = _speeds(ours), _speeds(theirs)
        yield Row("packing 0.3", particles, SPEED, *speeds, name, check=check, sound=sound)


def spheres(settings: Settings) -> Iterator[Row]:
    """Periodic spheres beside Smallenburg's code."""
    with one_core():
        for packing in settings.packings_or(0.3, 0.49):
            for particles in settings.sizes_or(10_000, 100_000):
                start = simcore.gas(
                    particles, packing_fraction=packing, dimensions=3, periodic=True
                )
                engine = simcore.EDMD(start)
                ours = _settled(engine, settings)
                yield from _races(engine, ours, {peers.SMALLENBURG: peers.smallenburg}, settings)


def uneven(settings: Settings) -> Iterator[Row]:
    """Very unequal disks, and a start in one corner, beside the uniform gas between walls."""
    with one_core():
        for particles in settings.sizes_or(10_000):
            settled = partial(_settled_gas, particles, settings)
            compare = partial(_relative_cost, against="uniform gas", settings=settings)
            for packing in settings.packings_or(0.3):
                uniform = settled(packing_fraction=packing)
                for shares, share in (("equal numbers", 1 / 2), ("equal areas", 1 / (1 + 20**2))):
                    species = {
                        "big": {"radius": 10.0, "share": share},
                        "small": {"radius": 0.5, "share": 1 - share},
                    }
                    mixture = settled(packing_fraction=packing, species=species)
                    case = f"radii 1:20, {shares}, packing {packing:g}"
                    yield compare(case, particles, mixture, uniform)
            for packing in settings.packings_or(0.1):
                uniform = settled(packing_fraction=packing)
                corner = simcore.gas(particles, packing_fraction=packing, placement="corner")
                case = f"corner start, packing {packing:g}"
                yield compare(case, particles, partial(_expansion, corner), uniform)


def lattice(settings: Settings) -> Iterator[Row]:
    """`Lattice` beside `EDMD`, between walls."""
    with one_core():
        for packing in settings.packings_or(0.05, 0.3, 0.7):
            for particles in settings.sizes_or(1_000):
                start = simcore.gas(particles, packing_fraction=packing)
                runs = [
                    _settled(engine(start), settings) for engine in (simcore.Lattice, simcore.EDMD)
                ]
                ours, peer = interleave(settings.repeats, *runs)
                # Walls raise the rate above that of the bulk fluid.
                check, sound = compare_rates(ours, peer, enskog_rate(start), theory_holds=False)
                yield Row(
                    f"packing {packing:g}",
                    particles,
                    SPEED,
                    _speeds(ours),
                    _speeds(peer),
                    against="EDMD",
                    check=check,
                    sound=sound,
                )


def enskog_rate(state: State) -> float:
    """Pair collisions per unit time in a bulk fluid of the equal particles of `state`."""
    packing, dimensions = state.packing_fraction, state.dimensions
    # The pair correlation at contact: Henderson's for disks, Carnahan and Starling's for spheres.
    contact = (1 - (7 / 16 if dimensions == 2 else 1 / 2) * packing) / (1 - packing) ** dimensions
    density, radius, mass = len(state) / state.volume, state.radius[0], state.mass[0]
    dilute = kinetic.collision_rate(density, radius, state.temperature, mass, dimensions)
    return float(len(state) / 2 * contact * dilute)


def _dense(state: State) -> bool:
    return state.packing_fraction > FLUID_UP_TO[state.dimensions]


def _settled(engine: Engine, settings: Settings) -> Runner:
    start = engine.state
    runner = Runner(partial(time_engine, engine), settings.window, FIRST_DURATION)
    return runner.warm_up(settling_collisions(len(start), dense=_dense(start)))


def _settled_gas(particles: int, settings: Settings, **gas: Any) -> Runner:
    return _settled(simcore.EDMD(simcore.gas(particles, **gas)), settings)


def _expansion(corner: State) -> Sample:
    """Time a fresh engine while a disk of thermal speed would cross the empty half of the box."""
    return time_engine(simcore.EDMD(corner), float(corner.box[0]) / 2)


def _races(
    engine: Engine, runner: Runner, codes: dict[str, Driver], settings: Settings
) -> Iterator[Row]:
    """Beside other codes and another checkout, or alone if there is none."""
    drivers = codes | {peers.SIMCORE: peers.checkout}
    for each in [each for each in drivers if each in settings.peers] or list(codes)[:1]:
        yield _race(engine, runner, each, drivers[each], settings)


def _race(
    engine: Engine,
    runner: Runner,
    name: str,
    driver: Driver,
    settings: Settings,
) -> Row:
    """Start the peer from our settled positions, so that both are in one phase, and take turns."""
    state = engine.state
    with ExitStack() as stack:
        rival = None
        if name in settings.peers:
            advance = stack.enter_context(driver(settings.peers[name], state))
            # One collision per particle fills its event queue with the usual stale entries.
            rival = Runner(advance, settings.window, FIRST_DURATION).warm_up(len(state) / 2)
        ours, peer = interleave(settings.repeats, runner, rival)
    check, sound = compare_rates(ours, peer, enskog_rate(state), theory_holds=not _dense(state))
    return Row(
        f"packing {state.packing_fraction:g}",
        len(state),
        SPEED,
        _speeds(ours),
        _speeds(peer),
        against=name,
        check=check,
        sound=sound,
    )


def _relative_cost(
    case: str,
    particles: int,
    run: Callable[[], Sample],
    reference: Runner,
    against: str,
    settings: Settings,
) -> Row:
    ours, peer = (
        [1e3 / speed for speed in _speeds(samples)]
        for samples in interleave(settings.repeats, run, reference)
    )
    return Row(case, particles, COST, ours, peer, against)


def _speeds(samples: Sequence[Sample]) -> list[float]:
    return [sample.collisions / sample.seconds / 1e6 for sample in samples]
