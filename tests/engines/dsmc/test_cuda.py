"""What is particular to the GPU. The `device` fixture holds it to the other files' physics."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import simcore
from simcore import DSMC
from simcore.engines.dsmc.cuda import mirror
from simcore.engines.dsmc.spec import SPEC, Options
from simcore.errors import RecipeError
from simcore.theory.scales import Scales
from tests.engines.dsmc.gases import busy, engine, maxwellian, rate_ratio, readings

ROOT = Path(__file__).parents[3]


@pytest.fixture
def no_gpu(monkeypatch):
    monkeypatch.setattr(mirror, "has_gpu", lambda: False)


@pytest.mark.usefixtures("no_gpu")
def test_the_kernels_work_in_the_simulator_and_their_checkpoint_opens_without_a_gpu(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "tests.engines.dsmc.simulated", tmp_path / "gas.npz"],
        cwd=ROOT,
        env=os.environ | {"NUMBA_ENABLE_CUDASIM": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    sim = simcore.load(tmp_path / "gas.npz").copy()
    assert sim.device == "cuda"
    assert done.stdout.split() == [str(sim.collisions), str(sim.state.kinetic_energy)]
    before = readings(sim), sim.time
    with pytest.raises(ValueError, match="no usable GPU"):
        sim.advance(1.0)
    assert (readings(sim), sim.time) == before


@pytest.mark.usefixtures("no_gpu")
def test_a_missing_gpu_is_refused_at_once():
    with pytest.raises(ValueError, match=r"no usable GPU.*simcore\[cuda\]"):
        busy(50, device="cuda")


def test_a_config_cannot_give_the_gpu_threads():
    scales = Scales(9, (9.0, 9.0), (True, True), 0.1, 1.0, (0.5, 0.25, 0.125), 1.0, True, False)
    with pytest.raises(RecipeError, match="must be 1 with device: cuda"):
        SPEC.check(Options(device="cuda", threads=2), scales)


def test_a_checkpoint_that_names_no_device_runs_on_the_cpu():
    sim = busy(500)
    twin = DSMC.from_snapshot({k: v for k, v in sim.copy().snapshot().items() if k != "device"})
    sim.advance(1.0)
    twin.advance(1.0)
    assert twin.device == "cpu"
    assert readings(twin) == readings(sim)


def test_the_fixture_chooses_the_device(device):
    assert busy(50).device == device


@pytest.mark.slow
@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("options", [{}, {"scheme": "majorant", "subcells": "adaptive"}])
def test_cuda_repeats_itself_with_more_particles_and_cells_than_threads(options):
    sim, twin = (busy(2_000_000, cell_size=0.035, device="cuda", **options) for _ in range(2))
    assert np.prod(sim.snapshot()["cells"]) > mirror.MAX_ROWS
    sim.advance(30.2 * sim.time_step)
    twin.advance(11 * sim.time_step)
    twin = twin.copy()
    twin.advance(sim.time - twin.time)
    assert readings(twin) == readings(sim)


@pytest.mark.slow
@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("scheme", ["ntc", "majorant"])
def test_cuda_keeps_the_rate_in_millions_of_cells(scheme):
    ratio, error = rate_ratio(scheme, 3, 1, 3_000_000, 100, device="cuda")
    assert ratio == pytest.approx(1, abs=4 * error)


@pytest.mark.slow
@pytest.mark.usefixtures("gpu")
def test_cuda_loses_no_particle_in_a_crowded_cell():
    state = maxwellian(50_000, [0.3] * 3, radius=np.linspace(0.4, 0.6, 50_000))
    sim = engine(state, cell_size=1.0, device="cuda")
    sim.advance(5 * sim.time_step)
    assert sim.collisions > 1000
    np.testing.assert_array_equal(sim.state.radius, state.radius)
    assert sim.state.kinetic_energy == pytest.approx(state.kinetic_energy, rel=1e-13)
