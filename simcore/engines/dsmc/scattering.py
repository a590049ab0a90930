"""The outcome of a collision: VHS and VSS scattering, and Larsen-Borgnakke rotational exchange."""

import math

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc.layout import CollisionModel, GasTable, Stream, species_at
from simcore.engines.kernels.instructions import pick, signed
from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.random import fill_with_bits, normal, random_bits, uniform
from simcore.engines.kernels.vectors import Vector, dot, plus

DISK = 1 << 31
_TINY = 2.0**-1022
_ROOT_HALF = 0x3FE6A09E667F3BCD  # the bits of sqrt(1 / 2)
_LOG_SERIES = tuple(2 / (math.log(2) * n) for n in range(15, 0, -2))
_EXP_SERIES = tuple(math.log(2) ** n / math.factorial(n) for n in range(11, -1, -1))


@inline
def power(x: float, exponent: float) -> float:
    """x^exponent to 1e-13, for an exponent from 0 to 2. Unlike the C library's, it vectorises."""
    bits = np.float64(x).view(np.int64)
    whole = (bits - _ROOT_HALF) >> 52
    mantissa = np.int64(bits - (whole << 52)).view(np.float64)
    ratio, series = (mantissa - 1.0) / (mantissa + 1.0), 0.0
    for k in range(len(_LOG_SERIES)):
        series = series * (ratio * ratio) + _LOG_SERIES[k]
    twos = exponent * (np.int32(whole) + ratio * series)
    nearest, series = np.rint(twos), 0.0
    for k in range(len(_EXP_SERIES)):
        series = series * (twos - nearest) + _EXP_SERIES[k]
    return float(series * np.int64((np.int32(nearest) + 1023) << 52).view(np.float64))


@inline
def as_point(bits: np.uint64) -> tuple[int, int]:
    """Split `bits` into two odd integers between -DISK and DISK."""
    return signed(np.int32(bits >> np.uint64(32))) | 1, signed(np.int32(bits)) | 1


@inline
def _in_disk(bits: np.uint64) -> bool:
    x, y = as_point(bits)
    return x * x + y * y < DISK * DISK


@inline
def point_in_disk(stream: Stream) -> np.uint64:
    """Draw a uniform point for `as_point`. Two tries at a time make the branch predictable."""
    while True:
        one, other = random_bits(stream), random_bits(stream)
        bits = np.uint64(pick(_in_disk(one), signed(one), signed(other)))
        if _in_disk(bits):
            return bits


@inline
def fill_with_points_in_disk(points: NDArray[np.uint64], count: int, stream: Stream) -> None:
    """Draw at least `count` uniform points in the disk, for `as_point`."""
    filled = 0
    while filled < count:
        tries = points[filled : filled + ((count - filled) * 11 // 64 + 1) * 8]  # 79% are kept
        fill_with_bits(tries, stream)
        for k in range(len(tries)):
            points[np.uint64(filled)] = bits = tries[k]
            filled += _in_disk(bits)


@inline
def scatter_disks(g: Vector, stream: Stream) -> Vector:
    """Turn the relative velocity `g`, for a uniform impact parameter."""
    impact = 2.0 * uniform(stream) - 1.0
    cosine, sine = 2.0 * impact * impact - 1.0, 2.0 * impact * math.sqrt(1.0 - impact * impact)
    return rotated(g, cosine, sine)


@inline
def rotated(g: Vector, cosine: float, sine: float) -> Vector:
    return cosine * g[0] - sine * g[1], sine * g[0] + cosine * g[1], 0.0


@inline
def any_direction(length: float, point: np.uint64) -> Vector:
    """A vector of `length` with a uniform direction, given a uniform point in the disk."""
    x, y = as_point(point)[0] / DISK, as_point(point)[1] / DISK
    u = x * x + y * y
    across = 2.0 * length * math.sqrt(1.0 - u)
    return across * x, across * y, length * (2.0 * u - 1.0)


@inline
def scatter_soft_spheres(g: Vector, inverse_alpha: float, point: np.uint64) -> Vector:
    """Turn `g` by an angle with cosine 2 U^(1 / alpha) - 1, given a uniform point in the disk.

    It has no branch, and vectorises.
    """
    x, y = as_point(point)[0] / DISK, as_point(point)[1] / DISK
    speed, u = math.sqrt(dot(g, g)), x * x + y * y
    cosine = 2.0 * power(u, inverse_alpha) - 1.0
    across = speed * math.sqrt(abs(1.0 - cosine * cosine) / u)
    # Scatter about the z axis, then mirror that axis onto g. The sign avoids cancellation.
    sign = math.copysign(1.0, g[2])
    turned = (across * x, across * y, -sign * speed * cosine)
    normal = (g[0], g[1], g[2] + sign * speed)
    along = 2.0 * dot(turned, normal) / (dot(normal, normal) + _TINY)  # g may be 0
    return plus(turned, normal, -along)


@inline
def draw_rotational(freedom: float, temperature: float, stream: Stream) -> float:
    """Draw the rotational energy of a molecule in equilibrium."""
    if freedom == 0.0:
        return 0.0
    third = 0.5 * normal(stream) ** 2 if freedom == 3.0 else 0.0
    return temperature * (third - math.log(1.0 - uniform(stream)))


@inline
def exchange(
    gas: GasTable, model: CollisionModel, i: np.uint32, j: np.uint32, energy: float, stream: Stream
) -> float:
    """Perhaps share one molecule's rotation with the relative `energy`. Returns the new one."""
    a, b, draw = species_at(gas, i), species_at(gas, j), uniform(stream)
    law, slot = model.laws[a, b], i
    if draw >= law.chance:
        draw, law, slot = draw - law.chance, model.laws[b, a], j
    if draw >= law.chance:
        return energy
    while True:  # the share is Beta(freedom / 2, 5 / 2 - omega)
        share = 1.0 - uniform(stream) ** (2.0 / (3.0 + law.power))
        if law.freedom == 2.0 or uniform(stream) ** 2 < share:
            break
    pooled = energy + gas.table[gas.rotation_row, slot]
    gas.table[gas.rotation_row, slot] = share * pooled
    return float((1.0 - share) * pooled)
