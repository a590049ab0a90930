"""The features that an engine may have, beyond equal disks between specular walls."""

from enum import Enum


class Feature(Enum):
    """A feature of a set-up. Each value completes "this engine cannot simulate ..."."""

    SPHERES = "spheres in 3D"
    PERIODIC = "a periodic axis"
    MIXTURE = "unequal radii or masses"
    DIFFUSE_WALLS = "diffuse walls"
    GRAVITY = "gravity"
    RESTITUTION = "a restitution below 1"
    PISTON = "a piston"
    OBSTACLES = "obstacles"
    MESHES = "a mesh"
    ACCOMMODATION = "an accommodation below 1"
    TEMPERATURE_PROFILE = "a temperature that varies along a surface"
    STICKING = "sticking"
    OUTGASSING = "outgassing"
    OPEN_FACES = "an open face"
    SUBSTANCE = "a real gas"
    PLANAR = "a planar flow"
    AXISYMMETRY = "an axisymmetric flow"
    FLUXES = "a gas whose fluxes are summed"
    COLLISION_LIST = "a gas whose every collision is listed"


# What a bare box lacks, and the key or argument that asks for each.
BEYOND_BARE_BOX = {
    Feature.GRAVITY: "gravity",
    Feature.RESTITUTION: "restitution",
    Feature.PISTON: "walls",
    Feature.OBSTACLES: "obstacles",
    Feature.MESHES: "obstacles",
    Feature.ACCOMMODATION: "walls",
    Feature.OPEN_FACES: "walls",
    Feature.TEMPERATURE_PROFILE: "walls",
    Feature.STICKING: "walls",
    Feature.OUTGASSING: "walls",
    Feature.AXISYMMETRY: "axisymmetric",
}
