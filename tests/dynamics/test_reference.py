import numpy as np
import pytest

from logic2neuron.core.errors import UndecidedError
from logic2neuron.core.network import Network, Neuron
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.integrators import reference
from tests.verification.networks import nand_chain

BUFFER = Network.of("a", [Neuron("x", (0,), (1,), 1, tau=2)], {"x": 1})


def test_a_pulse_charges_and_discharges():
    pulse = Stimulus(np.array([0.0, 1, 3]), np.array([[0], [1], [0]], np.uint8), 8)
    t = np.linspace(0, 8, 33)
    charged = 1 - np.exp(-(np.clip(t, 1, 3) - 1) / 2)
    found = reference.trajectory(BUFFER, pulse, t)
    assert found["x"] == pytest.approx(charged * np.exp(-np.maximum(t - 3, 0) / 2), abs=1e-7)
    assert found["a"].tolist() == ((t >= 1) & (t < 3)).tolist()


def test_a_sigmoid_settles_at_its_logistic_value():
    level = reference.settle_row(BUFFER, [1], "sigmoid", gain=2)
    assert level == pytest.approx([1 / (1 + np.exp(-1))], abs=1e-3)


def test_the_published_chain_gets_nand_wrong_and_the_half_mends_it():
    assert reference.settle_row(nand_chain(literal=True), [1, 1]) == pytest.approx([1], abs=1e-3)
    assert reference.settle_row(nand_chain(literal=False), [1, 1]) == pytest.approx([0], abs=1e-3)


def narrow(weight):
    neurons = [Neuron("p", (0,), (1,), 1), Neuron("q", (0, 1), (weight, 1), 1 + weight)]
    return Network.of("a", neurons, {"q": 2})


def test_a_late_switch_is_waited_for():
    assert reference.settle_row(narrow(1e-6), [1]) == pytest.approx([1], abs=1e-3)


def test_a_margin_below_rounding_is_undecided():
    with pytest.raises(UndecidedError, match="too narrow"):
        reference.settle_row(narrow(1e-14), [1])
