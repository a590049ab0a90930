"""Making the course that `tracing` follows."""

import numpy as np

from simcore.engines.dsmc.inflow import new_inflow
from simcore.engines.dsmc.sampling import new_cutting
from simcore.engines.dsmc.tracing import Course
from simcore.engines.dsmc.world import World
from simcore.engines.kernels.apparatus import Apparatus
from simcore.engines.kernels.calendar import new_calendar
from simcore.model.setup import Setup
from simcore.model.shapes import span
from simcore.model.state import Floats


def new_course(world: World, setup: Setup, apparatus: Apparatus) -> Course:
    box, parts = world.box, apparatus.obstacles.parts
    varies = np.array([len(parts), len(parts), parts["deep"].any()], bool)[: len(box.sides)]
    free = apparatus.high_faces["inverse_mass"].any()
    periodic, weight = box.periodic.tolist(), world.settings.weight
    return Course(
        apparatus=apparatus,
        bounds=_bounds(apparatus),
        wraps=box.periodic & ~varies & (not len(world.crossings)),
        inflow=new_inflow(setup, world.species, box.sides, periodic, weight),
        opened=bool(setup.reservoirs),
        counts=np.array([world.slots, world.entered]),
        freedoms=np.array([each.rotational_freedom for each in world.species], float),
        crossings=world.crossings,
        cutting=new_cutting(setup),
        loads=world.survey.loads,
        parked=new_calendar(world.slots if free else 1),
        pistons=bool(setup.pistons),
    )


def trial_of(course: Course) -> Course:
    """A copy on which a flight leaves no trace."""
    return course._replace(
        apparatus=course.apparatus.copy(),
        counts=course.counts.copy(),
        crossings=course.crossings.copy(),
        loads=course.loads[:, :0].copy(),
    )


def _bounds(apparatus: Apparatus) -> Floats:
    parts, margin = apparatus.obstacles.parts, 2 * apparatus.obstacles.least_radius
    ends = np.reshape(
        [[span(part, axis, margin) for axis in range(3)] for part in parts], (-1, 3, 2)
    )
    return np.column_stack(
        [ends[..., 0].min(0, initial=np.inf), ends[..., 1].max(0, initial=-np.inf)]
    )
