"""The config's view of `Enskog`: its features, its limits and its defaults."""

import math
from collections.abc import Mapping
from typing import Any

from simcore.engines.dsmc import resolution, spec
from simcore.engines.dsmc.cells import CellChoice
from simcore.engines.dsmc.spec import Options
from simcore.engines.spec import DRIVING
from simcore.errors import InputError
from simcore.model.features import Feature
from simcore.model.setup import Setup
from simcore.theory.equations_of_state import FLUID_LIMIT
from simcore.theory.scales import Scales

# DSMC's options that must keep these values.
_LACKING: dict[str, Any] = {
    "subcells": 1,
    **spec.HARD,
    "pair_diagnostics": False,
    "free_molecular": False,
}
_LACKING |= {"vibrational_modes": "none", "pairs": None}
_FEWEST = 50  # particles behind a contact value, below which it is off by 1%


def _default_cell_size(gas: resolution.GasSummary) -> float:
    return resolution.default_cell_size(resolution.flow_scales(gas, Setup.of(gas.periodic)))


def resolves_layers(gas: resolution.GasSummary, cell_size: float | None) -> bool:
    """Whether centres keep a radius from the walls, and form layers there.

    That takes cells of a radius or less. With wider ones a wall is a plane of symmetry instead.
    """
    size = cell_size or _default_cell_size(gas)
    return size <= gas.radius and not all(gas.periodic)


def require_fluid(gas: resolution.GasSummary) -> None:
    if gas.packing > (limit := FLUID_LIMIT[len(gas.box)]):
        raise InputError(
            "packing_fraction",
            f"enskog has no freezing, and takes a packing fraction up to {limit:g}; this gas has "
            f"{gas.packing:.3g}: use edmd",
        )
    if resolution.narrowest_gap(gas) <= 2 * gas.radius:
        raise InputError("box", "a side between walls is no longer than the diameter")


def require_room(gas: resolution.GasSummary, setup: Setup) -> None:
    packing = gas.packing * math.prod(gas.box) / math.prod(setup.narrowest(gas.box))
    if setup.moving_faces and packing > (limit := FLUID_LIMIT[len(gas.box)]):
        raise InputError(
            "walls",
            f"they would press the gas to a packing fraction of {packing:.3g}, and enskog has no "
            f"freezing past {limit:g}: shorten the stroke, or use edmd",
        )


def require_plain(options: Mapping[str, Any]) -> None:
    for key, plain in _LACKING.items():
        if options.get(key, plain) not in (plain, None):
            raise InputError(key, f"enskog cannot take {key}: use dsmc")


def noise_warning(gas: resolution.GasSummary, setup: Setup, cell_size: float) -> str:
    peak = CellChoice(gas, setup).gradients.peak  # gravity gathers the gas
    sample = peak * resolution.dense_sample(gas, cell_size)
    return (
        f"Each contact value comes from about {sample:.2g} particles, which biases the pressure "
        f"by 1% or more: raise `cell_size`, or `particles` at a lower `weight`."
    ) * (sample < min(_FEWEST, gas.particles / 2))


class _Spec(spec.MonteCarloSpec):
    class_name = "Enskog"
    label = "Enskog"
    features = frozenset(
        {
            *(Feature.SPHERES, Feature.PERIODIC, Feature.DIFFUSE_WALLS, Feature.ACCOMMODATION),
            *(Feature.GRAVITY, Feature.RESTITUTION, Feature.FLUXES, Feature.TEMPERATURE_PROFILE),
            *DRIVING,
        }
    )
    sized = True
    revisions = ()

    def with_scales(self, options: Options, scales: Scales) -> Scales:
        dense = scales._replace(
            dense=True, packing_fraction=scales.packing_fraction * scales.weight
        )
        require_fluid(gas := spec.summarise_scales(dense, options.cell_axes))
        return dense._replace(thin_cells=resolves_layers(gas, options.cell_size))

    def check(self, options: Options, scales: Scales, setup: Setup) -> None:
        require_plain(dict(options))
        require_room(spec.summarise_scales(scales), setup)
        super().check(options, scales, setup)

    def for_flow(self, options: Options, scales: Scales, setup: Setup) -> dict[str, Any]:
        step = super().for_flow(options, scales, setup)["time_step"]
        gas = spec.summarise_scales(scales, options.cell_axes)
        return {"cell_size": options.cell_size or _default_cell_size(gas), "time_step": step}

    def cost(self, options: Options, scales: Scales) -> float:
        return 2 * super().cost(options, scales)


SPEC = _Spec()
