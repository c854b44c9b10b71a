"""Networks that the tests of every output format share."""

import re
import subprocess

from logic2neuron import Network, Neuron
from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.evaluation import evaluate

FULL_ADDER = Network.of(
    "abc",
    [Neuron("carry", [0, 1, 2], [1, 1, 1], 2), Neuron("sum", [0, 1, 2, 3], [1, 1, 1, -2], 1)],
    {"sum": 4, "carry": 3},
    name="full adder",
)
ODDITIES = Network.of(
    ["a", "b", "unused"],
    [
        Neuron("on", [], [], 0),
        Neuron("off", [], [], 1),
        Neuron("real", [0, 1, 3], [0.7, -0.3, 0.1], 0.8, tau=2.5, initial=1.0),
        Neuron("both", [0, 1], [1, 1], 1, product=True, tau=0.5, initial=0.25),
        Neuron("mute", [5, 6, 4], [1, 1, 0], 1),
        Neuron("spare", [7], [-1], 0),
    ],
    {"a": 0, "on": 3, "off": 4, "real": 5, "again": 5, "both": 6, "either": 7},
)
NO_INPUTS = Network.of([], [Neuron("on", [], [], 0), Neuron("off", [0], [-1], 0)], {"y": 0, "z": 1})
NO_NEURONS = Network.of("a", [], {"y": 0})
# Set and reset on two NOR gates, starting with q high.
LATCH = Network.of(
    "sr",
    [Neuron("q", [1, 3], [-1, -1], 0, initial=1.0), Neuron("qn", [0, 2], [-1, -1], 0)],
    {"q": 2},
)
RING = Network.of(
    [],
    [Neuron(f"x{i}", [(i - 1) % 3], [-1], 0, initial=float(i == 0)) for i in range(3)],
    {"x0": 0},
)
BLINKER = Network.of([], [Neuron("x", [0], [-1], 0)], {"x": 0})
FEED_FORWARD = {
    "full adder": FULL_ADDER,
    "oddities": ODDITIES,
    "no inputs": NO_INPUTS,
    "no neurons": NO_NEURONS,
}


def chain(length, weight=1):
    """Buffers, or with a weight of -1 inverters, in a row."""
    neurons = [Neuron(f"n{i}", [i], [weight], max(weight, 0)) for i in range(length)]
    return Network.of("a", neurons, {"y": length})


def every_row(network):
    """The rows of the truth table, and the outputs by exact Boolean evaluation."""
    rows = counting_rows(len(network.inputs))
    return rows, evaluate(network.to_circuit(), rows)


def batch(ngspice, path):
    """Run a deck as a user would, and return its measurements."""
    done = subprocess.run(
        [ngspice, "-n", "-b", path.absolute()], cwd=path.parent, capture_output=True, timeout=120
    )
    said = (done.stdout + done.stderr).decode("utf-8", "replace")
    assert done.returncode == 0, said
    assert not re.search(r"(?im)^\s*(error|warning)|failed", said), said
    return {name: float(value) for name, value in re.findall(r"(?m)^([a-z]\w*)\s*=\s+(\S+)", said)}
