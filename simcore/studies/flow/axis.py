"""The raw table `axis`: the fields along the axis of a flow, or along the middle of its passage."""

import numpy as np

from simcore.measure.accumulators import Batches
from simcore.measure.job import Job
from simcore.measure.journal import Values
from simcore.model.geometry import AXES, FACES
from simcore.model.state import Floats
from simcore.studies.flow.keys import Keys
from simcore.studies.flow.through_flow import ThroughFlow

_OF_THROAT, _OF_BOX = 1 / 3, 1 / 30  # the distance from the line, within which cells are pooled


def write_axis(job: Job[Keys], batches: Batches, through: ThroughFlow | None) -> None:
    grid, box = batches.grid, batches.box
    along = FACES[through.inlet][0] if through and not job.scales.axisymmetric else 0
    if along > 1 or grid.bins[along] == 1 or np.prod(grid.bins[2:]) > 1:
        return
    across, centres = 1 - along, grid.centres(box)
    middle = through.throat.middle[across] if through and not job.scales.axisymmetric else 0.0
    reach = _OF_THROAT * through.throat.size if through else _OF_BOX * box[across]
    away = np.abs(centres[AXES[across]] - middle)
    volumes = grid.open_shares * (away <= max(reach, 1.001 * away.min()))

    def summed(values: Floats) -> Floats:
        return np.asarray(np.nansum((volumes * values).reshape(grid.bins[:2]), axis=across))

    def pooled(sums: Floats) -> Values:
        fields = {name: values[0] for name, values in grid.fields(sums, box).items()}
        density, whole = fields["density"], summed(np.ones(len(volumes)))
        with np.errstate(invalid="ignore", divide="ignore"):
            means = {name: summed(fields[name]) / whole for name in ("density", "pressure")}
            for name in (
                f"velocity_{AXES[along]}",
                "temperature",
                "rotational_temperature",
                "mach",
            ):
                if name in fields:
                    means[name] = summed(density * fields[name]) / summed(density)
        return means

    places = np.unique(centres[AXES[along]])
    job.write("axis", **{AXES[along]: places}, **batches.estimate(pooled))
