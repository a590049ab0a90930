"""The benchmark harness, with scripts in place of the peers. Nothing here depends on a speed."""

import math
import os
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks import __main__ as command
from benchmarks import bandwidth, event_driven, memory, monte_carlo, peers
from benchmarks.rows import Settings
from benchmarks.timing import Runner, Sample, compare_rates, interleave, one_core
from simcore.pipeline.project import ROOT

BRIEF = Settings(sizes=[2_000], packings=[0.3], repeats=2, window=0.05)

# Reads the box from its input file, and collides at Enskog's rate at packing 0.3, times `wrong`.
DISKS_PEER = """
count, width, height = map(float, open(sys.argv[2]).readline().split())
rate = count * count / (width * height) * 2 * 1.7721 * 3.14159**0.5
for line in sys.stdin:
    print("window", round({wrong} * rate * float(line)), f"{{float(line) / 100:.9f}}", flush=True)
"""

SPARTA_PEER = """
total = 0
for line in sys.stdin:
    if line.startswith("run"):
        steps = int(line.split()[1])
        total += 7 * steps
        print(f"Loop time of 2.5e-01 on 1 procs for {steps} steps with 70 particles")
        print(f"Collide occurs    = {total} (0K)", flush=True)
"""


def script(folder, body):
    path = folder / "a peer"
    path.write_text(f"#!{sys.executable}\nimport sys\n{body}")
    path.chmod(0o755)
    return path


def run_disks(folder, *options):
    arguments = ["--quick", "--only", "edmd-2d", "--packings", "0.3", "--out", str(folder / "out")]
    return command.main([*arguments, *map(str, options)])


def test_runs_take_turns():
    clock = iter(range(6))
    assert interleave(3, clock.__next__, None, clock.__next__) == [[0, 2, 4], [], [1, 3, 5]]


def test_windows_adapt_to_the_speed_in_whole_grains():
    runner = Runner(lambda time: Sample(time, round(time), time / 1000), 0.5, 30.0, grain=30.0)
    assert runner.warm_up(collisions=2000)().duration == 510


def test_pinning_is_undone():
    allowed = os.sched_getaffinity(0)
    with one_core():
        assert len(os.sched_getaffinity(0)) == 1
    assert os.sched_getaffinity(0) == allowed


@pytest.mark.parametrize(
    ("ours", "peer", "theory_holds", "sound"),
    [
        (1.0, 1.01, True, True),
        (1.0, 1.1, True, False),
        (0.8, 0.8, True, False),
        (0.8, 0.8, False, True),
        (0.8, 1.0, False, False),
        (0.0, 0.0, False, False),
    ],
)
def test_collision_rates_must_agree(ours, peer, theory_holds, sound):
    sides = [[Sample(2.0, round(2e6 * rate), 1.0)] for rate in (ours, peer)]
    assert compare_rates(*sides, 1e6, theory_holds=theory_holds)[1] is sound


