import gsd.hoomd
import pytest

from simcore.files import read_with_standing


@pytest.fixture
def saved(tmp_path):
    """Write text under a name, and give its path."""

    def saved(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return saved


@pytest.fixture
def saved_gsd(tmp_path):
    """Write a frame for each mapping of particle chunks, and give the path."""

    def saved_gsd(*frames, box=(10, 10, 0), steps=100):
        with gsd.hoomd.open(tmp_path / "run.gsd", "w") as file:
            for index, chunks in enumerate(frames):
                frame = gsd.hoomd.Frame()
                frame.configuration.box, frame.configuration.step = [*box, 0, 0, 0], steps * index
                for name, values in {"N": 2, **chunks}.items():
                    setattr(frame.particles, name, values)
                file.append(frame)
        return tmp_path / "run.gsd"

    return saved_gsd


@pytest.fixture
def redone():
    """Whether runs that revision 1 made from a file are redone."""

    def redone(path, **arguments):
        standing = read_with_standing(path, **arguments)[1]
        assert standing.latest == 2
        assert bool(standing.reason) == (standing.needed == 2)
        return standing.needed == 2

    return redone
