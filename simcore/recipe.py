"""A public import path: the error of a gas that cannot be made."""

from simcore.errors import RecipeError

__all__ = ["RecipeError"]
