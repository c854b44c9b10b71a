from dataclasses import replace
from math import log

import numpy as np
import pytest

from benchmarks.circuits import array_multiplier
from logic2neuron import Network, Neuron, compile
from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.errors import InputError, UndecidedError
from logic2neuron.core.evaluation import evaluate
from logic2neuron.dynamics.integrators.numeric import run_varied
from logic2neuron.dynamics.settling import run_changes, run_rows, settle
from logic2neuron.readers.formats import load
from logic2neuron.runtime.jobs import Job
from tests.dynamics.networks import chain, hazard, random_network, simulate
from tests.support import random_circuit, truth_table

pytestmark = pytest.mark.usefixtures("each_route")

ROWS = counting_rows(4)


@pytest.mark.parametrize("activation", ["step", "sigmoid"])
@pytest.mark.parametrize("kind", ["products", "real", "taus", "starts"])
def test_rows_settle_to_the_function_of_the_weights(kind, activation):
    for seed in range(25):
        network = random_network(seed, **{kind: True})
        expected, found = truth_table(network.to_circuit()), run_rows(network, ROWS, activation)
        assert (found.bits == expected).all()
        assert np.abs(found.levels - expected).max() < (1e-4 if activation == "step" else 0.0051)


@pytest.mark.parametrize("style", ["threshold", "gates", "literal"])
def test_every_style_settles_to_its_source(style):
    for seed in range(8):
        circuit = random_circuit(seed)
        assert (
            compile(circuit, style=style).settle(counting_rows(5)) == truth_table(circuit)
        ).all()


@pytest.mark.parametrize("count", [0, 1, 31, 32, 33, 100])
@pytest.mark.parametrize("width", [1, 2, 3, 4, 5, 9])
def test_rows_and_columns_keep_their_places(count, width):
    names = [f"x{i}" for i in range(width)]
    wires = Network.of(names, [], {f"y{i}": width - 1 - i for i in range(width)})
    rows = np.random.default_rng(count).integers(0, 2, (count, width))
    assert np.array_equal(wires.settle(rows), rows[:, ::-1])
    assert np.array_equal(run_rows(wires, rows, "sigmoid").levels, rows[:, ::-1])


def test_constants_need_no_inputs():
    neurons = [Neuron("on", [], [], 0), Neuron("off", [], [], 1e30)]
    assert Network.of([], neurons, {"y": 0, "n": 1}).settle([[]]).tolist() == [[1, 0]]


def test_threads_multiply_like_integers():
    rows = np.random.default_rng(0).integers(0, 2, (5001, 48), np.uint8)
    products = Job(threads=3).run(settle, array_multiplier(24), rows)
    a, b, found = (x @ (1 << np.arange(x.shape[1])) for x in (rows[:, :24], rows[:, 24:], products))
    assert (found == a * b).all()


@pytest.mark.parametrize("length", [2, 201, 3000])
def test_switch_times_stay_exact_through_many_windows(length):
    found = run_rows(chain(length, tau=3.0), [[0], [1]])
    assert found.bits.tolist() == [[0], [1]]
    assert found.times == pytest.approx([0, 3 * (length - 1) * log(2)], rel=1e-6)


@pytest.mark.parametrize("products", [False, True])
def test_a_row_has_the_same_switches_alone_as_among_others(products):
    for seed in range(10):
        network = random_network(seed, products=products, starts=True, size=40)
        alone = [run_rows(network, row[None]).times[0] for row in ROWS]
        assert run_rows(network, ROWS).times == pytest.approx(alone, abs=1e-4)


def test_last_switches_match_the_waveforms_in_double_precision():
    network, rows = array_multiplier(6), counting_rows(12)[::173]
    for row, time in zip(rows, run_rows(network, rows).times, strict=True):
        held = dict(zip(network.inputs, row, strict=True))
        waves = simulate(network, held, signals=network.outputs, step=0.002)
        final, heading = waves.values[-1].round(), np.sign(np.diff(waves.values, axis=0))
        away = np.where(final == 1, (heading < 0) | (waves.values[1:] == 0), heading > 0)
        assert time == pytest.approx(waves.times[1:][away.any(axis=1)].max(initial=0), abs=0.005)


