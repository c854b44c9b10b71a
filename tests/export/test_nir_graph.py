import json

import numpy as np
import pytest

from benchmarks.circuits import ripple_adder
from logic2neuron import compile, save
from logic2neuron.core.errors import InputError
from logic2neuron.dynamics.integrators.reference import trajectory
from tests.export.samples import FEED_FORWARD, FULL_ADDER, LATCH, RING, chain, every_row
from tests.support import random_circuit

NETWORKS = {name: lambda network=network: network for name, network in FEED_FORWARD.items()}
NETWORKS["adder"] = lambda: compile(ripple_adder(3))
NETWORKS |= {s: lambda s=s: compile(random_circuit(3), style=s) for s in ("gates", "literal")}


class Machine:
    """Runs a graph by the definitions of NIR's nodes alone, on a batch of rows."""

    def __init__(self, graph, batch=1):
        self.graph = graph
        self.state = {
            name: np.zeros((batch, *node.output_type["output"])) + node.metadata.get("initial", 0)
            for name, node in graph.nodes.items()
            if type(node).__name__ in ("LI", "Delay")
        }

    def step(self, rows, dt=None):
        """The output now; then a tick, or `dt` seconds, pass."""
        known = {"input": np.asarray(rows, float), **self.state}

        def arriving(name):
            return sum(leaving(source) for source, target in self.graph.edges if target == name)

        def leaving(name):
            node = self.graph.nodes[name]
            if type(node).__name__ == "Linear":
                return arriving(name) @ node.weight.T
            if type(node).__name__ == "Threshold":
                return (arriving(name) > node.threshold) * 1.0
            return known[name]

        for name, value in self.state.items():
            node, drive = self.graph.nodes[name], arriving(name)
            if type(node).__name__ == "LI":
                goal = node.v_leak + node.r * drive
                drive = goal + (value - goal) * np.exp(-dt / node.tau)
            self.state[name] = drive
        return arriving("output")


@pytest.fixture
def written(nir, tmp_path):
    def write_and_read(network, **options):
        save(network, tmp_path / "x.nir", **options)
        return nir.read(tmp_path / "x.nir")

    return write_and_read


@pytest.mark.parametrize("make", NETWORKS.values(), ids=NETWORKS)
def test_the_ode_form_settles_to_the_table(written, make):
    network = make()
    graph, (rows, expected) = written(network), every_row(network)
    kinds = {type(node).__name__ for node in graph.nodes.values()}
    assert kinds <= {"Input", "Linear", "Threshold", "LI", "Output"}
    assert (list(graph.inputs), list(graph.outputs)) == (["input"], ["output"])
    assert json.loads(graph.metadata["outputs"]) == list(network.outputs)
    machine = Machine(graph, len(rows))
    for _ in range(100):
        levels = machine.step(rows, 0.5e-6)
    assert levels == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(("network", "row"), [(FULL_ADDER, [1, 1, 0]), (LATCH, [0, 1])])
def test_the_ode_form_follows_the_equations(written, network, row):
    machine, times = Machine(written(network, tau=0.01)), np.arange(800) * 0.005
    found = np.vstack([machine.step([row], 0.005 * 0.01) for _ in times])
    expected = trajectory(network, row, times).values[:, network.output_signals]
    assert found == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("make", NETWORKS.values(), ids=NETWORKS)
def test_the_clocked_form_takes_a_new_row_on_every_tick(written, make):
    network = make()
    graph, (rows, expected) = written(network, clocked=True), every_row(network)
    order = np.random.default_rng(0).integers(0, len(rows), 100)
    machine, latency = Machine(graph), int(graph.metadata["latency"])
    found = np.vstack([machine.step(rows[[row]]) for row in order])
    assert latency == network.depth
    assert found[latency:].tolist() == expected[order[: len(order) - latency]].tolist()


def test_a_clocked_ring_has_period_six(written):
    machine = Machine(written(RING, clocked=True))
    levels = [machine.step(np.zeros((1, 0))).item() for _ in range(12)]
    assert levels == [1, 1, 0, 0, 0, 1] * 2


def test_a_graph_too_large_for_nir_is_refused(written):
    with pytest.raises(InputError, match=r"\.npz, which is sparse"):
        written(chain(8000))
