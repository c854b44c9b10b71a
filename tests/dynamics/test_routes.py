"""A job gives the same result with and without compiled kernels."""

import numpy as np
import pytest

from logic2neuron import Network, Neuron, compile, load
from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics import stimuli
from logic2neuron.dynamics.integrators import events, routes
from logic2neuron.dynamics.integrators.events import settling
from logic2neuron.dynamics.settling import run_changes, run_rows, settle
from logic2neuron.runtime.jobs import Job
from tests.dynamics.networks import hazard, random_network, simulate
from tests.support import random_circuit

# Two sources switch at one instant, and cancel; and a drive starts at its switch point.
TIES = Network.of(
    "ab",
    [
        Neuron("p", [0], [1], 1),
        Neuron("q", [0], [1], 1),
        Neuron("half", [1], [1], 1, initial=0.5),
        Neuron("cancel", [2, 3], [1, -1], 1),
        Neuron("edge", [4], [1], 1),
        Neuron("both", [2, 3], [1, 1], 2),
        Neuron("either", [2, 6, 7], [1, 1, -1], 1),
    ],
    {"cancel": 5, "edge": 6, "both": 7, "either": 8, "a": 0},
)
NETWORKS = [
    TIES,
    hazard(),
    *(random_network(n, **{k: True}) for n in range(6) for k in ("products", "real", "starts")),
    *(compile(random_circuit(seed), style="gates") for seed in (0, 1, 3, 4, 5)),
]


@pytest.mark.parametrize("network", NETWORKS)
def test_rows_and_changes_agree(network, on_kernels):
    rows = counting_rows(len(network.inputs))
    assert routes.is_small(network, "step", 2 * len(rows))
    for run, phases in (run_rows, [rows]), (run_changes, [rows, np.roll(rows, 1, axis=0)]):
        small, large = run(network, *phases), on_kernels(run, network, *phases)
        assert (small.bits == large.bits).all()
        assert (small.levels == large.levels).all()
        assert small.times == pytest.approx(large.times, abs=1e-4)
    assert small.glitches == pytest.approx(large.glitches, abs=1e-4)


def test_a_pulse_of_no_width_is_no_switch(on_kernels):
    """Rounding decides whether the exact integrator sees one, which only shows in the times."""
    for seed in range(25):
        network, rows = compile(random_circuit(seed), style="gates"), counting_rows(5)
        run = network, rows, np.roll(rows, 1, axis=0)
        small, large = run_changes(*run), on_kernels(run_changes, *run)
        assert (small.bits == large.bits).all()
        assert small.glitches == pytest.approx(large.glitches, abs=1e-4)
        assert (small.times <= large.times + 1e-4).all()


@pytest.mark.parametrize(("activation", "error"), [("step", 1e-7), ("sigmoid", 2e-4)])
@pytest.mark.parametrize("network", NETWORKS[:8])
def test_waveforms_agree(network, activation, error, on_kernels):
    run = network, stimuli.walk(network, 1.7)
    assert routes.suits_scipy(*run, 10_000)
    small = simulate(*run, activation=activation)
    large = on_kernels(simulate, *run, activation=activation)
    assert np.abs(small.values - large.values).max() < error


@pytest.mark.parametrize("seed", range(8))
def test_the_literal_style_agrees(seed, on_kernels):
    network = compile(random_circuit(seed), style="literal")
    rows = counting_rows(len(network.inputs))
    assert routes.is_small(network, "step", len(rows))
    small, large = run_rows(network, rows), on_kernels(run_rows, network, rows)
    assert (small.levels == large.levels).all()
    assert small.times == pytest.approx(large.times, abs=1e-12)
    held = Stimulus(np.zeros(1), rows[None, 3 * seed], 9)
    expected = on_kernels(simulate, network, held).values
    assert np.abs(simulate(network, held).values - expected).max() < 1e-12


def test_a_drive_that_may_end_at_its_switch_point_is_left_to_the_kernel():
    neurons = [Neuron("same", [0], [1], 1), Neuron("not", [1], [-1], 0)]
    assert not routes.is_small(Network.of("a", neurons, {"y": 2}, literal=True), "step", 1)
    narrow = [Neuron("y", [0, 1], [1, 1e-9], 1.000000001)]
    assert not routes.is_small(Network.of("ab", narrow, {"y": 2}), "step", 1)


@pytest.mark.parametrize("name", ["ring", "blinker", "sr_latch"])
def test_the_kernel_takes_over_without_changing_a_bit(name):
    network, times = load(f"examples/{name}.json"), np.arange(0, 500, 7.3)
    rows = np.random.default_rng(0).integers(0, 2, (100, len(network.inputs)), np.uint8)
    run = network, Stimulus(5.0 * np.arange(100), rows, 500), np.arange(len(network.signals))
    budgets = [events.Allowance(work) for work in (0, 1500, 1e9)]
    compiled, *others = (events.Tracer(*run, allowance=budget)(times) for budget in budgets)
    assert budgets[1].work <= 0 < budgets[2].work
    assert all(np.array_equal(compiled, found) for found in others)


def test_no_part_of_a_large_job_counts_as_small(monkeypatch):
    monkeypatch.setattr(settling, "run", None)
    rows = np.ones((100_001, 1), np.uint8)
    assert not Job(threads=64).run(settle, hazard(), rows).any()
    assert not run_rows(hazard(), rows[:1], whole=len(rows)).bits.any()
