"""The quantities that depend on the gas, the set-up and the engine together."""

import math
from dataclasses import replace
from typing import Any

from simcore import limits
from simcore.config import conditions
from simcore.config.engine import EngineKeys
from simcore.config.gas import GasKeys
from simcore.config.setup import SetupKeys
from simcore.config.subsonic import with_subsonic_faces
from simcore.engines import require_features
from simcore.errors import InputError
from simcore.initial.plan import moment_gain
from simcore.initial.start import Start, file_start, generated_start
from simcore.model.features import Feature
from simcore.model.geometry import ball_volume, mean_circumference
from simcore.model.parts import StudyGas
from simcore.model.setup import Setup
from simcore.model.values import MOLECULE_KEYS, Axes, PairKeys, Sides, mode_values
from simcore.theory.fitting import Range
from simcore.theory.molecules import Molecule, require_reachable
from simcore.theory.scales import Scales

_UNIT_TEMPERATURE = 1.0  # the default reference temperature, in reduced units


class Experiment(SetupKeys, EngineKeys, GasKeys):
    """A gas in a set-up, on an engine: a point without its kind of study."""

    @property
    def planar(self) -> bool:
        flat = isinstance(self.box, Sides) and self.box.z is None and self.file is None
        return flat and self.dimensions == 3 and Feature.PLANAR in self.spec.features

    @property
    def starts_even(self) -> bool:
        """Whether the gas starts uniform, with nothing to create a gradient."""
        regions = any(self.start_regions())
        return self.empty_box and not (self.file or self.placement == "corner" or regions)

    def check_body_keys(self) -> None:
        """Refuse the keys for bodies without one, and a `box_origin` that other keys ignore."""
        for key in ("box_origin", "free_molecular"):
            if getattr(self, key) != self.default(key) and not self.obstacles:
                raise InputError(key, "needs `obstacles`")
        if not self.box_origin.chosen():
            return
        self.box_origin.parts(self.dimensions, "box_origin")
        pistons = any(wall.moves for wall in self.given_walls().values())
        if self.file or pistons or any(self.start_regions()):
            raise InputError("box_origin", "cannot go with a `file`, a `region` or a moving face")

    def check_axisymmetric_keys(self, kind_allows: bool) -> None:
        """Refuse the keys that an axisymmetric gas cannot have, and complete its box."""
        if not kind_allows:
            raise InputError("axisymmetric", "is for `kind: flow` and `kind: transient`")
        require_features(self.engine, {Feature.AXISYMMETRY})
        if isinstance(self.box, float):
            self.box = Sides(x=self.box, y=self.box)
        wrong = {
            "file": (self.file, "a file has no rings: generate the gas"),
            "dimensions": (self.dimensions != 3, "it has 3 dimensions"),
            "box": (self.box is None, "it needs a `box`, with a length `x` and a radius `y`"),
            "box.z": (getattr(self.box, "z", None), "the `box` has only a length and a radius"),
            "stream": (self.stream.y or self.stream.z, "the stream can only be along x"),
            "box_origin": (self.box_origin.y, "the box starts on the axis, at y = 0"),
            "periodic": (self.periodic is True, "only x can wrap: write `periodic: {x: true}`"),
        }
        for key, (is_wrong, reason) in wrong.items():
            if is_wrong:
                raise InputError(key, f"the flow is axisymmetric about x, so {reason}")

    def build_setup(self, scales: Scales, gas: StudyGas) -> Setup:
        setup = super().build_setup(scales, gas)
        unsettled = self.follows_filling(setup, gas)
        return with_subsonic_faces(setup, scales, self.vessel_depth, self.free_molecular, unsettled)

    def follows_filling(self, setup: Setup, gas: StudyGas) -> bool:
        """Whether the study follows in time how the box fills from a reservoir, or drains."""
        return False

    def per_axis(self, key: str) -> Any:
        """A planar flow has unit depth, and is periodic along z."""
        value = getattr(self, key)
        if key == "box" and self.planar:
            return value.x, value.y, mean_circumference(value.y) if self.axisymmetric else 1.0
        if key == "periodic" and self.planar:
            return (*((value.x, value.y) if isinstance(value, Axes) else (value, value)), True)
        return super().per_axis(key)

    def gas_arguments(self) -> dict[str, Any]:
        arguments = super().gas_arguments()
        if self.axisymmetric:
            arguments["axisymmetric"] = True
        if self.oversampling:
            arguments["particles"] *= self.oversampling
            if self.packing_fraction:
                arguments["packing_fraction"] *= self.oversampling
        return arguments

    def engine_options(self) -> dict[str, Any]:
        """The arguments of the engine's constructor, beside the state and the set-up."""
        options = self.spec.arguments(self)
        options |= {key: self._by_species(key) for key in MOLECULE_KEYS if key in options}
        for key in filter(options.get, ("rotational_temperature", "vibrational_temperature")):
            options[key] *= self.boltzmann
        if options.get("pairs"):
            options["pairs"] = {
                one: {other: self._pair_options(keys) for other, keys in partners.items()}
                for one, partners in options["pairs"].items()
            }
        return options

    def _pair_options(self, pair: PairKeys) -> dict[str, float]:
        given = pair.chosen()
        if pair.reference_temperature:
            given["reference_temperature"] *= self.boltzmann
        elif pair.omega and not self.real and self._by_species("reference_temperature") is None:
            given["reference_temperature"] = _UNIT_TEMPERATURE
        return given

    def _by_species(self, key: str) -> Any:
        """One of `MOLECULE_KEYS` as DSMC takes it: one value if all share it, else a mapping."""
        unit = self.boltzmann if key == "reference_temperature" else 1
        soft = any((part.omega or self.omega) != 0.5 for part in self.all_species().values())
        values: dict[str, Any] = {}
        for name, part in self.all_species().items():
            value = getattr(self if getattr(part, key) is None else part, key)
            if key == "reference_temperature" and value is None and soft:
                value = _UNIT_TEMPERATURE
            if key == "vibrational_modes":
                values[name] = tuple(self.boltzmann * it for it in mode_values(value))
            else:
                values[name] = value and value * unit
        if len(set(values.values())) == 1:
            return values.popitem()[1]
        if len(values) > (most := limits.NAMED_SPECIES):
            raise InputError("species", f"`{key}` may differ between {most} at most")
        return values

    def molecules(self) -> list[Molecule]:
        """The species of a generated gas. Temperatures are energies."""
        laws = [self._by_species(key) for key in MOLECULE_KEYS]
        total = sum(part.share for part in self.all_species().values())
        found, relaxing = [], set()
        for name, part in self.all_species().items():
            omega, alpha, reference, freedom, collisions, *vibration = (
                law[name] if isinstance(law, dict) else law for law in laws
            )
            size = part.mass or self.mass, part.radius or self.radius
            reference = reference or _UNIT_TEMPERATURE  # which has no effect on hard spheres
            own: Any = omega, alpha, reference, freedom, collisions, *vibration
            found.append(Molecule(part.share / total, *size, *own))
            relaxing.add((omega, freedom, collisions))
        require_reachable(list(relaxing))
        return found

    def temperature_range(self, scales: Scales | None = None) -> Range:
        """The lowest and highest temperatures of the flow. A file's start needs the `scales`."""
        from_file = scales and self.file and scales.temperature / self.boltzmann
        return conditions.temperature_range(self, from_file or self.temperature)

    def packing_at(self, density: float) -> float:
        """The packing fraction of the real gas at this number density."""
        volumes = (it.share * ball_volume(it.radius, self.dimensions) for it in self.molecules())
        return density * math.fsum(volumes) * moment_gain(self.polydispersity, 2, self.dimensions)

    def study_gas(self, scales: Scales) -> StudyGas:
        density = self.given_density()[1] or scales.density
        stream = self.stream.parts(scales.dimensions, "stream")
        # A file may hold a gas at rest. It has no open face, but its walls are built the same way.
        temperature = self.boltzmann * self.temperature or 1.0
        return StudyGas(scales.dimensions, scales.boltzmann, density, temperature, stream)

    def start_without_obstacles(self) -> Start:
        """The initial condition and its scales, as the engine sees them."""
        describe = generated_start if self.file is None else file_start
        weight = self.spec.weight(self) / (self.oversampling or 1)
        start = describe(self.gas_arguments(), self.spec.excludes_volume, weight)
        gas = self.molecules()
        omega = math.fsum(it.share * (it.omega - 0.5) for it in gas) + 0.5
        reference = math.fsum(it.share * it.reference_temperature for it in gas)
        scales = start.scales._replace(
            deterministic=self.spec.deterministic,
            planar=self.planar,
            axisymmetric=self.axisymmetric,
            boltzmann=self.boltzmann,
            omega=omega,
            reference_temperature=reference if self.real or omega != 0.5 else None,
        )
        return replace(start, scales=self.spec.with_scales(self, scales))