@pytest.mark.parametrize("width", [2, 3, 30_000])
def test_a_product_switches_at_the_root_of_one_half(width):
    neurons = [Neuron(f"n{k}", [0], [1], 1) for k in range(width)]
    neurons.append(Neuron("all", range(1, width + 1), [1] * width, 1, product=True))
    found = run_rows(Network.of("a", neurons, {"out": width + 1}), [[1]])
    assert found.times[0] == pytest.approx(-log(1 - 0.5 ** (1 / width)), rel=1e-6)


def test_a_wide_sum_adds_up_sources_that_switch_together():
    width = 40_000
    neurons = [Neuron("first", [0], [1], 1), Neuron("second", [1], [1], 1)]
    neurons += [Neuron(f"n{k}", [1 + k % 2], [1], 1) for k in range(width)]
    neurons.append(Neuron("most", range(3, width + 3), [1] * width, width // 2))
    found = run_rows(Network.of("a", neurons, {"out": width + 3}), [[1]])
    assert found.times[0] == pytest.approx(log(3 * width / (width / 2 + 0.5)))


def test_the_naive_chain_of_the_published_equations_gets_nand_wrong():
    neurons = [Neuron("and", [0, 1], [1, 1], 1, product=True), Neuron("not", [2], [-1], 0)]
    nand = Network.of("ab", neurons, {"out": 3})
    assert nand.settle([[1, 1]]) == 0
    naive = replace(nand, literal=True)
    assert naive.settle([[1, 1]]) == 1
    with pytest.raises(InputError, match="a sigmoid gives 1/2"):
        naive.settle([[1, 1]], "sigmoid")
    with pytest.raises(InputError, match="never returns to exactly 0"):
        run_changes(naive, [[1, 1]], [[0, 1]])


@pytest.mark.parametrize("scale", [1e-100, 1e-9, 1e9, 5e99])
def test_the_scale_of_the_weights_does_not_matter(scale):
    neurons = [Neuron("n", [0], [scale], scale), Neuron("m", [1, 2], [scale, scale], 2 * scale)]
    found = run_rows(Network.of("ab", neurons, {"out": 3}), counting_rows(2))
    assert found.bits.ravel().tolist() == [0, 0, 0, 1]
    assert found.times[3] == pytest.approx(log(2))


@pytest.mark.parametrize("activation", ["step", "sigmoid"])
def test_a_margin_lost_in_rounding_is_undecided(activation):
    network = Network.of("abc", [Neuron("n", [0, 1, 2], [1, 1e20, -1e20], 1)], {"out": 3})
    with pytest.raises(UndecidedError, match="rounding"):
        network.settle([[1, 1, 1]], activation)


@pytest.mark.parametrize("taus", [[1, 1, 1], [1, 1, 1.0001]])
def test_a_hazard_has_the_height_of_its_closed_form(taus):
    found = run_changes(replace(hazard(), taus=np.array(taus, float)), [[0], [1]], [[1], [0]])
    assert found.glitches.ravel() == pytest.approx([0.75, 0], abs=0.02)
    assert found.times == pytest.approx([log(4), 0], abs=0.005)


def test_devices_use_their_own_numbers():
    network = chain(2)
    weights, points = (
        np.array([[1, 1], [1, 0.4], [1, 1]]),
        np.array([[0.5, 0.5]] * 2 + [[0.5, 0.75]]),
    )
    found = run_varied(network, [[1]], weights, points, np.array([[1, 1], [1, 1], [2, 1.0]]))
    assert found.bits.ravel().tolist() == [1, 0, 1]
    assert found.times.ravel() == pytest.approx([log(2), 0, 2 * log(4)], abs=0.002)


def test_a_low_gain_leaves_levels_in_between():
    levels = run_rows(chain(6), [[0], [1]], "sigmoid", 2.0).levels
    assert np.abs(levels - 0.5).max() < 0.01


def test_loops_and_bad_settings_are_refused():
    with pytest.raises(InputError, match="has feedback"):
        Network.of("a", [Neuron("n", [1], [-1], 0)], {"out": 1}).settle([[0]])
    for activation, gain in ("tanh", None), ("step", 3), ("sigmoid", 0), ("sigmoid", np.nan):
        with pytest.raises(InputError):
            chain(1).settle([[0]], activation, gain)


def test_integration_finds_the_eight_true_rows_of_uf20(corpus):
    circuit, rows = load(corpus / "cnf/uf20-01.cnf"), counting_rows(20)
    true_rows = rows[compile(circuit).settle(rows)[:, 0] == 1]
    assert len(true_rows) == 8
    assert evaluate(circuit, true_rows).all()
