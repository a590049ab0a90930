"""The frame of a picture of the box: walls are solid, periodic faces dashed, open ones dotted.

The axis of an axisymmetric flow is drawn in dashes and dots.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from simcore.model.geometry import FACES
from simcore.model.setup import Setup

_DETACHED = {"position": ("outward", 2), "linewidth": 1, "capstyle": "butt"}  # clear of dark maps
_STYLES: dict[str, dict[str, Any]] = {
    "wall": {"edgecolor": "0.15", "linewidth": 1.4},
    "periodic": _DETACHED | {"edgecolor": "0.55", "linestyle": (0, (5, 4))},
    "open": _DETACHED | {"edgecolor": "#0173b2", "linestyle": (0, (1, 3))},
    "axis": _DETACHED | {"edgecolor": "0.15", "linestyle": (0, (9, 3, 1, 3))},
    "cropped": {"visible": False},
}


def unwalled_faces(setup: Setup, periodic: Sequence[bool]) -> dict[str, str]:
    """Return "periodic", "open" or "axis" for each face that is not a wall."""
    joined = [name for name, (axis, _) in FACES.items() if axis < len(periodic) and periodic[axis]]
    opened = [name for name, face in setup.walls.items() if face.is_open]
    axis = {"y_low": "axis"} if setup.geometry.axisymmetric else {}
    return dict.fromkeys(joined, "periodic") | dict.fromkeys(opened, "open") | axis


def draw_faces(axes: Any, faces: Mapping[str, str], plane: str = "xy") -> None:
    """Style the four spines of a panel that shows this `plane`. `faces` is `unwalled_faces`."""
    names = (f"{axis}_{end}" for axis in plane for end in ("low", "high"))
    for spine, name in zip(("left", "right", "bottom", "top"), names, strict=True):
        axes.spines[spine].set(**{"visible": True} | _STYLES[faces.get(name, "wall")])
