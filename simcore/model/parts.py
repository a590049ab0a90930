"""The base class of a set-up's parts: its faces, shapes, pair law and geometry."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, get_type_hints

from pydantic_core import core_schema

from simcore.model.features import Feature
from simcore.model.values import Keys, checked

Name = TypeVar("Name")
_TYPES: dict[str, type["Part"]] = {}
_by_class: Any = cache  # whose own annotations take no class as a key


class Part:
    """A frozen dataclass whose fields are checked against their annotations.

    A subclass gives its name in checkpoints, as in `class Wall(Face, tag="wall")`.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]
    tag: ClassVar[str]

    def __init_subclass__(cls, tag: str = "") -> None:
        if tag:
            cls.tag, _TYPES[tag] = tag, cls

    def __post_init__(self) -> None:
        for name, annotation in _annotations(type(self)).items():
            object.__setattr__(self, name, checked(name, getattr(self, name), annotation))
        self.validate()

    def validate(self) -> None:
        """Raise InputError if the fields, each valid alone, contradict each other."""

    @property
    def features(self) -> set[Feature]:
        """The features that an engine must have to simulate this part."""
        return set()

    @classmethod
    def among(cls, parts: Mapping[Name, Any]) -> dict[Name, Self]:
        """The named `parts` that are of this class."""
        return {name: part for name, part in parts.items() if isinstance(part, cls)}

    def to_json(self) -> dict[str, Any]:
        values = ((name, getattr(self, name)) for name in _annotations(type(self)))
        stored = {name: it.to_json() if isinstance(it, Part) else it for name, it in values}
        return {"type": self.tag, **stored}

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> Any:
        """The part that `to_json` stored."""
        cls = _TYPES[stored["type"]]
        values = {name: stored[name] for name in _annotations(cls) if name in stored}
        for name in values.keys() & _nested(cls):
            values[name] = Part.from_json(values[name])
        return cls(**values)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        return core_schema.is_instance_schema(cls)


@_by_class
def _annotations(cls: Any) -> dict[str, Any]:
    hints = get_type_hints(cls, include_extras=True)
    return {field.name: hints[field.name] for field in fields(cls)}


@_by_class
def _nested(cls: Any) -> set[str]:
    """The fields that are parts themselves."""
    return {name for name, it in _annotations(cls).items() if Part in getattr(it, "__mro__", ())}


class StudyGas(NamedTuple):
    """The properties of a study's gas on which the config keys of a part may depend."""

    dimensions: int
    boltzmann: float  # turns the keys' temperatures into energies
    number_density: float
    temperature: float  # as an energy
    stream: Sequence[float]


class PartKeys(Keys):
    """The config keys of a part."""

    def build(self, gas: StudyGas) -> Any:
        """The part that these keys describe."""
        raise NotImplementedError
