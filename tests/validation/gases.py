"""Named gases at their defaults beside the real ones, as a table of the manual."""

import math

from tests.studies.test_molecules import BOX, CONDUCTION, TRACER
from tests.studies.test_real_flows import example
from tests.theory import references
from tests.validation.published import short
from tests.validation.running import run_study


def _column(results, keys, name, unit=1.0):
    row = run_study(results, "gas", **keys).summary.iloc[0]
    return row[name] / unit, row[f"{name}_error"] / unit


def _rotation(results):
    """The relaxation time of hydrogen's rotation, over pi mu / (4 p)."""
    unit = math.pi * references.viscosity("hydrogen", 300) / 4
    gas = {"substance": "H2", "initial_pressure": 1, "rotational_temperature": 250}
    keys = BOX | gas | {"particles": 20_000, "duration": 170 * unit, "frames": 2}
    first, last = run_study(results, "gas", **keys)["curves"].to_dict("records")
    before, after = (
        it["gas_temperature"] - it["gas_rotational_temperature"] for it in (first, last)
    )
    decay = math.log(before / after)
    found = 170 * 5 / 3 / decay  # the motion cools as the rotation warms
    return found, found * 5 / 3 * last["gas_rotational_temperature_error"] / (after * decay)


def _cases(results):
    """Each is a label, our value and its error, the reference and the share that it may be off."""
    for name, formula in (("carbon dioxide", "CO2"), ("nitrogen", "N2"), ("water", "H2O")):
        keys = CONDUCTION | {"substance": name}
        found, truth = (
            _column(results, keys, "conductivity", 1e-3),
            references.conductivity(name, 300),
        )
        yield f"Conductivity of {formula}, mW/(m K)", found, 1e3 * truth, 0.08
    found = _column(results, TRACER | {"particles": 20_000}, "diffusion_He", 1e-4)
    yield "Diffusion of 3% He in Ar at 1 atm, cm²/s", found, 0.75, 0.08
    yield "Collisions that relax the rotation of H2", _rotation(results), 280, 0.08
    for mach, truth in ((2, 0.21), (3.8, 0.28), (9, 0.23)):
        found = _column(results, example("shock", mach=mach), "inverse_thickness")
        yield f"Inverse thickness of a shock in Ar, Mach {mach:g}", found, truth, 0.02 / truth


def _gases(results):
    rows, failures = [], []
    for label, (value, error), truth, share in _cases(results):
        off = value / truth - 1
        rows.append([label, short(value, error), f"{truth:.4g}", f"{off:+.1%}".replace("-", "−")])
        failures += [label] * (not abs(off) <= share)
    return ["Result", "Ours", "Reference", "Difference"], rows, failures


TABLES = {"gases": _gases}
