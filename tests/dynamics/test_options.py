from math import exp

import numpy as np
import pytest

from logic2neuron import InputError, Network, Neuron, compile, parse, simulate, table, verify
from logic2neuron.analysis.timing import timing
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.integrators import reference
from logic2neuron.readers import stimulus


def test_the_seed_chooses_a_machine_s_inputs():
    machine = compile("next q = q ^ a")
    first, again, other = (simulate(machine, seed=seed, step=5)["a"] for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"cycles": 5}, "is for a state machine"),
        ({"dt": 0.5, "accuracy": 1e-6}, "only to the ODE"),
        ({"stimulus": {"a": 0, "A": 1}}, "given twice"),
    ],
)
def test_options_that_cannot_apply_are_refused(options, said):
    with pytest.raises(InputError, match=said):
        simulate(compile("a & b"), **options)


def test_the_reference_refuses_a_gain_for_steps():
    with pytest.raises(InputError, match="no gain"):
        reference.settle_row(compile("a & b"), [1, 1], gain=3)


def test_a_stimulus_drives_a_name_with_no_rule_and_refuses_a_gene():
    text, network = "time,S\n0,0\n5,1", compile(parse("G, S", format="bnet"))
    read = stimulus.parse(text, ["S"])
    waves = simulate(network, Stimulus(read.times, read.rows, 10))
    assert waves["G"][-1] == pytest.approx(1 - exp(-5))
    assert verify(network).status == "verified"
    with pytest.raises(InputError, match="'S' is not an input"):
        stimulus.parse(text, [])


def test_an_instant_neuron_is_no_loop():
    neurons = [Neuron("k", [0], [1], 1, tau=0), Neuron("y", [1], [-1], 0)]
    network = Network.of("a", neurons, {"y": 2})
    assert table(network).text("csv").split() == ["a,y", "0,1", "1,0"]
    assert network.settle([[0], [1]]).tolist() == [[1], [0]]
    assert verify(network, against="y = ~a").status == "verified"
    with pytest.raises(InputError, match="'k' has tau 0"):
        timing(network)
