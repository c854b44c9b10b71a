"""What a network computes: its logic, proved equal, with its motifs and its spare neurons."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from logic2neuron import network as public
from logic2neuron.analysis.explain.formulas import Writer
from logic2neuron.analysis.explain.gates import cut_open, loops_of, neuron_gates
from logic2neuron.analysis.explain.motifs.loops import loop_rule
from logic2neuron.analysis.explain.motifs.search import Match, find_matches
from logic2neuron.analysis.explain.proving import read_and_prove
from logic2neuron.analysis.explain.sigmoid import SigmoidReading, sigmoid_reading
from logic2neuron.analysis.explain.waste import Waste, find_waste
from logic2neuron.analysis.explain.windows import Logic, readable_logic
from logic2neuron.compiler import compile
from logic2neuron.core.circuit import Circuit
from logic2neuron.core.closing import close
from logic2neuron.core.errors import InputError
from logic2neuron.core.memory import collector_paused
from logic2neuron.core.network import Network
from logic2neuron.dynamics.bounds import check_activation
from logic2neuron.models.motifs import Entry, entries
from logic2neuron.proof.outcomes import Proved, Unknown
from logic2neuron.runtime.files import PathLike

_WASTE_SHARE = 0.05  # of the time that the proof may take


class Motif(NamedTuple):
    """`inputs` and `outputs` are formulas over the names of the logic, in the motif's order."""

    name: str
    detail: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    neurons: tuple[str, ...]
    parts: tuple[Motif, ...] = ()

    @property
    def label(self) -> str:
        return f"{self.name}, {self.detail}" if self.detail else self.name


@dataclass(frozen=True, eq=False)
class Explanation:
    network: public.Network
    logic: str  # in the formula language
    circuit: Circuit  # `logic` as the formula reader reads it
    proof: Proved | Unknown
    motifs: tuple[Motif, ...]
    waste: Waste
    sigmoid: SigmoidReading | None

    def count(self, *names: str) -> int:
        """How many motifs have one of these names, with the parts of chains."""
        return sum(each.name in names for motif in self.motifs for each in (motif, *motif.parts))


@collector_paused()
def explain(
    source: object,
    *,
    motifs: Iterable[PathLike] = (),
    activation: str = "step",
    gain: float | None = None,
    centre: str | None = None,
    seconds: float = 60.0,
) -> Explanation:
    """Explain a network, or any other source once it is compiled.

    `motifs` are further motif files or folders, and `seconds` limits the proof.
    """
    library, network = entries(motifs), public.Network.adopt(compile(source).network)
    check_activation(network, activation, gain)
    if centre and activation != "sigmoid":
        raise InputError("only a sigmoid has a centre; add --activation sigmoid")
    opened = _showing_state(cut_open(network, loops_of(network)))
    if not opened.outputs:
        raise InputError("the network has no outputs to explain")
    gates = neuron_gates(opened)
    logic = readable_logic(opened, gates)
    named = [(opened.signals[node - 1], literal) for node, literal in logic.image.items() if node]
    writer = Writer(logic.circuit, named)
    matches = find_matches(logic.circuit, library, writer.is_inverted)
    namer, text = _Namer(network, opened, logic, writer), writer.text()
    found = (
        *_loop_motifs(close(network) if network.has_genes else network, library),
        *map(namer.motif, matches),
    )
    circuit, proof = read_and_prove(opened, logic, writer, text, seconds)
    return Explanation(
        network,
        text,
        circuit,
        proof,
        found,
        find_waste(opened, gates, seconds * _WASTE_SHARE),
        sigmoid_reading(opened, gain, centre) if activation == "sigmoid" else None,
    )


def _showing_state(network: Network) -> Network:
    """A formula file cannot be without outputs, so the latches stand in."""
    if network.free_outputs:
        return network
    states = np.arange(network.free_inputs, len(network.inputs))
    outputs = network.inputs[network.free_inputs :] + network.outputs
    return replace(
        network, outputs=outputs, output_signals=np.append(states, network.output_signals)
    )


class _Namer:
    def __init__(self, network: Network, opened: Network, logic: Logic, writer: Writer) -> None:
        self._writer = writer
        self._names = list(opened.signals)
        for place in range(len(network.latches) - len(opened.latches), 0):
            self._names[opened.output_signals[place]] = opened.latches[place].name
        self._neurons = _neurons_by_gate(logic)

    def motif(self, match: Match) -> Motif:
        nodes = sorted({node for gate in match.nodes for node in self._neurons.get(gate, ())})
        return Motif(
            match.name,
            match.detail,
            tuple(map(self._writer.show, match.inputs)),
            tuple(map(self._writer.show, match.outputs)),
            tuple(self._names[node - 1] for node in nodes),
            tuple(map(self.motif, match.parts)),
        )


def _neurons_by_gate(logic: Logic) -> Mapping[int, Sequence[int]]:
    """The neurons that compute a gate: the one that it stands for, and those absorbed into it."""
    found: dict[int, list[int]] = {}
    for node, window in logic.windows.items():
        if node in logic.image:
            absorbed = [other for other in window.inner if other not in logic.windows]
            found.setdefault(logic.image[node] >> 1, []).extend([node, *absorbed])
    return found


def _loop_motifs(network: Network, library: Sequence[Entry]) -> Iterator[Motif]:
    loops = loops_of(network)
    gates, names = neuron_gates(network) if loops else {}, {e.rule: e.name for e in library}
    for loop in loops:
        if (rule := loop_rule(gates, [signal + 1 for signal in loop])) in names:
            read = {(x >> 1) - 1 for signal in loop for x in gates[signal + 1].literals}
            inputs, members = (
                tuple(network.signals[s] for s in signals)
                for signals in (sorted(read.difference(loop)), loop)
            )
            yield Motif(names[rule], "", inputs, members, members)
