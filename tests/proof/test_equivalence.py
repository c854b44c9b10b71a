import os
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, strategies as st

from benchmarks.circuits import array_multiplier, random_cnf, ripple_adder, skewed_prefix_adder
from logic2neuron import compile, load, parse
from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.derivation import Cell, Rewriting
from logic2neuron.core.evaluation import evaluate
from logic2neuron.proof.clauses import Encoder
from logic2neuron.proof.equivalence import prove
from logic2neuron.proof.expansions import Rejected, check_expansion
from logic2neuron.proof.miter import Miter
from logic2neuron.proof.outcomes import Counterexample, Proved, Unknown
from logic2neuron.proof.reading import is_gate_for_gate
from logic2neuron.proof.replay import replay
from logic2neuron.synthesis.emission import emit_threshold
from logic2neuron.synthesis.lowering import Limits, lower
from tests.support import random_circuit, truth_table


def assert_refutes(outcome, spec, circuit):
    assert isinstance(outcome, Counterexample)
    values = [evaluate(side, [outcome.row])[0, outcome.output] for side in (spec, circuit)]
    assert values[0] != values[1]


@given(st.integers(0, 10**6))
def test_verdicts_match_truth_tables(seed):
    one, other = (random_circuit(seed + shift, 3, 4, 1) for shift in (0, 1))
    if (truth_table(one) == truth_table(other)).all():
        assert isinstance(prove(one, other), Proved)
    else:
        assert_refutes(prove(one, other), one, other)


@given(st.integers(0, 10**6), st.sampled_from([5, 20]), st.sampled_from([3, 10**20]))
def test_clauses_match_arithmetic(seed, width, most):
    rng = random.Random(seed)
    builder = CircuitBuilder(f"x{i}" for i in range(width))
    weights = [rng.randint(-most, most) for _ in range(width)]
    row = [rng.randrange(2) for _ in weights]
    drive = sum(weight * bit for weight, bit in zip(weights, row, strict=True))
    fires = [builder.at_least(drive + more, builder.input_literals, weights) for more in (0, 1)]
    fixed = [literal ^ 1 ^ bit for literal, bit in zip(builder.input_literals, row, strict=True)]
    with Encoder.of(builder.finish({})) as encoder:
        tried = [fires[0], fires[0] ^ 1, fires[1], fires[1] ^ 1]
        assert [encoder.satisfiable([*fixed, x], 1000) for x in tried] == [True, False, False, True]


@pytest.mark.parametrize("part", ["sources", "weights", "thresholds", "products", "output_signals"])
def test_a_network_is_gate_for_gate_only_while_it_is_untouched(part):
    circuit = random_cnf(20, 30)
    network = emit_threshold(circuit)
    assert is_gate_for_gate(circuit, network)
    changed = getattr(network, part).copy()
    changed[0] = not changed[0] if part != "weights" else -changed[0]
    assert not is_gate_for_gate(circuit, replace(network, **{part: changed}))


def test_no_verdict_is_remembered():
    spec, network = parse("a & b"), compile("a & b")
    assert isinstance(prove(spec, network), Proved)
    spec.output_literals.flags.writeable = True
    spec.output_literals[0] ^= 1
    assert isinstance(prove(spec, network), Counterexample)


def test_finds_the_one_row_that_differs():
    names = [f"x{i}" for i in range(60)]
    spec, other = parse(" & ".join(names)), parse(f"inputs {' '.join(names)}\n0")
    assert prove(spec, other).row == (1,) * 60


def test_adders_of_different_shape_are_equal():
    assert isinstance(prove(ripple_adder(48), skewed_prefix_adder(48)), Proved)


def test_a_time_out_proves_nothing():
    spec = array_multiplier(16).to_circuit()
    builder = CircuitBuilder(spec.inputs)
    image = builder.include(spec, [*builder.input_literals[16:], *builder.input_literals[:16]])
    swapped = builder.finish_like(spec, [image[x >> 1] ^ (x & 1) for x in spec.output_literals])
    assert isinstance(prove(spec, swapped, seconds=0.2), Unknown)


@pytest.fixture(scope="module")
def multiplier():
    circuit = compile(array_multiplier(12).to_circuit(), style="gates").to_circuit()
    return circuit, compile(circuit, max_fan_in=6, effort=0)


def test_a_large_network_is_proved_with_and_without_its_steps(multiplier):
    circuit, network = multiplier
    assert "replay" in prove(circuit, network).method
    assert prove(circuit, replace(network, derivation=None)) == Proved("SAT sweeping")


