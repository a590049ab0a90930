"""A public import path: where the installed Snakefile is."""

from simcore.pipeline.project import SNAKEFILE

__all__ = ["SNAKEFILE"]
