"""What a config needs to know of `EDMD`."""

from simcore.engines.spec import NoOptions, Spec
from simcore.model.features import STATISTICAL, Feature


class _Spec(Spec[NoOptions]):
    class_name = "EDMD"
    label = "doubles"
    options = NoOptions
    features = frozenset(Feature) - STATISTICAL

    def bytes_per_particle(self, options: NoOptions) -> float:
        return 600


SPEC = _Spec()
