"""Opening a saved engine."""

import os

from simcore.engines import engine_class
from simcore.engines.base import Engine
from simcore.errors import StorageError
from simcore.storage.checkpoints import read_snapshot


def load(path: str | os.PathLike[str]) -> Engine:
    """The engine that was saved to `path`. It carries on bit for bit."""
    snapshot = read_snapshot(path)
    try:
        return engine_class(snapshot["engine"]).from_snapshot(snapshot)
    except KeyError as error:
        raise StorageError(f"checkpoint {path} holds no whole engine: it lacks {error}") from None
