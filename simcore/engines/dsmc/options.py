"""The arguments of the constructor, validated by the definitions of the config's `Options`."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import SkipValidation

from simcore.engines.dsmc.sampling import Sampling
from simcore.engines.dsmc.spec import Options
from simcore.errors import InputError
from simcore.model.values import MOLECULE_KEYS, NonNegative, checked


class PythonOptions(Options):
    """The options of `DSMC` in Python, where each of `MOLECULE_KEYS` may map species to values."""

    cell_axes: Any = None  # letters in any order: see `resolution.axis_numbers`
    rotational_temperature: NonNegative | None = None
    vibrational_temperature: NonNegative | None = None
    seed: SkipValidation[int] = 1  # `new_stream` checks it, for all engines
    sampling: SkipValidation[Sampling | None] = None
    pair_diagnostics: bool = False
    count_crossings: bool = False
    adapt_cells: bool = True

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        """Validate the options among a constructor's `arguments`."""
        keys = (key for key in cls.model_fields if key in arguments)
        return cls.model_construct(**{key: cls._checked(key, arguments[key]) for key in keys})

    @classmethod
    def _checked(cls, key: str, value: Any) -> Any:
        if key in MOLECULE_KEYS and isinstance(value, Mapping):
            return {name: cls._checked(key, own) for name, own in value.items()}
        result = checked(key, value, cls.model_fields[key].rebuild_annotation())
        if isinstance(value, str) and not isinstance(result, str):  # only a config is text
            raise InputError(key, f"{key} should not be text, as {value!r} is")
        return result
