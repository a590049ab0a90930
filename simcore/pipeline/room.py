"""Whether the runs that are still to be made fit on this disk, and in this machine's memory."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from simcore.config.runs import Run
from simcore.errors import ConfigError
from simcore.storage.records import RUN_TABLE


def require_room(studies: Mapping[str, Sequence[Run]], runs: Path) -> list[str]:
    """Refuse what cannot fit in the folder `runs`. Returns warnings of what may not fit in memory.

    Memory is no cause to refuse here, since the jobs may run on a cluster's larger nodes.
    """
    pending = {
        run.id: (name, run)
        for name, study in studies.items()
        for run in study
        if not (runs / run.id / RUN_TABLE).exists()
    }
    if not pending:
        return []
    name, largest = max(pending.values(), key=lambda each: each[1].disk_bytes)
    needed = sum(run.disk_bytes for _, run in pending.values()) + largest.journal_bytes
    begun = sum(path.stat().st_size for path in (runs / largest.id).rglob("*") if path.is_file())
    existing = next(
        folder for folder in (runs.absolute(), *runs.absolute().parents) if folder.exists()
    )
    if needed > (free := shutil.disk_usage(existing).free) + begun:
        raise ConfigError(
            f"study {name!r}, key {_largest_key(largest)!r}: the runs would write about "
            f"{_size(needed)}, and the disk of {existing} has {_size(free)} free. Ask for less, "
            f"or work on a larger disk"
        )
    hungry = {
        name: run.memory_mb * 1e6
        for name, run in pending.values()
        if run.memory_mb * 1e6 > memory()
    }
    return [
        f"study {name!r} may need up to {_size(size)} of memory for one job, "
        f"and this machine has {_size(memory())}."
        for name, size in hungry.items()
    ]


def require_memory(particles: int, bytes_each: float) -> None:
    """Refuse, on the machine that is to run it, a job whose engines cannot be held at all.

    `bytes_each` is an upper estimate. No engine takes less than a quarter of its own.
    """
    if (least := particles * bytes_each / 4) > memory():
        raise MemoryError(
            f"this run needs over {_size(least)} of memory, and the machine has {_size(memory())}: "
            f"use fewer particles or replicates"
        )


def memory() -> float:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


def _largest_key(run: Run) -> str:
    chosen = run.task.point.chosen()
    return next(
        (key for key in ("list_collisions", "frames", "replicates") if key in chosen), "particles"
    )


def _size(count: float) -> str:
    """Bytes, for a reader.

    >>> _size(2.5e12), _size(3e7)
    ('2.5 TB', '30 MB')
    """
    unit, size = next(
        (u, s) for u, s in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)) if count >= s or u == "MB"
    )
    return f"{count / size:,.3g} {unit}"
