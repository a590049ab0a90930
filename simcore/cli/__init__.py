"""The `simcore` command."""

from simcore.cli.commands import main

__all__ = ["main"]
