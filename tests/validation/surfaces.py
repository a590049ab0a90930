"""Partial accommodation and thermal transpiration beside their references."""

import math

import numpy as np

from simcore.measure.statistics import estimate
from tests.studies.test_real_flows import ARGON, SPEED, VISCOSITY
from tests.studies.test_surfaces import ORBIT, SHAPES
from tests.validation.published import short
from tests.validation.running import run_study

_GAP, _LENGTH, _COLD, _HOT = 1e-3, 0.03, 200, 450  # whose geometric mean is 300 K
# G_T / G_P of the model kinetic equations, by the duct and the rarefaction parameter.
_EXPONENTS = {
    ("plane channel", 1): 0.366 / 1.5387,
    ("plane channel", 5): 0.164 / 1.9907,
    ("tube", 1): 0.397 / 1.476,
}


def closed_duct(duct, rarefaction):
    """A long tube, or half of a plane channel, which has this `rarefaction` at 300 K."""
    return ARGON | {
        "temperature": (_HOT - _COLD) / math.log(_HOT / _COLD),
        "initial_pressure": rarefaction * VISCOSITY * SPEED / _GAP,
        "box": {"x": _LENGTH, "y": _GAP if duct == "tube" else _GAP / 2},
        "axisymmetric": duct == "tube",
        "walls": {
            "x_low": {"temperature": _COLD},
            "x_high": {"temperature": _HOT},
            "y_high": {"temperature": f"0,{_COLD} {_LENGTH},{_HOT}"},
        },
        "particles": 20_000,
        "cell_size": _GAP / max(4, 2 * rarefaction),
        "time_step": _GAP / SPEED / 5 / math.sqrt(rarefaction),
        "relax": 600 * _GAP / SPEED,
        "duration": 6000 * _GAP / SPEED,
        "bins": {"x": 30},
    }


def exponent(study):
    """d ln p / d ln T between the ends, and its error."""
    blocks = study.raw(study.summary["run"].iloc[0], "blocks").query("steady")
    ratios = np.log(-blocks["force_x_high_x"] / blocks["force_x_low_x"]).to_numpy()
    return estimate(ratios[None] / math.log(_HOT / _COLD))


def _table(results):
    rows, failures = [], []
    for shape, duration, truth in (("plate", 1e-3, 2.490), ("sphere", 0.1, 2.349)):
        body = SHAPES[shape] | {"temperature": 300, "energy_accommodation": 0.9}
        study = run_study(results, "orbit", **ORBIT, obstacles={"body": body}, duration=duration)
        value, error = study.summary.filter(like="drag_coefficient_body").iloc[0]
        label = f"C_D of a {shape} in orbit, `energy_accommodation` 0.9"
        rows.append([label, short(value, error), f"{truth:.3f}"])
        failures += [label] * bool(abs(value / truth - 1) > 0.005)
    for (duct, rarefaction), truth in _EXPONENTS.items():
        value, error = exponent(run_study(results, "duct", **closed_duct(duct, rarefaction)))
        label = f"Thermomolecular exponent of a {duct}, δ = {rarefaction}"
        rows.append([label, short(value, error), f"{truth:.3f}"])
        failures += [label] * bool(abs(value - truth) > 0.02)
    return ["Result", "Ours", "Reference"], rows, failures


TABLES = {"surfaces": _table}
