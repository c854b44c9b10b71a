import json
import random
from itertools import product

import numpy as np
import pytest

from logic2neuron import InputError, Network, Neuron, compile, tolerance
from logic2neuron.analysis.tolerance.bound import proved_bound
from logic2neuron.core.arrays import counting_rows
from logic2neuron.dynamics.integrators.numeric import run_varied
from logic2neuron.export.spice.options import DeckOptions
from logic2neuron.runtime.jobs import Interrupted
from tests.support import random_circuit
from tests.verification.networks import ADDER, adder, nand_chain


def lone(weights, threshold):
    neuron = Neuron("n", range(len(weights)), weights, threshold)
    return Network.of(map(str, range(len(weights))), [neuron], {"n": len(weights)})


def test_a_two_input_and_bears_a_seventh():
    bound = proved_bound(lone((1, 1), 2))
    assert (bound.error, bound.neuron) == (pytest.approx(1 / 7), "n")
    assert bound.row == {"0": 1, "1": 1}


@pytest.mark.parametrize("seed", range(30))
def test_the_bound_is_the_least_ratio_over_all_patterns(seed):
    rng = random.Random(seed)
    weights = np.array([round(rng.uniform(-4, 4), seed % 3) for _ in range(6)])
    network = lone(tuple(weights), round(rng.uniform(-3, 3), 1))
    point, rows = network.switch_points[0], np.array(list(product((0, 1), repeat=6)))
    ratios = np.abs(rows @ weights - point) / (rows @ np.abs(weights) + abs(point))
    bound = proved_bound(network)
    assert bound.error == pytest.approx(ratios.min())
    assert ratios[int("".join(map(str, bound.row.values())), 2)] == pytest.approx(ratios.min())


def test_too_many_sums_give_a_safe_bound():
    weights = tuple(float(2**k) for k in range(18))
    bound = proved_bound(lone(weights, 1000))
    assert 0 < bound.error <= 0.5 / 1999.5
    assert bound.row is None


@pytest.mark.parametrize("network", [adder(), nand_chain(literal=False), lone((3, -2, 1), 2)])
def test_the_bound_is_tight_in_the_equations(network):
    """Every corner of the box of errors works just inside it, and one fails just outside."""
    bound, rows = proved_bound(network), counting_rows(len(network.inputs))
    count = len(network.weights)
    corners = np.array(list(product((-1, 1), repeat=count + len(network.names))))
    for scale, survives in (0.98, True), (1.02, False):
        factors = 1 + scale * bound.error * corners
        weights, points = factors[:, :count], factors[:, count:]
        varied = network.weights * weights, network.switch_points * points, np.ones(points.shape)
        right = (run_varied(network, rows, *varied).bits == network.settle(rows)).all(axis=(0, 2))
        assert right.all() == survives
        assert right[int("".join(map(str, bound.row.values())), 2)] == survives


def test_an_unreachable_worst_case_is_reported():
    neurons = [Neuron("not", (0,), (-1,), 0), Neuron("never", (0, 1), (1, 1), 2)]
    bound = proved_bound(Network.of("a", neurons, {"never": 2}))
    assert (bound.neuron, bound.row, bound.unreachable) == ("never", None, True)


@pytest.mark.parametrize("activation", ["step", "sigmoid"])
@pytest.mark.parametrize("style", ["threshold", "gates"])
def test_yield_is_complete_inside_the_proved_tolerance(style, activation):
    for seed in range(3):
        network = compile(random_circuit(seed), style=style)
        error = proved_bound(network, activation).error
        study = tolerance(network, spreads=[0.999 * error, 0.7], samples=50, activation=activation)
        inside, outside = study.yields
        assert error > 0
        assert inside.passed == 50 > outside.passed


@pytest.mark.parametrize("style", ["threshold", "gates"])
@pytest.mark.parametrize("error", [0.02, 0.05, 0.14])
def test_networks_compiled_for_a_tolerance_survive_it(error, style):
    for source in ADDER, "atleast(4, a, b, c, d, e, f, g)", random_circuit(1):
        study = tolerance(source, tolerance=error, style=style, spreads=[error], samples=20)
        assert study.proved.error > error
        assert study.yields[0].share == 1


