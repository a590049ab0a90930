"""What lets a killed job resume: a journal of its steps' results, and its engines' snapshots.

An experiment is plain code that touches engines only inside steps. To resume, it runs again from
the top. Steps before the checkpoint return their results from the journal without being computed,
and the engines are as the checkpoint left them, so the experiment cannot tell that it was killed.
"""

import json
import os
import shutil
import time
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from simcore.engines import engine_class
from simcore.engines.base import Engine
from simcore.errors import StorageError
from simcore.measure.log import NOTICE, log
from simcore.storage.atomic import WriteError
from simcore.storage.checkpoints import read_snapshot, write_snapshot

Values = dict[str, Any]  # numpy arrays and scalars


class Memory(dict[str, Any]):
    """Arrays that steps keep from one to the next. A checkpoint holds them as it does an engine."""

    def snapshot(self) -> Values:
        return {name: np.asarray(value) for name, value in self.items()}


Kept = TypeVar("Kept", bound=Engine | Memory)


class Diverged(BaseException):
    """The code takes other steps than those in the journal. A user's `except` must not hide it."""


class Journal:
    """The steps of one job. `identity` ties a checkpoint to the task that wrote it."""

    def __init__(self, folder: Path, identity: str, interval: float) -> None:
        self._folder, self._identity, self._interval = folder, identity, interval
        self._state_path, steps_path = folder / "state.npz", folder / "steps.bin"
        self._steps = self._recorded = self._checksum = self._engines_made = 0
        self._live: dict[str, tuple[int, Engine | Memory]] = {}
        self._restored: dict[int, Engine | Memory] = {}
        self._due = time.monotonic() + interval
        folder.mkdir(parents=True, exist_ok=True)
        length = self._resume(steps_path) if self._state_path.exists() else 0
        steps_path.touch()
        self._file = steps_path.open("r+b")
        self._file.truncate(length)

    @property
    def replaying(self) -> bool:
        return self._steps < self._recorded

    def _resume(self, steps_path: Path) -> int:
        """Load the checkpoint, and say how many bytes of the journal it vouches for."""
        try:
            saved = read_snapshot(self._state_path)
            if saved["identity"] != self._identity:
                log.log(
                    NOTICE, "the checkpoint is of other code or input, so the run starts afresh"
                )
                self._state_path.unlink()
                return 0
            checksum, left = 0, saved["length"]
            with steps_path.open("rb") as file:
                while left and (chunk := file.read(min(left, 2**20))):
                    checksum, left = zlib.crc32(chunk, checksum), left - len(chunk)
            if left or checksum != saved["checksum"]:
                raise StorageError(f"{steps_path} is damaged")
        except (StorageError, FileNotFoundError) as error:
            raise StorageError(
                f"cannot resume from the checkpoint: {error}. Delete the folder {self._folder} to "
                f"start this point again"
            ) from None
        for number in saved["engines"]:
            prefix = f"{number}/"
            own = {key.removeprefix(prefix): saved[key] for key in saved if key.startswith(prefix)}
            self._restored[number] = (
                engine_class(own["engine"]).from_snapshot(own) if "engine" in own else Memory(own)
            )
        self._recorded, self._checksum = saved["steps"], checksum
        log.info("resuming from the checkpoint at step %d", self._recorded)
        return int(saved["length"])

    def keep(self, slot: str, build: Callable[[], Kept]) -> Kept:
        """An engine, or a memory, that checkpoints include, until another takes its `slot`."""
        self._engines_made += 1
        number = self._engines_made
        # An engine that was dropped before the checkpoint is used by skipped steps alone.
        engine = cast(Kept, self._restored.pop(number, None)) if self.replaying else build()
        self._live[slot] = number, engine
        return engine

    def step(self, label: str, work: Callable[[], Mapping[str, Any] | None]) -> Values:
        """Do `work`, or recall what it returned. `label` tells it from other steps."""
        label = f"{self._engines_made} {label}"
        if self.replaying:
            self._steps += 1
            return self._read(label)
        values = _as_arrays(label, work())
        try:
            self._write(label, values)
            self._steps += 1
            if time.monotonic() >= self._due:
                self._checkpoint()
        except OSError as error:
            raise WriteError(
                error.errno, f"cannot checkpoint in {self._folder}: {error.strerror}"
            ) from None
        return {name: value[()] for name, value in values.items()}

    def _write(self, label: str, values: Mapping[str, np.ndarray]) -> None:
        layout = [(name, value.dtype.str, value.shape) for name, value in values.items()]
        for chunk in (
            json.dumps([label, layout]).encode() + b"\n",
            *(v.tobytes() for v in values.values()),
        ):
            self._file.write(chunk)
            self._checksum = zlib.crc32(chunk, self._checksum)

    def _read(self, label: str) -> Values:
        values = {}
        recorded, layout = json.loads(self._file.readline())
        if recorded != label:
            self._state_path.unlink()
            raise Diverged
        for name, kind, shape in layout:
            value = np.empty(shape, kind)
            self._file.readinto(value.reshape(-1).view(np.uint8).data)
            values[name] = value[()]
        return values

    def _checkpoint(self) -> None:
        self._file.flush()
        os.fsync(self._file.fileno())
        saved = {
            "identity": self._identity,
            "steps": self._steps,
            "length": self._file.tell(),
            "checksum": self._checksum,
            "engines": [number for number, _ in self._live.values()],
        }
        for number, engine in self._live.values():
            saved |= {f"{number}/{key}": value for key, value in engine.snapshot().items()}
        write_snapshot(self._state_path, saved)
        self._due = time.monotonic() + self._interval

    def close(self) -> None:
        self._file.raw.close()  # what is still buffered is past the checkpoint, and of no use

    def discard(self) -> None:
        self.close()
        self._state_path.unlink(missing_ok=True)  # first: a journal without it is ignored
        shutil.rmtree(self._folder)


def _as_arrays(label: str, returned: Any) -> dict[str, np.ndarray]:
    step = label.partition(" ")[2]
    if not isinstance(returned, Mapping | None):
        found = type(returned).__name__
        raise ValueError(f"{step} must return a dict of named numbers or arrays, not a {found}")
    values = {name: np.asarray(value) for name, value in (returned or {}).items()}
    for name, value in values.items():
        if not isinstance(name, str) or value.dtype.hasobject:
            raise ValueError(f"{step} must return named numbers or arrays, and {name!r} is not one")
    return values
