"""What happens on a tick with contacts, and the loop that goes from one such tick to the next.

The contacts follow from the positions alone, and each lasts one tick. The rule for them turns
v into w exactly when it turns -w into -v. Those two facts make the motion reversible.
"""

from typing import Any

import numpy as np

from simcore.engines.kernels.calendar import NOBODY, Calendar, pop, schedule
from simcore.engines.kernels.jit import inline, kernel
from simcore.engines.lattice.exact import half, overlaps, reflect
from simcore.engines.lattice.prediction import predict
from simcore.engines.lattice.world import (
    CLUSTER_REVERSALS,
    COLLISIONS,
    REBOUNDS,
    SEVERAL,
    VIRIAL,
    WALLS,
    Frame,
    World,
    disk_at,
    enter_cell,
    find_nearby,
    position,
    separation,
    tally,
)

ARRIVED, PAUSED, TOO_FAST, JAMMED = range(4)
RATTLES_IN_A_JAM = 10_000


@kernel
def begin(world: World, frame: Frame, calendar: Calendar, incoming: bool) -> None:
    """Put the disks in their cells and schedule them. If `incoming`, tick 0 is yet to be run."""
    for i in range(len(world.disks)):
        enter_cell(world, frame, i, disk_at(world, i).x, disk_at(world, i).y)
    for i in range(len(world.disks)):
        if incoming:
            disk_at(world, i).suspect = SEVERAL
            schedule(calendar, i, 0.0)
        else:
            predict(world, frame, calendar, i, 0)


@kernel
def run(world: World, frame: Frame, calendar: Calendar, until: int, work: int) -> int:
    """Go on to the tick `until`, or pause between ticks after trying about `work` pairs."""
    now, count, outcome = world.now[0], 0, PAUSED
    while True:
        i, tick = pop(calendar, float(now if count else until))
        if i != NOBODY:
            now = int(tick)
            count = find_contacts(world, frame, i, now, count)
        elif count:
            outcome = resolve_contacts(world, frame, now, count)
            for due in world.active[:count]:
                disk_at(world, due).active = False
                work -= predict(world, frame, calendar, due, now)
            count = 0
            if outcome != PAUSED or work <= 0:
                world.now[0], world.expired[0] = now, outcome != PAUSED
                return outcome
        else:
            world.now[0], world.expired[0] = until, until == frame.last_tick
            return ARRIVED


@inline
def find_contacts(world: World, frame: Frame, i: int, now: int, count: int) -> int:
    """Add disk i, and those that it overlaps, to the `count` active disks. Return the new count.

    Of two disks that overlap, the one that was predicted last is due now, and suspects the other.
    """
    count = _activate(world, i, count)
    disk = disk_at(world, i)
    world.nearby[0], suspects = disk.suspect, int(disk.suspect >= 0)
    if disk.suspect == SEVERAL:
        suspects = find_nearby(world, frame, i)
    for j in world.nearby[:suspects]:
        if j != i and j != disk.mate:
            x, y = separation(disk, disk_at(world, j), now)
            if overlaps(x, y, 2 * frame.radius):
                count = _activate(world, j, count)
                _join(world, i, j)
    return count


@inline
def _activate(world: World, i: int, count: int) -> int:
    disk = disk_at(world, i)
    if disk.active:
        return count
    disk.active, disk.crowded, disk.mate, disk.leader = True, False, NOBODY, i
    world.active[np.uint64(count)] = i
    return count + 1


@inline
def _join(world: World, i: int, j: int) -> None:
    first, second = disk_at(world, i), disk_at(world, j)
    first.crowded |= (first.mate != NOBODY) & (first.mate != j)
    second.crowded |= (second.mate != NOBODY) & (second.mate != i)
    first.mate, second.mate = j, i
    disk_at(world, _head_of_cluster(world, j)).leader = _head_of_cluster(world, i)


