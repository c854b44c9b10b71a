from dataclasses import replace
from math import log

import numpy as np
import pytest

from logic2neuron import compile
from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.network import Network, Neuron
from logic2neuron.dynamics.bounds import certify
from logic2neuron.dynamics.integrators.reference import trajectory
from logic2neuron.dynamics.settling import run_rows
from tests.dynamics.networks import chain, random_network
from tests.support import truth_table


@pytest.mark.parametrize("activation", ["step", "sigmoid"])
@pytest.mark.parametrize("kind", ["products", "real", "taus"])
def test_no_row_or_start_beats_the_certificate(kind, activation):
    rows, rng = counting_rows(4), np.random.default_rng(0)
    for seed in range(20):
        network = random_network(seed, size=8, **{kind: True})
        certificate, expected = certify(network, activation), truth_table(network.to_circuit())
        assert certificate.holds
        for start in rng.random(8), rng.integers(0, 2, 8) * 1.0, 1.0 - expected[seed % 16]:
            started = replace(network, initial=start)
            slowest = run_rows(started, rows, activation).times.max()
            assert slowest <= certificate.last_switches.max() + 0.005
        if seed < 6:
            later = certificate.settling_time + np.arange(3)
            levels = trajectory(started, rows[seed], later, activation, tolerance=1e-7).values
            assert np.abs(levels[:, 4:] - expected[seed]).max() <= 0.01001


def test_the_bound_is_tight_on_a_chain_too_deep_for_plain_numbers():
    certificate = certify(chain(25_000, tau=2.0))
    assert certificate.settling_time == pytest.approx(2 * (24_999 * log(2) + log(100)))
    assert certificate.margin == 0.5


def test_a_gain_is_certified_only_if_it_restores_levels():
    for gain, holds in (3, False), (9, False), (9.7, True), (50, True):
        assert certify(chain(30), "sigmoid", gain).holds == holds
        assert (run_rows(chain(30), [[0]], "sigmoid", gain).levels[0, 0] < 0.01) == holds
    assert "too low to show that 'out'" in certify(chain(30), "sigmoid", 3).reason


def test_a_literal_network_is_certified_only_in_negation_normal_form():
    assert certify(compile("!(a & b) | c ^ a", style="literal")).settling_time == pytest.approx(
        log(100)
    )
    neurons = [Neuron("and", [0, 1], [1, 1], 1, product=True), Neuron("not", [2], [-1], 0)]
    naive = certify(Network.of("ab", neurons, {"out": 3}, literal=True))
    assert not naive.holds
    assert naive.reason.startswith("'not' has no margin")


def test_feedback_is_not_certified():
    assert not certify(Network.of("", [Neuron("n", [0], [-1], 0)], {"out": 0})).holds
