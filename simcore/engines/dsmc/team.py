"""Threads that run one kernel side by side, and meet inside it.

Waking a sleeping thread can take as long as a step does, so a thread that waits stays awake at
first. It gives way to any other that wants its core.
"""

import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numba import types
from numpy.typing import NDArray

from simcore.engines.kernels.instructions import exchange, load_acquire, store_release
from simcore.engines.kernels.jit import inline

Member = TypeVar("Member")
Result = TypeVar("Result")

PATIENCE = 20_000  # looks before the first nap: some milliseconds
_SPACING = 16  # between counters, so that no two share a cache line

_WINDOWS = sys.platform == "win32"
_give_way: Any = types.ExternalFunction(
    "SwitchToThread" if _WINDOWS else "sched_yield", types.int32()
)
_sleep: Any = types.ExternalFunction("Sleep" if _WINDOWS else "usleep", types.int32(types.uint32))
NAP = 1 if _WINDOWS else 100  # in milliseconds, or microseconds


def new_arrivals(members: int) -> NDArray[np.int64]:
    """For each member, how many meetings it has reached."""
    return np.zeros((members, _SPACING), np.int64)


@inline
def meet(arrivals: NDArray[np.int64], member: int) -> None:
    """Wait for all the others. What they wrote before is then visible."""
    meeting = arrivals[member, 0] + 1
    store_release(arrivals, member * _SPACING, meeting)
    looks = 0
    for other in range(len(arrivals)):
        while load_acquire(arrivals, other * _SPACING) < meeting:
            looks += 1
            if looks < PATIENCE:
                _give_way()
            else:
                _sleep(NAP)


@inline
def claim(claims: NDArray[np.int64], job: int, arrivals: NDArray[np.int64], member: int) -> bool:
    """Whether the member is the first to ask for `job` since the last meeting."""
    meeting = arrivals[member, 0]
    # Most requests come too late, and a read does not take the cache line from the others.
    return load_acquire(claims, job) != meeting and exchange(claims, job, meeting) != meeting


def together(task: Callable[[Member], Result], members: Sequence[Member]) -> Result:
    """Do `task` for all members at once, or none if a thread cannot start. Returns the first's."""
    if len(members) == 1:
        return task(members[0])
    gate = threading.Barrier(len(members))

    def enter(member: Member) -> Result:
        gate.wait()
        return task(member)

    with ThreadPoolExecutor(len(members)) as pool:
        try:
            running = [pool.submit(enter, member) for member in members]
        except BaseException:
            gate.abort()
            raise
        results = [each.result() for each in running]
    return results[0]
