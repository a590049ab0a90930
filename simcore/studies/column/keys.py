"""The keys of `kind: column`."""

import math
from typing import Literal

from pydantic import Field

from simcore import limits
from simcore.config import fields
from simcore.errors import InputError
from simcore.model.faces.keys import FaceKeys
from simcore.model.geometry import ball_volume
from simcore.model.interactions import PairLawKeys
from simcore.model.magnitudes import three_digits
from simcore.model.values import Axes, Count, Positive, Region, Sides, Span, Vector
from simcore.studies.flow import keys
from simcore.theory.scales import Scales

_THIN = 0.01  # the packing fraction at the floor, for the default width
_PILED = {2: 0.4, 3: 0.25}  # the packing fraction at which space is left for the particles
_HEIGHTS = 12  # scale heights above that
_REFUSED = dict.fromkeys(
    ("walls", "obstacles", "shear_rate", "thermostat", *PairLawKeys.model_fields),
    "a column is in equilibrium: use `kind: flow`",
) | {
    "file": "the column is made from its keys: use `kind: flow`",
    "refinement": "only a flow through an open face can be refined",
}


class Keys(keys.Keys):
    """A gas in equilibrium under gravity, along y. It has the keys of `flow` too."""

    particles: Count = fields.particles(400)
    gravity: Vector = Field(Vector(y=-0.05), description="Only `y`, which is negative.")
    periodic: bool | Axes = fields.periodic(Axes(x=True, z=True))
    width: Positive | None = Field(
        None,
        description="The side of the floor, in place of `box`. The lid is then out of reach. By "
        "default the gas is dilute; a narrow column is dense at the floor.",
    )
    floor: Literal["thermal", "specular"] = Field(
        "thermal", description="A thermal floor holds the gas at `temperature`."
    )
    bins: Count = Field(60, ge=8, le=limits.FIELD_CELLS, description="Slabs, from floor to lid.")

    traits = keys.Keys.traits._replace(
        refused=_REFUSED, real_gases=False, axisymmetric=False, gas_keys=("width",)
    )

    @property
    def may_oversample(self) -> bool:
        return True

    def given_walls(self) -> dict[str, FaceKeys]:
        floor = FaceKeys.model_construct(temperature=self.temperature)
        return {"y_low": floor} if self.floor == "thermal" else {}

    def normalise(self) -> None:
        if self.gravity.x or self.gravity.z or self.gravity.y >= 0:
            raise InputError("gravity", "must point down along y, as in {y: -0.05}")
        if self.periodic is True or getattr(self.periodic, "y", False):
            raise InputError("periodic", "the y axis has the floor: use `{x: true}`")
        if "periodic" not in self.model_fields_set and self.dimensions == 2:
            self.periodic = Axes(x=True)
        if self.box is None and self.packing_fraction is None:
            self._choose_box()
        elif self.width:
            raise InputError("width", "cannot go with `box` or `packing_fraction`")
        super().normalise()

    def _choose_box(self) -> None:
        parts, across = self.all_species().values(), self.dimensions - 1
        volumes = (it.share * ball_volume(it.radius or self.radius, across + 1) for it in parts)
        filled = self.particles * sum(volumes) / sum(it.share for it in parts)
        heights = [self.temperature / ((it.mass or self.mass) * -self.gravity.y) for it in parts]
        diameter = 2 * max(it.radius or self.radius for it in parts)
        real = self.spec.weight(self) * filled
        dilute = (real / (_THIN * min(heights))) ** (1 / across)
        width = self.width or max(three_digits(dilute), 3 * diameter)
        pile = diameter + self.spec.sized * real / (_PILED[self.dimensions] * width**across)
        lid = three_digits(pile + _HEIGHTS * max(heights))
        self.box = Sides(x=width, y=lid, z=width if across == 2 else None)
        if self.region is None and self.placement == "uniform":  # at the mean height that it keeps
            self.region = Region(y=Span(high=three_digits(1.01 * pile + 2 * min(heights))))

    def grid(self, scales: Scales) -> tuple[int, ...]:
        return (1, self.bins, 1)[: scales.dimensions]

    def pace(self, scales: Scales) -> Scales:
        """The scales of a square or cube of gas, as deep as the column and as dense."""
        lid, across = scales.box[1], scales.dimensions - 1
        pile = scales.sized * scales.packing_fraction * lid / (1.5 * _PILED[scales.dimensions])
        depth = min(pile + 2 * scales.thermal_speed**2 / -self.gravity.y, lid)
        squeezed = (scales.box[0], depth, *scales.box[2:])
        packing = scales.packing_fraction * lid / depth
        share = math.prod(squeezed) / depth ** (across + 1)
        return scales._replace(
            box=(depth,) * (across + 1), packing_fraction=packing, weight=scales.weight / share
        )
