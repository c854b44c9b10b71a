"""The pictures that teach: labelled gates, and a neuron's line or plane."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from logic2neuron import InputError, Network, Neuron, compile, save
from logic2neuron.export.diagram import diagram


@pytest.fixture
def figures(monkeypatch):
    saved, savefig = [], Figure.savefig
    monkeypatch.setattr(
        Figure, "savefig", lambda f, *a, **k: (saved.append(f), savefig(f, *a, **k))
    )
    return saved


def marked(axes, label):
    (line,) = (line for line in axes.lines if line.get_label() == label)
    data = line.get_data_3d() if axes.name == "3d" else line.get_data()
    return {"".join(str(int(x)) for x in corner) for corner in np.transpose(data)}


@pytest.mark.parametrize("style", ["gates", "literal"])
def test_gates_are_labelled(style):
    source = diagram(compile("a & b | ~c", style=style)).source
    assert [source.count(rf"\n{gate}: ") for gate in ("AND", "OR", "NOT")] == [1, 1, 1]


def test_weighted_neurons_are_not_labelled():
    assert "OR" not in diagram(compile("x = a | b; y = maj(a, b, c)")).source


def test_a_line(cli, figures, tmp_path):
    assert cli("export", "~a & b", "--boundary", "out", "-o", tmp_path / "x.png").exit_code == 0
    assert (tmp_path / "x.png").read_bytes().startswith(b"\x89PNG")
    (axes,) = figures[0].axes
    assert figures[0].get_suptitle() == "out switches at −a + b = 0.5"
    assert (marked(axes, "fires"), marked(axes, "silent")) == ({"01"}, {"00", "10", "11"})
    a, b = axes.lines[0].get_data()
    assert b - a == pytest.approx([0.5, 0.5])


def test_a_plane(figures, tmp_path, monkeypatch):
    outlines, keep = [], Poly3DCollection.set_verts
    monkeypatch.setattr(
        Poly3DCollection, "set_verts", lambda s, v, *a: (outlines.extend(v), keep(s, v, *a))
    )
    save("maj(a, b, c)", tmp_path / "x.svg", boundary="out")
    assert marked(figures[0].axes[0], "fires") == {"011", "101", "110", "111"}
    hexagon = outlines[0]
    assert hexagon.sum(axis=1) == pytest.approx([1.5] * 6)
    sides = np.linalg.norm(hexagon - np.roll(hexagon, 1, axis=0), axis=1)
    assert sides == pytest.approx([0.5**0.5] * 6)


@pytest.mark.parametrize("weights", [[1, 1], [0, 0], [1, 1, 1], [0, 0, 0]])
def test_a_neuron_that_never_fires(weights, figures, tmp_path):
    neuron = Neuron("$x$", range(len(weights)), weights, 9)
    save(Network.of("abc", [neuron], {"y": 3}), tmp_path / "x.pdf", boundary="y")
    assert len(marked(figures[0].axes[0], "silent")) == 2 ** len(weights)


@pytest.mark.parametrize(
    ("source", "file", "options", "message"),
    [
        ("a & b", "x.svg", {"boundary": "y"}, "no neuron 'y'; the network has 'out'"),
        ("a & b & c & d", "x.svg", {"boundary": "out"}, "has 4 inputs"),
        ("a & b", "x.svg", {"boundary": "out", "style": "gates"}, "curved"),
        ("a & b", "x.dot", {"boundary": "out"}, "--boundary means nothing for a .dot file"),
    ],
)
def test_refusals(source, file, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        save(source, tmp_path / file, **options)
    assert not (tmp_path / file).exists()
