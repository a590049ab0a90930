"""The config's view of `DSMC`: its options, their checks and their defaults."""

import math
from typing import Any, Literal

from pydantic import Field

from simcore import limits
from simcore.engines.dsmc import discretisation, resolution
from simcore.engines.spec import DRIVING, Spec
from simcore.errors import InputError
from simcore.model.bodies.reference import free_stream
from simcore.model.features import Feature
from simcore.model.magnitudes import three_digits
from simcore.model.revisions import Revision
from simcore.model.setup import Setup
from simcore.model.values import Count, Freedom, Keys, Modes, Pairs, Positive, mode_values
from simcore.theory.scales import Scales

# What a flow gets by default.
PER_CELL = 20
FINEST = 10  # cells per length over which the gas varies, if there are particles to fill them
FEWEST, MOST = 40_000, 4_000_000  # particles. There are more if a cell would exceed that length
# And on a refined grid.
CELL_IN_PATHS, FEWEST_PER_CELL, MOST_REFINED = 0.4, 6, 800_000
# The factor on CELL_IN_PATHS in a flow that would pass MOST_REFINED, by the axes that are divided.
WIDEST_REFINED = {1: 1.25, 2: 1.25, 3: 1.0}
FEWEST_COARSE = 10_000  # particles, at any `refinement`
# Without collisions no cell needs filling, and few particles settle the most cheaply.
FREE_MOLECULAR, _STEPS_PER_RESIDENCE = 10_000, 4

HARD = {"omega": 0.5, "alpha": 1.0, "rotational_freedom": 0}  # the options of hard particles
MOLECULAR = ("vibrational_modes", "pairs")  # those that hard particles leave empty


class Options(Keys):
    scheme: Literal["ntc", "majorant"] = Field(
        "ntc", description="`dsmc`: no time counter, or majorant frequency."
    )
    weight: Positive = Field(1.0, description="`dsmc`: real particles per simulated one.")
    cell_size: Positive | None = Field(
        None, description="`dsmc`: the width of a cell. By default from the mean free path."
    )
    cell_axes: Literal["x", "y", "z", "xy", "xz", "yz", "xyz"] | None = Field(
        None,
        description="`dsmc`: the axes that cells divide. By default all; or, if such cells would "
        "be too wide, those along which the gas varies.",
    )
    oversampling: Count | None = Field(
        None,
        description="`dsmc`: simulate this many times the `particles`, each with that much less "
        "`weight`. By default as many as the cells need to resolve a flow.",
    )
    time_step: Positive | None = Field(
        None, description="`dsmc`: the time step. By default from the mean free time."
    )
    subcells: Count | Literal["adaptive"] | None = Field(
        None, description="`dsmc`: sub-cells per axis of a cell, or `adaptive`."
    )
    omega: Positive = Field(
        0.5, ge=0.5, le=1, description="`dsmc`, 3D: the VHS exponent; 1 is Maxwell molecules."
    )
    alpha: Positive = Field(1.0, ge=0.5, le=2, description="`dsmc`, 3D: the VSS exponent.")
    reference_temperature: Positive | None = Field(
        None,
        description="`dsmc`, with `omega` above 0.5: the temperature at which the radii hold. "
        "By default 1. A substance has its measured viscosity there.",
    )
    rotational_freedom: Freedom = Field(
        0, description="`dsmc`, 3D: the degrees of freedom of a molecule's rotation."
    )
    rotational_collisions: Positive = Field(
        5.0, description="`dsmc`: the collisions in which rotation relaxes, Z."
    )
    rotational_temperature: Positive | None = Field(
        None, description="`dsmc`: that of the rotation at the start. By default `temperature`."
    )
    vibrational_modes: Modes | None = Field(
        None,
        description="`dsmc`, 3D: the characteristic temperatures of a molecule's vibrations, as "
        '`"960 960 1919"`, or `none`. A substance has its own, where they hold heat.',
    )
    vibrational_collisions: Positive = Field(
        50.0, ge=2, description="`dsmc`: the collisions in which vibration relaxes."
    )
    vibrational_temperature: Positive | None = Field(
        None, description="`dsmc`: that of the vibration at the start. By default `temperature`."
    )
    pairs: Pairs | None = Field(
        None,
        description="`dsmc`, 3D: the `diameter`, `omega`, `alpha` and `reference_temperature` of "
        "unlike pairs, by their species: `{a: {b: {diameter: 3e-10, omega: 0.7}}}`.",
    )
    free_molecular: bool = Field(
        False,
        description="`dsmc`: skip the collisions between particles. It is the default for "
        "free-molecular bodies in a stream with no `box`.",
    )
    threads: Count = Field(
        1, le=limits.THREADS, description="`dsmc`: cores per job. Results do not depend on it."
    )


