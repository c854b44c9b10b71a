"""The .npz and NIR readers."""

import runpy
from dataclasses import replace

import numpy as np
import pytest

from logic2neuron import InputError, Network, Neuron, compile, load, save
from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.errors import ToolError
from tests.readers.support import columns
from tests.support import random_circuit, truth_table

RNG = np.random.default_rng(4)
W1, B1, W2, B2 = (RNG.normal(size=shape) for shape in [(5, 4), 5, (2, 5), 2])
ROWS = counting_rows(4)
EXPECTED = (ROWS @ W1.T + B1 > 0) @ W2.T + B2 > 0
RING = Network.of(
    ["go"],
    [Neuron("a", [0, 2], [1, -1], 1, tau=2.5, initial=1), Neuron("b", [1], [2], 2)],
    {"y": 2},
)


def table(path, **options):
    return truth_table(load(path, **options).to_circuit())


@pytest.fixture
def name(request):
    """The name of a file, in a format whose packages are installed."""
    if request.param.endswith(".nir"):
        request.getfixturevalue("nir")
    return request.param


@pytest.mark.parametrize(
    ("name", "options"),
    [("n.npz", {}), ("n.nir", {}), ("n.nir", {"clocked": True})],
    indirect=["name"],
)
def test_exports_read_back(name, options, tmp_path):
    for seed in range(6):
        circuit = random_circuit(seed)
        save(compile(circuit, style=["threshold", "gates"][seed % 2]), tmp_path / name, **options)
        back = load(tmp_path / name)
        assert (back.inputs, back.outputs) == (circuit.inputs, circuit.outputs)
        assert np.array_equal(table(tmp_path / name), truth_table(circuit))


@pytest.mark.parametrize("name", ["n.npz", "n.nir"], indirect=True)
def test_loops_read_back(name, tmp_path):
    save(RING, tmp_path / name)
    assert load(tmp_path / name).neurons == RING.neurons
    save(replace(RING, taus=np.array([1e-13, 1])), tmp_path / name)
    assert load(tmp_path / name).taus.tolist() == [1e-13, 1]


@pytest.mark.parametrize(
    "arrays",
    [
        {"W1": W1, "b1": B1, "W2": W2, "b2": B2},
        {"W10": W2, "W9": W1, "b10": B2[:, None], "b9": B1[:, None]},
        {"arr_0": W1.T, "arr_1": B1, "arr_2": W2.T, "arr_3": B2},
        {"in.weight": W1.astype("f4"), "in.bias": B1, "head.weight": W2, "head.bias": B2},
        {"two.weight": W1, "two.bias": B1, "three.weight": W2, "three.bias": B2},
        {"w0": W1, "threshold0": -B1, "w1": W2, "threshold1": -B2, "inputs": list("abcd")},
    ],
)
def test_layers_as_libraries_save_them(arrays, tmp_path):
    np.savez(tmp_path / "n.npz", **arrays)
    assert EXPECTED.std() and np.array_equal(table(tmp_path / "n.npz", units="step"), EXPECTED)


def test_hidden_units_must_be_stated(tmp_path):
    layers = {"0.weight": np.ones((2, 2)), "0.bias": [0, -1], "2.weight": [[1, -2]]}
    np.savez(path := tmp_path / "n.npz", **layers, **{"2.bias": [-0.5]})
    with pytest.raises(InputError, match="give their activation with --units"):
        load(path)
    assert columns(load(path, units="relu")) == {"y0": "0110"}
    assert columns(load(path, units="step")) == {"y0": "1000"}
    with pytest.raises(InputError, match="not 'gelu'"):
        load(path, units="gelu")
    np.savez(path, **layers, **{"2.bias": [0]}, units="relu")
    with pytest.raises(InputError, match="on the row 00 the sum of 'y0' is 0"):
        load(path)
    with pytest.raises(InputError, match="says that its units are relu"):
        load(path, units="step")
    np.savez(path, w0=W1, threshold0=-B1, w1=W2, threshold1=-B2)
    assert np.array_equal(table(path), EXPECTED)
    np.savez(path, W1=np.ones((2, 17)), b1=[0, 0], W2=[[1, 1]], b2=[1])
    with pytest.raises(InputError, match="the limit is 16 inputs"):
        load(path, units="relu")


@pytest.mark.parametrize(
    ("units", "function"),
    [
        ("relu", lambda z: z * (z > 0)),
        ("sigmoid", lambda z: 1 / (1 + np.exp(-z))),
        ("tanh", np.tanh),
    ],
)
def test_graded_units_give_their_table(units, function, tmp_path):
    first = np.random.default_rng(0).normal(size=(5, 11))
    np.savez(tmp_path / "n.npz", W1=first, b1=B1, W2=W2, b2=B2)
    expected = function(counting_rows(11) @ first.T + B1) @ W2.T + B2 > 0
    assert expected.std(axis=0).any()
    assert np.array_equal(truth_table(load(tmp_path / "n.npz", units=units)), expected)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"biases": [1, 1]}, "'biases' is no part of the layout"),
        ({"switch_points": [0.25, 1]}, "'switch_points' does not follow"),
        ({"format": "csc"}, "must be csr"),
        ({"indices": [0.5, 2, 1]}, "must hold integers"),
        ({"taus": [-1, 1]}, "the tau of 'a' is -1"),
        ({"initial": [2, 0]}, "the initial value of 'a' is 2"),
        ({"outputs": ["y", "y"], "output_signals": [1, 2]}, "share a name"),
    ],
)
def test_no_change_to_an_export_is_ignored(changes, said, tmp_path):
    save(RING, path := tmp_path / "n.npz")
    with np.load(path) as archive:
        arrays = dict(archive) | changes
    np.savez(path, **arrays)
    with pytest.raises(InputError, match=said):
        load(path)


