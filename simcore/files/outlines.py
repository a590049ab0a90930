"""A file of x, y points: a plain table, or an aerofoil in Selig's or Lednicer's format."""

import re
from pathlib import Path

from simcore import limits
from simcore.files.numbers import number

Point = tuple[float, float]


def read_outline(path: Path) -> list[Point]:
    """The first run of lines that hold numbers. Titles come before it, and anything after it."""
    limits.require_at_most("bytes", path.stat().st_size, 200 * limits.OBSTACLE_POINTS)
    points: list[Point] = []
    lines = path.read_text("utf-8-sig", errors="replace").splitlines()
    for row, line in enumerate(lines, 1):
        text = line.partition("#")[0].replace('"', "").strip(" \t,;\x1a")
        # Beside another separator, a comma with no space next to it is a decimal mark.
        cells = re.split(r"\s*;\s*|\s*,\s+|\s+,?" if re.search(r"[;\s]", text) else ",", text)
        values = [value for cell in cells if (value := number(cell.strip("()"))) is not None]
        if len(values) == len(cells) and len(values) in (2, 3) and not any(values[2:]):
            points.append((values[0], values[1]))
        elif points and values and number(cells[0]) is not None:
            raise ValueError(f"line {row} should hold x and y, not {line.strip()[:60]!r}")
        elif points and text:
            if not text.lower().startswith(("camber", "chord", "end")):
                raise ValueError(f"line {row} interrupts the points: {line.strip()[:60]!r}")
            break
    if not points:
        raise ValueError("no line holds two numbers, x and y")
    upper, lower = points[0]
    if min(upper, lower) > 1 and upper.is_integer() and upper + lower == len(points) - 1:
        return points[int(upper) : 0 : -1] + points[int(upper) + 1 :]  # each from the nose
    return points
