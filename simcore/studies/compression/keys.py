"""The keys of `kind: compression`."""

from pydantic import Field

from simcore.config import fields
from simcore.config.setup import SetupKeys
from simcore.errors import InputError
from simcore.initial.plan import Velocities
from simcore.initial.start import Start
from simcore.model.faces import Piston
from simcore.model.geometry import CLOSE_PACKING
from simcore.model.interactions import PairLawKeys
from simcore.model.magnitudes import three_digits
from simcore.model.parts import StudyGas
from simcore.model.setup import Setup
from simcore.model.values import Count, DerivedFromZero, Positive, Whole, derived
from simcore.studies.transient import keys
from simcore.theory.scales import Scales

_INSULATED = "the adiabat is that of an insulated elastic gas: use `kind: transient`"
_REFUSED = dict.fromkeys((*SetupKeys.FORCING, *PairLawKeys.model_fields), _INSULATED)
_REFUSED["duration"] = "it is that of the stroke, so set `piston_speed`"


class Keys(keys.Keys):
    """A piston at `x_high` makes one stroke. It has the keys of `transient` too."""

    compression: Positive = Field(
        2.0, description="The volume at the start over that at the end. Below 1 the gas expands."
    )
    piston_speed: Positive = Field(0.1, description="The piston's speed.")
    velocities: Velocities = Field(
        "canonical", description="The initial distribution. Jarzynski's equality needs `canonical`."
    )
    replicates: Count = fields.replicates(
        40, description="Independent starts. Jarzynski's equality needs hundreds, of few particles."
    )
    relax: DerivedFromZero = derived(
        "How long the gas first mixes, with the piston at rest. By default 3 crossings of the box, "
        "if it starts evenly spread."
    )
    frames: Count = fields.frames(21)
    film_frames: Whole = fields.film_frames(0)

    traits = keys.Keys.traits._replace(refused=_REFUSED, real_gases=False, axisymmetric=False)

    def final_box(self, scales: Scales) -> tuple[float, ...]:
        return scales.box[0] / self.compression, *scales.box[1:]

    def build_setup(self, scales: Scales, gas: StudyGas) -> Setup:
        if scales.periodic[0]:
            raise InputError("periodic", "the x axis has the piston: use `{y: true}`")
        if self.compression == 1:
            raise InputError("compression", "must not be 1, or the piston would not move")
        speed = self.piston_speed * (-1 if self.compression > 1 else 1)
        piston = Piston(speed, stop_at=self.final_box(scales)[0])
        return Setup.of(scales.periodic, {"x_high": piston}, planar=scales.planar)

    def start(self) -> Start:
        start = super().start()
        scales, packing = start.scales, start.scales.packing_fraction * self.compression
        narrow = self.final_box(scales)[0] <= scales.diameter
        if scales.excludes_volume and (narrow or packing >= CLOSE_PACKING[scales.dimensions]):
            raise InputError("compression", "would leave the particles no room")
        return start

    @property
    def starts_even(self) -> bool:
        """The piston soon makes gradients."""
        return False

    def usual_duration(self, scales: Scales) -> float:
        return abs(self.final_box(scales)[0] - scales.box[0]) / self.piston_speed

    def usual_relax(self, scales: Scales) -> float:
        return three_digits(3 * scales.crossing_time) * super().starts_even

    def cost(self, scales: Scales) -> float:
        return super().cost(scales) * max(self.compression, 1) ** 1.5
