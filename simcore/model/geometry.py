"""Sizes of disks and spheres. Free of numpy, so that a config can be checked without it."""

import math
from typing import TypeVar

AXES = "xyz"

# The packing fractions of the hexagonal and the face-centred cubic crystal at contact.
CLOSE_PACKING = {2: math.pi / math.sqrt(12), 3: math.pi / math.sqrt(18)}

Lengths = TypeVar("Lengths")


def ball_volume(radius: Lengths, dimensions: int) -> Lengths:
    """The area of a disk or the volume of a sphere, for one radius or an array of them."""
    factor = math.pi if dimensions == 2 else 4 * math.pi / 3
    return factor * radius**dimensions  # type: ignore[operator]
