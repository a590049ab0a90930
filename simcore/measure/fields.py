"""The fields on a grid, from sums of the powers of the particles' velocities."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from simcore.engines.kernels.moments import (
    COUNT,
    FLUX,
    MASS,
    MOMENTS,
    MOMENTUM,
    PAIRS,
    SIZE,
    SPIN,
    SPIN_FLUX,
    STRESS,
    VIBRATION,
    VIRIAL,
    Bins,
    Particles,
    add_moments,
)
from simcore.measure.journal import Values
from simcore.measure.temperature import temperature_columns
from simcore.measure.vibration import energy_and_capacity, vibrational_temperature
from simcore.model.geometry import AXES, ball_volume
from simcore.model.profiles import change_per_cell
from simcore.model.setup import Setup
from simcore.model.state import Floats, State, species_numbers
from simcore.theory.molecules import Molecule
from simcore.theory.scales import Scales

# After the moments: the collisions per unit time, and the sum of their partners' distances; and, in
# a gas that vibrates, that energy.
COLLISION_COUNT, SEPARATION_SUM, VIBRATION_SUM = range(MOMENTS, MOMENTS + 3)


class FieldGrid:
    """The sampling grid of the fields, which stretches with the box.

    `gas` has the molecule of each species, or one for all. The sums may be `sampled` in finer
    cells, which divide the `bins`.
    """

    def __init__(
        self,
        bins: Sequence[int],
        names: Sequence[str],
        scales: Scales,
        setup: Setup,
        gas: Sequence[Molecule] = (),
        sampled: Sequence[int] | None = None,
    ) -> None:
        self.bins, self.names, self.scales, self._setup = tuple(bins), names, scales, setup
        self.sampled = tuple(sampled or bins)
        gas = gas[: max(len(names), 1)]
        self._freedoms = np.array([it.rotational_freedom for it in gas] or [0], float)[:, None]
        self._modes = [each.vibrational_modes for each in gas]
        self.vibrates = any(self._modes)
        self.shape = VIBRATION_SUM + self.vibrates, max(len(names), 1), math.prod(self.sampled)

    @cached_property
    def open_shares(self) -> Floats:
        """The fraction of each cell's volume that no obstacle takes, times its ring factor."""
        if not (self._setup.obstacles or self.scales.axisymmetric):
            return np.ones(math.prod(self.bins))
        from simcore.model.bodies.cutting import cut_grid

        shapes, scales = tuple(self._setup.obstacles.values()), self.scales
        cut = cut_grid(
            shapes, tuple(scales.box), tuple(scales.periodic), self.bins, scales.axisymmetric
        )
        shares = cut.by_cell(self.bins).ravel()
        if self._setup.meshes:
            from simcore.engines.dsmc import mesh_cells

            shares *= mesh_cells.cut_grid(
                self._setup, scales.box, self.bins, mesh_cells.FINE
            ).shares
        return shares

    def centres(self, box: Floats) -> Values:
        places = (np.indices(self.bins).reshape(len(self.bins), -1).T + 0.5) * (box / self.bins)
        if self.scales.thin_cells:  # the cells then divide the box that centres can reach
            places += np.where(self.scales.periodic, 0.0, self.scales.diameter / 2)
        return dict(zip(AXES[: len(self.scales.sides)], places.T, strict=False))

    def sums_of(self, state: State, virials: Floats) -> Floats:
        """The sums [quantity, species, cell] of one state, taken outside an engine's kernels."""
        species, none = species_numbers(state, self.names).astype(float), np.zeros(0)
        vectors = (
            [*np.array(each.T, order="C"), none][:3] for each in (state.positions, state.velocities)
        )
        own = np.array(state.mass), np.array(state.radius), species, none, virials
        gas = Particles._make(
            [*next(vectors), *next(vectors), *own, 0.0, 0.0, none, none, np.zeros((0, 0))]
        )
        counts = np.array([*self.sampled, 1][:3], float)
        bins = Bins(tuple(counts), tuple(counts / [*state.box, state.box[1]][:3]))
        moments = np.zeros((self.shape[2], self.shape[1], MOMENTS))
        add_moments(gas, bins, 0, len(moments), np.empty(512, np.int64), moments)
        return self.arranged(moments, np.zeros((len(moments), 2)))

    def arranged(self, moments: Floats, collision_sums: Floats) -> Floats:
        """A kernel's sums by cell, rearranged as [quantity, species, cell]."""
        sums = np.zeros(self.shape)
        sums[:MOMENTS], sums[MOMENTS:VIBRATION_SUM, 0] = moments.T[:MOMENTS], collision_sums.T
        sums[VIBRATION_SUM:] = moments.T[VIBRATION:]
        return sums

    def fields(self, sums: Floats, box: Floats) -> Values:
        """The fields from mean `sums`, each as [species, cell] with the whole gas first.

        A species' temperature, pressure and heat flux are in the frame of the whole gas's flow.
        """
        scales, dimensions = self.scales, len(self.bins)
        turning = (self._freedoms * sums[COUNT])[None]
        sums = np.concatenate([sums, turning])
        sums = self._with_whole_gas(sums)
        shares = self.open_shares
        volume = np.where(shares > 1e-9, shares, np.nan) * box.prod() / len(shares) / scales.weight
        with np.errstate(invalid="ignore", divide="ignore"):
            flow, stress, thermal = self._stresses(sums)
            flux = self._merged(_heat_flux(sums, flow, stress, self.vibrates))
            sums, stress = self._merged(sums), self._merged(thermal)
            heat = stress[:3].sum(axis=0)
            velocities = zip(AXES[:dimensions], sums[MOMENTUM:] / sums[MASS], strict=False)
            fields = {
                "density": sums[COUNT] / volume,
                "packing": ball_volume(1.0, dimensions) * sums[SIZE] / volume,
                **{f"velocity_{axis}": velocity for axis, velocity in velocities},
                "temperature": heat / (dimensions * sums[COUNT] * scales.boltzmann),
                "pressure": (heat + sums[VIRIAL]) / (dimensions * volume),
            }
            if rate := self._setup.shear_rate:  # the sums are of velocities relative to its flow
                fields["velocity_x"] = fields["velocity_x"] + rate * self.centres(box)["y"]
            if not scales.sized:
                fields |= dict(self._of_points(sums, flux, stress, volume))
        return fields

    def mean_temperatures(self, totals: Floats, independent: bool = False) -> Floats:
        """The temperatures of the whole gas and of each species, about each cell's mean flow.

        `totals` are sums over samples. If those are `independent`, each cell's mean flow takes one
        particle's degrees of freedom.
        """
        totals = self._with_whole_gas(totals)
        with np.errstate(invalid="ignore", divide="ignore"):
            heat = self._stresses(totals)[2][:3].sum(axis=(0, 2))
            taken = independent * np.nansum(totals[MASS] / totals[MASS, 0], axis=1)
            freedom = len(self.bins) * (totals[COUNT].sum(axis=1) - taken)
            return np.asarray(heat / (freedom * self.scales.boltzmann))

    def gas_means(self, totals: Floats) -> Values:
        """The summary's means over the whole gas, from DSMC's sums over samples in a fixed box."""
        names, whole = temperature_columns(self.names), totals.sum(axis=(1, 2))
        means = dict(zip(names, self.mean_temperatures(totals), strict=True))
        masses = totals[MASS].sum(axis=0) / whole[MASS]
        places = np.sum(masses * (np.indices(self.sampled).reshape(len(self.bins), -1) + 0.5), 1)
        if turning := float(np.sum(self._freedoms * totals[COUNT])):
            means["gas_rotational_temperature"] = 2 * whole[SPIN] / turning / self.scales.boltzmann
        for axis, moves in enumerate(self._setup.free_axes):
            if moves:
                means[f"velocity_{AXES[axis]}"] = whole[MOMENTUM + axis] / whole[MASS]
            else:  # rounded, since round-off along an axis of one cell would pass for a drift
                share = np.round(places[axis] / self.sampled[axis], 12)
                means[f"centre_{AXES[axis]}"] = share * self.scales.box[axis]
        return means | {"collision_rate": 2 * whole[COLLISION_COUNT] / whole[COUNT]}

    def gas_vibration(self, totals: Floats) -> Values:
        """The vibrational temperature of the whole gas, from sums over samples."""
        counts, energy = totals[COUNT].sum(axis=1), totals[VIBRATION_SUM].sum()
        found = vibrational_temperature(self._modes, counts, energy)
        return {"gas_vibrational_temperature": found / self.scales.boltzmann}

    def _vibrational_temperatures(self, sums: Floats) -> Floats:
        """Those of the whole gas and of each species, in each cell."""
        counts, energies = sums[COUNT, -len(self._modes) :], sums[VIBRATION_SUM]
        found = [vibrational_temperature(self._modes, counts, energies[0])]
        for modes, count, energy in zip(self._modes, counts, energies[1:], strict=False):
            found.append(vibrational_temperature([modes], [count], energy))
        return np.array(found) / self.scales.boltzmann

    def _with_whole_gas(self, sums: Floats) -> Floats:
        whole = sums.sum(axis=1, keepdims=True)
        return np.concatenate([whole, sums], axis=1) if self.names else whole

    def _stresses(self, sums: Floats) -> tuple[Floats, Floats, Floats]:
        """Each sampled cell's mean flow, its stress in that frame, and the thermal part of it."""
        flow = sums[MOMENTUM:STRESS, :1] / sums[MASS, :1]
        thermal = stress = _thermal_stress(sums, np.nan_to_num(flow))
        if self._setup.driven:
            thermal = _less_unresolved_flow(stress, sums[MASS], self._spread(flow[:, 0]))
        return np.nan_to_num(flow), stress, thermal

    def _merged(self, values: Floats) -> Floats:
        """Sums over the sampled cells, which are the last axis, added up within each bin."""
        split = [
            n
            for pair in zip(self.bins, self.sampled, strict=True)
            for n in (pair[0], pair[1] // pair[0])
        ]
        within = tuple(range(-1, -len(split), -2))
        return (
            values.reshape(*values.shape[:-1], *split)
            .sum(axis=within)
            .reshape(*values.shape[:-1], -1)
        )

    def _spread(self, flow: Floats) -> Floats:
        """The covariance of the mean flow within each sampled cell, in the order of PAIRS."""
        field, spread = flow.reshape(3, *self.sampled), np.zeros((len(PAIRS), flow.shape[1]))
        for axis in (axis for axis, count in enumerate(self.sampled) if count > 1):
            change = change_per_cell(field, 1 + axis, self.scales.periodic[axis]).reshape(3, -1)
            spread += [change[a] * change[b] / 12 for a, b in PAIRS]
        return spread

    def _of_points(
        self, sums: Floats, flux: Floats, stress: Floats, volume: Floats
    ) -> Iterator[tuple[str, Floats]]:
        """The fields that only DSMC gives: the kinetic fluxes, and measures of resolution."""
        dimensions, count, turning = len(self.bins), sums[COUNT], sums[-1]
        for (a, b), part in zip(PAIRS, stress, strict=True):
            if b < dimensions:
                yield f"pressure_{AXES[a]}{AXES[b]}", part / volume
        for axis, part in zip(AXES[:dimensions], flux, strict=False):
            yield f"heat_flux_{axis}", part / volume
        if self._freedoms.any():
            yield "rotational_temperature", 2 * sums[SPIN] / (turning * self.scales.boltzmann)
        square = stress[:3, 0].sum(axis=0) / (dimensions * sums[MASS, 0])  # of the thermal speed
        freedom = turning[0]
        if self.vibrates:  # the speed of sound is that in equilibrium
            yield "vibrational_temperature", self._vibrational_temperatures(sums)
            heat, counts = square * sums[MASS, 0] / count[0], count[-len(self._modes) :]
            freedom = freedom + 2 * energy_and_capacity(self._modes, counts, heat)[1]
        gamma = 1 + 2 / (dimensions + freedom / count[0])
        speed = np.sqrt(np.sum(sums[MOMENTUM:STRESS] ** 2, axis=0)) / sums[MASS]
        yield "mach", speed / np.sqrt(np.where(square > 0, gamma * square, np.nan))
        only = np.where(np.arange(len(count)) == 0, 1.0, np.nan)[:, None]  # for the whole gas
        rate = only * 2 * sums[COLLISION_COUNT] / count
        mean_speed = np.sqrt(square * (math.pi / 2 if dimensions == 2 else 8 / math.pi))
        yield "collision_rate", rate
        yield "mean_free_path", mean_speed / np.where(rate > 0, rate, np.nan)
        yield "partner_distance", only * sums[SEPARATION_SUM] / sums[COLLISION_COUNT]


def _thermal_stress(sums: Floats, flow: Floats) -> Floats:
    """Sums of m c c, in the order of PAIRS, where c is the velocity less the `flow`."""
    momentum = sums[MOMENTUM:STRESS]
    return np.array(
        [
            each - flow[a] * momentum[b] - flow[b] * (momentum[a] - flow[a] * sums[MASS])
            for (a, b), each in zip(PAIRS, sums[STRESS:FLUX], strict=True)
        ]
    )


def _less_unresolved_flow(stress: Floats, mass: Floats, spread: Floats) -> Floats:
    """The `stress` without the part that is the `spread` of the flow within a cell."""
    flow = mass * spread[:, None]
    share = np.fmin(stress[:3].sum(axis=0) / flow[:3].sum(axis=0), 1.0)  # it leaves no heat below 0
    return np.asarray(stress - np.maximum(share, 0.0) * flow)


def _heat_flux(sums: Floats, flow: Floats, stress: Floats, vibrates: bool) -> Floats:
    """The heat flux: the flux of energy, less convection by the `flow` and the stress's work."""
    worked = np.zeros((3, *stress.shape[1:]))
    for (a, b), part in zip(PAIRS, stress, strict=True):
        worked[a] += part * flow[b]
        worked[b] += part * flow[a] * (a != b)
    drifting = sums[MOMENTUM:STRESS] - flow * sums[MASS]
    energy = sums[STRESS : STRESS + 3].sum(axis=0) / 2 + sums[SPIN]
    if vibrates:
        energy += sums[VIBRATION_SUM]
    carried = flow * energy + worked + drifting * np.sum(flow**2, axis=0) / 2
    return sums[FLUX:SPIN] / 2 + sums[SPIN_FLUX:MOMENTS] - carried
