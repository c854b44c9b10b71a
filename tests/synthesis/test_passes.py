"""Each pass twice: it keeps the function and the limits, and it does its job."""

import numpy as np
import pytest
from hypothesis import given, strategies as st

from benchmarks.circuits import comparator, random_cnf, ripple_adder
from logic2neuron import parse
from logic2neuron.core.derivation import Rewriting
from logic2neuron.proof.miter import Miter
from logic2neuron.proof.replay import replay
from logic2neuron.synthesis.lowering import Limits, lower
from logic2neuron.synthesis.search.graph import from_circuit, to_circuit
from logic2neuron.synthesis.search.plan import Plan
from logic2neuron.synthesis.search.runs import Run
from tests.support import random_circuit, truth_table


def hurry(run, plan):
    level = plan._replace(keeps_depth=True)
    run.flatten(level._replace(lateness_appeal=12, temperature=1e9), level, 2e7)


PASSES = {
    "adders": lambda run, plan: min(plan[:2]) >= 5 and run.extract_adders(),
    "refit": lambda run, plan: run.sweep(plan._replace(helper_refits=0)),
    "hot": lambda run, plan: run.anneal(plan._replace(temperature=2.0), 3e6),
    "recover": lambda run, plan: run.anneal(plan._replace(keeps_depth=True, temperature=1.0), 3e6),
    "hurry": hurry,
}


def start(circuit):
    narrow = lower(circuit, Limits(2, 2)).narrow
    return narrow, Run(from_circuit(narrow, 12, 4000), patience=1)


@given(
    st.integers(0, 10**6),
    st.lists(st.sampled_from(sorted(PASSES)), min_size=1, max_size=4),
    st.integers(2, 12),
    st.integers(0, 20),
)
def test_passes_keep_the_function_and_the_limits(seed, names, fan_in, spare_weight):
    circuit = random_circuit(seed, inputs=3 + seed % 12, gates=25, outputs=4)
    narrow, run = start(circuit)
    plan = Plan(fan_in, fan_in + spare_weight)
    for name in names:
        depth = run.depth
        PASSES[name](run, plan)
        assert name not in ("recover", "hurry") or run.depth <= depth
    result = to_circuit(run.graph, narrow)
    miter, steps = Miter(narrow.inputs), Rewriting(len(run.graph.nodes), run.logs)
    replayed = miter.circuit(narrow.outputs, replay(narrow, steps, miter))
    assert (truth_table(result) == truth_table(circuit)).all()
    assert (truth_table(replayed) == truth_table(circuit)).all()
    for gate in result.gates():
        assert len(gate.literals) <= plan.fan_in and sum(gate.weights) <= plan.weight_sum


def test_adder_cells_become_two_neurons():
    _, run = start(ripple_adder(20))
    run.extract_adders()
    assert run.size <= 2 * 19 + 4


def test_refitting_uses_a_neighbour():
    _, run = start(parse("both = a & b; one = a & ~b | ~a & b"))
    run.anneal(Plan(3, 4, helper_refits=0), 3e6)
    assert run.size == 2


def test_refitting_uses_what_readers_ignore():
    _, run = start(parse("a & (b | ~a & c)"))
    run.anneal(Plan(2, 2, helper_refits=0), 3e6)
    assert run.size == 1


def test_a_helper_halves_a_parity():
    _, run = start(parse("a ^ b ^ c"))
    run.anneal(Plan(4, 5, temperature=0.1), 2e7)
    assert run.size == 2


@pytest.mark.parametrize("circuit", [ripple_adder(64), comparator(64)])
def test_hurrying_makes_chains_logarithmic(circuit):
    _, run = start(circuit)
    for fan_in in 2, 6:
        for _ in range(8):
            hurry(run, Plan(fan_in, 32))
    assert run.depth <= 2 * np.log2(64)


def annealed(circuit, work):
    run = Run(from_circuit(lower(circuit, Limits(32, 32)).narrow, 12, 4000), patience=1)
    run.anneal(Plan(6, 32, temperature=0.2), work)
    return run


@pytest.mark.parametrize("clauses", [100, 3_000, 12_000])
def test_a_search_that_gains_nothing_ends_early_at_any_size(clauses):
    assert annealed(random_cnf(clauses // 4, clauses), 1e9).work < 1e8


def test_a_search_that_has_yielded_outlasts_a_long_pause():
    assert annealed(comparator(8), 5e7).work >= 5e7
