"""Formats that simcore does not read, so that a refusal can name them."""

import re
from contextlib import suppress
from pathlib import Path

from simcore.files.compression import format_suffix, open_text

_HEAD = 4096  # characters, in which a format shows itself
_AS_MESH = "name it as the `file` of an obstacle's `mesh`"
_UNPACK = "unpack it, or pack it with gzip"
# By what their first lines hold: the name, and the way to a format that is read if it has its own.
_BY_CONTENT = {
    r"(?ms)^\s*\d+\s+atoms\b.*\bxlo\s+xhi\b": (
        "a LAMMPS data file",
        "in LAMMPS, follow read_data with `write_dump all custom gas.dump id x y z vx vy vz`, "
        "adding radius and mass if the atoms have them",
    ),
    r"(?m)^\s*\d+\s+(lines|triangles)\s*(#.*)?$": (
        "a SPARTA surface file",
        "list x and y of its points in their order round the body, one point to a line",
    ),
    r"\A# vtk DataFile|<VTKFile\b": ("a VTK file", ""),
    r"(?s)\A\s*solid\b.*\bfacet\s+normal\b": ("an STL mesh", _AS_MESH),
    r"\A\s*\$MeshFormat|(?m:^\s*Point\(\d+\)\s*=)": ("a Gmsh file", ""),
    r"(?m)^\s*NDIME\s*=": ("an SU2 mesh", ""),
    r"\A\s*(999\n.*\n\s*)?0\s+SECTION\s": ("a DXF drawing", ""),
    r"\AISO-10303": ("a STEP model", ""),
    r"\Aply\n": ("a PLY mesh", _AS_MESH),
    r"<svg\b": ("an SVG drawing", ""),
    r"<hoomd_xml\b": ("a HOOMD-blue XML file", ""),
    r"<DynamOconfig\b": ("a DynamO configuration", ""),
    r"\bFoamFile\b": ("an OpenFOAM file", ""),
}
_BY_SUFFIX = {
    suffix: (name, remedy)
    for suffixes, name, remedy in (
        (".bz2", "a bzip2 archive", _UNPACK),
        (".xz", "an xz archive", _UNPACK),
        (".zst", "a Zstandard archive", _UNPACK),
        (".zip", "a zip archive", "unpack it"),
        (".tar .tgz", "a tar archive", "unpack it"),
        (".xlsx .xls .ods", "a spreadsheet", "save it as CSV"),
        (".npy .npz", "a NumPy array", "write it with numpy.savetxt, and a header"),
        (".h5 .hdf5 .h5md", "an HDF5 file", ""),
        (".nc", "a NetCDF file", ""),
        (".mat", "a MATLAB file", ""),
        (".json", "a JSON file", ""),
        (".traj", "an ASE trajectory", "`ase convert` makes extended XYZ of it"),
        (".dcd", "a DCD trajectory", ""),
        (".gro .xtc .trr", "a GROMACS file", ""),
        (".pdb", "a PDB file", ""),
        (".cif", "a CIF file", ""),
        (".stl", "an STL mesh", _AS_MESH),
        (".obj", "an OBJ mesh", _AS_MESH),
        (".igs .iges", "an IGES model", ""),
    )
    for suffix in suffixes.split()
}


def foreign_format(path: Path, most_bytes: int, remedy: str) -> str | None:
    """Why a file could not be read, if it is in another format. `remedy` is the usual one."""
    head = ""
    with suppress(ValueError), open_text(path, most_bytes, errors="replace") as file:
        head = file.read(_HEAD)
    found = (entry for pattern, entry in _BY_CONTENT.items() if re.search(pattern, head))
    if entry := next(found, _BY_SUFFIX.get(format_suffix(path))):
        here = " here" * (entry[1] == _AS_MESH)
        return f"this is {entry[0]}, which simcore does not read{here}: {entry[1] or remedy}"
    return None