def test_yield_matches_a_closed_form():
    # A buffer fails when 1 + e u < (1 + e v) / 2, a triangle in the square of u and v.
    spread = 0.6
    exact = 1 - (1.5 - 0.5 / spread) ** 2 / 4
    (point,) = tolerance(lone((1,), 1), spreads=[spread], samples=3000).yields
    assert point.low < exact < point.high < point.low + 0.03


def test_the_interval_of_a_clean_run_is_the_exact_one():
    (point,) = tolerance("a & b", spreads=[0.01], samples=50).yields
    assert (point.low, point.high) == (pytest.approx(0.025 ** (1 / 50)), 1)


def test_results_depend_on_the_seed_alone():
    def passed(**settings):
        study = tolerance(adder(), samples=100, distribution="normal", **settings)
        return study.yields[-1]

    first = passed(spreads=[0.15], threads=1)
    assert first == passed(spreads=[0.05, 0.15], threads=3)
    assert first != passed(spreads=[0.15], seed=1)


def test_tau_matters_only_against_a_deadline():
    settings = {"spreads": [0], "tau_spread": 0.5, "samples": 60}
    (free,) = tolerance(adder(), **settings).yields
    (timed,) = tolerance(adder(), deadline=4, **settings).yields
    assert 0 < timed.passed < free.passed == 60
    assert timed.slowest <= 4 < free.slowest


def test_one_neuron_settles_in_the_time_to_reach_nine_tenths():
    (point,) = tolerance("a & b", spreads=[0], samples=1).yields
    assert point.slowest == pytest.approx(np.log(10))


def test_sampled_rows_include_the_weakest():
    study = tolerance(" & ".join(f"x{i}" for i in range(24)), rows=1, spreads=[0.3], samples=40)
    assert "the weakest row" in study.method
    assert study.yields[0].share < 0.8


def test_ctrl_c_keeps_the_finished_devices():
    def press_ctrl_c(label, done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stop:
        tolerance(adder(), samples=10**9, progress=press_ctrl_c)
    assert {point.samples for point in stop.value.partial.yields} == {16}


def test_the_behavioural_deck_fails_on_the_same_devices(program):
    program("ngspice")
    settings = {"spreads": [0.3], "samples": 8}
    (spice,) = tolerance(adder(), engine="ngspice", **settings).yields
    assert 0 < spice.passed == tolerance(adder(), **settings).yields[0].passed < 8


def test_the_transistor_deck(program):
    program("ngspice")
    deck = DeckOptions(level="cmos")
    study = tolerance("a & b", engine="ngspice", deck=deck, spreads=[0.01, 0.9], samples=4)
    assert study.yields[0].passed == 4 > study.yields[1].passed


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"spreads": [5]}, "under 100%"),
        ({"spreads": "nan"}, "under 100%"),
        ({"style": "literal"}, "no margin"),
        ({"deadline": 3, "engine": "ngspice"}, "needs the engine ode"),
        ({"deck": DeckOptions(level="cmos")}, "for a circuit simulator"),
    ],
)
def test_bad_requests(settings, message):
    with pytest.raises(InputError, match=message):
        tolerance("a & b", **settings)


def test_the_command(cli, tmp_path):
    result = cli("tolerance", "y = a & b", "--samples", 20, "-o", tmp_path / "yield.svg")
    assert "any error under 14.28% in all" in result.stdout
    assert "row      a=1 b=1" in result.stdout
    assert "<svg" in (tmp_path / "yield.svg").read_text()
    report = json.loads(cli("tolerance", "a & b", "--spread", "1%, 0.02", "--json").stdout)
    assert [(point["spread"], point["yield"]) for point in report["yields"]] == [
        (0.01, 1),
        (0.02, 1),
    ]
