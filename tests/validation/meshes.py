"""Meshes and the automatic box beside their references, as tables of the manual."""

import math

from simcore import DSMC, Mesh, Wall
from simcore.initial import point_gas
from tests.meshes import PLATE, ball, cuboid, joined, saved
from tests.studies.running import study_of
from tests.validation.published import short
from tests.validation.running import run_study

ORBIT = {"kind": "flow", "substance": "O", "temperature": 976, "number_density": 5.4e14}
ORBIT |= {"stream": {"x": 7730}, "target_error": 0.001, "bins": 2}
# Sentman's drag coefficients, at an energy accommodation of 1 and of 0.9.
BODIES = {
    "Plate": (PLATE, 2.145, 2.490),
    "Cube": (cuboid(), 2.439, 2.784),
    "Sphere of 5,120 triangles": (ball(4), 2.119, 2.349),
}
# Mach 5, and a Knudsen number of about 1 on the sphere's diameter.
TUNNEL = {"kind": "flow", "substance": "argon", "temperature": 200, "number_density": 1.2e18}
TUNNEL |= {
    "stream": {"x": 1317},
    "bins": 4,
    "refinement": 0,
    "particles": 60_000,
    "duration": 0.25,
    "threads": 1,
}
SPHERE = {"circle": {"x": 0, "y": 0, "z": 0, "radius": 0.5}, "temperature": 300}


def _free_molecular(results):
    rows, failures = [], []
    for label, (shape, *exact) in BODIES.items():
        body = {"mesh": {"file": saved(shape, results / "body.stl")}, "temperature": 300}
        rows.append([label])
        for accommodation, truth in zip((1.0, 0.9), exact, strict=True):
            obstacles = {"b": body | {"energy_accommodation": accommodation}}
            row = run_study(results, "orbit", **ORBIT, obstacles=obstacles).summary.iloc[0]
            value, error = row["drag_coefficient_b"], row["drag_coefficient_b_error"]
            rows[-1] += [short(value, error), f"{truth:.3f}"]
            failures += [f"{label} at {accommodation}"] * bool(abs(value / truth - 1) > 0.005)
    return ["Mesh", "Accommodation 1", "Exact", "0.9", "Exact"], rows, failures


def _doubled(keys):
    """The keys with a box whose margins are twice those that are chosen, at the same weight."""
    (run,) = study_of(**keys).runs
    point, box = run.task.point, run.task.start.scales.sides
    (body,) = point.setup(run.task.start.scales).obstacles.values()
    spans = list(zip("xyz", body.bounds, box, point.origin, strict=False))
    sides = {axis: round(2 * side - high + low, 3) for axis, (low, high), side, _ in spans}
    return keys | {
        "box": sides,
        "particles": round(keys["particles"] * math.prod(sides.values()) / math.prod(box)),
        "box_origin": {axis: round(start - low, 3) for axis, (low, _), _, start in spans},
        "walls": point.open_faces(),
    }


def _with_collisions(results):
    mesh = {"mesh": {"file": saved(ball(5), results / "sphere.stl")}, "temperature": 300}
    sphere = TUNNEL | {"obstacles": {"b": SPHERE}}
    pairs = {
        "20,480 triangles, and the exact sphere": (TUNNEL | {"obstacles": {"b": mesh}}, sphere),
        "That sphere's box, and twice its margins": (sphere, _doubled(sphere)),
    }
    rows, failures = [], []
    for label, cases in pairs.items():
        both = [run_study(results, "tunnel", **keys).summary.iloc[0] for keys in cases]
        for name in ("drag_b", "heat_b"):
            (one, error), (other, spread) = ((it[name], it[f"{name}_error"]) for it in both)
            error = math.hypot(error / one, spread / other)
            rows += [[label]] * (name == "drag_b")
            rows[-1].append(short(one / other, error))
            failures += [f"{label}: {name}"] * bool(abs(one / other - 1) > 3 * error)
    return ["Ratio between", "Drag", "Heat"], rows, failures


def _leaks(_results):
    parts = joined(ball(3), cuboid((1.6, 0.4, 0.4)), cuboid((0.002, 1.4, 1.4), (0.8, 0, 0)), PLATE)
    surface, attitude = Wall(1.0, accommodation=0.5), {"roll": 10, "pitch": 25, "yaw": 40}
    body = {"b": Mesh(parts, surface, position=(1.5, 1.5, 1.5), **attitude)}
    gas = point_gas(100_000, box=3.0, dimensions=3, obstacles=body)
    sim = DSMC(gas, obstacles=body, free_molecular=True, time_step=0.02)
    inside = 0
    for _ in range(100):
        sim.advance(100 * sim.time_step)
        inside += body["b"].contains(sim.state.positions).sum()
    counts = len(gas) * sim.time / sim.time_step, sim.obstacle_hits["b"], inside
    header = ["Moves", "Hits", "Particles found inside"]
    return header, [[f"{count:,.0f}" for count in counts]], ["leaks"] * bool(inside)


TABLES = {"sentman": _free_molecular, "mesh-collisions": _with_collisions, "mesh-leaks": _leaks}
