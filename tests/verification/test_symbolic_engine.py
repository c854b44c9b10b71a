"""The induction against SciPy, against wrong networks, and as a reader sees it."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from logic2neuron import InputError, Network, Neuron, UndecidedError, compile, load, parse, verify
from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.evaluation import evaluate
from logic2neuron.core.options import STYLES
from logic2neuron.dynamics.integrators.reference import trajectory
from logic2neuron.dynamics.symbolic.induction import Induction, sigmoid_limits
from logic2neuron.verification.verdicts import Status
from tests.dynamics.networks import chain, random_network
from tests.support import random_circuit
from tests.verification.networks import ADDER, adder, nand_chain

FOUR_BITS = "outputs s0 s1 s2 s3 c4; " + "; ".join(
    f"s{i} = a{i} ^ b{i} ^ c{i}; c{i + 1} = maj(a{i}, b{i}, c{i})" for i in range(4)
)


def decide(source, **options):
    (result,) = verify(source, engines="symbolic", **options).results
    return result


def activations(network):
    return ["step"] if network.literal else ["step", "sigmoid"]


def by_scipy(network, row, activation="step", gain=None):
    end = 25 * (network.depth + 1) * network.taus.max()
    return trajectory(network, row, [end], activation, gain, tolerance=1e-8).values[0]


def mutated(network, rng):
    part = rng.choice(["weights", "thresholds"])
    numbers = getattr(network, part).copy()
    products = network.products[network.targets] if part == "weights" else network.products
    numbers[rng.choice(np.flatnonzero(~products))] += rng.choice([-2, -1, -0.5, 0.5, 1, 2])
    return replace(network, **{part: numbers}, derivation=None)


@pytest.mark.parametrize("style", STYLES)
def test_the_four_bit_adder(style):
    network = compile(FOUR_BITS, style=style, max_weight_sum=1024 if style == "two-level" else 32)
    for activation in activations(network):
        result = decide(network, against=FOUR_BITS, activation=activation)
        assert result.detail.startswith("right on all 512 rows, by induction")


@pytest.mark.parametrize("style", ["threshold", "gates", "literal"])
@pytest.mark.parametrize("name", ["cnf/uf20-01.cnf", "iscas85/c432.bench"])
def test_public_circuits(name, style, corpus):
    network = compile(corpus / name, style=style, effort=1)
    for activation in activations(network):
        result = decide(network, against=corpus / name, activation=activation)
        assert result.status is Status.VERIFIED
        assert ("the proof engine's equivalence checker" in result.detail) == ("c432" in name)


def test_the_compilers_steps_are_a_last_resort(corpus, monkeypatch):
    assert "(SAT sweeping)" in decide(corpus / "iscas85/c432.bench", effort=1).detail
    monkeypatch.setattr("logic2neuron.verification.symbolic._SECONDS_WITHOUT_HINTS", 0)
    assert "(replay of the compiler's" in decide(corpus / "iscas85/c432.bench", effort=1).detail


def test_a_wide_network_with_one_wrong_weight_is_refuted(corpus):
    logic = load(corpus / "iscas85/c6288.bench")
    network = compile(logic, style="gates")
    assert decide(network, against=logic, activation="sigmoid").status is Status.VERIFIED
    weights = network.weights.copy()
    weights[np.flatnonzero(weights < 0)[1000]] = 1
    mutant = replace(network, weights=weights)
    witness = decide(mutant, against=logic).witness
    row, output = [list(witness.inputs.values())], logic.outputs.index(witness.output)
    assert mutant.settle(row)[0, output] == witness.found != evaluate(logic, row)[0, output]


@pytest.mark.parametrize("gain", [None, 30, 12])
@pytest.mark.parametrize("seed", range(4))
def test_scipy_ends_within_the_bounds(seed, gain):
    network = random_network(seed, products=True, real=not gain, taus=True, starts=True, size=7)
    rows = counting_rows(4)[seed::5]
    ends = np.array([by_scipy(network, row, "sigmoid", gain)[4:] for row in rows])
    assert sigmoid_limits(network, gain, rows) == pytest.approx(ends, abs=1e-6)
    induction = Induction(network, "sigmoid", gain)
    assert (np.abs(ends - induction.values(rows)) <= np.array(induction.errors[4:]) + 1e-6).all()


@pytest.mark.parametrize("seed", range(4))
def test_steps_end_where_scipy_does_for_any_time_constants_and_starts(seed):
    network = random_network(seed, products=True, real=True, taus=True, starts=True, size=8)
    rows = counting_rows(4)[seed::5]
    ends = np.array([by_scipy(network, row)[4:] for row in rows])
    assert Induction(network, "step", None).values(rows) == pytest.approx(ends, abs=1e-6)


@pytest.mark.parametrize("style", STYLES)
def test_mutants_of_weights_and_thresholds(style):
    seen = set()
    for seed in range(40):
        rng, logic = np.random.default_rng(seed), random_circuit(seed % 5, inputs=4, gates=5)
        mutant = mutated(compile(logic, style=style, effort=1), rng)
        activation = str(rng.choice(activations(mutant)))
        verdict = verify(
            mutant, against=logic, engines=["exact", "symbolic"], activation=activation
        )
        swept, result = verdict.results
        seen.add(result.status)
        if result.status is Status.UNDECIDED:
            assert mutant.literal
        else:
            assert (result.status, result.witness) == (swept.status, swept.witness), seed
    assert seen >= {Status.VERIFIED, Status.REFUTED}


@pytest.mark.parametrize("style", ["threshold", "gates"])
def test_mutants_of_the_gain(style):
    network, found = compile(ADDER, style=style), {}
    for gain in np.random.default_rng(0).uniform(2, 14, 10).tolist():
        result = decide(network, activation="sigmoid", gain=gain)
        ends = [by_scipy(network, row, "sigmoid", gain) for row in counting_rows(3)]
        expected = evaluate(parse(ADDER), counting_rows(3))
        is_right = np.abs(np.array(ends)[:, network.output_signals] - expected).max() <= 0.1
        assert result.status is (Status.VERIFIED if is_right else Status.REFUTED), gain
        found[result.status] = gain
    assert len(found) == 2


def literal(*neurons):
    return Network.of("a", neurons, {"out": len(neurons)}, literal=True)


@pytest.mark.parametrize(
    ("network", "reason"),
    [
        (nand_chain(literal=True), "'both', which inhibits 'nand', never quite reaches 1"),
        (literal(Neuron("x", [0], [0.5], 1)), "'x' may not switch where its threshold says"),
        (
            literal(Neuron("x", [0], [1], 1, initial=0.5), Neuron("y", [0, 1], [1, 1], 1, True)),
            "'y' has no margin, and 'x' does not start from rest",
        ),
        (  # y has a margin, but is on for a while, and so never returns to exactly 0.
            literal(Neuron("x", [0], [1], 1), Neuron("y", [1], [-2], 0), Neuron("z", [2], [1], 1)),
            "'z' has no margin, and 'x', which inhibits 'y', never quite reaches 1",
        ),
    ],
)
def test_a_literal_zero_must_be_exact(network, reason):
    with pytest.raises(UndecidedError, match=reason):
        Induction(network, "step", None)


def test_a_literal_output_may_start_anywhere():
    network = literal(Neuron("x", [0], [1], 1), Neuron("y", [1], [1], 1, tau=0.37, initial=1))
    assert "by induction" in decide(network, against="a").detail


def test_a_misplaced_switch_point_is_not_trusted(monkeypatch):
    monkeypatch.setattr(Network, "switch_points", np.array([1.5, 1.25]))
    for activation in "step", "sigmoid":
        with pytest.raises(UndecidedError):
            Induction(adder(), activation, None)


def test_rows_decide_where_the_induction_cannot():
    network = literal(Neuron("x", [0], [1], 1, initial=1), Neuron("y", [0, 1], [1, 1], 1, True))
    assert decide(network, against="a").detail == "right on all 2 rows, one by one"


def test_undecided_says_why():
    network = replace(chain(2), literal=True, initial=np.ones(2), taus=np.array([1, 0.37]))
    result = decide(network)
    assert result.status is Status.UNDECIDED
    assert "'n0' does not start from rest; row by row, the time constants" in result.detail


@pytest.mark.parametrize(
    "weights", [[0.1, 0.7], [1e12, 1e-9, -3], [2.0**i + 0.5 for i in range(22)]]
)
def test_sums_are_exact(weights):
    inputs = [f"x{i}" for i in range(len(weights))]
    network = Network.of(
        inputs, [Neuron("y", range(len(inputs)), weights, 0.8)], {"y": len(inputs)}
    )
    assert "by induction" in decide(network).detail


def test_the_argument_as_text(cli):
    result = cli("verify", "a & b", "--engine", "proof", "--argument", "text")
    assert "\nVERIFIED\n\nThe equation\n" in result.stdout
    for line in "z = a + b - 1.5", "z <= -1/2    if the rule is false", "out -> 1    if the rule":
        assert line in result.stdout
    said = json.loads(cli("verify", "a & b", "--argument", "text", "--json").stdout)
    assert said["argument"] == verify("a & b").argument.text


def test_the_argument_as_latex_keeps_names_as_text(cli):
    result = cli("verify", '"50%" & z', "--activation", "sigmoid", "--argument", "latex")
    verdict, argument = result.stdout.split("\n\n", 1)
    assert all(line.startswith("% ") for line in verdict.splitlines())
    assert r"z &= x_{\text{50\%}} + x_{\text{z}} - 1.5" in argument
    assert r"\frac{1}{1 + e^{- k \left(\frac{1}{2} - h\right)}}" in argument


def test_the_argument_ends_with_the_witness_or_the_reason():
    assert "sum should be 0 but is 1" in verify(adder(-1), against=ADDER).argument.text
    assert "'nand' has no margin" in verify(nand_chain(literal=True)).argument.text


def test_there_is_no_argument_without_the_engine():
    with pytest.raises(UndecidedError, match="has not run"):
        verify("a & b", engines="proof").argument  # noqa: B018
    with pytest.raises(InputError, match="threshold neurons"):
        verify("a & b", neuron="hodgkin-huxley", argument="text")


def test_the_engine_does_not_load_numba():
    script = "import sys, logic2neuron.verification.symbolic; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