@pytest.mark.parametrize("seed", range(8))
def test_a_corrupted_weight_is_caught(multiplier, seed):
    circuit, network = multiplier
    weights = network.weights.copy()
    weights[random.Random(seed).randrange(len(weights))] *= -1
    corrupted = replace(network, weights=weights)
    assert_refutes(prove(circuit, corrupted), circuit, corrupted.to_circuit())


def test_no_damaged_log_passes_a_wrong_circuit():
    circuit = random_circuit(5, inputs=8, gates=40, outputs=6)
    derivation = compile(circuit, max_fan_in=4, effort=0).derivation
    log, rng, rejected = np.concatenate(derivation.rewriting.logs), random.Random(0), 0
    for _ in range(400):
        damaged = log[: rng.choice([len(log), len(log), rng.randrange(1, len(log))])].copy()
        damaged[rng.randrange(len(damaged))] += rng.choice([-2, -1, 1, 2, 10**6, -(10**6)])
        miter, steps = Miter(circuit.inputs), replace(derivation.rewriting, logs=[damaged])
        try:
            reached = miter.circuit(
                circuit.outputs, replay(derivation.lowering.narrow, steps, miter)
            )
        except Rejected:
            rejected += 1
        else:
            assert (truth_table(reached) == truth_table(circuit)).all()
    assert rejected > 200


@pytest.mark.parametrize(
    "step",
    [
        pytest.param([4, 2, 2, 3, 1, 2, 1, 10, 1, 1, 2, 5, 4], id="a loop"),
        pytest.param([4, 1, 1, 3, 1, 2, 1, 1, 2, 3, 5], id="a reader outside the window"),
        pytest.param([4, 1, 1, 0, 0, 2, 1], id="an inlining that changes the drive"),
        pytest.param([4, 1, 1, 1, 1, 2, 1, 1, 4], id="leaves that are no cut"),
    ],
)
def test_unsound_steps_are_rejected(step):
    builder = CircuitBuilder("abc")
    a, b, c = builder.input_literals
    both = builder.all_of([a, b])
    circuit = builder.finish({"all": builder.all_of([both, b, c]), "both": both})
    with pytest.raises(Rejected):
        replay(circuit, Rewriting(10, [np.array(step, np.int32)]), Miter(circuit.inputs))


@pytest.mark.parametrize("formula", ["xor({})", "atleast(9, {})", "or({})"])
def test_a_wrong_cell_is_rejected(formula):
    circuit = parse(formula.format(", ".join(f"x{i}" for i in range(40))))
    expansion = lower(circuit, Limits(6, 32))
    ((node, (first, *rest)),) = expansion.cells.items()
    for cells in [Cell(first.inputs[1:], first.outputs), *rest], rest:
        with pytest.raises(Rejected):
            check_expansion(circuit, replace(expansion, cells={node: cells}))


def test_c499_is_c1355(corpus):
    c499, c1355 = (load(corpus / "iscas85" / f"{name}.bench") for name in ("c499", "c1355"))
    assert isinstance(prove(c499, c1355), Proved)


@pytest.mark.skipif(os.name != "posix", reason="sends a signal with kill")
def test_ctrl_c_in_the_solver_is_an_interrupt_every_time():
    script = """
import os, signal, subprocess, time
from logic2neuron.proof.clauses import Encoder
from benchmarks.circuits import random_cnf, random_cnf
from logic2neuron.proof.clauses import Encoder
signal.signal(signal.SIGINT, signal.default_int_handler)
hard = random_cnf(600, 2700)
with Encoder.of(hard) as encoder:
    encoder.encode(goal := int(hard.output_literals[0]))
    for wait in lambda: encoder.satisfiable([goal], 10**9), lambda: time.sleep(30):
        try:
            subprocess.Popen(["sh", "-c", f"sleep 0.3; kill -INT {os.getpid()}"])
            wait()
        except KeyboardInterrupt:
            print("interrupted")
"""
    root = Path(__file__).parents[2]
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=root, timeout=100)
    assert printed.split() == [b"interrupted"] * 2


def test_a_flat_circuit_that_the_search_leaves_alone_is_still_checked():
    circuit = random_cnf(20_000, 40_000)
    network = compile(circuit, effort=0)
    assert network.derivation.rewriting is None
    thresholds = network.thresholds.copy()
    thresholds[-1] = 0
    corrupted = replace(network, thresholds=thresholds)
    assert_refutes(prove(circuit, corrupted), circuit, corrupted.to_circuit())


def test_a_long_enumeration_waits_for_a_short_try_of_the_solver(monkeypatch):
    spec = random_cnf(20, 600)
    network = replace(compile(spec, effort=0), derivation=None)
    assert prove(spec, network) == Proved("SAT sweeping")
    monkeypatch.setattr(Encoder, "conflicts", 10**6)
    assert prove(spec, network) == Proved("enumeration")
