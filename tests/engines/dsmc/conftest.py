import pytest

from simcore import DSMC
from simcore.engines.dsmc.cuda.mirror import has_gpu


@pytest.fixture
def gpu():
    if not has_gpu():
        pytest.skip("needs a GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.slow)])
def device(request, monkeypatch):
    """Runs a test once for each device, which becomes the default of every DSMC that it makes."""
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    monkeypatch.setitem(DSMC.__init__.__kwdefaults__, "device", request.param)
    return request.param
