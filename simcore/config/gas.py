"""The keys of the gas."""

from collections.abc import Collection
from typing import Any, Literal

from pydantic import Field

from simcore.config import fields
from simcore.errors import InputError
from simcore.initial.plan import DEFAULT_PACKING, MOST_POLYDISPERSITY, Placement, Velocities
from simcore.initial.planning import shares_of
from simcore.model import values
from simcore.model.values import Axes, Count, Keys, Positive, Region, Sides, Species, Vector
from simcore.theory.substances import BOLTZMANN

_DENSEST = 0.1  # the largest packing fraction of a substance
SUBSTANCE_KEYS = ("scattering", "fit_range", "chemistry")  # they need a `substance`
# The keys that go with a `file`, each with the name of its argument of `read_state`.
_FILE_KEYS = {key: key for key in ("box", "radius", "mass", "periodic", "temperature")}
_FILE_KEYS |= {"file": "path", "file_frame": "frame", "file_origin": "origin"}
# The keys that go to `simcore.gas` whatever their value.
_GENERATING_KEYS = (
    "particles", "dimensions", "temperature", "packing_fraction", "box", "aspect", "periodic",
    "radius", "mass", "species", "placement", "corner_fraction", "velocities",
)  # fmt: skip


class GasKeys(Keys):
    """These keys, the seed and the replicate alone decide the initial state."""

    particles: Count = fields.particles(100)
    dimensions: Count = fields.dimensions(2)
    substance: str | None = Field(
        None,
        description="A real gas, such as `argon`, `N2` or `air`, or `custom`. It puts the study "
        "in [SI units](../docs/substances.md), and by default on `dsmc` in 3 dimensions.",
    )
    scattering: Literal["vhs", "vss"] | None = Field(
        None,
        description="A substance's variable hard or soft spheres. By default soft, unless `omega` "
        "or `radius` is given.",
    )
    fit_range: values.TemperatureRange | None = Field(
        None,
        description="The temperatures to which a substance's molecule is fitted, as "
        "`{low: 300, high: 2000}`. By default those of the flow.",
    )
    chemistry: Literal["frozen"] | None = Field(
        None, description="Accept a flow in which a real gas would dissociate, without reactions."
    )
    temperature: Positive = Field(1.0, description="An energy (k = 1); for a substance, in kelvin.")
    number_density: Positive | None = Field(
        None,
        description="Real particles per unit free volume. With a `box` it sets "
        "`particles` and DSMC's `weight`; without one, the box, which for a substance is a cube of "
        "one mean free path.",
    )
    initial_pressure: Positive | None = Field(
        None, description="The ideal-gas pressure, in place of `number_density`."
    )
    stream: Vector = Field(
        Vector(), description="The free-stream velocity, at the start and at `open` faces."
    )
    packing_fraction: Positive | None = Field(
        None, description="The fraction of the box that particles fill. 0.1 unless `box` is given."
    )
    box: Positive | Sides | None = Field(
        None,
        description="The side of the box, or `{x: 20, y: 10}`, in place of `packing_fraction`. "
        "In 3 dimensions, DSMC is planar if it has no `z`.",
    )
    aspect: Sides | None = Field(
        None, description="Relative sides, such as `{x: 2, y: 1}`, with `packing_fraction`."
    )
    periodic: bool | Axes = fields.periodic(False)
    radius: Positive = Field(0.5, description="The radius of a particle.")
    mass: Positive = Field(1.0, description="The mass of a particle.")
    species: dict[str, Species] | None = Field(
        None,
        description="A mixture: `{big: {radius: 1, mass: 4, share: 0.1}, small: {share: 0.9}}`. "
        "Each may have a `count` in place of its `share`, a `temperature`, a `region`, a "
        "`substance` and DSMC's molecular keys.",
    )
    polydispersity: values.NonNegative = Field(
        0.0,
        description="Spreads the radii of each species evenly, with this standard deviation over "
        f"their mean, up to {MOST_POLYDISPERSITY}. Masses stay equal.",
    )
    placement: Placement = Field(
        "uniform",
        description="Where the particles start: see [Generated gases](../docs/state-files.md).",
    )
    region: Region | None = Field(
        None, description="The part of the box that they fill, such as `{x: {low: 0, high: 9}}`."
    )
    corner_fraction: Positive = Field(
        0.5, le=1, description="The fraction of each side that a `corner` start fills."
    )
    velocities: Velocities = fields.velocities("maxwell")
    file: str | None = Field(
        None,
        description="A state file to start from, relative to the working folder. `box`, `radius`, "
        "`mass` and `periodic` fill in what it lacks, and a `temperature` draws new velocities.",
    )
    file_frame: values.Integer | None = Field(
        None, description="The frame to read, from 0, or back from -1. By default the last."
    )
    file_origin: values.Number | Vector | Literal["centre", "center"] | None = Field(
        None, description="The box's low corner in the file's coordinates, or `centre`."
    )

    _matched_substance: str = ""  # one whose radius was fitted to its viscosity at `temperature`

    @property
    def real(self) -> bool:
        """Whether a substance is named, so that the units are SI."""
        return bool(self.substance or any(it.substance for it in self.all_species().values()))

    @property
    def boltzmann(self) -> float:
        """The factor that turns the keys' temperatures into the engines' energies."""
        return BOLTZMANN if self.real else 1.0

    def all_species(self) -> dict[str, Species]:
        """The species by name. A pure gas has one, with no name and no keys of its own."""
        return self.species or {"": Species.model_construct()}

    def start_regions(self) -> list[Region | None]:
        return [self.region, *(part.region for part in self.all_species().values())]

    def given_density(self) -> tuple[str, float | None]:
        """The key that gives the number density, and that density."""
        if self.initial_pressure is None:
            return "number_density", self.number_density
        if self.number_density is not None:
            raise InputError("initial_pressure", "give this or `number_density`, not both")
        return "initial_pressure", self.initial_pressure / (self.boltzmann * self.temperature)

    def require_dilute(self, key: str, packing: float) -> float:
        """Return the packing fraction, unless it is too high for a substance."""
        if self.real and packing > _DENSEST:
            reason = f"the molecules would fill {packing:.0%} of the space: no gas does"
            raise InputError(key, reason)
        return packing

    def pack_by_default(self, packing_fraction: float) -> None:
        """Take this packing fraction, unless a key that was written sets the density."""
        sizing = "box", "packing_fraction", "number_density", "initial_pressure", "file"
        if self.model_fields_set.isdisjoint(sizing):
            self.packing_fraction = packing_fraction

    def share_by_counts(self, written: set[str]) -> None:
        """Give the species the shares, and the gas the `particles`, that their counts ask for."""
        parts = self.all_species()
        if not any(part.count for part in parts.values()):
            return
        given = {
            name: it.model_dump(include={"count", "share"}, exclude_unset=True)
            for name, it in parts.items()
        }
        if all(part.count for part in parts.values()) and "particles" not in written:
            self.particles = sum(part.count or 0 for part in parts.values())
        self.model_fields_set.add("particles")
        shares = shares_of(self.particles, given)
        self.species = {
            name: it.model_copy(update={"share": shares[name]}) for name, it in parts.items()
        }

    def normalise_source(self, written: set[str]) -> None:
        """Refuse the `written` keys that need a file, or that a file overrules."""
        if self.region is not None and not self.region.ends():
            self.region = None
        if self.file_frame == -1:
            self.file_frame = None
        if self.placement != "corner":
            self.corner_fraction = self.default("corner_fraction")
        overruled = GasKeys.model_fields.keys() - {*_FILE_KEYS, "substance", *SUBSTANCE_KEYS}
        if self.file is not None and (clash := written & overruled):
            raise InputError(min(clash), "has no effect, since `file` gives the gas")
        for key in ("file_frame", "file_origin"):
            if self.file is None and getattr(self, key) is not None:
                raise InputError(key, "needs a `file`")

    def normalise_box(self, planar: bool) -> None:
        """Write a value that is the same along every axis as one value."""
        if self.box is None and self.packing_fraction is None:
            self.packing_fraction = DEFAULT_PACKING
        if isinstance(self.box, Sides) and len(set(self.per_axis("box"))) == 1 and not planar:
            self.box = self.box.x
        if isinstance(self.periodic, Axes) and len(set(self.per_axis("periodic"))) == 1:
            self.periodic = self.periodic.x

    def per_axis(self, key: str) -> Any:
        """The value of a key, with a mapping of x, y and z as a tuple."""
        value = getattr(self, key)
        if not isinstance(value, Sides | Axes | Vector):
            return value
        parts = value.x, value.y, value.z
        if isinstance(value, Vector):
            return parts[: 2 + ("z" in value.model_fields_set)]
        if self.file is not None:
            return parts if isinstance(value, Axes) or value.z else parts[:2]
        if self.dimensions == 2 and value.z:
            raise InputError(f"{key}.z", "needs dimensions: 3")
        if self.dimensions == 3 and value.z is None:
            raise InputError(f"{key}.z", "is missing, and dimensions is 3")
        return parts[: self.dimensions]

    def gas_arguments(self) -> dict[str, Any]:
        """The arguments of `simcore.gas`, or of `simcore.read_state` if there is a file."""
        keys = _GENERATING_KEYS if self.file is None else filter(self._goes_to_reader, _FILE_KEYS)
        arguments = {_FILE_KEYS.get(key, key): self.per_axis(key) for key in keys}
        unit = self.boltzmann
        if "temperature" in arguments:
            arguments["temperature"] *= unit
        if self.species is not None:
            arguments["species"] = {name: it.arguments(unit) for name, it in self.species.items()}
        if self.polydispersity:
            arguments["polydispersity"] = self.polydispersity
        if self.stream.chosen():
            arguments["stream"] = self.stream.parts(self.dimensions, "stream")
        if self.region is not None:
            arguments["region"] = self.region.ends()
        return arguments

    def _goes_to_reader(self, key: str) -> bool:
        return key in self.model_fields_set and (key == "box" or getattr(self, key) is not None)

    def unused_gas_keys(self, file_columns: Collection[str]) -> dict[str, str]:
        unused = dict.fromkeys(file_columns, "the file gives its own")
        if self.placement != "corner":
            unused["corner_fraction"] = "it goes with `placement: corner`"
        for key in ("radius", "mass"):
            if not self.real and all(getattr(it, key) for it in self.all_species().values()):
                unused[key] = "every species has its own"
        return unused
