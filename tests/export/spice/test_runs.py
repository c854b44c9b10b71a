from dataclasses import replace

import numpy as np
import pytest

import logic2neuron
from benchmarks.circuits import ripple_adder
from logic2neuron import compile, load, parse
from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.closing import close
from logic2neuron.core.errors import FaultError, InputError
from logic2neuron.core.evaluation import evaluate
from logic2neuron.core.network import Network, Neuron
from logic2neuron.core.options import CompileOptions
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.integrators.reference import trajectory
from logic2neuron.export.spice import runs
from logic2neuron.export.spice.options import DeckOptions
from logic2neuron.synthesis.lowering import _Lowering
from tests.export.samples import (
    BLINKER,
    FEED_FORWARD,
    FULL_ADDER,
    LATCH,
    ODDITIES,
    RING,
    chain,
    every_row,
)
from tests.support import random_circuit, truth_table

CMOS = DeckOptions(level="cmos")
LEVELS = {
    "step": DeckOptions(),
    "scaled": DeckOptions(vdd=3.3, tau=1e-11),
    "sigmoid": DeckOptions(activation="sigmoid", vdd=5, tau=0.02),
    "cmos": CMOS,
    "fast cmos": DeckOptions(level="cmos", vdd=1.8, tau=1e-9),
}
STYLES = [(s, a) for s in ("threshold", "gates") for a in ("step", "sigmoid")]
STYLES += [("literal", "step")]


@pytest.fixture(autouse=True)
def needs_ngspice(program):
    program("ngspice")


def stimulus(rows, hold):
    rows = np.array(rows, np.uint8)
    return Stimulus(hold * np.arange(len(rows), dtype=float), rows, hold * len(rows))


@pytest.mark.parametrize("options", LEVELS.values(), ids=LEVELS)
@pytest.mark.parametrize("network", FEED_FORWARD.values(), ids=FEED_FORWARD)
def test_every_kind_of_network_settles_to_its_table(network, options):
    rows, expected = every_row(network)
    assert runs.settle_rows(network, rows, options) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize(("style", "activation"), STYLES)
@pytest.mark.parametrize("seed", range(3))
def test_random_circuits_in_every_style(seed, style, activation):
    circuit = random_circuit(seed, inputs=4)
    options = DeckOptions(activation=activation, vdd=[1, 3.3, 0.7][seed])
    levels = runs.settle_rows(compile(circuit, style=style), counting_rows(4), options)
    assert levels == pytest.approx(truth_table(circuit), abs=0.03)


def worst_difference(network, inputs, options):
    found = runs.waveforms(network, inputs, options)
    assert found.names == network.signals
    assert found.times[[0, -1]] == pytest.approx([0, inputs.until])
    times = np.linspace(0, inputs.until, 500)
    plain = trajectory(network, inputs, times, options.activation, tolerance=1e-7)
    ours = logic2neuron.simulate(network, inputs, activation=options.activation)
    return max(
        np.abs(np.interp(other.times, found.times, found[name]) - other[name]).max()
        for other in (plain, ours)
        for name in network.names
        if name in other.names
    )


@pytest.mark.parametrize(("style", "activation"), STYLES)
def test_waveforms_match_the_integrators_within_two_percent(style, activation):
    network = compile(ripple_adder(2), style=style)
    rows = [[1, 1, 1, 0], [0, 1, 0, 1], [1, 0, 1, 1], [0, 0, 0, 0]]
    inputs = stimulus(rows[:1] if style == "literal" else rows, 9.0)
    assert worst_difference(network, inputs, DeckOptions(activation=activation, vdd=2.5)) < 0.02


@pytest.mark.parametrize(
    ("network", "inputs"),
    [
        (ODDITIES, stimulus([[0, 1, 0], [1, 0, 0], [1, 1, 1]], 6.0)),
        (LATCH, stimulus([[0, 0], [0, 1], [0, 0], [1, 0], [0, 0]], 4.0)),
        (RING, stimulus([[]], 6.0)),
        (chain(20), stimulus([[1]], 20.0)),
    ],
    ids=["taus and initial values", "latch", "ring", "chain"],
)
def test_waveforms_of_unusual_networks(network, inputs):
    assert worst_difference(network, inputs, DeckOptions()) < 0.02


GENES = close(compile(parse("a, !c\nb, a\nc, b\nd, c | d", format="bnet")))


@pytest.mark.parametrize("options", [DeckOptions(), DeckOptions(vdd=1000, tau=1e-12)])
@pytest.mark.parametrize(
    ("network", "inputs"),
    [
        (RING, stimulus([[]], 300.0)),
        (chain(100), stimulus([[1]], 80.0)),
        (GENES, stimulus([[]], 20.0)),
    ],
    ids=["a hundred periods", "a hundred levels", "genes"],
)
def test_long_runs_keep_their_accuracy(network, inputs, options):
    outputs = network.output_signals.tolist()
    found = runs.waveforms(network, inputs, options, signals=outputs)
    exact = logic2neuron.simulate(network, inputs, show="all")
    assert len(found.names) == len(outputs)
    for name in found.names:
        assert np.abs(np.interp(exact.times, found.times, found[name]) - exact[name]).max() < 0.01


