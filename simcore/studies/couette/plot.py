"""The figures of `kind: couette`."""

from functools import partial

from simcore.studies._plates.plot import draw_plates
from simcore.studies.couette.analyse import FLOW

draw = partial(draw_plates, FLOW)
