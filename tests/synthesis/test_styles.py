from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, strategies as st

from benchmarks import abc_peer
from benchmarks.circuits import random_cnf, ripple_adder
from logic2neuron import InputError, compile, compiler, load, parse
from logic2neuron.core.errors import FaultError
from logic2neuron.core.options import STYLES
from tests.support import random_circuit, truth_table

TEN = ", ".join("abcdefghij")


@pytest.mark.parametrize(
    ("formula", "weights", "threshold"),
    [
        ("maj(a, b, c)", [1, 1, 1], 2),
        ("a & b | a & c | b & c", [1, 1, 1], 2),
        ("a | b & c", [2, 1, 1], 2),
        ("~(a | b & ~c)", [-2, -1, 1], 0),
        (f"atleast(5, {TEN})", [1] * 10, 5),
        (" | ".join(map(" & ".join, combinations("abcdefgh", 4))), [1] * 8, 4),
        ("[100*a + 101*b + 60*c >= 150]", [1, 1, 1], 2),
        ("a & (b | c & (d | e))", [5, 3, 2, 1, 1], 8),
    ],
)
def test_threshold_functions_are_one_neuron_with_least_weights(formula, weights, threshold):
    (neuron,) = compile(formula).neurons
    assert [w for _, w in sorted(zip(neuron.sources, neuron.weights, strict=True))] == weights
    assert neuron.threshold == threshold


@pytest.mark.parametrize(
    ("formula", "neurons"),
    [
        ("a ^ b", 2),
        ("~a & b | a & ~b", 2),
        ("~(~a ^ ~b)", 2),
        ("ite(s, a, b)", 2),
        ("sum = a ^ b ^ c; carry = maj(a, b, c)", 2),
        ("a & (b | ~b)", 0),
        ("y = 0; w = b", 1),
    ],
)
def test_neuron_counts(formula, neurons):
    assert len(compile(formula).names) == neurons


@given(
    st.integers(0, 10**6),
    st.sampled_from(STYLES[:3]),
    st.sampled_from([None, 2, 3, 4, 6]),
    st.sampled_from([2, 3, 5, 8, 32, 10**12]),
    st.sampled_from(["neurons", "depth"]),
)
def test_every_style_keeps_function_and_limits(seed, style, fan_in, weight_sum, aim):
    circuit = random_circuit(seed, inputs=2 + seed % 13, gates=15)
    limits = {"max_fan_in": fan_in, "max_weight_sum": weight_sum}
    network = compile(circuit, style=style, optimize=aim, effort=0, **limits)
    assert (truth_table(network.to_circuit()) == truth_table(circuit)).all()
    assert np.diff(network.starts).max(initial=0) <= (fan_in or weight_sum)
    assert network.weight_sums.max(initial=0) <= weight_sum


@given(st.integers(0, 10**6))
def test_literal_networks_negate_only_inputs(seed):
    network = compile(random_circuit(seed), style="literal")
    assert (network.sources[network.weights < 0] < len(network.inputs)).all()


@given(st.integers(0, 10**6))
def test_two_level_networks_have_one_hidden_layer(seed):
    circuit = random_circuit(seed, inputs=6)
    network = compile(circuit, style="two-level")
    assert network.depth <= 2
    assert (truth_table(network.to_circuit()) == truth_table(circuit)).all()


def test_two_level_takes_a_wide_cnf_as_it_is():
    network = compile(random_cnf(200, 300), style="two-level", max_weight_sum=300)
    assert (len(network.names), network.depth) == (301, 2)


@pytest.mark.parametrize("width", [7, 18, 200])
def test_two_level_refuses_parity(width):
    with pytest.raises(InputError, match=r"one hidden layer.*--style threshold"):
        compile(" ^ ".join(f"x{i}" for i in range(width)), style="two-level")


def dimacs(folder, variables, clauses):
    lines = "".join(" ".join(map(str, clause)) + " 0\n" for clause in clauses)
    (folder / "f.cnf").write_text(f"p cnf {variables} {len(clauses)}\n{lines}")
    return folder / "f.cnf"


def test_repeated_clauses_cost_no_neuron_and_keep_the_quick_proof(tmp_path):
    clauses = [(n, n + 1, n + 2) for n in range(1, 120, 3)]
    once = compile(dimacs(tmp_path, 120, clauses))
    network, proof = compiler.compile(dimacs(tmp_path, 120, clauses * 3))
    assert len(network.names) == len(once.names)
    assert "replay" in proof.method


def test_a_dense_cnf_of_few_variables_is_a_constant():
    network = compile(random_cnf(12, 3000))
    assert (len(network.sources), network.settle(np.ones((1, 12))).tolist()) == (0, [[0]])


def test_results_repeat():
    first, second = (compile(random_circuit(3, 14, 60), effort=1) for _ in range(2))
    assert first.neurons == second.neurons


def test_deep_circuits_do_not_recurse():
    network = compile(ripple_adder(3000), max_fan_in=6, effort=0)
    assert len(network.names) <= 6000


def test_a_synthesis_fault_is_an_error_and_writes_nothing(monkeypatch, cli, tmp_path):
    wrong = compile("a | b")
    monkeypatch.setattr(compiler, "synthesize", lambda *_: wrong)
    with pytest.raises(FaultError, match="failed its check"):
        compile("a & b")
    assert cli("compile", "a & b", "-o", tmp_path / "net.json").exit_code == 70
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "options",
    [{"max_fan_in": 1}, {"max_weight_sum": 1}, {"effort": 10}, {"style": "x"}, {"tolerance": 0.2}],
)
def test_impossible_options_are_refused(options):
    with pytest.raises(InputError):
        compile("a & b", **options)


def test_neuron_names_never_collide_with_ports():
    network = compile(replace(parse("n2 = n1 ^ b; y = ~n1"), outputs=("n2", "b")), style="gates")
    assert len(set(network.signals)) == len(network.signals)


@pytest.mark.parametrize(
    ("file", "most"),
    [("iscas85/c880.bench", 125), ("iscas85/c499.bench", 175), ("epfl/adder.aig", 256)],
)
def test_benchmark_sizes_hold_and_abc_agrees(corpus, program, file, most):
    program("berkeley-abc")
    network = compile(load(corpus / file), max_fan_in=6, effort=1)
    assert len(network.names) <= most
    assert abc_peer.equivalence(corpus / file, network, 120) == "agrees"


def test_compile_reports_the_figures(cli):
    said = cli("compile", "a ^ b").stdout
    for line in "neurons        2", "synapses       5", "depth          2", "margin         0.5":
        assert line in said


def test_a_decoder_is_searched_though_it_gains_only_late(corpus):
    assert len(compile(corpus / "epfl" / "dec.aig", max_fan_in=6).names) <= 274
