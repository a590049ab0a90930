"""The species and the SI units that follow from naming a `substance`."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from simcore.config.experiment import Experiment
from simcore.config.gas import SUBSTANCE_KEYS
from simcore.config.messages import nearest
from simcore.config.molecules import FILLED_KEYS, check_pairs, fill_molecules, unmatched
from simcore.engines import require_features
from simcore.errors import InputError
from simcore.model.faces.temperatures import profile_of
from simcore.model.features import Feature
from simcore.model.values import MOLECULE_KEYS, Keys, Species
from simcore.theory.scales import Scales
from simcore.theory.substances import MIXTURES, SUBSTANCES

CUSTOM = "custom"  # SI units, and the user's own molecule
_REDUCED = 1e3  # a temperature further than this factor from 1 is not in reduced units
_NAMES = {name: name for name in (*SUBSTANCES, *MIXTURES, CUSTOM)}
_NAMES |= {each.formula.lower(): name for name, each in SUBSTANCES.items()}
# Outside these bounds, a value is plainly not in its SI unit.
_PLAUSIBLE = {
    "temperature": (1.0, 1e6, "kelvin"),
    "reference_temperature": (1.0, 1e6, "kelvin"),
    "rotational_temperature": (0.0, 1e6, "kelvin"),
    "vibrational_temperature": (0.0, 1e6, "kelvin"),
    "diameter": (1e-13, 1e-5, "metres"),
    "mass": (1e-31, 1e-12, "kilograms"),
    "radius": (1e-13, 1e-5, "metres"),
    "number_density": (1e5, 1e28, "molecules per cubic metre"),
}


def apply_substances(point: Experiment, real_gases: bool) -> None:
    """Fill in the molecular keys and choose the engine. Refuse what the kind or engine lacks."""
    parts = point.all_species().values()
    own = any(getattr(part, key) is not None for part in parts for key in MOLECULE_KEYS)
    opened = point.open_faces() or any(it.is_open for it in point.given_walls().values())
    asked = {
        "substance" if point.substance else "species": point.real or own,
        "stream": point.stream.chosen(),
        "walls": opened,
        point.exchanging_key: point.exchanging_key,
        "rotational_freedom": point.rotational_freedom,
        "vibrational_modes": point.vibrational_modes,
        "pairs": point.pairs,
    }
    if (key := next(filter(asked.get, asked), None)) and not real_gases:
        reason = "this kind is of plain particles in a closed box: use `flow` or `transient`"
        raise InputError(key, reason)
    fed = "open" in point.open_faces().values() or any(
        it.is_open for it in point.given_walls().values()
    )
    if point.polydispersity and (point.real or fed):
        raise InputError("polydispersity", "a substance, or what a face feeds, has one radius")
    if point.file and "open" in point.open_faces().values():
        raise InputError("walls", "a `file` does not say what is beyond: give a `reservoir`")
    point.choose_engine(point.real or own, fed)
    if point.real or own:
        require_features(point.engine, {Feature.SUBSTANCE})
    if key := point.exchanging_key:
        _require_exchange(point, key)
    _fill_molecule_keys(point)
    check_pairs(point)
    if point.real:
        from_file = point.file and "temperature" not in point.model_fields_set
        _require_si(point, unchecked="temperature" if from_file else "")


def _require_exchange(point: Experiment, key: str) -> None:
    """Refuse a surface that traps gas or gives it off, on an engine or in a gas that cannot."""
    if Feature.STICKING not in point.spec.features:
        raise InputError(key, f"{point.engine} has a fixed number of particles: use `engine: dsmc`")
    for at, surface in point.surface_keys().items():
        if point.polydispersity and "outgassing" in surface.exchanges:
            raise InputError("polydispersity", f"what `{at}` gives off has one radius")


def _fill_molecule_keys(point: Experiment) -> None:
    """Set the keys that the substances give, except those that the user wrote."""
    if point.substance is not None:
        point.substance = _substance_name(point.substance, "substance")
    if not point.real:
        if "scattering" in point.model_fields_set:
            raise InputError("scattering", "needs a `substance`; without one, give `alpha`")
        if key := next((key for key in SUBSTANCE_KEYS if getattr(point, key)), None):
            raise InputError(key, "needs a `substance`")
        return
    if "dimensions" not in point.model_fields_set:
        point.dimensions = 3
    if point.dimensions != 3:
        raise InputError("dimensions", "a substance has 3. A `box` without `z` is a planar flow")
    written = {key: getattr(point, key) for key in FILLED_KEYS if key in point.model_fields_set}
    mixture = point.species is not None or point.substance in MIXTURES
    if mixture and point.file:
        raise InputError("substance", "a `file` takes one pure substance, and no mixture")
    fill_molecules(point, written, dict(_pure_species(point)) if mixture else None)


def _substance_name(name: str, key: str) -> str:
    if (known := _NAMES.get(name.strip().lower().replace("_", " "))) is None:
        choices = dict.fromkeys(_NAMES.values())
        raise InputError(key, f"{name[:40]!r} is no known substance; {nearest(name, choices)}")
    return known


def _pure_species(point: Experiment) -> Iterator[tuple[str, Species]]:
    """The species, each with one substance. Air gives two, named by their formulas."""
    for name, part in point.all_species().items():
        substance = _substance_name(
            part.substance or point.substance or CUSTOM, f"species.{name}.substance"
        )
        for each, share in MIXTURES.get(substance, {substance: 1.0}).items():
            label = name if each == substance else f"{name}_{SUBSTANCES[each].formula}".lstrip("_")
            if label != name and label in (point.species or ()):
                raise InputError(f"species.{label}", f"is also a part of {name!r}: rename it")
            yield label, part.model_copy(update={"substance": each, "share": part.share * share})


def require_one_molecule(points: Iterable[Experiment]) -> None:
    """Refuse a sweep over `temperature` in which the molecule would follow the temperature."""
    matched = {it.temperature: it._matched_substance for it in points if it._matched_substance}
    if len(matched) > 1:
        reason = unmatched(matched.popitem()[1], "a sweep over `temperature`")
        raise InputError("reference_temperature", reason)


def require_known_size(point: Experiment, scales: Scales) -> None:
    """Refuse a gas whose molecules' size would not be the one that the study means."""
    parts = point.all_species().values()
    if scales.omega != 0.5 and not (point.real or point.reference_temperature):
        reduced = 1 / _REDUCED <= (scales.temperature or 1.0) <= _REDUCED
        if not (reduced or all(part.reference_temperature for part in parts)):
            raise InputError(
                "reference_temperature",
                f"is needed with `omega`: it is the temperature at which the radii hold, and the "
                f"default of 1 is far from this gas's {scales.temperature:.3g}",
            )
    if not (point.real and point.file):
        return
    if scales.dimensions != 3:
        raise InputError("file", "a substance has 3 dimensions: the file needs z and vz")
    for key, found in (("mass", scales.mass), ("radius", scales.moments[0])):
        if not math.isclose(found, wanted := getattr(point, key), rel_tol=0.005):
            raise InputError(
                "file",
                f"its particles have a {key} of {found:.4g}, but the substance has "
                f"{wanted:.4g}: leave that column out, or write the file's value as `{key}`",
            )
    for face, wall in point.given_walls().items():
        unknown = wall.reservoir and wall.reservoir.temperature is None
        if unknown and "temperature" not in point.model_fields_set:
            key = f"walls.{face}.reservoir.temperature"
            raise InputError(key, "is missing, and the study has no `temperature`")


def _require_si(keys: Keys | dict[str, Any], path: str = "", unchecked: str = "") -> None:
    """Refuse a value, at any depth, that cannot be in SI units."""
    for key, value in dict(keys).items():
        if key == "temperature" and isinstance(value, str):
            for _, each in profile_of(value):
                _require_si({key: each}, path)
        elif isinstance(value, Keys | dict):
            _require_si(value, f"{path}{key}.")
        elif key in _PLAUSIBLE and value and not (key == unchecked or path.endswith("circle.")):
            low, high, unit = _PLAUSIBLE[key]
            shared = key in ("mass", "radius") and getattr(keys, "species", None)
            if not (low < value <= high or shared or path.endswith(("piston.", "shares."))):
                raise InputError(
                    path + key,
                    f"with a substance it is in {unit}, so it must be above {low:g} and at most "
                    f"{high:g}; found {value:g}",
                )
