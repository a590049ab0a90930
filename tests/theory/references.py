"""The properties of dilute gases by CoolProp and Cantera, in SI units.

`python -m tests.theory.references` prints the viscosity coefficients of the table of substances.
"""

from functools import cache

import cantera
import numpy as np
from CoolProp.CoolProp import PropsSI

from simcore.theory.substances import SUBSTANCES

FLUIDS = {
    "He": "Helium", "Ar": "Argon", "Kr": "Krypton", "Xe": "Xenon", "H2": "Hydrogen",
    "N2": "Nitrogen", "O2": "Oxygen", "CO2": "CO2", "H2O": "Water",
}  # fmt: skip
DILUTE = 1e-4  # mol/m^3
_MONATOMIC = 300, 0, 0, 2.5 * cantera.gas_constant


@cache
def _species(file):
    return {it.name.upper(): it for it in cantera.Species.list_from_file(file)}


@cache
def _solution(names, span=None):
    """Cantera's gas. It fits its transport over the `span` of its thermodynamic data."""
    parts = []
    for it in map(SUBSTANCES.get, names):
        known = _species("nasa_gas.yaml")[it.formula.upper()]
        part = cantera.Species(it.formula, known.composition)
        part.thermo = cantera.ConstantCp(*span, 1e5, _MONATOMIC) if span else known.thermo
        if own := _species("gri30.yaml").get(it.formula.upper()):
            part.transport = own.transport
        else:  # Cantera has no potential for it, and checks only the collision integrals
            part.transport = cantera.GasTransportData(
                "atom", it.potential.diameter, it.potential.depth * cantera.boltzmann
            )
        parts.append(part)
    return cantera.Solution(thermo="ideal-gas", species=parts, transport_model="multicomponent")


def _at(temperature, names, span=None):
    gas = _solution(names, span)
    gas.TPX = temperature, cantera.one_atm, np.ones(len(names))
    return gas


def _coolprop(output, name, temperature):
    return PropsSI(output, "T", temperature, "Dmolar", DILUTE, FLUIDS[SUBSTANCES[name].formula])


def viscosity(name, temperature):
    if SUBSTANCES[name].formula in FLUIDS:
        return _coolprop("V", name, temperature)
    return _at(temperature, (name,), SUBSTANCES[name].valid).viscosity


def conductivity(name, temperature):
    it = SUBSTANCES[name]
    if it.formula in FLUIDS and it.formula != "Kr":
        return _coolprop("L", name, temperature)
    gas = _at(temperature, (name,), None if it.interior.modes else it.valid)
    gas.transport_model = "mixture-averaged"
    return gas.thermal_conductivity


def heat_capacity(name, temperature):
    """At constant pressure, per molecule, over Boltzmann's constant."""
    if SUBSTANCES[name].formula in FLUIDS:
        return 1e3 * _coolprop("Cp0molar", name, temperature) / cantera.gas_constant
    return _at(temperature, (name,)).cp_mole / cantera.gas_constant


def air(temperature):
    shear, capacity = (
        PropsSI(it, "T", temperature, "Dmolar", DILUTE, "Air") for it in ("V", "Cp0molar")
    )
    return {"viscosity": shear, "capacity": 1e3 * capacity / cantera.gas_constant}


def diffusion(names, temperature, span):
    """The binary coefficient at 1 atm."""
    return _at(temperature, names, span).binary_diff_coeffs[0, 1]


def diffusion_ratio(name, temperature):
    """rho D / mu, for self-diffusion."""
    gas = _at(temperature, (name,), SUBSTANCES[name].valid)
    return gas.density * gas.binary_diff_coeffs[0, 0] / gas.viscosity


if __name__ == "__main__":
    for name, substance in SUBSTANCES.items():
        temperatures = np.geomspace(*substance.valid, 60)
        logs = np.log([1e6 * viscosity(name, each) for each in temperatures])
        # Above 5,000 K, CoolProp's argon is far beyond its data, and bends upwards.
        kept, places = temperatures <= 5000, np.log(temperatures / 300)
        logs[~kept] = logs[kept][-1] + 0.74 * (places[~kept] - places[kept][-1])
        fitted = np.polynomial.polynomial.polyfit(places, logs, 4)
        print(f"{name}: {tuple(np.round(fitted, 5).tolist())}")
