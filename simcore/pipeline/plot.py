"""Draw the figures of one study."""

import json
from pathlib import Path

import matplotlib as mpl

from simcore.pipeline.study import load_study
from simcore.pipeline.tasks import PlotTask, first_line, noting
from simcore.plotting.films import Film
from simcore.storage.atomic import atomic_path
from simcore.storage.folders import require_plain_name

# No date and no version, so that the same figure is the same file.
_METADATA = {"png": {"Software": None}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}


def plot(output: Path, task_file: str) -> None:
    """Fill the folder `output`. Its index lists what the report shows, in a reader's order."""
    task = PlotTask.model_validate_json(first_line(Path(task_file)))
    study = load_study(output.parent.name, output.parent.parent)
    mpl.use("agg")
    output.mkdir(exist_ok=True)
    shown: list[Path] = []
    with noting(Path(task_file), output) as made, study.drawing() as pictures:
        for name, picture in pictures:
            require_plain_name("figure", name, taken=[path.stem.lower() for path in shown])
            moving = isinstance(picture, Film)
            shown.append(output / f"{name}.{task.film_format if moving else 'png'}")
            for form in [task.film_format] if moving else task.figure_formats:
                made.append(output / f"{name}.{form}")
                with atomic_path(made[-1]) as temporary:
                    if isinstance(picture, Film):
                        picture.save(temporary, form)
                    else:
                        picture.savefig(temporary, format=form, metadata=_METADATA[form])
        with atomic_path(output / "index.json") as temporary:
            temporary.write_text(json.dumps([path.name for path in shown]))
        made.append(output / "index.json")
