"""The molecular keys of a named substance, fitted to the temperatures of the flow."""

from itertools import combinations
from typing import Any

from simcore.config.experiment import Experiment
from simcore.errors import InputError
from simcore.model.magnitudes import significant
from simcore.model.values import (
    MOLECULE_KEYS,
    PairKeys,
    Pairs,
    Species,
    TemperatureRange,
    pair_table,
)
from simcore.theory import fitting, vibration
from simcore.theory.fitting import Range
from simcore.theory.molecules import Molecule, require_pair_reachable
from simcore.theory.substances import REFERENCE_TEMPERATURE, SUBSTANCES, Substance

FILLED_KEYS = ("mass", "radius", *MOLECULE_KEYS)
_VIBRATING = 0.01  # the heat capacity of vibration, per molecule and k, from which it is simulated
_OWN_LAW = {"omega", "radius"}  # with either of these keys, the collision law is the user's


def fill_molecules(
    point: Experiment, written: dict[str, Any], species: dict[str, Species] | None
) -> None:
    """Set the keys of a pure gas, or of these `species`, except for those that are `written`."""
    parts = species or {"": Species.model_construct(substance=point.substance)}
    given = {
        name: written | {key: it for key in FILLED_KEYS if (it := getattr(part, key)) is not None}
        for name, part in parts.items()
    }

    def fill(span: Range, vibrating: bool) -> None:
        filled = {}
        for name, part in parts.items():
            path = f"species.{name}." if species else ""
            filled[name] = _molecule(point, part.substance, given[name], path, span, vibrating)
        if species:
            point.species = {name: it.model_copy(update=filled[name]) for name, it in parts.items()}
        for key, value in () if species else filled[""].items():
            setattr(point, key, value)

    asked = bool(point.vibrational_temperature) or any(
        "vibrational_collisions" in keys for keys in given.values()
    )
    fill((REFERENCE_TEMPERATURE,) * 2, asked)  # the flow's temperatures depend on the masses
    start = point.start_without_obstacles() if point.file else None
    span = _fit_range(point, point.temperature_range(start.scales if start else None))
    tables = {
        name: SUBSTANCES[it.substance] for name, it in parts.items() if it.substance in SUBSTANCES
    }
    capacity = sum(
        parts[name].share * vibration.heat_capacity(it.interior.modes, span[1])
        for name, it in tables.items()
    )
    fill(span, asked or capacity > _VIBRATING * sum(it.share for it in parts.values()))
    fitted = {name: it for name, it in tables.items() if _OWN_LAW.isdisjoint(given[name])}
    if fitted:
        point.fit_range = TemperatureRange(low=span[0], high=span[1])
    if fitted and start and "radius" in start.own_columns:
        _adopt_radius(point, start.scales.moments[0])
    soft = (name for name in fitted if "alpha" not in given[name] and point.scattering != "vhs")
    point.pairs = _pairs(point, {name: fitted[name] for name in soft}, span)


def _fit_range(point: Experiment, flow: Range) -> Range:
    if given := point.fit_range:
        if given.low > given.high:
            raise InputError("fit_range.low", "is above `high`")
        return given.low, given.high
    low, high = (significant(min(max(end, 1.0), 1e6), 3) for end in flow)
    return low, high


