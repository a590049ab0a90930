"""What a particle can meet at a face of the box. Each kind of face is a module. Free of numpy."""

from simcore.model.faces.face import Face
from simcore.model.faces.oscillating import OscillatingWall
from simcore.model.faces.piston import Piston
from simcore.model.faces.reservoir import Reservoir
from simcore.model.faces.scheduled import ScheduledWall
from simcore.model.faces.subsonic import FarField, HeldPressure, MassFlow, Vessel
from simcore.model.faces.wall import MIRROR, Wall

__all__ = [
    "MIRROR",
    "Face",
    "FarField",
    "HeldPressure",
    "MassFlow",
    "OscillatingWall",
    "Piston",
    "Reservoir",
    "ScheduledWall",
    "Vessel",
    "Wall",
]