@pytest.mark.parametrize(
    ("network", "cause"),
    [(BLINKER, "'x' chatters"), (replace(LATCH, initial=np.zeros(2)), "at one instant")],
)
def test_a_run_with_no_single_solution_ends_and_says_so(network, cause, caplog):
    inputs = stimulus([[0] * len(network.inputs)], 5.0)
    found = runs.waveforms(network, inputs, DeckOptions(timeout=60))
    assert found.values[-1, -1] == pytest.approx(0.5, abs=0.01)
    assert cause in caplog.text


def test_a_transistor_latch_starts_as_told_and_remembers():
    found = runs.waveforms(LATCH, stimulus([[0, 0], [0, 1], [0, 0], [1, 0], [0, 0]], 8.0), CMOS)
    levels = np.interp(np.arange(5) * 8 + 7.9, found.times, found["q"])
    assert levels == pytest.approx([1, 0, 0, 1, 1], abs=0.02)


@pytest.mark.parametrize("weight", [1, -1])
@pytest.mark.parametrize("options", [DeckOptions(), CMOS], ids=["behavioral", "cmos"])
def test_the_hold_is_enough_where_the_certificate_is_tight(weight, options):
    rows = np.array([[1], [0]])
    network = chain(30 if options.is_cmos else 1000, weight)
    assert runs.settle_rows(network, rows, options) == pytest.approx(rows, abs=0.02)


def test_a_deep_literal_network_and_a_wide_neuron():
    rows = np.array([[1], [0]])
    assert runs.settle_rows(replace(chain(60), literal=True), rows) == pytest.approx(rows, abs=0.02)
    width = 1100  # more ports than a subcircuit can have
    wide = Network.of(
        map(str, range(width)), [Neuron("y", range(width), [1] * width, width)], {"y": width}
    )
    rows = np.ones((2, width), np.uint8)
    rows[0, 7] = 0
    assert runs.settle_rows(wide, rows) == pytest.approx(np.array([[0], [1]]), abs=0.02)


def test_a_wrong_weight_and_a_weak_gain_show():
    rows, expected = every_row(FULL_ADDER)
    wrong = replace(FULL_ADDER, weights=np.array([1, 1, 1, 1, 1, 1, -1.0]))
    assert np.abs(runs.settle_rows(wrong, rows) - expected).max() > 0.9
    weak = runs.settle_rows(FULL_ADDER, rows, DeckOptions(activation="sigmoid", gain=2))
    assert weak[1, 1] == pytest.approx(1 / (1 + np.exp(2 * 0.5)), abs=1e-3)


def test_a_four_bit_adder_passes_all_512_rows_in_transistors():
    builder = CircuitBuilder([*(f"{x}{i}" for i in range(4) for x in "ab"), "cin"])
    *bits, carry = builder.input_literals
    sums = {}
    for i in range(4):
        operands = [*bits[2 * i : 2 * i + 2], carry]
        sums[f"s{i}"], carry = builder.parity(operands), builder.at_least(2, operands)
    circuit = builder.finish({**sums, "cout": carry})
    network = compile(circuit, max_weight_sum=CMOS.tighten(CompileOptions()).max_weight_sum)
    levels = runs.settle_rows(network, counting_rows(9), CMOS)
    assert levels == pytest.approx(truth_table(circuit), abs=0.02)


@pytest.mark.parametrize("name", ["c432", "c880", "c6288"])
def test_benchmark_circuits_pass_sampled_rows(corpus, name):
    circuit = load(corpus / "iscas85" / f"{name}.bench")
    rows = np.random.default_rng(1).integers(
        0, 2, (2 if name == "c6288" else 8, len(circuit.inputs))
    )
    levels = runs.settle_rows(compile(circuit, effort=0), rows)
    assert levels == pytest.approx(evaluate(circuit, rows), abs=0.03)


def test_a_heavy_neuron_is_decomposed_for_transistors(caplog):
    heavy = Network.of("abcde", [Neuron("y", range(5), [16, -8, 4, 2, 1], 13)], {"y": 5})
    rows, expected = every_row(heavy)
    assert runs.settle_rows(heavy, rows, CMOS) == pytest.approx(expected, abs=0.02)
    assert runs.as_built(heavy, CMOS).weight_sums.max() <= 8
    assert "'y' needs 41 unit conductances" in caplog.text


