"""The types of config values. YAML reads `1e3` as text, and `--config` reads everything so."""

import re
import reprlib
from collections.abc import Iterable, Sequence
from decimal import Decimal, InvalidOperation
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    TypeAdapter,
    ValidationError,
)
from pydantic_core import to_jsonable_python

from simcore.errors import InputError

TABLES = "tables"  # the context in which keys are dumped for them


class Keys(BaseModel):
    """A mapping in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    # Keys that enter a run's id even at their default. The ids of stored runs depend on this.
    always_hashed: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def default(cls, key: str) -> Any:
        return cls.__pydantic_fields__[key].get_default(call_default_factory=True)

    def chosen(self) -> dict[str, Any]:
        """The keys that are not at their default, at any depth, as JSON holds them."""
        values = ((key, getattr(self, key)) for key in self.__pydantic_fields__)
        return {
            key: _chosen(value)
            for key, value in values
            if key in self.always_hashed or value != self.default(key)
        }


def _chosen(value: Any) -> Any:
    if isinstance(value, Keys):
        return value.chosen()
    if isinstance(value, dict):
        return {name: _chosen(part) for name, part in value.items()}
    return to_jsonable_python(value)


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number, not true or false")
    if not isinstance(value, str):
        return value
    try:
        exact = Decimal(value)
    except InvalidOperation:
        hint = ": write 1.5 for a fraction, and [1, 5] for a sweep" if "," in value else ""
        raise ValueError(f"should be a number{hint}") from None
    if not exact.is_finite() or (exact and not 1e-308 < abs(float(exact)) < 1e308):
        raise ValueError("should be finite, and within the range of doubles")
    return int(exact) if exact == exact.to_integral_value() else float(exact)


Number = Annotated[float, BeforeValidator(_number)]
Positive = Annotated[float, Field(gt=0), BeforeValidator(_number)]
NonNegative = Annotated[float, Field(ge=0), BeforeValidator(_number)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_number)]
Integer = Annotated[int, BeforeValidator(_number)]
Whole = Annotated[int, Field(ge=0), BeforeValidator(_number)]
# With `ge` here, a field's own `ge` would be dropped.
Count = Annotated[int, Field(gt=0), BeforeValidator(_number)]
Omega = Annotated[float, Field(ge=0.5, le=1), BeforeValidator(_number)]
Alpha = Annotated[float, Field(ge=0.5, le=2), BeforeValidator(_number)]
Freedom = Annotated[Literal[0, 2, 3], BeforeValidator(_number)]


def read_as(annotation: Any) -> GetPydanticSchema:
    """In `Annotated`: check and convert a value as this narrower type."""
    return GetPydanticSchema(lambda _, handler: handler(annotation))


Coordinates = Annotated[Sequence[float], read_as(tuple[float, ...])]


def checked(key: str, value: Any, annotation: Any, subject: str = "") -> Any:
    """Convert a Python argument to `annotation`, or raise an InputError that names `key`.

    >>> checked("weight", -2, Positive)
    Traceback (most recent call last):
    simcore.errors.InputError: weight should be greater than 0, not -2
    """
    try:
        return validated(value, annotation)
    except ValueError as error:
        reason = re.sub(r" after validation|, (not|got) .*", "", str(error))
        raise InputError(key, f"{subject or key} {reason}, not {reprlib.repr(value)}") from None


def validated(value: Any, annotation: Any) -> Any:
    """Convert a value to `annotation`, or raise a ValueError with pydantic's reason."""
    try:
        return _adapter(annotation).validate_python((value,))[0]
    except ValidationError as error:
        raise ValueError(re.sub(r"^.*?(?=should)", "", error.errors()[0]["msg"])) from None


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    """A validator of a 1-tuple of `annotation`, since a bare dataclass takes no `config`."""
    return TypeAdapter(tuple[annotation], config=ConfigDict(allow_inf_nan=False))


def numbers(values: Any) -> tuple[float, ...]:
    """Convert `values` to finite floats. Anything else gives an empty tuple."""
    try:
        return tuple(checked("", values, Coordinates))
    except InputError:
        return ()


def pairs_in(text: str) -> list[tuple[float, ...]]:
    """The pairs of numbers in a `text`. Raises a ValueError that holds the first that is none.

    >>> pairs_in("0,1 (2, 3.5); 4,5")
    [(0.0, 1.0), (2.0, 3.5), (4.0, 5.0)]
    """
    found = []
    for word in re.sub(r"\s*,\s*", ",", re.sub(r"\)\s*,|[();]", " ", text)).split():
        if len(pair := numbers(word.split(","))) != 2:
            raise ValueError(repr(word[:40]))
        found.append(pair)
    return found


def _modes(value: Any) -> str:
    """Write a number, text or sequence of vibrational modes in one form."""
    words = value.replace(",", " ").split() if isinstance(value, str) else value
    if isinstance(value, str) and re.search(r"\d,\d", value):
        raise ValueError("should have spaces between the modes, and no commas within a number")
    words = list(words) if isinstance(words, Iterable) else [words]
    if words in ([], ["none"], ["0"], [0]):
        return "none"
    found = numbers([_number(word) for word in words])
    if not found or min(found) <= 0 or len(found) > MOST_MODES:
        raise ValueError(f'should be `none`, or up to {MOST_MODES} numbers above 0: "960 1919"')
    return " ".join(repr(each).removesuffix(".0") for each in sorted(found))


