"""Argon at Mach 10 past a sphere of triangles: beside SPARTA, and against their number.

Both codes have the same triangles, cells, weight and step, and no sub-cells. Both sum the loads on
each triangle at every step, and the fields in every cell at every tenth.
"""

import math
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

import trimesh
from scipy.constants import Boltzmann

import simcore
from benchmarks import peers
from benchmarks.cylinder import (
    DENSITY,
    DIAMETER,
    DRAG_TOLERANCE,
    MASS,
    OMEGA,
    PER_CELL,
    RADIUS,
    REFERENCE,
    SAMPLE_STEPS,
    SPEED_OF_STREAM,
    TEMPERATURE,
    WALL_TEMPERATURE,
    WINDOW,
    Window,
    engine_window,
    sparta_windows,
    write_surface,
)
from benchmarks.monte_carlo import SPEED
from benchmarks.rows import Row, Settings
from benchmarks.timing import interleave, one_core
from simcore.engines.dsmc import CoarseResolutionWarning
from simcore.engines.dsmc.sampling import Sampling
from simcore.initial import point_gas
from simcore.model.geometry import FACES

SIDE = 6 * RADIUS
SETTLING = 2e-3  # seconds: six transits
FEW, USUAL, MANY = 1_000, 10_000, 100_000  # triangles


@dataclass(frozen=True)
class Case:
    particles: int  # at the start
    triangles: int
    free_molecular: bool = False

    @property
    def cells(self) -> int:
        return max(round((self.particles / PER_CELL) ** (1 / 3)), 2)

    @property
    def weight(self) -> float:
        return DENSITY * (SIDE**3 - 4 / 3 * math.pi * RADIUS**3) / self.particles

    @property
    def time_step(self) -> float:
        """The stream crosses a third of a cell."""
        return SIDE / self.cells / SPEED_OF_STREAM / 3

    def sphere(self, variant: int = 0) -> Any:
        """A sphere with its poles askew to the cells. Each `variant` is new to every cache."""
        rings = round(math.sqrt(self.triangles / 4))
        mesh = trimesh.creation.uv_sphere(RADIUS, count=(rings + 1, rings))
        mesh.apply_transform(trimesh.transformations.euler_matrix(0.3, 0.7, 1.1 + variant))
        return mesh.apply_translation([SIDE / 2] * 3)


def rows(settings: Settings) -> Iterator[Row]:
    usual, many = (FEW, 2 * FEW) if settings.quick else (USUAL, MANY)
    with one_core():
        for particles in (sizes := settings.sizes_or(100_000, 1_000_000)):
            yield _race(Case(particles, usual), settings)
        for free_molecular in (False, True):
            yield _against_few(Case(sizes[0], many, free_molecular), settings)
        yield _set_up(Case(sizes[0], many), settings)


def _timed(case: Case, windows: list[Window], settings: Settings, title: str, other: str) -> Row:
    for window in windows:
        window(WINDOW * math.ceil(SETTLING / case.time_step / WINDOW))
    taken = interleave(settings.repeats, *(partial(window, WINDOW) for window in windows))
    speeds = [[count * WINDOW / it.seconds / 1e6 for it, _, count in side] for side in taken]
    drags = [fmean(drag for _, drag, _ in side) for side in taken]
    check = f"drag, N: {', '.join(f'{drag:.4f}' for drag in drags)}"
    hits = DENSITY * SPEED_OF_STREAM * math.pi * RADIUS**2 * case.time_step / case.weight
    noise = math.sqrt(2 / (hits * WINDOW * settings.repeats))
    sound = max(drags) / min(drags) - 1 < DRAG_TOLERANCE / 2 + 4 * noise
    ours, peer, *_ = *speeds, []
    title = f"{title}, {len(case.sphere().faces):,} triangles"
    return Row(title, case.particles, SPEED, ours, peer, other, check, sound)


def _race(case: Case, settings: Settings) -> Row:
    with ExitStack() as stack:
        windows = [_ours(case)]
        if executable := settings.peers.get(peers.SPARTA):
            windows.append(stack.enter_context(_sparta(executable, case)))
        return _timed(case, windows, settings, "Mach 10 sphere", peers.SPARTA)


def _against_few(case: Case, settings: Settings) -> Row:
    few, title = (
        replace(case, triangles=FEW),
        "free-molecular" if case.free_molecular else "Mach 10",
    )
    other = f"{len(few.sphere().faces):,} triangles"
    return _timed(case, [_ours(case), _ours(few)], settings, f"{title} sphere", other)


def _set_up(case: Case, settings: Settings) -> Row:
    """The processor time from an STL file to the end of the first step."""
    seconds = []
    with TemporaryDirectory() as folder:
        for variant in range(1, 1 + settings.repeats):
            (sphere := case.sphere(variant)).export(file := Path(folder, f"{variant}.stl"))
            start = process_time()
            _engine(case, file).advance(case.time_step)
            seconds.append(process_time() - start)
    return Row(f"set-up, {len(sphere.faces):,} triangles", case.particles, "s", seconds)


def _ours(case: Case) -> Window:
    return engine_window(_engine(case, case.sphere()), copies=1)


def _engine(case: Case, triangles: Any) -> simcore.DSMC:
    heat, stream = Boltzmann * TEMPERATURE, (SPEED_OF_STREAM, 0.0, 0.0)
    body = {"body": simcore.Mesh(triangles, simcore.Wall(Boltzmann * WALL_TEMPERATURE))}
    molecule = {"mass": MASS, "radius": DIAMETER / 2, "temperature": heat, "stream": stream}
    gas = point_gas(
        case.particles, None, seed=1, box=SIDE, dimensions=3, obstacles=body, **molecule
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", CoarseResolutionWarning)
        return simcore.DSMC(
            gas,
            weight=case.weight,
            cell_size=SIDE / case.cells,
            time_step=case.time_step,
            walls=dict.fromkeys(FACES, simcore.Reservoir(DENSITY, heat, stream)),
            obstacles=body,
            omega=OMEGA,
            reference_temperature=Boltzmann * REFERENCE,
            sampling=Sampling((case.cells,) * 3, SAMPLE_STEPS),
            free_molecular=case.free_molecular,
        )


@contextmanager
def _sparta(executable: Path, case: Case) -> Iterator[Window]:
    script = f"""
        dimension 3
        boundary o o o
        create_box 0 {SIDE!r} 0 {SIDE!r} 0 {SIDE!r}
        create_grid {case.cells} {case.cells} {case.cells}
        global nrho {DENSITY!r} fnum {case.weight!r} particle/reorder {peers.SPARTA_REORDER_STEPS}
        global surfmax 10000
        species gas.species Ar
        mixture gas Ar temp {TEMPERATURE!r} vstream {SPEED_OF_STREAM!r} 0 0
        read_surf body.surf
        surf_collide wall diffuse {WALL_TEMPERATURE!r} 1
        surf_modify all collide wall
        collide vss gas gas.vss
        collide_modify vremax 0 no
        fix inflow emit/face gas all
        create_particles gas n 0"""
    sphere, law = case.sphere(), f"{DIAMETER} {OMEGA} {REFERENCE}"
    with TemporaryDirectory() as folder:
        write_surface(folder, sphere.vertices.tolist(), "triangles", (sphere.faces + 1).tolist())
        with peers.talk_to_sparta(executable, folder, "Ar", MASS, law) as peer:
            yield sparta_windows(peer, script, case.time_step, copies=1)
