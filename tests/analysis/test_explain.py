import json
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest

from benchmarks.circuits import ripple_adder
from logic2neuron import InputError, Network, Neuron, compile, explain, load, parse, save
from logic2neuron.analysis.explain.forms import decompose
from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.circuit import Latch
from logic2neuron.core.evaluation import evaluate
from logic2neuron.export.network_file import render
from logic2neuron.models.motifs import LOOPS, entries
from logic2neuron.proof.outcomes import Proved
from tests.support import random_circuit, truth_table

EXAMPLES = Path(__file__).parents[2] / "examples"


def network(inputs, outputs, **neurons):
    """Each neuron is (weights, threshold)."""
    records = [{"name": n, "weights": w, "threshold": t} for n, (w, t) in neurons.items()]
    top = {"format": "logic2neuron-network", "version": 1, "inputs": list(inputs)}
    top |= {"neurons": records, "outputs": {name: name for name in outputs}}
    return parse(json.dumps(top), format="network")


def disguised(plain, seed):
    """Rescaled, jittered within each margin, shuffled and renamed."""
    rng, top = random.Random(seed), json.loads(render(plain))
    numbers = rng.sample(range(1000), len(plain.signals))
    names = {name: f"w{number}" for name, number in zip(plain.signals, numbers, strict=True)}
    for record in top["neurons"]:
        scale, room = rng.uniform(0.1, 9), 0.4 / len(record["weights"])
        terms = record["weights"].items()
        record["weights"] = {names[n]: scale * (w + rng.uniform(-room, room)) for n, w in terms}
        record.update(name=names[record["name"]], threshold=scale * (record["threshold"] - 0.5))
    top["inputs"] = rng.sample([names[name] for name in top["inputs"]], len(top["inputs"]))
    ports = rng.sample(list(top["outputs"].values()), len(top["outputs"]))
    top["outputs"] = {f"o{place}": names[name] for place, name in enumerate(ports)}
    rng.shuffle(top["neurons"])
    return parse(json.dumps(top), format="network")


def labels(found):
    return [motif.label for motif in found.motifs]


@pytest.mark.parametrize("style", ["threshold", "gates", "literal"])
def test_random_circuits_come_back(style):
    for seed in range(25):
        circuit = random_circuit(seed, inputs=3 + seed % 6, gates=5 + seed)
        found = explain(circuit, style=style)
        assert isinstance(found.proof, Proved)
        assert np.array_equal(truth_table(parse(repr(found))), truth_table(circuit))


def test_real_weights_agree_with_plain_arithmetic():
    for seed in range(12):
        rng, width = np.random.default_rng(seed), 3 + seed
        rows = counting_rows(width)
        levels, neurons = rows.astype(float), []
        for index in range(6):
            weights, threshold = rng.normal(size=width + index), rng.normal()
            neurons.append(Neuron(f"n{index}", range(width + index), weights, threshold))
            levels = np.column_stack([levels, levels @ weights >= threshold])
        inputs = [f"x{i}" for i in range(width)]
        found = explain(Network.of(inputs, neurons, {"y": width + 5, "z": width + 3}))
        assert np.array_equal(evaluate(parse(found.logic), rows), levels[:, [-1, -3]])


def test_every_function_of_three_inputs_has_a_form():
    assert all(decompose(table, 3).size <= 10 for table in range(256))


@pytest.mark.parametrize(
    "text",
    [
        "y = a ^ b",
        "y = a & ~b & c",
        "y = a | b & c",
        "y = maj(a, ~b, c)",
        "y = atleast(2, a, b, c, d)",
        "y = a ^ b ^ c ^ d ^ e",
    ],
)
def test_short_formulas_come_back_as_written(text):
    assert explain(text).logic.splitlines()[-1] == text


@pytest.mark.parametrize(
    "entry", [e for e in entries() if e.rule not in LOOPS], ids=lambda e: e.name
)
@pytest.mark.parametrize("style", ["threshold", "gates"])
def test_each_motif_is_found_in_its_own_example(entry, style):
    assert [motif.name for motif in explain(entry.text, style=style).motifs] == [entry.name]


