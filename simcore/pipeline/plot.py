"""Draw the figures of one study."""

import json
from pathlib import Path

from simcore.measure.results import load_study
from simcore.pipeline.tasks import PlotTask, first_line, noting
from simcore.plotting.films import Film
from simcore.plotting.theme import use_theme
from simcore.storage.atomic import atomic_path
from simcore.storage.folders import require_plain_name
from simcore.studies import find_kind


def plot(output: Path, task_file: str) -> None:
    """Fill the folder `output`. Its index lists the files in the order that a reader wants."""
    kind = find_kind(PlotTask.model_validate_json(first_line(Path(task_file))).kind)
    study = load_study(output.parent.name, output.parent.parent)
    use_theme(json.dumps([study.about["keys"], list(study.summary)], ensure_ascii=False))
    output.mkdir(exist_ok=True)
    with noting(Path(task_file), output) as made:
        for name, picture in kind.part("plot", "draw")(study):
            require_plain_name("figure", name, taken=[path.stem.lower() for path in made[1:]])
            made.append(output / f"{name}.{'gif' if isinstance(picture, Film) else 'png'}")
            with atomic_path(made[-1]) as temporary:
                if isinstance(picture, Film):
                    picture.save(temporary)
                else:
                    picture.savefig(temporary, format="png", metadata={"Software": None})
        with atomic_path(output / "index.json") as temporary:
            temporary.write_text(json.dumps([path.name for path in made[1:]]))
        made.append(output / "index.json")
