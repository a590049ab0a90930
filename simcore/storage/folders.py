"""Where a study's results are."""

import re
from collections.abc import Collection
from pathlib import Path

# Snakemake takes these characters in a path for wildcards and variables.
_ESCAPES = str.maketrans({character: f"%{ord(character):X}" for character in "{}<>"})


def study_folder(name: str) -> str:
    """The study's folder in results/, which is its name unless that holds braces or markup.

    >>> study_folder("T {hot}")
    'T %7Bhot%7D'
    """
    return name.translate(_ESCAPES)


def link_by_name(folder: Path, name: str) -> None:
    """Let results/`name` lead to a folder that had to be named otherwise."""
    link = folder.with_name(name)
    if not link.exists():
        link.symlink_to(folder.name, target_is_directory=True)


def require_plain_name(what: str, name: str, taken: Collection[str] = ()) -> None:
    """Refuse a `name` that could not be that of a file, as it is, on any system."""
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}", name):
        rule = "up to 60 letters, digits, _ and -, starting with a letter or a digit"
        raise ValueError(f"a {what} cannot be named {name!r}: use {rule}")
    if name.lower() in taken:
        raise ValueError(f"a {what} cannot be named {name!r}: that name is taken")