@pytest.mark.parametrize("options", [{}, {"max_fan_in": 4}, {"effort": 0}, {"max_weight_sum": 8}])
def test_a_disguised_adder_is_named(options):
    plain = compile(ripple_adder(8), **options)
    for seed in range(3):
        found = explain(disguised(plain, seed))
        assert isinstance(found.proof, Proved)
        assert labels(found) == ["ripple adder, 8 bits"]


def test_polarity_does_not_hide_an_adder_and_a_near_miss_is_none():
    assert labels(explain("s = ~(a ^ b ^ c); d = ~maj(~a, b, c)")) == ["full adder"]
    assert not explain("s = a ^ b ^ c; d = maj(a, b, e)").count("full adder", "half adder")


def test_one_neuron_as_a_comparator():
    weights = {f"{n}{i}": sign << i for n, sign in (("a", 1), ("b", -1)) for i in range(8)}
    assert labels(explain(network(weights, "y", y=(weights, 1)))) == ["comparator, 8 bits"]


def test_a_wide_neuron_stays_a_sum_unless_it_counts():
    rng = random.Random(1)
    weights = {f"x{i}": round(rng.uniform(-3, 3), 4) for i in range(40)}
    found = explain(network(weights, "y", y=(weights, 0.5)))
    assert isinstance(found.proof, Proved) and found.logic.splitlines()[-1].startswith("y = [")
    jittered = {name: 1 + weight / 1000 for name, weight in weights.items()}
    found = explain(network(weights, "y", y=(jittered, 16.5)))
    assert isinstance(found.proof, Proved) and labels(found) == ["k-of-n, 17 of 40"]


def test_any_names_read_back():
    inputs = ["and", "1", "n1", "a b", "a_b", "NEXT", "x\ny = 0", "é", "or[1]", "maj", "٣"]
    neurons = [Neuron("true", range(11), [1] * 11, 4), Neuron("t1", [0, 11], [1, -1], 1)]
    outputs = {"and": 12, "1": 1, "n1": 3, "#": 11, "same": 11}
    plain = Network.of(inputs, neurons, outputs, name="two\nlines")
    assert np.array_equal(truth_table(parse(repr(explain(plain)))), truth_table(plain.to_circuit()))


def test_latches_are_kept():
    neurons = [Neuron("both", [0, 1], [1, 1], 2)]
    plain = Network.of(["a", "q"], neurons, {"q": 1, "next q": 2}, latches=[Latch("q", 1)])
    found = explain(plain)
    assert found.logic.endswith("next q = a & q\ninit q = 1\n")
    assert found.circuit.latches == plain.latches


def test_a_deep_chain_needs_no_recursion():
    neurons = [Neuron(f"n{i}", [i % 3, i + 2], [1, -1], i % 2) for i in range(1, 3000)]
    neurons.insert(0, Neuron("n0", [0, 1], [1, 1], 2))
    assert isinstance(explain(Network.of("abc", neurons, {"y": 3002})).proof, Proved)


@pytest.mark.parametrize("padding", [0, 20], ids=["by table", "by SAT"])
def test_dead_and_redundant_neurons(padding):
    found = explain(
        network(
            ["a", "b", "c", *(f"x{i}" for i in range(padding))],
            "yz",
            both=({"a": 1, "b": 1}, 2),
            never=({"both": 1, "a": -1}, 1),
            not_both=({"a": -2, "b": -3}, -4),
            stray=({"a": 1, "c": 1}, 1),
            y=({"both": 1, "never": 1, "c": 1}, 1),
            z=({"not_both": 1, "c": 1}, 2),
        )
    )
    assert found.waste.dead == {"never": "never fires", "stray": "reaches no output"}
    assert found.waste.redundant == {"not_both": "is the opposite of both"}


def test_a_rarely_firing_neuron_is_not_dead():
    weights = {f"x{i}": 1 for i in range(200)}
    assert not explain(network(weights, "y", y=(weights, 200))).waste.dead


def test_two_of_four_hidden_units_are_enough():
    found = explain(EXAMPLES / "xor_four_hidden.json")
    assert list(found.waste.redundant) == ["both", "neither"]
    assert len(found.motifs[0].neurons) == 5


