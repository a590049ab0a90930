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
    ACCOMMODATION = "an accommodation below 1"
    OPEN_FACES = "an open face"
    SUBSTANCE = "a real gas"
    PLANAR = "a planar flow"
    FLUXES = "a gas whose fluxes are summed"
    COLLISION_LIST = "a gas whose every collision is listed"


# What a bare box lacks, and the key or argument that asks for each.
APPARATUS = {
    Feature.GRAVITY: "gravity",
    Feature.RESTITUTION: "restitution",
    Feature.PISTON: "walls",
    Feature.OBSTACLES: "obstacles",
    Feature.ACCOMMODATION: "walls",
    Feature.OPEN_FACES: "walls",
}

# What only a method with weighted particles can do.
STATISTICAL = frozenset({Feature.OPEN_FACES, Feature.SUBSTANCE, Feature.PLANAR})


def gas_features(periodic: Sequence[bool], equal: bool) -> set[Feature]:
    """What a gas needs, given which of its axes are periodic and if its particles are alike."""
    needs = {
        Feature.SPHERES: len(periodic) == 3,
        Feature.PERIODIC: any(periodic),
        Feature.MIXTURE: not equal,
    }
    return {feature for feature, needed in needs.items() if needed}