def summarise_scales(scales: Scales, cell_axes: str | None = None) -> resolution.GasSummary:
    return resolution.GasSummary(
        particles=scales.particles,
        box=scales.box,
        periodic=scales.periodic,
        weight=scales.weight,
        radius=scales.moments[0],
        radius_squared=scales.moments[1],
        mass=scales.mass,
        temperature=scales.temperature,
        thermal_temperature=scales.temperature,
        planar=scales.planar,
        packing=scales.packing_fraction * scales.dense,
        cell_axes=resolution.axis_numbers(cell_axes, len(scales.sides)),
    )


def flow_scales(options: Options, scales: Scales, setup: Setup) -> resolution.FlowScales:
    gas = summarise_scales(scales, options.cell_axes)
    return resolution.flow_scales(gas, setup, scales.omega, scales.reference_temperature)


def estimate(options: Options, scales: Scales, setup: Setup) -> discretisation.ErrorEstimate:
    """Estimate the errors of the cells and the step that the engine takes for these options."""
    flow = flow_scales(options, scales, setup)
    return discretisation.estimate(
        flow,
        options.cell_size or resolution.default_cell_size(flow),
        options.time_step or resolution.default_time_step(flow),
        resolution.subcell_count(options.subcells),
    )


def residence_time(scales: Scales, setup: Setup) -> float:
    """About how long a particle that collides with nothing takes to reach a face of the box."""
    velocity = free_stream(setup).velocity or (0.0,) * scales.dimensions
    speeds = (abs(part) + scales.thermal_speed for part in velocity)
    return 1 / sum(speed / side for speed, side in zip(speeds, scales.sides, strict=False))


def require_elastic(setup: Setup, soft: bool) -> None:
    if setup.restitution < 1 and soft:
        raise InputError(
            "restitution",
            "a restitution below 1 needs hard particles: omega 0.5, and no rotation or vibration",
        )


def _may_have_drifted(point: Any, scales: Scales) -> bool:
    """Whether soft molecules may drift, which takes a file and a periodic axis."""
    return point.file is not None and point.omega != 0.5 and any(scales.periodic)


def _molecules_followed_the_start(point: Any, scales: Scales) -> bool:
    """Whether soft molecules had no reference temperature, and started at another than 1."""
    parts = list((point.species or {}).values())
    given = point.reference_temperature or (parts and all(it.reference_temperature for it in parts))
    at_one = point.temperature == 1 and not any(it.temperature for it in parts)
    varies = point.file or point.stream.chosen() or point.velocities == "canonical"
    return scales.omega != 0.5 and not given and bool(varies or not at_one)


