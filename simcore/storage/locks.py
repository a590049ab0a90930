"""Locks that the system releases when their process dies, so that a kill leaves none behind."""

import fcntl
import hashlib
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from simcore.storage.memo import SCRATCH


def announce(held: Callable[[], bool], clean_up: Callable[[], None]) -> None:
    """Mark this Snakemake as alive until it ends. If no other is, `clean_up` after earlier ones.

    That is trusted on one host only, as some cluster file systems lock per node. Another host takes
    over once nothing is `held`.
    """
    host = socket.gethostname().encode()
    with suppress(OSError):  # without locks of our own, Snakemake's stand
        alive = _open("snakemake")
        if _take(alive):
            if os.pread(alive, 1024, 0) == host:
                clean_up()
            elif not held():
                _note(alive, host)
        fcntl.flock(alive, fcntl.LOCK_SH)


def make_alone(
    output: Path, task: bytes, make: Callable[[], None], on_wait: Callable[[], None]
) -> None:
    """Call `make` while no other process writes `output`.

    A job can outlive its Snakemake. The job that replaces it waits, and keeps its output if it
    finished the same `task`.
    """
    lock = _open(hashlib.sha256(os.fsencode(output)).hexdigest()[:32])
    finished = hashlib.sha256(task).digest()
    try:
        if _is_busy(lock):
            on_wait()
            fcntl.flock(lock, fcntl.LOCK_EX)
            if os.pread(lock, 1024, 0) == finished and output.exists():
                return
        _note(lock, b"")
        make()
        with suppress(OSError):  # the output is whole, even if the disk is now full
            _note(lock, finished)
    finally:
        os.close(lock)


def _open(name: str) -> int:
    SCRATCH.mkdir(parents=True, exist_ok=True)
    return os.open(SCRATCH / name, os.O_RDWR | os.O_CREAT, 0o666)


def _take(lock: int) -> bool:
    """Lock without waiting. False if another process holds it."""
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _is_busy(lock: int) -> bool:
    """As `not _take`, but a file system that has no locks does not stop a job."""
    try:
        return not _take(lock)
    except OSError:
        return False


def _note(lock: int, text: bytes) -> None:
    os.ftruncate(lock, 0)
    os.pwrite(lock, text, 0)