def _molecule(
    point: Experiment,
    name: str | None,
    written: dict[str, Any],
    path: str,
    span: Range,
    vibrating: bool,
) -> dict[str, Any]:
    reference = written.get("reference_temperature") or REFERENCE_TEMPERATURE
    if name not in SUBSTANCES:
        if missing := [key for key in ("mass", "radius") if key not in written]:
            raise InputError(path + missing[0], "is missing, and no named `substance` gives it")
        return written | {"reference_temperature": reference}
    table, matched = SUBSTANCES[name], span
    if _OWN_LAW.isdisjoint(written):
        omega, alpha = fitting.exponents(table, span)
        soft = point.scattering != "vhs"
    else:
        omega, alpha, soft = (
            written.get("omega", table.omega),
            table.alpha,
            point.scattering == "vss",
        )
        if "radius" not in written:
            matched = _matched(point, name, written, path) or span
    alpha = written.get("alpha", alpha if soft else 1.0)
    freedom = written.get("rotational_freedom", table.interior.rotational_freedom)
    keys = {"mass": table.mass, "omega": omega, "alpha": alpha, "rotational_freedom": freedom}
    keys["radius"] = fitting.radius(table, matched, omega, alpha, reference)
    if freedom and table.interior.rotational_freedom:
        keys["rotational_collisions"] = fitting.rotational_collisions(
            table, span, omega, alpha, freedom
        )
    if table.interior.modes and ((vibrating and freedom) or "vibrational_modes" in written):
        keys["vibrational_modes"] = " ".join(map(str, table.interior.modes))
        keys["vibrational_collisions"] = fitting.vibrational_collisions(table, span, omega, alpha)
    return keys | written | {"reference_temperature": reference}


def _matched(point: Experiment, name: str, written: dict[str, Any], path: str) -> Range | None:
    """The temperature at which a molecule with the user's `omega` has the measured viscosity."""
    if reference := written.get("reference_temperature"):
        return reference, reference
    unknown = point.file and "temperature" not in point.model_fields_set
    if written["omega"] != SUBSTANCES[name].omega:
        if unknown:
            raise InputError(path + "reference_temperature", unmatched(name, "a `file`"))
        point._matched_substance = name
    return None if unknown else (point.temperature, point.temperature)


def unmatched(name: str, cause: str) -> str:
    return (
        f"is needed with `omega` and {cause}. With another `omega`, {name} has its measured "
        f"viscosity at one temperature only: give that one, in kelvin"
    )


def _adopt_radius(point: Experiment, radius: float) -> None:
    """State the same molecule by a file's `radius`, which is its own at some temperature."""
    if 2 / 3 < point.radius / radius < 1.5 and point.omega > 0.6:
        assert point.reference_temperature
        warmer = (point.radius / radius) ** (2 / (point.omega - 0.5))
        point.reference_temperature = significant(point.reference_temperature * warmer, 6)
        point.radius = radius


def _pairs(point: Experiment, fitted: dict[str, Substance], span: Range) -> Pairs | None:
    """The pairs that are written, and those of different `fitted` species."""
    table = pair_table(point.pairs, list(point.all_species()))
    for (a, one), (b, other) in combinations(fitted.items(), 2):
        if one is not other:
            given = table.get((a, b), PairKeys.model_construct())
            reference = given.reference_temperature or REFERENCE_TEMPERATURE
            law = fitting.pair(one, other, span, reference, given.omega, given.alpha)
            table[a, b] = PairKeys.model_construct(**law._asdict() | given.chosen())
    pairs: Pairs = {}
    for (a, b), keys in table.items():
        pairs.setdefault(a, {})[b] = keys
    return pairs or None


def with_measured_viscosity(point: Experiment) -> list[Molecule]:
    """The molecules, with those of a fit resized to the real viscosity at `temperature`."""
    gas, heat = point.molecules(), point.boltzmann * point.temperature
    for number, part in enumerate(point.all_species().values() if point.fit_range else ()):
        if table := SUBSTANCES.get(part.substance or point.substance or ""):
            excess = gas[number].viscosity(heat) / table.viscosity(point.temperature)
            gas[number] = gas[number]._replace(radius=gas[number].radius * excess**0.5)
    return gas


def check_pairs(point: Experiment) -> None:
    """Refuse `pairs` of unknown species, or whose rotation could not relax as fast as it should."""
    point.pairs = point.pairs or None
    gas = dict(zip(point.all_species(), point.molecules(), strict=True)) if point.pairs else {}
    for names, keys in pair_table(point.pairs, list(gas)).items():
        if keys.omega:
            rotations = (
                (gas[it].rotational_freedom, gas[it].rotational_collisions) for it in names
            )
            require_pair_reachable(keys.omega, *rotations)
