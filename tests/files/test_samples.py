"""Small files in the shapes that other tools write, and those that release 1 wrote."""

from pathlib import Path

import numpy as np
import pytest

from simcore import State, read_state

FILES = Path(__file__).parents[1] / "data" / "files"
DISKS = State([[2, 5], [7, 5]], [[1, 0], [-1, 0]], box=10)
SPHERES = State([[2, 5, 5], [7, 5, 5]], [[1, 0, 0], [-1, 0, 0]], box=10)


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("stale-velocity.gsd", {"frame": 0}, DISKS.replace(periodic=True)),
        ("type-shapes.gsd", {}, DISKS.replace(radius=[1.5, 0.5], periodic=True)),
        ("flat-z.csv", {"box": 10}, DISKS),
        ("flat-z.csv", {"box": 10, "periodic": True}, DISKS.replace(periodic=True)),
        ("flat-z.csv", {"box": [10] * 3}, SPHERES.replace(positions=[[2, 5, 0], [7, 5, 0]])),
        ("momenta-only.xyz", {}, SPHERES.replace(mass=39.948)),
        ("two-columns.xyz", {}, DISKS),
        ("named-columns.xyz", {"box": 10}, DISKS),
        ("one-frame.dump", {}, DISKS),
        ("centred.csv", {"box": 10, "origin": "centre"}, DISKS),
    ],
)
def test_a_sample_is_read(name, arguments, expected):
    assert read_state(FILES / name, **arguments) == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("stale-velocity.gsd", "--frame, or file_frame.*--temperature"),
        ("edited-in-ase.xyz", "line 3: velo and momenta disagree"),
        ("centred.csv", 'line 2: .*outside the box.*--origin, or file_origin.*"centre"'),
        ("no-velocities.sph", "no velocities.*--temperature"),
    ],
)
def test_a_sample_is_refused_with_the_way_out(name, message):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read_state(FILES / name, box=10)


@pytest.mark.parametrize(
    ("name", "positions"),
    [
        ("stale-velocity.gsd", [[3, 5], [6, 5]]),
        ("edited-in-ase.xyz", DISKS.positions),
        ("no-velocities.sph", SPHERES.positions),
    ],
)
def test_a_temperature_stands_in_for_unusable_velocities(name, positions):
    state = read_state(FILES / name, temperature=3)
    np.testing.assert_array_equal(state.positions, positions)
    assert state.temperature == pytest.approx(3, rel=1e-14)
    assert (state.box.min(), state.radius.tolist()) == (10, [0.5, 0.5])


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("stale-velocity.gsd", {"temperature": 1}, True),
        ("stale-velocity.gsd", {"frame": 0}, False),
        ("type-shapes.gsd", {}, True),
        ("type-shapes.gsd", {"radius": [1.5, 0.5]}, False),
        ("edited-in-ase.xyz", {"temperature": 1}, True),
        ("flat-z.csv", {"box": 10, "periodic": True}, True),
        ("flat-z.csv", {"box": [10, 10, 10], "periodic": True}, False),
        ("flat-z.csv", {"box": [10, 10]}, False),
        ("momenta-only.xyz", {}, False),
        ("two-columns.xyz", {}, False),
        ("named-columns.xyz", {"box": 10}, False),
        ("centred.csv", {"box": 10, "periodic": True}, False),
    ],
)
def test_only_runs_from_misread_samples_are_redone(redone, name, arguments, expected):
    assert redone(FILES / name, **arguments) == expected


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xyz", "gsd"])
def test_what_release_1_wrote_reads_back_exactly_and_is_kept(redone, suffix):
    """Spheres in a plane, with the same velocities in both frames: a near miss of two faults."""
    box = {"box": (10, 9, 8), "periodic": (True, False, True)}
    state = State(
        [[2 / 3, 5, 0], [7, 5.1, 0]],
        [[0.1, 1 / 7, 0], [-1, 0, 0]],
        [0.3, 0.7],
        mass=[3, 1 / 3],
        **box,
    )
    path, arguments = FILES / "release-1" / f"flat-spheres.{suffix}", box if suffix == "csv" else {}
    assert read_state(path, **arguments) == state
    assert not redone(path, **arguments)
