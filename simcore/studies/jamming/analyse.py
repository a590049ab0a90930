"""The jamming fraction, the contacts and the order, with errors from the replicates."""

from typing import Any

import numpy as np
import pandas as pd

from simcore.measure.equilibration import FEWEST_REPLICATES, USUAL_REPLICATES
from simcore.measure.results import RunTables, StudyTables, with_errors
from simcore.measure.statistics import across
from simcore.measure.wording import measured_in
from simcore.studies.jamming.keys import Keys

SHOWN = ["jamming_fraction", "contacts", "rattlers", "order", "local_order"]
_RIGID, _OVERDETERMINED = 0.97, 1.03  # contacts over Maxwell's count
_LOOSE = (
    "A packing has too few contacts to be rigid: only a part of it has locked, and it would "
    "yield to slower growth. Lower `growth_rate`."
)


def summarise(run: RunTables[Keys]) -> dict[str, Any]:
    packings, enough = run["packings"], run.point.replicates >= FEWEST_REPLICATES
    names = [*SHOWN, "isostaticity"]
    return {
        **with_errors(**{name: across(packings[name].to_numpy()) for name in names}),
        "resolved": enough,
        "replicates_needed": np.nan if enough else USUAL_REPLICATES,
        **({"warning": _LOOSE} if packings["isostaticity"].min() < _RIGID else {}),
    }


def answer(study: StudyTables) -> list[str]:
    return study.sentences(study.summary, _in_words)


def _in_words(row: dict[str, Any]) -> str:
    text = f"the particles jam at a packing fraction of {measured_in(row, 'jamming_fraction')}. "
    if pd.notna(row["contacts"]):
        text += f"A share of {measured_in(row, 'rattlers')} rattle, and the others have "
        text += f"{measured_in(row, 'contacts')} contacts each"
        ordered = row["isostaticity"] > _OVERDETERMINED
        text += ", more than rigidity needs, as in a crystal. " if ordered else ". "
    return f"{text}The local sixfold order is {measured_in(row, 'local_order')}."