@inline
def _head_of_cluster(world: World, i: int) -> int:
    head = i
    while disk_at(world, head).leader != head:
        disk = disk_at(world, head)
        head = disk.leader = disk_at(world, disk.leader).leader
    return head


@inline
def _crossed_walls(frame: Frame, disk: Any, now: int) -> tuple[bool, bool]:
    x, y = position(disk, now)
    low = frame.radius
    return (x < low) | (x > frame.width - low), (y < low) | (y > frame.height - low)


@inline
def resolve_contacts(world: World, frame: Frame, now: int, count: int) -> int:
    """Give every active disk that has a contact its new velocity."""
    outcome = PAUSED
    for i in world.active[:count]:
        disk = disk_at(world, i)
        flip_x, flip_y = _crossed_walls(frame, disk, now)
        if not (flip_x | flip_y | (disk.mate != NOBODY)):
            continue
        if flip_x:
            tally(world, WALLS + (disk.vx > 0), 2 * disk.vx)
        if flip_y:
            tally(world, WALLS + 2 + (disk.vy > 0), 2 * disk.vy)
        if disk.mate == NOBODY:
            vx, vy = -disk.vx if flip_x else disk.vx, -disk.vy if flip_y else disk.vy
            outcome = max(outcome, _deflect(world, frame, i, now, vx, vy))
        elif flip_x | flip_y | disk.crowded | _is_crowded(frame, disk_at(world, disk.mate), now):
            tally(world, CLUSTER_REVERSALS, disk.leader == i)
            outcome = max(outcome, _deflect(world, frame, i, now, -disk.vx, -disk.vy))
        else:
            first, second = min(i, disk.mate), max(i, disk.mate)
            disk_at(world, disk.mate).mate = NOBODY  # it needs no turn of its own
            outcome = max(outcome, collide(world, frame, first, second, now))
    return outcome


@inline
def _is_crowded(frame: Frame, disk: Any, now: int) -> bool:
    """Whether a disk that overlaps another has a second contact."""
    across_x, across_y = _crossed_walls(frame, disk, now)
    return disk.crowded | across_x | across_y


@inline
def collide(world: World, frame: Frame, i: int, j: int, now: int) -> int:
    """Reflect the relative velocity g, and keep the velocity of the centre, v_i + half(g)."""
    first, second, diameter = disk_at(world, i), disk_at(world, j), 2 * frame.radius
    x, y = separation(first, second, now)
    gx, gy = second.vx - first.vx, second.vy - first.vy
    new_gx, new_gy = reflect(x, y, gx, gy)
    if overlaps(x + new_gx, y + new_gy, diameter):
        new_gx, new_gy = -gx, -gy
        tally(world, REBOUNDS, 1)
    kick_x, kick_y = half(gx) - half(new_gx), half(gy) - half(new_gy)
    tally(world, COLLISIONS, 1)
    tally(world, VIRIAL, -int(np.rint((float(x) * kick_x + float(y) * kick_y) / diameter)))
    vx, vy = first.vx + kick_x, first.vy + kick_y
    return max(
        _deflect(world, frame, i, now, vx, vy),
        _deflect(world, frame, j, now, vx + new_gx, vy + new_gy),
    )


@inline
def _deflect(world: World, frame: Frame, i: int, now: int, vx: int, vy: int) -> int:
    """Set a disk on a new course, and say whether the run can go on."""
    disk, sketch = disk_at(world, i), world.sketch[np.uint32(i)]
    disk.rattles = disk.rattles + 1 if now - disk.since <= frame.short_flight else 0
    disk.x, disk.y = position(disk, now)
    disk.vx, disk.vy, disk.since = vx, vy, now
    sketch[0], sketch[1] = disk.x - float(vx) * now, disk.y - float(vy) * now
    sketch[2], sketch[3] = vx, vy
    if max(abs(vx), abs(vy)) > frame.speed_limit:
        return TOO_FAST
    return JAMMED if disk.rattles >= RATTLES_IN_A_JAM else PAUSED
