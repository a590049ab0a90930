"""An aerofoil's coordinates, as they are published and as people save them."""

import pytest

from simcore.files.outlines import read_outline
from simcore.model.obstacles import Outline

UPPER, LOWER = [(0, 0), (0.3, 0.08), (1, 0.001)], [(0, 0), (0.3, -0.04), (1, -0.001)]
SELIG = [*UPPER[::-1], *LOWER[1:]]


def lines(points, form="  {:.4f}  {:.4f}"):
    return "".join(form.format(*point) + "\n" for point in points)


SPELLINGS = {
    "selig": "NACA 2412\n" + lines(SELIG),
    "no title": lines(SELIG, "{}\t{}"),
    "lednicer": f"NACA 2412\n  3.  3.\n\n{lines(UPPER)}\n{lines(LOWER)}",
    "no leading zeros": "E 387\n" + lines(SELIG).replace("0.", " .").replace("- .", "-."),
    "csv": "\ufeffx,y\n" + lines(SELIG, "{},{}").replace("\n", "\r\n"),
    "csv with spaces": lines(SELIG, "{}, {}"),
    "decimal commas": "x;y\n" + lines(SELIG, "{};{}").replace(".", ","),
    "a flat z": lines(SELIG, "{} {} 0"),
    "plotter": f"Name,NACA\nChord(mm),1\n,\nAirfoil surface,\nX(mm),Y(mm)\n{lines(SELIG, '{},{}')}"
    ",\nCamber line,\nX(mm),Y(mm)\n0,0\n1,0\n",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_shape(tmp_path, spelling):
    (path := tmp_path / "wing.dat").write_bytes(SPELLINGS[spelling].encode())
    assert Outline(read_outline(path), closed=True) == Outline(SELIG, closed=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("wing\n1 0\n0.5\n0 0\n", "line 3 should hold x and y"),
        ("1 0\n0.5 0.1 0.2\n", "line 2 should hold x and y"),
        ("1 0\nlower side\n0 0\n", "line 2 interrupts"),
        ("only words\n", "no line holds two numbers"),
    ],
)
def test_a_damaged_file_names_its_line(tmp_path, text, cause):
    (path := tmp_path / "wing.dat").write_text(text)
    with pytest.raises(ValueError, match=cause):
        read_outline(path)
