"""Turning pydantic's findings into one sentence about one key."""

import reprlib
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError

from simcore.errors import RecipeError


def nearest(word: Any, choices: Iterable[str]) -> str:
    """Advice for a `word` that is not among `choices`."""
    choices = list(choices)
    if close := get_close_matches(str(word).lower(), choices, 1):
        return f"did you mean {close[0]!r}?"
    return f"choose from {', '.join(choices)}"


def explain(error: ValidationError, model: type[BaseModel]) -> RecipeError:
    """The most telling of the mistakes that validating against `model` found."""
    # A union reports once per member, and the deepest report is about the member that was meant.
    first = error.errors()[0]["loc"][:1]
    found = max(
        (each for each in error.errors() if each["loc"][:1] == first or "extra" in each["type"]),
        key=lambda each: (each["type"] == "extra_forbidden", len(each["loc"])),
    )
    path, owner = _follow(found["loc"], model)
    if found["type"] == "extra_forbidden":
        keys = [field.alias or name for name, field in owner.model_fields.items()]
        return RecipeError(path, f"unknown key; {nearest(found['loc'][-1], keys)}")
    if found["type"] == "missing":
        return RecipeError(path, "is missing")
    message = found["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if found["type"] == "less_than_equal":
        message += " (the limit)"
    return RecipeError(path, f"{message}; found {reprlib.repr(found['input'])}")


def _follow(location: tuple[Any, ...], model: type[BaseModel]) -> tuple[str, type[BaseModel]]:
    """The dotted key at `location`, without pydantic's names for types, and the model it is in."""
    keys, owner = [], model
    within: type[BaseModel] | None = model
    named = False  # the next part is a name that the user chose
    for part in map(str, location):
        if within is None or "[" in part or part in (within.__name__, "bool", "float"):
            continue
        keys.append(part)
        if named:
            named = False
            continue
        owner, field = within, within.model_fields.get(part)
        annotation = field.annotation if field else None
        within = _model_in(annotation)
        named = any(get_origin(each) is dict for each in (annotation, *get_args(annotation)))
    return ".".join(keys), owner


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)
