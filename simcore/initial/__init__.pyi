from .gases import gas as gas
from .gases import point_gas as point_gas
