"""Where the workflow's files are, in a checkout or in an installed package; and `simcore init`."""

import shutil
from pathlib import Path

from simcore.storage.sources import PACKAGE

# A wheel carries the Snakefile, workflow/, profiles/ and config/ inside the package.
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent
SNAKEFILE = str(ROOT / "Snakefile")

_STUDY_SNAKEFILE = """\
# Runs the studies in config/config.yaml, with the rules of the installed simcore.

from simcore.pipeline.project import SNAKEFILE


include: SNAKEFILE


rule studies:
    default_target: True
    input:
        rules.all.input,
"""


def init(folder: Path) -> None:
    """Make a study folder. Files that exist are never overwritten."""
    copies = [
        path.relative_to(ROOT)
        for part in ("config", "profiles")
        for path in sorted((ROOT / part).rglob("*"))
        if path.is_file()
    ]
    if taken := [str(name) for name in (Path("Snakefile"), *copies) if (folder / name).exists()]:
        raise ValueError(f"{folder} already holds {taken[0]}: choose another folder, or move that")
    for name in copies:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / name, folder / name)
    (folder / "Snakefile").write_text(_STUDY_SNAKEFILE)
