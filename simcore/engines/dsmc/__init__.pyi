from .engine import DSMC as DSMC
from .engine import Diagnostics as Diagnostics
from .resolution import CoarseResolutionWarning as CoarseResolutionWarning
