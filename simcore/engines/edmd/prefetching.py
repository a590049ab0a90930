"""Fetching what the next events need from memory, while the present one is worked on."""

from typing import Any

import numpy as np

from simcore.engines.edmd.cells import Grid, cell_at, slab_cell
from simcore.engines.edmd.records import Box, Gas, boundary_of, row_length
from simcore.engines.kernels.calendar import Calendar, upcoming
from simcore.engines.kernels.instructions import prefetch, signed
from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.lanes import WIDTH

PREFETCH_FROM = 20_000  # particles; the processor's caches hold a smaller gas


@inline
def prefetch_upcoming(gas: Gas, box: Box, grid: Grid, calendar: Calendar) -> None:
    """Load what the next events need, in stages, each of which reads what the last one loaded."""
    i = upcoming(calendar, 28)
    prefetch(gas.plans, i)
    prefetch(calendar.due, i)
    prefetch(gas.paths, i * row_length(box))

    plan = gas.plans[np.uint32(upcoming(calendar, 21))]
    prefetch(gas.plans, plan.partner)
    prefetch(calendar.due, plan.partner)
    _prefetch_list(grid, _next_cell(grid, plan))
    axis, side, _ = boundary_of(signed(plan.partner))
    if plan.partner < 0:
        depth, step = len(box.periods) - 2, 2 * side - 1
        for second in range(-depth, depth + 1):
            for first in range(-1, 2):
                _prefetch_list(grid, slab_cell(grid, plan, axis, -step, first, second))
                _prefetch_list(grid, slab_cell(grid, plan, axis, 2 * step, first, second))

    _prefetch_list(grid, _partners_cell(gas, grid, upcoming(calendar, 14)))

    i = upcoming(calendar, 7)
    _prefetch_paths(gas, box, grid, _next_cell(grid, gas.plans[np.uint32(i)]))
    _prefetch_paths(gas, box, grid, _partners_cell(gas, grid, i))


@inline
def _next_cell(grid: Grid, plan: Any) -> int:
    """The cell that a particle will be in after its event."""
    axis, side, _ = boundary_of(signed(plan.partner))
    step = 2 * side - 1
    return cell_at(grid, plan, (step * (axis == 0), step * (axis == 1), step * (axis == 2)))


@inline
def _partners_cell(gas: Gas, grid: Grid, i: int) -> int:
    j = signed(gas.plans[np.uint32(i)].partner)
    return cell_at(grid, gas.plans[np.uint32(max(j, 0))], (0, 0, 0))


@inline
def _prefetch_list(grid: Grid, cell: int) -> None:
    prefetch(grid.lengths, cell)
    prefetch(grid.lists, cell * grid.stride)


@inline
def _prefetch_paths(gas: Gas, box: Box, grid: Grid, cell: int) -> None:
    start = cell * grid.stride
    for batch in range(start, start + signed(grid.lengths[np.uint64(cell)]), WIDTH):
        for place in range(WIDTH):
            prefetch(gas.paths, grid.lists[np.uint64(batch + place)] * row_length(box))
