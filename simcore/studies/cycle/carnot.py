"""The walls of Carnot's engine: a piston at x_high, and the other walls as the two baths."""

import math

from simcore.errors import InputError
from simcore.model.faces import Face, ScheduledWall
from simcore.model.faces.scheduled import SPECULAR
from simcore.model.geometry import FACES
from simcore.theory.free_volume import adiabatic_heating
from simcore.theory.scales import Scales

_HALVINGS = 40


def carnot_walls(
    scales: Scales, hot: float, cold: float, expansion: float, period: float
) -> dict[str, Face]:
    """Four strokes of equal time, from the box as it is, with the gas at the `hot` temperature."""
    first, second = scales.box[0], scales.box[0] * expansion
    third, fourth = (_cooled_side(scales, side, cold / hot) for side in (second, first))
    piston = list(enumerate([first, second, third, fourth, first]))
    baths = list(enumerate([hot, SPECULAR, cold, SPECULAR, hot]))
    walls: dict[str, Face] = {
        name: ScheduledWall(temperature=baths, period=period)
        for name, (axis, _) in FACES.items()
        if axis < scales.dimensions and not scales.periodic[axis]
    }
    return walls | {"x_high": ScheduledWall(piston, period=period)}


def _cooled_side(scales: Scales, side: float, ratio: float) -> float:
    """The side at which a slow expansion from `side` has multiplied the temperature by `ratio`."""
    low, high = side, 1.01 * side * ratio ** (-scales.dimensions / 2)  # that of an ideal gas
    heating = adiabatic_heating(scales, (side, *scales.box[1:]))[0]
    if math.isnan(heating):
        raise InputError("packing_fraction", "is so high that the gas has no known adiabat")
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        too_warm = adiabatic_heating(scales, (middle, *scales.box[1:]))[0] > ratio * heating
        low, high = (middle, high) if too_warm else (low, middle)
    return float(f"{high:.6g}")
