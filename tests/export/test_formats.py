import json
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import sparse

from benchmarks.circuits import array_multiplier
from logic2neuron import Network, Neuron, load, save
from logic2neuron.core.errors import InputError, ToolError
from logic2neuron.export.formats import FORMATS
from logic2neuron.export.sums import boolean_outputs
from tests.export.samples import FEED_FORWARD, FULL_ADDER, ODDITIES, RING, chain, every_row
from tests.support import truth_table

SVG = "{http://www.w3.org/2000/svg}"


def drawn(network, path):
    save(network, path)
    return [text.text for text in ElementTree.parse(path).iter(f"{SVG}text")]


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("network", FEED_FORWARD.values(), ids=FEED_FORWARD)
def test_every_format_takes_every_kind_of_network(program, tmp_path, network, suffix, request):
    program("dot")
    if suffix == ".nir":
        request.getfixturevalue("nir")
    save(network, tmp_path / f"x{suffix.upper()}")
    assert [path.stat().st_size > 40 for path in tmp_path.iterdir()] == [True]


@pytest.mark.parametrize("suffix", [".json", ".blif"])
def test_what_is_saved_is_read_back(tmp_path, suffix):
    save(FULL_ADDER, tmp_path / f"x{suffix}")
    logic = load(tmp_path / f"x{suffix}")
    circuit = logic.to_circuit() if isinstance(logic, Network) else logic
    assert truth_table(circuit).tolist() == every_row(FULL_ADDER)[1].tolist()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("x.docx", {}, "suffix chooses the format"),
        ("x.v", {"level": "cmos"}, "--level means nothing for a .v file"),
        ("x.cir", {"clocked": True}, "--clocked means nothing"),
        ("x.cir", {"volts": 3}, "no option 'volts'"),
        ("x.cir", {"name": "a b"}, "cannot name a subcircuit"),
        ("x.lib", {"rows": 3}, "no test bench"),
    ],
)
def test_a_refusal_leaves_the_file_as_it_was(tmp_path, name, options, message):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=message):
        save(FULL_ADDER, tmp_path / name, **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("network", [*FEED_FORWARD.values(), array_multiplier(4)])
def test_the_quick_evaluation_agrees_with_the_exact_one(network):
    rows, expected = every_row(network)
    assert boolean_outputs(network, rows).tolist() == expected.tolist()


def test_matrices_hold_the_whole_network(tmp_path):
    save(ODDITIES, tmp_path / "x.npz")
    with np.load(tmp_path / "x.npz", allow_pickle=False) as archive:
        arrays = dict(archive)
    assert (sparse.load_npz(tmp_path / "x.npz").toarray() == arrays["weights"]).all()
    assert arrays["weights"][2].tolist() == [0.7, -0.3, 0, 0.1, 0, 0, 0, 0, 0]
    assert (*arrays["inputs"], *arrays["neurons"]) == ODDITIES.signals
    assert tuple(arrays["outputs"]) == ODDITIES.outputs
    for key in "thresholds", "switch_points", "products", "taus", "initial", "output_signals":
        assert arrays[key].tolist() == getattr(ODDITIES, key).tolist()


def test_large_matrices_are_only_sparse(tmp_path):
    save(chain(5000), tmp_path / "x.npz")
    with np.load(tmp_path / "x.npz") as archive:
        assert "weights" not in archive
    assert sparse.load_npz(tmp_path / "x.npz").nnz == 5000


def test_a_diagram_marks_weights_thresholds_and_inhibition(program, tmp_path):
    dot = program("dot")
    assert {"carry", "Σ ≥ 2", "Σ ≥ 1", "−2"} <= set(drawn(FULL_ADDER, tmp_path / "x.svg"))
    assert "Σ > 0" in drawn(replace(chain(1), literal=True), tmp_path / "x.svg")
    save(FULL_ADDER, tmp_path / "x.dot")
    graph = json.loads(subprocess.check_output([dot, "-Tdot_json", tmp_path / "x.dot"]))
    assert sum(edge.get("style") != "invis" for edge in graph["edges"]) == 7 + 2
    assert [edge["label"] for edge in graph["edges"] if edge.get("arrowhead") == "dot"] == ["−2"]
    assert "x2" in drawn(RING, tmp_path / "x.svg")


def test_a_large_network_is_summarised(program, tmp_path):
    program("dot")
    texts = drawn(array_multiplier(16), tmp_path / "x.svg")
    assert sum(int(text.split()[0]) for text in texts if text.endswith(" neurons")) == 736
    assert "32 inputs" in texts
    loop = Network.of([], [Neuron(f"x{i}", [(i - 1) % 99], [-1], 0) for i in range(99)], {"y": 0})
    assert {"with feedback", "99 inhibitory"} <= set(drawn(loop, tmp_path / "x.svg"))


def test_without_graphviz(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ToolError, match="apt install graphviz"):
        save(FULL_ADDER, tmp_path / "x.png")
    save(FULL_ADDER, tmp_path / "x.dot")
    assert "3 inputs, 2 outputs, 2 neurons, 7 synapses, depth 2" in FULL_ADDER._repr_html_()