def test_loops():
    latch = network("sr", "q", q=({"r": -1, "p": -1}, 0), p=({"s": -0.7, "q": -2}, -0.3))
    found = explain(latch)
    assert found.count("latch") == 1 and "next q = ~r & ~p" in found.logic
    assert isinstance(found.proof, Proved)

    def ring(size):
        return network(
            "", ["n0"], **{f"n{i}": ({f"n{(i + 1) % size}": -1}, 0) for i in range(size)}
        )

    assert labels(explain(ring(3))) == labels(explain(ring(21))) == ["ring oscillator"]
    assert labels(explain(ring(4))) == ["latch"]
    rivals = {
        f"w{i}": ({f"x{i}": 1, **{f"w{j}": -1.5 for j in range(8) if j != i}}, 1) for i in range(8)
    }
    assert explain(network([f"x{i}" for i in range(8)], rivals, **rivals)).count("winner-take-all")
    allies = {name: ({other: 1 for other in "abcde" if other != name}, 1) for name in "abcde"}
    assert not explain(network("", "a", **allies)).count("winner-take-all", "ring oscillator")


@pytest.mark.parametrize("name", ["genes.npz", "genes.nir"])
def test_gene_networks_open_and_closed(name, tmp_path, request):
    if name.endswith(".nir"):
        request.getfixturevalue("nir")
    genes = parse("targets, factors\na, !c\nb, !a\nc, !b", format="bnet")
    assert labels(explain(genes)) == ["ring oscillator"]
    toggle = compile(
        parse(
            "targets, factors\na, !b\nb, !a & (c | b) | !c & !a & d\nc, c\nd, !(c & a | !c & !a)",
            format="bnet",
        )
    )
    save(toggle, tmp_path / name)
    found = explain(tmp_path / name)
    assert not found.network.taus.all() and isinstance(found.proof, Proved)
    assert [latch.name for latch in found.circuit.latches] == list("abcd")
    assert np.array_equal(
        truth_table(found.circuit)[:, -4:], truth_table(toggle.to_circuit())[:, -4:]
    )


def test_no_time_is_no_proof(cli):
    result = cli("explain", " ^ ".join("abcdefghij"), "--seconds", 0)
    assert result.exit_code == 3 and "NOT PROVED" in result.stdout


def test_where_sigmoids_differ():
    soft = network("ab", "y", h=({"a": 1, "b": 1}, 1.5), y=({"h": 1}, 0.7))
    found = explain(soft, activation="sigmoid")
    hidden = 1 / (1 + np.exp(1.5 - np.array([0, 1, 1, 2])))
    assert np.allclose(found.sigmoid.levels[:, 0], 1 / (1 + np.exp(0.7 - hidden)))
    assert "for y on 1 row, where a & b" in repr(found)
    assert not explain(soft, activation="sigmoid", gain=30).sigmoid.wrong.any()
    assert not explain(ripple_adder(3), activation="sigmoid").sigmoid.wrong.any()


def test_a_motif_of_ones_own(tmp_path):
    (tmp_path / "and_or_invert.logic").write_text("y = ~(a & b | c & d)")
    found = explain("z = (p | ~q) & (r | s)", motifs=[tmp_path])
    assert labels(found) == ["and or invert"]
    (tmp_path / "bad.logic").write_text("# match: chain\n# cell: nothing\ny = a")
    with pytest.raises(InputError, match="no motif is called 'nothing'"):
        explain("a & b", motifs=[tmp_path])


@pytest.mark.parametrize("name", ["c432", "c499", "c880", "c2670"])
def test_abc_accepts_the_logic_of_iscas_circuits(name, corpus, program, tmp_path):
    source = corpus / "iscas85" / f"{name}.bench"
    found = explain(source, effort=1)
    assert isinstance(found.proof, Proved)
    save(compile(found.circuit, style="gates"), tmp_path / "back.blif")
    save(compile(load(source), style="gates"), tmp_path / "source.blif")
    command = [program("berkeley-abc"), "-c", "cec -n source.blif back.blif"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "Networks are equivalent" in said


def test_the_cells_of_a_multiplier(corpus):
    found = explain(corpus / "iscas85" / "c6288.bench", max_fan_in=6)
    assert isinstance(found.proof, Proved)
    assert 200 <= found.count("full adder", "half adder") <= 240
