"""What a config needs to know of `Lattice`."""

from simcore.engines.spec import NoOptions, Spec


class _Spec(Spec[NoOptions]):
    class_name = "Lattice"
    label = "exact"
    options = NoOptions
    features = frozenset()
    exact = True


SPEC = _Spec()
