import numpy as np
import pytest
from PIL import Image

from logic2neuron import InputError
from logic2neuron.readers.patterns import load_patterns, parse_patterns


def bits(patterns):
    return [pattern.bits.tolist() for pattern in patterns]


@pytest.mark.parametrize(
    "text",
    [
        "101\n011",
        "1,0,1\r\n0,1,1\r\n\r\n",
        "My patterns\n\na;b;c\n1;0;1\n0;1;1",
        "1 -1 1\n-1 +1 +1",
        "101\n\n011",
        "1.0 0.0 1.0\n0.000e+00 1.000e+00 1E+00",
    ],
)
def test_rows(text):
    assert bits(parse_patterns(text, "p")) == [[[1, 0, 1]], [[0, 1, 1]]]


def test_pictures_and_their_names():
    found = parse_patterns("# X\n#.\n.#\nX:\nx.\nxx\n\n\n01\n11", "p")
    assert [pattern.name for pattern in found] == ["X", "X", ""]
    assert bits(found) == [[[1, 0], [0, 1]], [[1, 0], [1, 1]], [[0, 1], [1, 1]]]
    assert [p.name for p in parse_patterns("T\n##\n.#\n\nX\n#.\n.#", "p")] == ["T", "X"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("101\n01", "p:2: this row has 2 bits"),
        ("1011\n1O11\n0000", "p:2: '1O11' is neither"),
        ("101\n121", "p:2: '121' is neither"),
        ("10\n01\n\n11", "p:4: this block has 1 rows"),
        ("missing,0,1\n0,1,1", "p:1: 'missing,0,1' is neither"),
        ("", "no pattern"),
        ("1,,0\n0,1,", "p:1: this row has an empty cell"),
        ("1,0;0,0\n0,0;1,0", "p:1: this row has decimal commas"),
        ("1 0 -1", "p:1: this row has both 0 and -1"),
        ("101\n---\n011", "p:2: digits and drawn rows are mixed"),
        ("##  \n  ##", "no pixel is off"),
    ],
)
def test_faults(text, said):
    with pytest.raises(InputError, match=said):
        parse_patterns(text, "p")


def test_images_are_on_where_they_are_dark(tmp_path):
    ink = np.array([[1, 0, 0], [1, 1, 0]], np.uint8)
    Image.fromarray(230 - 200 * ink).save(tmp_path / "a.PNG")
    Image.fromarray(ink == 0).save(tmp_path / "b.pbm")
    Image.fromarray(np.dstack([0 * ink, 255 * ink])).save(tmp_path / "c.png")
    Image.fromarray(60000 - 50000 * ink.astype(np.uint16)).save(tmp_path / "d.png")
    np.savez(tmp_path / "e.npz", e=2 * ink.astype(int) - 1)
    assert bits(load_patterns(tmp_path)) == [ink.tolist()] * 5


def test_large_and_damaged_images(tmp_path):
    Image.new("1", (100, 100)).save(tmp_path / "large.png")
    (tmp_path / "damaged.png").write_bytes(b"\x89PNG\r\n")
    frames = [Image.new("L", (2, 2), shade) for shade in (0, 255)]
    frames[0].save(tmp_path / "film.png", save_all=True, append_images=frames[1:])
    for name, said in ("large", "scale the"), ("damaged", "is damaged"), ("film", "several frames"):
        with pytest.raises(InputError, match=said):
            load_patterns(tmp_path / f"{name}.png")
