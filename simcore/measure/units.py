"""The SI unit of a key or a result, from its name."""

import re
from typing import Any

# The first pattern that matches a whole name decides. "{}" is "/m" in a planar flow.
_UNITS = {
    r".*_(ratio(_theory)?|share|reference|difference|jump)|plate_speed": "",
    r"(drag|lift|moment)_coefficient_.*": "",
    r"moment_.*": "N m{}",
    r"reference_length(_.*)?": "m",
    r"obstacles_.*_(pitch|yaw|roll|angle)": "°",
    r"inverse_thickness.*|particles_per_cell|cells_per_free_path": "",
    r"(force|drag|lift)_.*|thrust": "N{}",
    r"heat_flux(_[xyz]|_collisionless)?": "W/m²",
    r"heat_.*": "W{}",
    r".*_outgassing(_.*)?": "Pa m/s",
    r"mass_flow(_.*)?": "kg/s{}",
    r"conductance": "m³/s{}",
    r"specific_impulse": "s",
    r"pressure_[xyz]_(low|high)": "Pa",
    r"(hit|collision|guarded|cooling|shear|discharge)_rate.*": "1/s",
    r"count_.*": "",
    r"temperature.*|.*_temperature|fit_range_.*|(.*_)?vibrational_modes": "K",
    r"(velocity|stream|(mean_)?speed).*|.*_velocity_[xyz]": "m/s",
    r"(.*_)?(pressure(_[xyz]{2})?|stress(_collisionless)?|shear)": "Pa",
    r"(.*_)?density": "m⁻³",
    r"viscosity(_theory|_kinetic|_collisional)?": "Pa s",
    r"conductivity(_theory|_kinetic|_collisional)?": "W/(m K)",
    r"diffusion(_.*)?": "m²/s",
    r"(.*_)?energy|work|heat|dissipated|carried": "J{}",
    r"thermostat_heating": "K/s",
    r"(.*_)?(time|period)|time_step|(max_)?duration|relax": "s",
    r"gravity_[xyz]": "m/s²",
    r"(.*_)?mass": "kg",
    r"square_displacement(_.*)?": "m²",
    r"(reference|throat)_area(_.*)?": "m²{}",
    r"volume": "m³{}",
    r"(.*_)?([xyz]|radius|amplitude|scale|distance|free_path|thickness)": "m",
    r"box|gap|place|vessel_depth|cell_size|along": "m",
    r".*_(diameter|length)": "m",
}


def unit_of(name: str, row: Any) -> str:
    """The SI unit of `name` in the study that has this summary `row`. Reduced units have none.

    >>> unit_of("drag_wing", {"units": "SI", "planar": True}), unit_of("drag_wing", {})
    ('N/m', '')
    """
    if row.get("units") != "SI":
        return ""
    unit = next((it for pattern, it in _UNITS.items() if re.fullmatch(pattern, name)), "")
    unit = unit.format("/m" if row.get("planar") == 1 else "")
    return {"kg/s/m": "kg/(m s)", "m³/m": "m²", "m³/s/m": "m²/s", "m²/m": "m"}.get(unit, unit)
