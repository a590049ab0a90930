"""What a config needs to know of `EDMD`."""

from simcore.engines.spec import COLLAPSE_GUARD, EVENT_DRIVEN, NoOptions, Spec
from simcore.model.features import Feature


class _Spec(Spec[NoOptions]):
    class_name = "EDMD"
    label = "doubles"
    options = NoOptions
    features = EVENT_DRIVEN | {Feature.FLUXES}
    revisions = (COLLAPSE_GUARD,)

    def bytes_per_particle(self, options: NoOptions) -> float:
        return 600


SPEC = _Spec()
