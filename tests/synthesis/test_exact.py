import random
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import combinations, permutations, product

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

from logic2neuron import Minimality, compile, load
from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.evaluation import variable_columns
from logic2neuron.synthesis import exact, styles
from logic2neuron.synthesis.exact import catalog
from logic2neuron.synthesis.separation import Program, unpack
from logic2neuron.synthesis.work import Work
from tests.support import truth_table


def from_tables(inputs, *tables):
    builder = CircuitBuilder("abcdef"[:inputs])
    rows = [
        builder.all_of((builder.input_literals + (1 - row)).tolist())
        for row in counting_rows(inputs)
    ]
    sums = [builder.any_of(x for r, x in enumerate(rows) if table >> r & 1) for table in tables]
    return builder.finish({f"y{index}": literal for index, literal in enumerate(sums)})


def classes(inputs):
    """A table of each class under negation and permutation, and the size of the class."""
    rows, places = counting_rows(inputs), 1 << np.arange(inputs)[::-1]
    orders = [rows[:, order] @ places for order in permutations(range(inputs))]
    maps = np.array([order ^ flips for order in orders for flips in range(len(rows))])
    seen, ones = set(), (1 << len(rows)) - 1
    for table in range(ones):
        if table not in seen:
            images = (table >> maps & 1) @ (1 << np.arange(len(rows)))
            members = {*images.tolist(), *(images ^ ones).tolist()}
            seen |= members
            yield table, len(members)


def assert_contradicts(network):
    found = network.contradiction
    column = truth_table(network.to_circuit())[:, network.outputs.index(found.output)]
    values = column.reshape((2,) * len(network.inputs))
    assert all(values[row] for row in found.firing) and not any(values[r] for r in found.silent)
    assert len(found.firing) == len(found.silent) > 0
    assert (np.sum(found.firing, axis=0) == np.sum(found.silent, axis=0)).all()


@pytest.fixture
def no_search(monkeypatch):
    monkeypatch.delattr(styles, "_from_gates")


def test_every_class_of_four_inputs_is_minimal(no_search):
    kinds, functions = Counter(), Counter()
    for table, members in classes(4):
        network = compile(from_tables(4, table))
        neurons = max(len(network.names), 1)
        kinds[neurons] += 1
        functions[neurons] += members
        assert network.minimality == Minimality()
        if neurons > 1:
            assert_contradicts(network)
        else:
            assert network.contradiction is None
    assert kinds == {1: 15, 2: 174, 3: 33}
    assert functions == {1: 1882, 2: 50284, 3: 13370}


@pytest.mark.parametrize(("inputs", "known"), [(2, 14), (3, 104), (4, 1882), (5, 94572)])
def test_the_catalog_has_the_known_number_of_threshold_functions(inputs, known):
    tables = catalog.neurons(variable_columns(inputs), 0, 1 << inputs, inputs, 32)
    with_negations = {*tables.tolist(), *(tables ^ np.uint64((1 << (1 << inputs)) - 1)).tolist()}
    assert len(with_negations) + 2 * inputs + 2 == known


def test_least_weights_agree_with_scipy():
    rng = random.Random(0)
    for _ in range(15):
        signals = [*variable_columns(4), *(rng.getrandbits(16) for _ in range(rng.randint(3, 8)))]
        target = rng.getrandbits(16)
        *bits, fires = unpack([*signals, 0xFFFF, target], 16).astype(int)
        matrix = np.transpose(bits) * (2 * fires - 1)[:, None]
        rule = LinearConstraint(np.hstack([matrix, -matrix]), lb=1 - fires)
        theirs = milp(([1] * len(signals) + [0]) * 2, constraints=rule, integrality=1)
        ours = Program.of(target, signals, 16, Work()).least_whole(1000)
        assert (ours and ours.cost[1]) == (round(theirs.fun) if theirs.success else None)


def fewest_by_brute_force(inputs, fan_in, weight_sum, most):
    """For each set of tables, found by trying all weights, the fewest neurons that hold it."""
    rows = 1 << inputs

    @cache
    def neurons(sources):
        span = range(-weight_sum, weight_sum + 1)
        weights = [w for w in product(span, repeat=len(sources)) if sum(map(abs, w)) <= weight_sum]
        drives = np.array(weights) @ unpack(sources, rows)
        return set(((drives[:, None] > np.array(span)[:, None]) @ (1 << np.arange(rows))).flat)

    networks, fewest = {frozenset()}, {}
    for size in range(1, most + 1):
        networks = {
            held | {int(table)}
            for held in networks
            for signals in [sorted([*variable_columns(inputs), *held])]
            for sources in combinations(signals, min(fan_in, len(signals)))
            for table in neurons(sources)
        }
        for held in networks:
            for tables in *combinations(held, 1), *combinations(held, 2):
                fewest.setdefault(frozenset(tables), size)
    return fewest


