"""What an experiment may ask of an engine, beyond equal disks between specular walls."""

from collections.abc import Sequence
from enum import Enum


class Feature(Enum):
    """Each value completes the sentence "this engine cannot simulate ..."."""

    SPHERES = "spheres in 3D"
    PERIODIC = "a periodic axis"
    MIXTURE = "unequal radii or masses"
    DIFFUSE_WALLS = "diffuse walls"
    GRAVITY = "gravity"
    RESTITUTION = "a restitution below 1"
    PISTON = "a piston"
    OBSTACLES = "obstacles"
    COLLISION_LIST = "a gas whose every collision is listed"


# What a bare box lacks, and the key or argument that asks for each.
APPARATUS = {
    Feature.GRAVITY: "gravity",
    Feature.RESTITUTION: "restitution",
    Feature.PISTON: "walls",
    Feature.OBSTACLES: "obstacles",
}


def gas_features(periodic: Sequence[bool], equal: bool) -> set[Feature]:
    """What a gas needs, given which of its axes are periodic and if its particles are alike."""
    needs = {
        Feature.SPHERES: len(periodic) == 3,
        Feature.PERIODIC: any(periodic),
        Feature.MIXTURE: not equal,
    }
    return {feature for feature, needed in needs.items() if needed}
