"""Proving that the printed logic, as the formula reader reads it, equals the weights."""

import time

from logic2neuron.analysis.explain.formulas import Writer
from logic2neuron.analysis.explain.gates import evened
from logic2neuron.analysis.explain.windows import MOST_TABULATED, Logic
from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import FALSE, Circuit, translate
from logic2neuron.core.errors import UndecidedError
from logic2neuron.core.network import Network
from logic2neuron.proof.claims import are_equal, claims_from
from logic2neuron.proof.equivalence import prove
from logic2neuron.proof.outcomes import Counterexample, Proved, Unknown
from logic2neuron.readers.formulas import formula
from logic2neuron.readers.text import Document


def read_and_prove(
    network: Network, logic: Logic, writer: Writer, text: str, seconds: float
) -> tuple[Circuit, Proved | Unknown]:
    netlist = formula.parse_netlist(Document(text, "the explained logic"))
    circuit, (spec, literals) = netlist.resolve(), _weights(network)
    deadline = time.monotonic() + seconds
    described = claims_from(
        (literals[node], logic.image[node], frozenset(literals[n] >> 1 for n in window.inner))
        for node, window in logic.windows.items()
        if node in logic.image
    )
    printed = claims_from(
        (literal, netlist.literals[name], frozenset()) for name, literal in writer.names.values()
    )
    steps = (spec, logic.circuit, described), (logic.circuit, circuit, printed)
    if all(are_equal(*step, deadline) for step in steps):
        return circuit, Proved("neuron by neuron")
    outcome = prove(spec, circuit, seconds=max(0, deadline - time.monotonic()))
    if isinstance(outcome, Counterexample):
        raise UndecidedError(
            "the explained logic failed its check and is withheld; this is a fault in logic2neuron"
        )
    return circuit, outcome


def _weights(network: Network) -> tuple[Circuit, list[int]]:
    """The network's function, and the literal there of each of its nodes."""
    weights, signals = network.as_gates
    builder = CircuitBuilder(weights.inputs)
    image = [FALSE, *builder.input_literals]
    for gate in weights.gates():
        # That many uneven weights only count is plain arithmetic, but beyond a SAT solver.
        plain = evened(gate) if len(gate.literals) > MOST_TABULATED else gate
        image.append(builder.copy(plain, translate(gate.literals, image)))
    spec = builder.finish_like(weights, translate(weights.output_literals.tolist(), image))
    return spec, [FALSE, *translate(signals, image)]
