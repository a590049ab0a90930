"""A public import path: profiles along one axis."""

from simcore.model.profiles import Profiles, profiles

__all__ = ["Profiles", "profiles"]