@pytest.mark.parametrize(
    ("arrays", "said"),
    [
        ({"W": W1}, "a vector of biases"),
        ({"W": W1, "b": B2}, "do not join up"),
        ({"W": W1[:4], "b": B1[:4]}, "either way"),
        ({"W": W1 * np.nan, "b": B1}, "holds nan"),
        ({"W": W1 * 1e-310, "b": B1}, "from 1e-100 to 1e.100"),
        ({"W": [[2**53 + 1, 1]], "b": [0]}, "9007199254740993, which a double cannot"),
        ({"W": W1, "cutoff": B1}, "'cutoff' biases or thresholds"),
        ({"W": np.array([{}]), "b": B1}, "plain arrays"),
        ({"W": W1, "b": B1, "inputs": list("aabc")}, "4 different names"),
        ({"layout": "logic2neuron-matrices-1"}, "is missing"),
    ],
)
def test_bad_archives(arrays, said, tmp_path):
    np.savez(tmp_path / "n.npz", **arrays)
    with pytest.raises(InputError, match=said):
        load(tmp_path / "n.npz")


@pytest.mark.parametrize("name", ["n.npz", "n.nir"], indirect=True)
def test_a_file_cut_short(name, tmp_path):
    save(RING, path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(InputError, match=name):
        load(path)


@pytest.fixture
def written(nir, tmp_path):
    def write(*nodes, back=()):
        graph = nir.NIRGraph.from_list(*nodes)
        graph.edges += back
        nir.write(tmp_path / "g.nir", graph, compression=None)
        return tmp_path / "g.nir"

    return write


def test_a_foreign_graph(nir, written):
    nodes = nir.Affine(W1, B1), nir.Threshold(0 * B1), nir.Affine(W2, B2)
    assert np.array_equal(table(written(*nodes)), EXPECTED)


@pytest.mark.parametrize("scale", [1, 0.1, 1e-9])
def test_a_nir_threshold_is_strict(scale, nir, written):
    nodes = nir.Linear(np.full((1, 2), scale)), nir.Threshold(np.array([scale]))
    assert table(written(*nodes))[:, 0].tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("bias", [-1.0, [-1.0], [-1.0, -1.0]])
def test_one_bias_holds_for_all_units(bias, nir, written):
    nodes = nir.Affine(np.ones((2, 2)), np.array(bias)), nir.Threshold(np.full(2, 0.5))
    assert list(columns(load(written(*nodes))).values()) == ["0001", "0001"]


def test_linear_nodes_combine_without_rounding(nir, written):
    nodes = nir.Linear(np.full((1, 2), 0.1)), nir.Scale(np.array([3.0]))
    assert table(written(*nodes, nir.Threshold(np.array([0.3]))))[:, 0].tolist() == [0, 0, 0, 1]
    nodes = nir.Linear(np.array([[1.0], [1e-30]])), nir.Linear(np.ones((1, 2)))
    with pytest.raises(InputError, match="more digits than a double holds"):
        load(written(*nodes, nir.Threshold(np.ones(1))))


def test_a_foreign_loop_keeps_its_timing_or_is_refused(nir, written):
    ones, taus = np.ones(2), np.array([0.01, 0.03])
    weights, step, state = (
        nir.Linear(np.eye(2)),
        nir.Threshold(ones / 2),
        nir.LI(taus, ones, 0 * ones),
    )
    assert load(written(weights, step, state, back=[("li", "linear")])).taus.tolist() == [1, 3]
    for nodes, last in ((state, step), "threshold"), ((step, nir.Delay(taus)), "delay"):
        with pytest.raises(InputError, match="its timing cannot be kept"):
            load(written(weights, *nodes, back=[(last, "linear")]))


def test_graphs_that_are_refused(nir, written):
    for nodes, said in [
        ((nir.Linear(W1), nir.IF(np.ones(5), np.ones(5))), "IF node, which has no Boolean level"),
        ((nir.Affine(W1, B2),), "has 5 units, and a parameter for 2"),
        ((nir.Linear(np.ones((2, 2, 2))),), "columns in 2D"),
        ((nir.Linear(W1 * 1e-310),), "from 1e-100"),
        ((nir.Linear(W1 * 1e-60), nir.Linear(W2 * 1e-60)), "from 1e-100"),
    ]:
        with pytest.raises(InputError, match=said):
            load(written(*nodes))


def test_a_nir_package_that_loses_metadata_is_refused(nir, monkeypatch):
    from logic2neuron.readers.networks import nir_package

    monkeypatch.setattr(nir, "version", "1.0.7")
    with pytest.raises(ToolError, match=r"nir 1\.0\.7 loses names .* 1\.0\.8 or later"):
        runpy.run_path(nir_package.__file__)
