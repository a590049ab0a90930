"""Parse STL, OBJ and PLY files with trimesh, and refuse one of which it would read only a part."""

import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from simcore import limits

_STL_HEADER, _STL_TRIANGLE = 84, 50  # bytes of a binary file


def parse_mesh(content: bytes, kind: str) -> tuple[Any, Any]:
    """The vertices and the triangles in a file whose name ends in `kind`."""
    import trimesh

    if kind == "stl":
        content, stated = _stl(content)
    elif kind == "obj":
        content = "\n".join(_obj_lines(content.decode("utf-8-sig", "replace"))).encode()
        stated = content.count(b"\nf ")
    elif kind == "ply":
        stated = int(found[1]) if (found := re.search(rb"element\s+face\s+(\d+)", content)) else 0
    else:
        raise ValueError("a mesh must be a .stl, .obj or .ply file: export it as one of those")
    limits.require_at_most("triangles", stated, limits.TRIANGLES)
    try:
        mesh = trimesh.load_mesh(io.BytesIO(content), kind, process=False, skip_materials=True)
    except Exception as error:  # its parsers raise whatever a damaged file leads to
        raise ValueError(f"it is damaged, or is no {kind.upper()} file ({error})") from None
    if len(mesh.faces) < stated:
        raise ValueError(f"it is cut short: {len(mesh.faces):,} of {stated:,} faces can be read")
    return np.array(mesh.vertices), np.array(mesh.faces)


def _stl(content: bytes) -> tuple[bytes, int]:
    """The file without its padding or its normals, which may be no numbers; and its facets."""
    stated = int.from_bytes(content[_STL_HEADER - 4 : _STL_HEADER], "little")
    if 0 <= len(content) - (size := _STL_HEADER + _STL_TRIANGLE * stated) < _STL_TRIANGLE:
        return content[:size], stated
    return re.subn(rb"(?i)\bfacet\s+normal[^\r\n]*", b"facet normal 0 0 0", content)


def _obj_lines(text: str) -> Iterator[str]:
    """The vertices and faces alone. trimesh counts negative indices from the end of the file."""
    count = 0
    for line in re.sub(r"\\\r?\n", " ", text).splitlines():
        word, *values = line.partition("#")[0].split() or [""]
        if word == "v":
            count += 1
            yield " ".join([word, *values[:3]])
        elif word == "f":
            numbers = (int(value.partition("/")[0]) for value in values)
            yield " ".join([word, *(str(it + (count + 1) * (it < 0)) for it in numbers)])