def mode_values(modes: str | None) -> tuple[float, ...]:
    """The numbers in a value of the type `Modes`."""
    return () if modes in (None, "none") else tuple(map(float, str(modes).split()))


MOST_MODES = 30
Modes = Annotated[str, BeforeValidator(_modes, json_schema_input_type=str | float)]
VibrationalCollisions = Annotated[float, Field(ge=2), BeforeValidator(_number)]

# The keys of a study, or of one species, that say how DSMC's molecules collide.
MOLECULE_KEYS = (
    "omega",
    "alpha",
    "reference_temperature",
    "rotational_freedom",
    "rotational_collisions",
    "vibrational_modes",
    "vibrational_collisions",
)

# Keys that a config may leave to depend on the gas. They hold a number by the time a job sees them.
if TYPE_CHECKING:
    Derived = float
    DerivedFromZero = float
else:
    Derived, DerivedFromZero = Positive | None, NonNegative | None


def derived(description: str) -> Any:
    """The field of a `Derived` key."""
    return Field(None, description=description)


class Sides(Keys):
    """A length along each axis."""

    x: Positive
    y: Positive
    z: Positive | None = None

    always_hashed = ("z",)


class Axes(Keys):
    """A choice for each axis."""

    x: bool = False
    y: bool = False
    z: bool = False

    always_hashed = ("x", "y", "z")


class Vector(Keys):
    """A component along each axis."""

    x: Number = 0.0
    y: Number = 0.0
    z: Number = 0.0

    def parts(self, dimensions: int, key: str) -> tuple[float, ...]:
        if self.z and dimensions == 2:
            raise InputError(f"{key}.z", "needs dimensions: 3")
        return (self.x, self.y, self.z)[:dimensions]


class Span(Keys):
    """A stretch of an axis. An end that is left out is that of the box."""

    low: Number | None = None
    high: Number | None = None


class Region(Keys):
    """A part of the box."""

    x: Span | None = None
    y: Span | None = None
    z: Span | None = None

    def ends(self) -> dict[str, tuple[float | None, float | None]]:
        return {axis: (span.low, span.high) for axis, span in self if span and span.chosen()}


class TemperatureRange(Keys):
    """Temperatures from `low` to `high`, in kelvin."""

    low: Positive = Field(ge=1, le=1e6)
    high: Positive = Field(ge=1, le=1e6)


class PairKeys(Keys):
    """How two species collide. What is left out is fitted, or is the mean of their own."""

    diameter: Positive | None = Field(None, description="At the reference temperature.")
    omega: Omega | None = None
    alpha: Alpha | None = None
    reference_temperature: Positive | None = None


Pairs = dict[str, dict[str, PairKeys]]


def require_species(key: str, named: Sequence[str], species: Sequence[str], if_pure: str) -> None:
    """Refuse a name that is none of the `species`. `if_pure` is the advice for a gas of one."""
    if odd := [name for name in named if name not in species]:
        known = ", ".join(filter(None, species))
        advice = f"choose from {known}" if known else if_pure
        raise InputError(key, f"the gas has no species {odd[0]!r}: {advice}")


def pair_table(pairs: Pairs | None, names: Sequence[str]) -> dict[tuple[str, str], PairKeys]:
    """The `pairs` by their two species, in the order of `names`. Refuses an odd or repeated one."""
    table: dict[tuple[str, str], PairKeys] = {}
    for one, partners in (pairs or {}).items():
        for other, keys in partners.items():
            key = f"pairs.{one}.{other}"
            require_species(key, (one, other), names, "`pairs` is for a mixture")
            if one == other:
                raise InputError(key, "a species meets itself by its own `radius` and `omega`")
            first, second = sorted((one, other), key=names.index)
            if (first, second) in table:
                raise InputError(key, f"the pair of {one} and {other} is given twice")
            table[first, second] = keys
    return table


class Species(Keys):
    """One component of a mixture."""

    radius: Positive | None = Field(None, description="By default the study's `radius`.")
    mass: Positive | None = Field(None, description="By default the study's `mass`.")
    share: Positive = Field(1.0, description="Its weight in the number of particles.")
    count: Count | None = Field(None, description="Its number of particles, in place of `share`.")
    temperature: Positive | None = Field(None, description="By default the study's `temperature`.")
    region: Region | None = Field(None, description="By default the study's `region`.")
    substance: str | None = Field(None, description="By default the study's `substance`.")
    omega: Omega | None = None
    alpha: Alpha | None = None
    reference_temperature: Positive | None = None
    rotational_freedom: Freedom | None = None
    rotational_collisions: Positive | None = None
    vibrational_modes: Modes | None = None
    vibrational_collisions: VibrationalCollisions | None = None

    always_hashed = ("radius", "mass", "share")

    def arguments(self, boltzmann: float) -> dict[str, Any]:
        """The species as `simcore.gas` takes it."""
        given = self.model_dump(exclude_none=True, exclude={"substance", "count", *MOLECULE_KEYS})
        if self.temperature:
            given["temperature"] *= boltzmann
        return given | ({"region": self.region.ends()} if self.region else {})
