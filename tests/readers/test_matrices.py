"""The .npz and NIR readers."""

import nir
import numpy as np
import pytest

from logic2neuron import InputError, Network, Neuron, compile, load, save
from logic2neuron.core.arrays import counting_rows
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


def table(path):
    return truth_table(load(path).to_circuit())


@pytest.mark.parametrize(
    ("name", "options"), [("n.npz", {}), ("n.nir", {}), ("n.nir", {"clocked": True})]
)
def test_exports_read_back(name, options, tmp_path):
    for seed in range(6):
        circuit = random_circuit(seed)
        save(compile(circuit, style=["threshold", "gates"][seed % 2]), tmp_path / name, **options)
        back = load(tmp_path / name)
        assert (back.inputs, back.outputs) == (circuit.inputs, circuit.outputs)
        assert np.array_equal(table(tmp_path / name), truth_table(circuit))


@pytest.mark.parametrize("name", ["n.npz", "n.nir"])
def test_loops_read_back(name, tmp_path):
    save(RING, tmp_path / name)
    assert load(tmp_path / name).neurons == RING.neurons


@pytest.mark.parametrize(
    "arrays",
    [
        {"W1": W1, "b1": B1, "W2": W2, "b2": B2},
        {"W10": W2, "W9": W1, "b10": B2[:, None], "b9": B1[:, None]},
        {"arr_0": W1.T, "arr_1": B1, "arr_2": W2.T, "arr_3": B2},
        {"in.weight": W1.astype("f4"), "in.bias": B1, "head.weight": W2, "head.bias": B2},
        {"w0": W1, "threshold0": -B1, "w1": W2, "threshold1": -B2, "inputs": list("abcd")},
    ],
)
def test_layers_as_libraries_save_them(arrays, tmp_path):
    np.savez(tmp_path / "n.npz", **arrays)
    assert EXPECTED.std() and np.array_equal(table(tmp_path / "n.npz"), EXPECTED)


@pytest.mark.parametrize(
    ("arrays", "said"),
    [
        ({"W": W1}, "a vector of biases"),
        ({"W": W1, "b": B2}, "do not join up"),
        ({"W": W1[:4], "b": B1[:4]}, "either way"),
        ({"W": W1 * np.nan, "b": B1}, "not finite"),
        ({"W": np.array([{}]), "b": B1}, "plain arrays"),
        ({"W": W1, "b": B1, "inputs": list("aabc")}, "4 different names"),
        ({"layout": "logic2neuron-matrices-1"}, "is missing"),
    ],
)
def test_bad_archives(arrays, said, tmp_path):
    np.savez(tmp_path / "n.npz", **arrays)
    with pytest.raises(InputError, match=said):
        load(tmp_path / "n.npz")


@pytest.mark.parametrize("name", ["n.npz", "n.nir"])
def test_a_file_cut_short(name, tmp_path):
    save(RING, path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(InputError, match=name):
        load(path)


def written(tmp_path, *nodes):
    nir.write(tmp_path / "g.nir", nir.NIRGraph.from_list(*nodes))
    return tmp_path / "g.nir"


def test_a_foreign_graph(tmp_path):
    nodes = nir.Affine(W1, B1), nir.Threshold(0 * B1), nir.Affine(W2, B2)
    assert np.array_equal(table(written(tmp_path, *nodes)), EXPECTED)


@pytest.mark.parametrize("scale", [1, 0.1, 1e-9])
def test_a_nir_threshold_is_strict(scale, tmp_path):
    nodes = nir.Linear(np.full((1, 2), scale)), nir.Threshold(np.array([scale]))
    assert table(written(tmp_path, *nodes))[:, 0].tolist() == [0, 0, 0, 1]


def test_spiking_nodes_are_refused(tmp_path):
    with pytest.raises(InputError, match="IF node, which has no Boolean level"):
        load(written(tmp_path, nir.Linear(W1), nir.IF(np.ones(5), np.ones(5))))
