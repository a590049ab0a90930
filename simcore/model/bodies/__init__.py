"""Fixed bodies in the gas. Each shape is a module. Importing this loads no numpy."""

from simcore.model.bodies.circle import Circle
from simcore.model.bodies.mesh import Mesh
from simcore.model.bodies.outline import Outline
from simcore.model.bodies.shape import Shape

__all__ = ["Circle", "Mesh", "Outline", "Shape"]
