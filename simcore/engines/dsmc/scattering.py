"""What happens to one pair."""

import math

import numpy as np
from numpy.typing import NDArray

from simcore.engines.dsmc.layout import Stream
from simcore.engines.kernels.instructions import pick, signed
from simcore.engines.kernels.jit import inline
from simcore.engines.kernels.random import fill_with_bits, random_bits, uniform
from simcore.engines.kernels.vectors import Vector, dot

DISK = 1 << 31
_ROOT_HALF = 0x3FE6A09E667F3BCD  # the bits of sqrt(1 / 2)
_LOG_SERIES = tuple(2 / (math.log(2) * n) for n in range(15, 0, -2))
_EXP_SERIES = tuple(math.log(2) ** n / math.factorial(n) for n in range(11, -1, -1))


@inline
def power(x: float, exponent: float) -> float:
    """To 1e-13, for an exponent from 0 to 1. Unlike the C library's, a loop of these vectorises."""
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
    """Two odd integers between -DISK and DISK."""
    return signed(np.int32(bits >> np.uint64(32))) | 1, signed(np.int32(bits)) | 1


@inline
def _in_disk(bits: np.uint64) -> bool:
    x, y = as_point(bits)
    return x * x + y * y < DISK * DISK


@inline
def point_in_disk(stream: Stream) -> np.uint64:
    """A uniform one, for `as_point`. With two tries at a time, the branch can be predicted."""
    while True:
        one, other = random_bits(stream), random_bits(stream)
        bits = np.uint64(pick(_in_disk(one), signed(one), signed(other)))
        if _in_disk(bits):
            return bits


@inline
def fill_with_points_in_disk(points: NDArray[np.uint64], count: int, stream: Stream) -> None:
    """At least `count` uniform points within DISK of the origin, as `as_point` reads them."""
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
    return cosine * g[0] - sine * g[1], sine * g[0] + cosine * g[1], 0.0


@inline
def any_direction(length: float, point: np.uint64) -> Vector:
    """A vector of `length` with a uniform direction, given a uniform point in the disk."""
    x, y = as_point(point)[0] / DISK, as_point(point)[1] / DISK
    u = x * x + y * y
    across = 2.0 * length * math.sqrt(1.0 - u)
    return across * x, across * y, length * (2.0 * u - 1.0)


@inline
def scatter_spheres(g: Vector, alpha: float, point: np.uint64) -> Vector:
    """Turn `g` by an angle with cosine 2 U^(1 / alpha) - 1, given a uniform point in the disk."""
    x, y = as_point(point)[0] / DISK, as_point(point)[1] / DISK
    speed, u = math.sqrt(dot(g, g)), x * x + y * y
    if alpha == 1.0 or speed == 0.0:  # isotropic, so the old direction does not matter
        return any_direction(speed, point)
    cosine = 2.0 * u ** (1.0 / alpha) - 1.0
    across = speed * math.sqrt((1.0 - cosine * cosine) / u)
    # Scatter about the z axis, then mirror that axis onto g. The sign avoids cancellation.
    sign = math.copysign(1.0, g[2])
    turned = (across * x, across * y, -sign * speed * cosine)
    normal = (g[0], g[1], g[2] + sign * speed)
    along = 2.0 * dot(turned, normal) / dot(normal, normal)
    return (
        turned[0] - along * normal[0],
        turned[1] - along * normal[1],
        turned[2] - along * normal[2],
    )
