from .engine import DSMC as DSMC
from .readings import Diagnostics as Diagnostics
from .resolution import CoarseResolutionWarning as CoarseResolutionWarning
