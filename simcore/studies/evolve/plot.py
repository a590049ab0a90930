"""Snapshots and a film."""

from simcore.plotting.pictures import pictures as draw

__all__ = ["draw"]