def test_only_the_heavy_neurons_are_split():
    neurons = [Neuron("vote", range(15), [1] * 15, 8), Neuron("y", range(16), range(1, 17), 70)]
    network = Network.of("abcdefghijklmno", neurons, {"vote": 15, "y": 16})
    built, (rows, expected) = runs.as_built(network, CMOS), every_row(network)
    assert built.neurons[0] == network.neurons[0]
    assert built.weight_sums[1:].max() <= 8
    assert np.array_equal(evaluate(built.to_circuit(), rows), expected)


def test_a_wrong_split_is_withheld(monkeypatch):
    heavy = Network.of("abcde", [Neuron("y", range(5), [16, -8, 4, 2, 1], 13)], {"y": 5})
    monkeypatch.setattr(_Lowering, "_threshold", lambda _, operands, *rest: operands[0])
    with pytest.raises(FaultError, match="failed its check"):
        runs.as_built(heavy, CMOS)


def test_a_driver_grows_with_its_load():
    readers = [Neuron(f"n{i}", [7, *range(7)], [1] * 8, 8) for i in range(250)]
    network = Network.of("abcdefg", [Neuron("hub", [0], [1], 1), *readers], {"hub": 7, "y": 8})
    levels = runs.settle_rows(network, np.ones((1, 7)), CMOS)
    assert levels == pytest.approx(np.ones((1, 2)), abs=0.02)


@pytest.mark.parametrize("options", [DeckOptions(), CMOS], ids=["behavioral", "cmos"])
def test_monte_carlo_builds_each_sample(options):
    rows, expected = every_row(FULL_ADDER)
    weights = np.tile(FULL_ADDER.weights, (3, 1))
    weights[1] *= [1.03, 0.97, 1.03, 0.97, 1.03, 0.97, 1.03]
    weights[2, 0] = 4  # `a` alone now sets the carry.
    points, taus = np.tile(FULL_ADDER.switch_points, (3, 1)), np.array([[1, 1], [3, 4], [1, 1.0]])
    levels = runs.monte_carlo(FULL_ADDER, rows, weights, points, taus, options)
    assert levels[:2] == pytest.approx(np.stack([expected] * 2), abs=0.02)
    assert levels[2, 4, 1] == pytest.approx(1, abs=0.02)
    assert expected[4, 1] == 0


def test_delay_and_energy_follow_the_circuit():
    slow = runs.measure(chain(3), [[1], [0]], CMOS)
    assert slow.delay == pytest.approx(3 * np.log(2) * 1e-6, rel=0.03)
    assert slow.outputs == pytest.approx(np.array([[1], [0]]), abs=0.01)
    # Each of three 1 pF nodes is charged once in two rows; the inverters' current comes on top.
    assert 3 * 1e-12 * 3.3**2 / 2 < slow.energy < 1e-8
    assert runs.measure(chain(3), [[1], [1]], CMOS).delay is None


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: runs.settle_rows(LATCH, [[0, 0]]), "without loops"),
        (lambda: runs.settle_rows(FULL_ADDER, [[0, 0]]), "rows x 3 inputs"),
        (lambda: runs.settle_rows(FULL_ADDER, [[0, 0, 0]], simulator="spectre"), "unknown simul"),
        (lambda: runs.as_built(replace(chain(1), literal=True), CMOS), "no comparator can"),
        (lambda: runs.settle_rows(chain(1), [[0]], DeckOptions("ltspice")), "not ltspice"),
        (lambda: runs.waveforms(RING, stimulus([[]], 1e8)), "too many to hold"),
        (lambda: runs.as_built(Network.of("a", [], {})), "at least one output"),
        (
            lambda: runs.waveforms(replace(chain(1), literal=True), stimulus([[1], [0]], 5.0)),
            "literal",
        ),
        (
            lambda: runs.as_built(
                Network.of("ab", [Neuron("y", [0, 1], [1e12, 1], 1e12 + 1)], {"y": 2})
            ),
            "rounds away",
        ),
        (
            lambda: runs.as_built(
                Network.of("a", [Neuron("y", [0, 1], [20, 1], 21)], {"y": 1}), CMOS
            ),
            "timing of the network's loops",
        ),
        (lambda: DeckOptions(level="cmos", activation="sigmoid"), "sets its own gain"),
        (lambda: DeckOptions(level="cmos", vdd=1), "1.8 to 5 V"),
        (lambda: DeckOptions(level="cmos", vdd=12), "1.8 to 5 V"),
        (lambda: DeckOptions(vdd=float("nan")), "vdd must be"),
        (lambda: DeckOptions(models="x.lib"), "--level cmos"),
    ],
)
def test_refusals(action, message):
    with pytest.raises(InputError, match=message):
        action()


def test_no_rows():
    assert runs.settle_rows(FULL_ADDER, np.zeros((0, 3))).shape == (0, 2)
