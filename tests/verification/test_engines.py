"""The engines against each other, and against Boolean evaluation."""

import random

import numpy as np
import pytest
import sympy

from logic2neuron import Network, Neuron, compile, parse, verify
from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.options import STYLES
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics import symbolic
from logic2neuron.dynamics.integrators import reference
from logic2neuron.verification.verdicts import Status, Witness
from tests.dynamics.networks import simulate
from tests.support import function_circuit, random_circuit, truth_table
from tests.verification.networks import ADDER, adder, nand_chain

SOLVERS = ["proof", "exact", "symbolic", "scipy"]


@pytest.fixture(params=[*SOLVERS, "ngspice"])
def engine(request, program):
    if request.param == "ngspice":
        program("ngspice")
    return request.param


def statuses(verdict):
    return {result.engine: result.status for result in verdict.results}


@pytest.mark.parametrize("style", STYLES)
def test_all_three_input_functions(style):
    for function in range(256):
        engines = SOLVERS if function % 32 == 22 else SOLVERS[:3]
        verdict = verify(function_circuit(function, 3), style=style, engines=engines)
        assert statuses(verdict) == dict.fromkeys(engines, Status.VERIFIED), function
        settled = verdict.network.settle(counting_rows(3))[:, 0].tolist()
        assert settled == [function >> row & 1 for row in range(8)]


def test_exactly_104_functions_need_at_most_one_neuron():
    assert sum(len(compile(function_circuit(f, 3)).names) <= 1 for f in range(256)) == 104


def random_formula(rng, depth):
    """The same formula in our language and in Python's."""
    if depth == 0:
        return (rng.choice("abcd"),) * 2
    (left, py_left), (right, py_right) = (random_formula(rng, rng.randrange(depth)) for _ in "lr")
    ours, python = rng.choice([("&", "&"), ("|", "|"), ("^", "^"), ("->", "<="), ("<->", "==")])
    if rng.random() < 0.3:
        return f"~({left} {ours} {right})", f"(not ({py_left} {python} {py_right}))"
    return f"({left} {ours} {right})", f"({py_left} {python} {py_right})"


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("seed", range(8))
def test_random_formulas(seed, style):
    ours, python = random_formula(random.Random(seed), 6)
    verdict = verify(f"inputs a b c d; {ours}", style=style, engines=SOLVERS[: 3 + (seed < 2)])
    found, rows = statuses(verdict), counting_rows(4)
    assert set(found.values()) == {Status.VERIFIED}
    expected = [[eval(python, dict(zip("abcd", row, strict=True)))] for row in rows.tolist()]
    assert verdict.network.settle(rows).tolist() == expected


@pytest.mark.parametrize("activation", ["step", "sigmoid"])
@pytest.mark.parametrize("style", ["threshold", "gates"])
def test_random_circuits(style, activation):
    for seed in range(5):
        engines = ["proof", "exact", "symbolic"] + ["scipy"] * (seed == 0)
        circuit = random_circuit(seed, inputs=4, gates=8)
        verdict = verify(circuit, style=style, activation=activation, engines=engines)
        assert statuses(verdict) == dict.fromkeys(engines, Status.VERIFIED)
        assert (verdict.network.settle(counting_rows(4), activation) == truth_table(circuit)).all()


@pytest.mark.parametrize("style", ["threshold", "gates", "literal"])
def test_waveforms_agree(style):
    network = compile(ADDER, style=style)
    for row in counting_rows(3):
        exact = simulate(network, Stimulus(np.zeros(1), row[None], 8.0))
        plain = reference.trajectory(network, row, exact.times, tolerance=1e-10)
        forms = symbolic.closed_forms(network, row)
        for output, signal in zip(network.outputs, network.output_signals, strict=True):
            name = network.signals[signal]
            closed = sympy.lambdify(symbolic.TIME, forms[name].evalf(), "math")
            assert exact[output] == pytest.approx([closed(t) for t in exact.times], abs=1e-9)
            assert exact[output] == pytest.approx(plain[name], abs=1e-5)


def test_every_engine_verifies_the_adder(engine):
    assert verify(adder(), against=ADDER, engines=engine).verified


def test_every_engine_refutes_one_wrong_weight(engine):
    verdict = verify(adder(carry_weight=-1), against=ADDER, engines=engine)
    witness = verdict.witness
    assert verdict.status is Status.REFUTED
    assert sum(witness.inputs.values()) == 2
    assert (witness.output, witness.expected, witness.found) == ("sum", 0, 1)


@pytest.mark.parametrize("solver", ["exact", "symbolic", "scipy"])
def test_the_published_chain_fails_on_nand(solver):
    verdict = verify(nand_chain(literal=True), against="a nand b", engines=solver)
    assert verdict.witness == Witness({"a": 1, "b": 1}, "out", expected=0, found=1)
    assert verify(nand_chain(literal=False), against="a nand b", engines=solver).verified


@pytest.mark.parametrize(
    ("network", "reason"),
    [
        (nand_chain(literal=True), "'nand' has no margin"),
        (
            Network.of("a", [Neuron("x", (0,), (0.5,), 1)], {"x": 1}, literal=True),
            "'x' has no margin",
        ),
        (
            Network.of(
                "a",
                [Neuron("x", (0,), (1,), 1, initial=1), Neuron("y", (1,), (1,), 1)],
                {"y": 2},
                literal=True,
            ),
            "does not start from rest",
        ),
    ],
)
def test_the_proof_does_not_pass_a_literal_network_that_fails(network, reason):
    proof, solved = verify(network, engines=["proof", "symbolic"]).results
    assert proof.status is Status.UNDECIDED
    assert reason in proof.detail
    assert solved.status is Status.REFUTED


@pytest.mark.parametrize("solver", ["exact", "symbolic", "scipy"])
def test_a_low_gain_is_refuted_with_a_row(solver):
    verdict = verify("a & b", activation="sigmoid", gain=2, engines=["proof", solver])
    assert statuses(verdict) == {"proof": Status.UNDECIDED, solver: Status.REFUTED}
    assert verdict.witness.inputs == {"a": 0, "b": 1}
    assert verdict.witness.found == pytest.approx(1 / (1 + np.e), abs=0.01)


def test_a_source_without_inputs_or_neurons(engine):
    assert verify(parse("y = 1; w = 0"), engines=engine).verified
    assert verify("a", engines=engine).verified