@pytest.mark.parametrize(
    ("fan_in", "weight_sum", "most"), [(2, 2, 3), (3, 3, 2), (3, 5, 2), (4, 4, 2), (4, 6, 2)]
)
def test_lower_bounds_agree_with_brute_force(fan_in, weight_sum, most):
    fewest, rng = fewest_by_brute_force(3, fan_in, weight_sum, most), random.Random(0)
    pairs = sorted(sorted(tables) for tables in fewest if len(tables) == 2)
    problems = [[table] for table, _ in classes(3)] + rng.sample(pairs, 25)
    problems += [rng.sample(range(256), 2) for _ in range(5)]
    limits = styles.Limits(fan_in, weight_sum)
    for tables in problems:
        if set(tables).isdisjoint(variable_columns(3)):
            found = exact.synthesize_small(from_tables(3, *tables), limits, "neurons", 1)
            assert min(found.fewest, most + 1) == fewest.get(frozenset(tables), most + 1), tables


@pytest.mark.parametrize(
    ("formula", "options", "neurons", "limits"),
    [
        ("a ^ b", {"max_fan_in": 3}, 2, None),
        ("a ^ b", {"max_fan_in": 2}, 3, (2, 32)),
        ("maj(a, b, c)", {"max_fan_in": 2}, 4, (2, 32)),
        ("a | b & c", {"max_weight_sum": 3}, 2, (3, 3)),
        ("a | b & c", {"tolerance": 0.07}, 2, (3, 3)),
        ("a ^ b ^ c ^ d ^ e", {}, 3, None),
        ("y = a ^ b; z = ~y; w = y; k = 1; n = ~a; same = b; outputs y z w k n same", {}, 5, None),
    ],
)
def test_the_claim_names_the_limits_that_it_needs(no_search, formula, options, neurons, limits):
    network = compile(formula, **options)
    assert (len(network.names), network.minimality) == (neurons, Minimality(limits))
    assert ("within a fan-in" in str(network)) == bool(limits)


def test_nothing_is_claimed_without_an_exhaustive_search(no_search):
    multiplexer = compile("ite(s, ite(t, a, b), ite(t, c, d))")
    assert len(multiplexer.names) == 4 and multiplexer.minimality is None
    assert "smallest" not in str(multiplexer)
    assert_contradicts(multiplexer)


def test_a_claim_with_dont_cares_is_of_the_table_as_filled():
    network = compile("F(a, b) = Σm(1, 2) + d(3)")
    assert (len(network.names), network.minimality) == (2, Minimality(fills_free_rows=True))
    assert "don't-cares" in str(network)


def test_a_contradiction_uses_no_free_row():
    assert compile("F(a, b) = Σm(1, 2) + d(3)").contradiction is None
    found = compile("F(a, b, c) = Σm(1, 2, 4, 7) + d(0)").contradiction
    assert (0, 0, 0) not in found.firing + found.silent


def test_findings_are_not_saved_and_do_not_survive_a_change(tmp_path):
    network = compile("a ^ b", output=tmp_path / "xor.json")
    assert network.minimality and network.contradiction
    changed = replace(network, thresholds=network.thresholds + 1)
    for other in load(tmp_path / "xor.json"), changed:
        assert other.minimality is other.contradiction is None


def test_the_summary_adds_up_the_inequalities_of_xor():
    assert [line[15:] for line in str(compile("a ^ b")).splitlines()[-5:]] == [
        "a=0 b=1 gives 1, so w(b) >= T",
        "a=1 b=0 gives 1, so w(a) >= T",
        "a=0 b=0 gives 0, so 0 < T",
        "a=1 b=1 gives 0, so w(a) + w(b) < T",
        "added up, the same sum of weights would be both >= 2T and < 2T",
    ]


@pytest.mark.parametrize(("formula", "synapses"), [("a & b | c & d", 5), ("ite(s, a, b)", 5)])
def test_the_smallest_networks_have_few_synapses(formula, synapses):
    assert len(compile(formula).sources) == synapses


@pytest.mark.parametrize(
    ("formula", "depth"), [("y = a & b & c; z = y & d; outputs y z", 1), ("a ^ b ^ c ^ d", 2)]
)
def test_depth_comes_before_size(formula, depth):
    assert compile(formula, optimize="depth").depth == depth


def test_more_effort_is_never_worse():
    circuit = from_tables(6, random.Random(1).getrandbits(64))
    assert len(compile(circuit, effort=4).names) <= len(compile(circuit).names) <= 6


def test_small_logic_imports_nothing_heavy():
    script = """if True:
        import sys, logic2neuron
        for formula in "[5*a + 3*b + 3*c >= 6] ^ d", "ite(s, ite(t, a, b), ite(t, c, d))":
            print(logic2neuron.compile(formula))
        sys.exit(str({"numba", "scipy", "sympy"} & set(sys.modules)).removeprefix("set()") or 0)
    """
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert (run.returncode, run.stderr) == (0, b"")
