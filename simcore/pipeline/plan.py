"""A whole config, checked and expanded into studies and their runs."""

import unicodedata
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field, ValidationError

from simcore import limits
from simcore.config.mistakes import explain
from simcore.config.point import Point
from simcore.config.reading import read_config
from simcore.config.runs import Run, make_run
from simcore.config.sweeps import expand
from simcore.errors import ConfigError, RecipeError
from simcore.model.values import Keys, NonNegative, Whole
from simcore.pipeline.room import require_local_memory, require_room
from simcore.storage.folders import study_folder
from simcore.studies import Kind, find_kind
from simcore.studies.blame import blame

_RESERVED_NAMES = ("runs", "report.html", "readme.md")


class Settings(Keys):
    """The top level of a config."""

    seed: Whole = Field(1, description="The random seed of every study that gives none itself.")
    checkpoint_interval: NonNegative = Field(
        60.0, description="Seconds of computing between a job's checkpoints."
    )
    studies: dict[Any, Any] = Field(description="Studies by name. Each has a `kind`, and its keys.")


class Study(NamedTuple):
    name: str
    kind: Kind
    keys: dict[str, Any]  # as written, with the seed
    runs: list[Run]
    notes: list[str]


class Plan(NamedTuple):
    studies: dict[str, Study]
    runs: dict[str, Run]  # studies share the runs that they have in common
    checkpoint_interval: float

    @property
    def runs_by_study(self) -> dict[str, list[Run]]:
        return {name: study.runs for name, study in self.studies.items()}


def make_plan(config: Mapping[str, Any]) -> Plan:
    """Validate all of `config`. A mistake raises ConfigError, naming the study and the key."""
    try:
        settings = Settings.model_validate(config)
    except ValidationError as error:
        mistake = explain(error, Settings)
        raise ConfigError(f"config key {mistake.key!r}: {mistake}") from None
    if not settings.studies:
        raise ConfigError("config key 'studies': it is empty; name at least one study")
    _check_names([str(name) for name in settings.studies])
    studies, points = {}, 0
    for name, keys in settings.studies.items():
        studies[str(name)] = study = make_study(str(name), keys, settings.seed, points)
        points += len(study.runs)
    runs = {run.id: run for study in studies.values() for run in study.runs}
    return Plan(studies, runs, settings.checkpoint_interval)


def make_study(name: str, keys: Any, seed: int = 1, points_so_far: int = 0) -> Study:
    if not isinstance(keys, Mapping):
        raise ConfigError(f"study {name!r} must be a mapping of keys, such as {{kind: pressure}}")
    keys = {"seed": seed, **keys}
    try:
        kind = find_kind(keys.get("kind"))
        model = kind.keys
        points = expand({key: keys[key] for key in keys if key != "kind"}, _whole_keys(model))
        if points_so_far + len(points) > limits.SWEEP_POINTS:
            raise ConfigError(
                f"study {name!r} takes the config past the limit of {limits.SWEEP_POINTS:,} points"
            )
        with kind.blamed():
            made = [_validated(kind, point) for point in points]
    except RecipeError as error:
        raise ConfigError(f"study {name!r}, key {error.key!r}: {error}") from None
    idle = [key for key in keys if all(key in run.idle for run in made)]
    notes = [f"`{key}` has no effect: {made[0].idle[key]}." for key in idle]
    notes += dict.fromkeys(remark for run in made for remark in run.remarks)
    return Study(name, kind, keys, list({run.id: run for run in made}.values()), notes)


def _validated(kind: Kind, point: dict[str, Any]) -> Run:
    try:
        return make_run(kind, kind.keys.model_validate(point))
    except ValidationError as error:
        raise explain(error, kind.keys) from None
    except (OverflowError, ZeroDivisionError) as error:
        if blame(error):
            raise
        raise RecipeError(
            "radius", "the sizes and speeds are beyond the range of doubles"
        ) from None


@cache
def _whole_keys(model: type[Point]) -> frozenset[str]:
    fields = model.model_fields.items()
    return frozenset(key for key, field in fields if field.annotation is int) | {
        "subcells",
        "file_frame",
    }


def _check_names(names: list[str]) -> None:
    """A name is a folder in results/, also where a file system ignores case."""
    seen: dict[str, str] = {}
    for name in names:
        folded = unicodedata.normalize("NFC", study_folder(name)).casefold()
        if folded in _RESERVED_NAMES:
            problem = f"results/{name} is reserved"
        elif not name.strip() or name.startswith(".") or len(folded.encode(errors="replace")) > 200:
            problem = "it must have 1 to 200 bytes, and not start with a dot"
        elif "/" in name or "\\" in name or not name.isprintable():
            problem = "a folder's name cannot hold a slash or a control character"
        elif folded in seen:
            problem = f"it would share a folder with {seen[folded]!r}"
        else:
            seen[folded] = name
            continue
        raise ConfigError(f"study {name!r} needs another name: {problem}")


def describe(path: Path, cluster: bool = False) -> str:
    """Check a config file, and list its studies and their jobs."""
    plan = make_plan(read_config(path))
    warnings = require_room(plan.runs_by_study, runs := Path("results", "runs"))
    if not cluster:
        require_local_memory(plan.runs_by_study, runs)
    width = max(map(len, plan.studies))
    lines = [f"{path} is valid."]
    for study in plan.studies.values():
        lines.append(f"  {study.name:<{width}}  {study.kind.name:<10}  {_jobs(len(study.runs))}")
        if study.kind.own:
            lines[-1] += f", from {study.kind.folder}"
            try:
                study.kind.check(imports=True)
            except RecipeError as error:
                raise ConfigError(f"study {study.name!r}, key 'kind': {error}") from None
        lines += [f"    note: {note}" for note in study.notes]
    return "\n".join([*lines, *warnings, f"{_jobs(len(plan.runs))} in all."])


def _jobs(count: int) -> str:
    return f"{count:,} simulation job{'s' * (count != 1)}"
