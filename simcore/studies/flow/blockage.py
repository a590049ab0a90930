"""By how much the faces of a tight box change the drag of a body in a subsonic stream."""

from typing import Any

from simcore.model.setup import Setup
from simcore.theory.scales import Scales


def blockage_warnings(setup: Setup, scales: Scales, results: dict[str, Any]) -> list[str]:
    return []
