"""What simcore assumes of numba beyond its documented interface: the compile cache."""

import os
import subprocess
import sys

import pytest

CALLER = """
from callee import factor
from simcore.engines.kernels.jit import kernel

@kernel
def scale(x):
    return factor() * x

print(scale(1), scale(1.5), len(scale.stats.cache_hits))
"""
CALLEE = """
from simcore.engines.kernels.jit import inline

@inline
def factor():
    return {}
"""


@pytest.fixture
def run(tmp_path):
    """What a program with one kernel prints: two results, and how many came from the cache."""
    (tmp_path / "caller.py").write_text(CALLER)

    def run(factor, cache=tmp_path / "cache"):
        (tmp_path / "callee.py").write_text(CALLEE.format(factor))
        done = subprocess.run(
            [sys.executable, "-B", tmp_path / "caller.py"],
            env=os.environ | {"NUMBA_CACHE_DIR": str(cache)},
            capture_output=True,
            text=True,
            check=True,
        )
        return done.stdout.strip(), done.stderr

    return run


def test_the_cache_serves_each_signature_mends_itself_and_sees_an_edited_callee(run, tmp_path):
    assert run(2) == ("2 3.0 0", "")
    damaged = next((tmp_path / "cache").rglob("*.nbc"))
    damaged.write_bytes(damaged.read_bytes()[:100])
    assert run(2) == ("2 3.0 1", "")
    assert run(2) == ("2 3.0 2", "")
    assert run(4) == ("4 6.0 0", "")


def test_a_cache_that_cannot_be_written_is_named_once_and_serves_no_stale_code(run, tmp_path):
    (tmp_path / "file").touch()
    for factor, printed in [(2, "2 3.0 0"), (4, "4 6.0 0")]:
        out, err = run(factor, cache=tmp_path / "file" / "cache")
        assert (out, err.count("\n")) == (printed, 1)
        assert f"cannot be kept in {tmp_path / 'file' / 'cache'}" in err
