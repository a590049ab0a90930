"""The kinds of study. Each is a folder: here, or a user's own in `kinds/`.

| File | Holds |
|---|---|
| keys.py | `Keys`, the model of its config keys. It imports no numerical library |
| run.py | `run(job)`, which simulates one point; or just `observe(sim)` |
| analyse.py | `summarise(run)`, `fit(study)`, `answer(study)` and `SHOWN` |
| plot.py | `draw(study)`, which yields (name, Figure or Film) |
| text.yaml | `question`, `question_if_swept` and `captions`, for the report |

What a kind lacks comes from the built-in kind whose keys it extends, or else from `_default`.
"""

from simcore.studies.kinds import OWN_KINDS, Kind, built_in, find_kind, kind_names

__all__ = ["OWN_KINDS", "Kind", "built_in", "find_kind", "kind_names"]
