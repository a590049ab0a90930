"""The figures of `kind: fourier`."""

from functools import partial

from simcore.studies._plates.plot import draw_plates
from simcore.studies.fourier.analyse import FLOW

draw = partial(draw_plates, FLOW)
