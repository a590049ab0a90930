"""DSMC on a GPU beside one core of its host: `python -m benchmarks.gpu [particles ...]`."""

import argparse
import statistics
from functools import partial

import simcore
from benchmarks.monte_carlo import SPEED, Case
from benchmarks.timing import Runner, Sample, settling_collisions, time_engine
from simcore.engines.dsmc.stepping import REORDER_EVERY

SIZES = (10_000, 100_000, 1_000_000, 10_000_000)
WINDOWS = 5  # of about a second each
RATE_ERRORS = 4  # standard errors by which the collision rate may miss theory


def measure(case: Case, device: str) -> list[Sample]:
    engine = simcore.DSMC(
        case.state(), cell_size=case.side / case.cells, time_step=case.time_step, device=device
    )
    grain = REORDER_EVERY * case.time_step
    runner = Runner(partial(time_engine, engine), window=1.0, duration=grain, grain=grain)
    runner()  # compiles
    runner.warm_up(settling_collisions(case.particles))
    return [runner() for _ in range(WINDOWS)]


def report(case: Case, device: str) -> bool:
    """Print a row. Returns whether the collision rate is that of theory."""
    samples = measure(case, device)
    speeds, collisions = case.speeds(samples), sum(sample.collisions for sample in samples)
    ratio = collisions / sum(sample.duration for sample in samples) / case.collision_rate
    error = max(collisions, 1) ** -0.5
    print(
        f"| {case.particles:,} | {device} | {statistics.median(speeds):,.0f} "
        f"({min(speeds):,.0f} to {max(speeds):,.0f}) | {ratio:.5f} ± {error:.5f} |",
        flush=True,
    )
    return abs(ratio - 1) < RATE_ERRORS * error + 1 / case.particles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("particles", nargs="*", type=float, default=SIZES)
    cases = [Case(round(count)) for count in parser.parse_args().particles]
    print(f"| Particles | Device | {SPEED} | Collision rate / theory |\n|---|---|---|---|")
    try:
        sound = [report(case, device) for case in cases for device in ("cuda", "cpu")]
    except ValueError as error:
        raise SystemExit(str(error)) from None
    if not all(sound):
        raise SystemExit("a collision rate is not that of theory")


if __name__ == "__main__":
    main()