def test_the_command_writes_table_csv_and_plot_without_peers(tmp_path):
    assert run_disks(tmp_path) == 0
    (record,) = pd.read_csv(tmp_path / "out/results.csv").to_dict("records")
    assert (record["particles"], record["repeats"]) == (1000, 3)
    assert record["ours"] > 0
    assert math.isnan(record["ratio"])
    table = (tmp_path / "out/table.md").read_text(encoding="utf-8")
    assert "| edmd-2d | packing 0.3 | 1,000 |" in table
    assert record["processor"] in table
    assert (tmp_path / "out/scaling.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.moderate
@pytest.mark.parametrize(("wrong", "status"), [(1, 0), (2, 1)])
def test_a_peer_must_simulate_the_same_gas(tmp_path, wrong, status):
    peer = script(tmp_path, DISKS_PEER.format(wrong=wrong))
    assert run_disks(tmp_path, "--graphical-edmd", peer) == status
    (record,) = pd.read_csv(tmp_path / "out/results.csv").to_dict("records")
    assert record["ratio"] == pytest.approx(record["ours"] / record["peer"], rel=1e-3)
    assert record["sound"] != bool(status)


@pytest.mark.moderate
@pytest.mark.parametrize("group", ["edmd-2d", "dsmc"])
def test_another_checkout_is_a_peer(group):
    (row,) = command.GROUPS[group](replace(BRIEF, peers={peers.SIMCORE: ROOT}))
    assert (row.against, len(row.ratios), row.sound) == (peers.SIMCORE, 2, True)


@pytest.mark.moderate
def test_a_peer_that_dies_is_quoted_and_earlier_rows_are_kept(tmp_path, capsys):
    peer = script(tmp_path, "sys.exit('too many neighbours')")
    assert run_disks(tmp_path, "--smallenburg", peer, "--only", "edmd-2d", "edmd-3d") == 1
    assert "too many neighbours" in capsys.readouterr().err
    assert list(pd.read_csv(tmp_path / "out/results.csv")["group"]) == ["edmd-2d"]


@pytest.mark.parametrize(
    "options",
    [
        ["--sparta", "absent"],
        ["--simcore", "absent"],
        ["--sizes", "1e12"],
        ["--sizes", "nan"],
        ["--packings", "2"],
        ["--repeats", "0"],
    ],
)
def test_bad_options_are_named_before_anything_runs(tmp_path, capsys, options):
    with pytest.raises(SystemExit):
        run_disks(tmp_path, *options)
    assert f"{options[0]}: {options[1]} is not" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_spartas_running_count_becomes_a_count_per_window(tmp_path):
    with peers.sparta(script(tmp_path, SPARTA_PEER), 70, 10.0, 3, time_step=0.5) as advance:
        assert [advance(5.0), advance(10.0)] == [Sample(5.0, 70, 0.25), Sample(10.0, 140, 0.25)]


def test_the_dsmc_case_has_cells_of_a_third_of_a_free_path():
    case = monte_carlo.Case(160_000)
    state = case.state()
    free_path = state.volume / (math.sqrt(2) * math.pi * len(state))
    assert case.cells == 20
    assert state.box[0] / case.cells == pytest.approx(free_path / 3)
    assert case.time_step * state.speeds.mean() == pytest.approx(0.2 * free_path, rel=0.01)


@pytest.mark.moderate
@pytest.mark.parametrize(
    ("group", "count"),
    [
        ("edmd-3d", 1),
        ("lattice", 1),
        ("dsmc", 1),
        ("dsmc-walls", 1),
        ("dsmc-threads", 2),
        ("bandwidth", 4),
        pytest.param("dsmc-mesh", 4, marks=pytest.mark.slow),
        pytest.param("obstacle-setup", 4, marks=pytest.mark.slow),
    ],
)
def test_each_group_measures_and_passes_its_checks(group, count):
    rows = list(command.GROUPS[group](replace(BRIEF, quick=True)))
    assert len(rows) == count
    assert all(row.sound and len(row.ours) == 2 and min(row.ours) > 0 for row in rows), rows


def test_uneven_gases_are_compared_with_the_uniform_one():
    rows = list(event_driven.uneven(replace(BRIEF, packings=[0.1])))
    assert [(row.against, len(row.ratios)) for row in rows] == [("uniform gas", 2)] * 3


def test_growth_compares_two_sizes(monkeypatch):
    monkeypatch.setattr(event_driven, "GROWTH_FROM", 500)
    monkeypatch.setattr(event_driven, "GROWTH_TO", 1_000)
    *_, growth = event_driven.disks(replace(BRIEF, sizes=[1_000, 500]))
    assert (growth.particles, growth.against, len(growth.ratios)) == (1_000, "N = 500", 2)


@pytest.mark.moderate
def test_memory_counts_what_is_held_and_the_peak_but_not_the_callers_arrays():
    def prepare(particles):
        callers = np.ones((particles, 3))

        def run():
            scratch, kept = np.ones((particles, 5)), callers.repeat(2, axis=0)
            del scratch
            return kept

        return run

    assert memory.growth(prepare, 2_000_000) == pytest.approx((48, 88), abs=3)


def test_the_pointer_chase_visits_every_line_once():
    links = bandwidth.random_cycle(50)
    assert sorted(bandwidth.chase(links, loads) for loads in range(50)) == list(range(50))