class MonteCarloSpec(Spec[Options]):
    class_name = "DSMC"
    label = "DSMC"
    options = Options
    neutral = ("threads",)
    features = frozenset(
        {
            *(Feature.SPHERES, Feature.PERIODIC, Feature.MIXTURE),
            *(Feature.DIFFUSE_WALLS, Feature.ACCOMMODATION, Feature.PISTON, Feature.OBSTACLES),
            *(Feature.TEMPERATURE_PROFILE, Feature.STICKING, Feature.OUTGASSING),
            *(Feature.GRAVITY, Feature.RESTITUTION, Feature.FLUXES),
            *(Feature.MESHES, Feature.VACUUM, *DRIVING),
            *(Feature.OPEN_FACES, Feature.SUBSTANCE, Feature.PLANAR, Feature.AXISYMMETRY),
        }
    )
    excludes_volume = deterministic = sized = False
    revisions: tuple[Revision, ...] = (
        Revision(
            2,
            "a drift of the gas counted as heat in the temperature at which the radii hold",
            _may_have_drifted,
        ),
        Revision(
            3,
            "the size of soft molecules changed with the temperature of the start",
            _molecules_followed_the_start,
        ),
    )

    def check(self, options: Options, scales: Scales, setup: Setup) -> None:
        pairs = (it for partners in (options.pairs or {}).values() for it in partners.values())
        soft = scales.omega != 0.5 or any(pair.omega not in (None, 0.5) for pair in pairs)
        vibrates = mode_values(options.vibrational_modes)
        require_elastic(setup, soft or bool(options.rotational_freedom or vibrates))
        if setup.feeds and flow_scales(options, scales, setup).particles > limits.PARTICLES:
            raise InputError(
                "walls", f"the reservoirs would fill the box past {limits.PARTICLES:,} particles"
            )
        for key, hard in (HARD | dict.fromkeys(MOLECULAR)).items():
            if scales.dimensions == 2 and getattr(options, key) != hard:
                raise InputError(key, "needs dimensions: 3")
        sides = summarise_scales(scales, options.cell_axes).divided_sides
        if options.cell_size is not None:
            cells = math.prod(max(side / options.cell_size, 1) for side in sides)
            if cells > limits.CELLS:
                raise InputError("cell_size", f"gives cells past the limit of {limits.CELLS:,}")

    def particles_for(self, options: Options, scales: Scales, setup: Setup) -> float:
        flow = flow_scales(options, scales, setup)
        if options.free_molecular:
            return FREE_MOLECULAR * scales.particles / flow.particles

        def filling(cell_size: float) -> float:
            return PER_CELL * resolution.cells_of(flow.gas, options.cell_size or cell_size)

        usual = min(filling(flow.length / resolution.CELLS_PER_LENGTH), MOST)
        # The gas may start thinner than a reservoir will make it.
        return max(usual, FEWEST, filling(flow.length)) * scales.particles / flow.particles

    def for_flow(self, options: Options, scales: Scales, setup: Setup) -> dict[str, Any]:
        """Size the cells for the free stream. Sub-cells resolve the layer before a surface."""
        flow = flow_scales(options, scales, setup)
        if options.free_molecular:  # flights are exact, so the step only spaces the samples
            step = three_digits(residence_time(scales, setup) / _STEPS_PER_RESIDENCE)
            return {"time_step": options.time_step or step}
        size = resolution.default_cell_size(flow, PER_CELL, FINEST)
        piles_up = setup.feeds and (setup.obstacles or setup.temperatures)
        if not (piles_up and flow.particles >= FEWEST / 2):
            size = min(size, resolution.default_cell_size(flow))
        return {
            "cell_size": options.cell_size or three_digits(size * 1.004),
            "time_step": options.time_step or three_digits(resolution.default_time_step(flow)),
            "subcells": options.subcells or ("adaptive" if piles_up else 1),
        }

    def resolution_warnings(self, options: Options, scales: Scales, setup: Setup) -> list[str]:
        """A sentence for each way in which the cells or the step distort transport."""
        if options.free_molecular or setup.uniformly_driven:
            return []
        return discretisation.warning_texts(
            estimate(options, scales, setup), between_plates=setup.driven and setup.bare
        )

    def arguments(self, options: Options) -> dict[str, Any]:
        """The constructor's arguments. A study has checked its cells, so the engine does not."""
        arguments = super().arguments(options)
        arguments["weight"] /= arguments.pop("oversampling") or 1
        return arguments | {"adapt_cells": False}

    def weight(self, options: Options) -> float:
        return options.weight

    def threads(self, options: Options) -> int:
        return options.threads

    def cost(self, options: Options, scales: Scales) -> float:
        steps = 0.0 if options.time_step is None else scales.particles / options.time_step / 10
        seconds = self.seconds_per_collision(options, scales.particles)
        return max(scales.event_rate, steps) * seconds


SPEC = MonteCarloSpec()
