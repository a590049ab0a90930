"""For run.py."""

from simcore.engines.base import Engine
from simcore.measure.job import Job
from simcore.studies._default.run import observe_steadily as measure

__all__ = ["Engine", "Job", "measure"]
