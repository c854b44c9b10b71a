"""A threshold network as spiking neurons: one copy of a model for each input and each neuron."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from logic2neuron.core.arrays import Bits, Floats, Ints
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus, Waveforms
from logic2neuron.export.spice import text
from logic2neuron.export.spice.body import Values
from logic2neuron.export.spice.options import DeckOptions
from logic2neuron.models import solving
from logic2neuron.models.calibration import Calibration, mixed
from logic2neuron.models.lowering import lower
from logic2neuron.models.model import assemble
from logic2neuron.models.running import in_spice
from logic2neuron.models.spikes import ACCURACY, SAMPLE_STEP, SpikingRun, Window
from logic2neuron.models.syntax import Node
from logic2neuron.models.system import System
from logic2neuron.readers.text import Document, quoted, read_text

MILLISECOND = 1e-3
MOST_CELLS = 20_000
_SYNAPSE = Path(__file__).with_name("synapse.model")
_BIAS_NODE = "bias"


class Simulator(NamedTuple):
    engine: str = "scipy"
    timeout: float = DeckOptions.timeout  # for SPICE


SCIPY = Simulator()


@dataclass(frozen=True, eq=False)
class Population:
    """Cells are numbered as the network's signals. An input's cell is driven by a current."""

    network: Network
    calibration: Calibration
    values: Values | None = None  # those of a Monte Carlo sample

    def __post_init__(self) -> None:
        network, limit = self.network, self.calibration.weight_limit
        network.require_feed_forward("logic on spikes")
        if network.latches:
            raise InputError("logic on spikes is combinational, and this source has latches")
        if network.literal:
            raise InputError("the literal style has no margin for spikes; choose another style")
        if len(network.signals) > MOST_CELLS:
            raise InputError(f"spikes are simulated for {MOST_CELLS:,} inputs and neurons at most")
        if (too_fine := network.weight_sums > limit * 2 * network.margins * (1 + 1e-9)).any():
            raise InputError(
                f"this model tells weights apart up to a sum of {limit}, and the neuron "
                f"{quoted(network.names[too_fine.argmax()])} needs more; "
                "compile the logic itself with --neuron, in place of a finished network"
            )

    @property
    def hold(self) -> int:
        """How long a row lasts in ms: every layer follows in turn, and the outputs are watched."""
        return ceil((self.network.depth + 1) * self.calibration.delay) + self.calibration.reading

    def run(
        self, stimulus: Stimulus, cells: Mapping[str, int], simulator: Simulator = SCIPY
    ) -> SpikingRun:
        """The rows of `stimulus` one after another, watching the named `cells`."""
        times = solving.sample_times(stimulus.until, SAMPLE_STEP, len(cells))
        found = self._potentials(stimulus, times, np.array(list(cells.values())), 1, simulator)
        return self._read(Waveforms(tuple(cells), times, found), stimulus)

    def run_rows(
        self, rows: Bits, cells: Mapping[str, int], simulator: Simulator = SCIPY
    ) -> SpikingRun:
        """Each row from rest, all in one system. The result shows them one after another."""
        hold, numbers = self.hold, np.arange(len(rows))
        chosen = np.array(list(cells.values()))
        watched = (len(self.network.signals) * numbers[:, None] + chosen).ravel()
        times = solving.sample_times(hold, SAMPLE_STEP, len(watched))
        side_by_side = Stimulus(np.zeros(1), rows.reshape(1, -1), hold)
        found = self._potentials(side_by_side, times, watched, len(rows), simulator)[:-1]
        in_turn = found.reshape(len(found), len(rows), -1).swapaxes(0, 1).reshape(-1, len(cells))
        potentials = Waveforms(
            tuple(cells), (hold * numbers[:, None] + times[:-1]).ravel(), in_turn
        )
        return self._read(
            potentials, Stimulus(hold * numbers.astype(np.float64), rows, hold * len(rows))
        )

    def windows(self, stimulus: Stimulus) -> tuple[Window, ...]:
        """The end of each row, in which it is read."""
        starts = stimulus.times[stimulus.times < stimulus.until].tolist()
        rows = zip(starts, [*starts[1:], stimulus.until], strict=True)
        return tuple(Window(max(start, end - self.calibration.reading), end) for start, end in rows)

    def _read(self, potentials: Waveforms, stimulus: Stimulus) -> SpikingRun:
        gap = self.calibration.longest_gap
        return SpikingRun(potentials, self.windows(stimulus), gap, self.network.inputs)

    def _potentials(
        self, stimulus: Stimulus, times: Floats, cells: Ints, networks: int, simulator: Simulator
    ) -> Floats:
        system = self.system(networks)
        kept = system.places(self.potential)[cells]
        if simulator.engine == "scipy":
            levels = np.column_stack([stimulus.rows, np.ones(len(stimulus.rows))])
            return solving.integrate(system, times, kept, (stimulus.times, levels), ACCURACY)
        lines, nodes = self.circuit(system, stimulus, simulator.engine)
        return in_spice(lines, [nodes[i] for i in kept], times * MILLISECOND, *simulator).values

    def system(self, networks: int = 1) -> System:
        """Its drives are the inputs of each network in turn, and then a 1 for the bias currents."""
        synapses, feeds, biases = self._currents
        repeated = sparse.eye_array(networks)
        between = sparse.kron(repeated, synapses, "csr")
        bias = sparse.csr_array(np.tile(biases, networks)[:, None])
        driven = sparse.hstack([sparse.kron(repeated, feeds), bias], "csr")

        def current(sign: int) -> Node:
            synaptic = mixed((sign * between).maximum(0), Node("name", value="release"))
            return Node("+", (synaptic, mixed((sign * driven).maximum(0), Node("drive"))))

        synapse = Document(read_text(_SYNAPSE), _SYNAPSE.name)
        cell = assemble(synapse, lambda _: self.calibration.model)
        wires = {"excitation": current(1), "inhibition": current(-1)}
        values = {"V": Node("name", value=self.potential), "decay": self.calibration.decay}
        return lower(cell.with_values(wires | values), networks * len(self.network.signals))

    def circuit(
        self, system: System, stimulus: Stimulus, dialect: str
    ) -> tuple[list[str], list[str]]:
        """The lines of a deck, and the node of each state."""
        from logic2neuron.models.netlist import analysis_lines, state_lines

        signals, inputs = cycle(self.network.signals), cycle(self.network.inputs)
        nodes = [
            text.identifier(f"n{cell}x{place}", f"{next(signals)[:12]} {state.split('.')[-1]}")
            for place, state in enumerate(system.names)
            for cell in range(system.copies)
        ]
        drives = [text.identifier(f"in{i}", next(inputs)) for i in range(stimulus.rows.shape[1])]
        edge = MILLISECOND * min(SAMPLE_STEP, np.diff(stimulus.times).min(initial=1) / 2)
        lines = [f"V{_BIAS_NODE} {_BIAS_NODE} 0 1"]
        for node, levels in zip(drives, stimulus.rows.T.astype(np.float64), strict=True):
            lines.append(
                f"V{node} {node} 0 {text.stepped(stimulus.times * MILLISECOND, levels, edge)}"
            )
        lines += state_lines(system, nodes, MILLISECOND, [*drives, _BIAS_NODE])
        lines += analysis_lines(dialect, SAMPLE_STEP * MILLISECOND, stimulus.until * MILLISECOND)
        return lines, nodes

    @property
    def potential(self) -> str:
        return f"cell.{self.calibration.potential}"

    @cached_property
    def _currents(self) -> tuple[sparse.csr_array, sparse.csr_array, Floats]:
        """Into each cell: from each cell's synapses, from each input, and as a constant bias.

        The nearest silent and firing sums of a neuron land half a weight from the centre.
        """
        network, weight = self.network, self.calibration.weight
        inputs, cells = len(network.inputs), len(network.signals)
        # A product of Boolean factors is their sum reaching their number.
        switches = np.where(network.products, network.weight_sums - 0.5, network.switch_points)
        values, shift = self.values or Values.nominal(network), np.ones(len(switches))
        np.divide(values.switch_points, network.switch_points, shift, where=switches != 0)
        # A neuron that always fires gets no synapses, which could only drive it out of range.
        always = np.bincount(network.targets, network.weights.clip(max=0), len(switches)) > switches
        scales = np.where(always, 0, weight / (2 * network.margins))
        places = network.targets + inputs, network.sources
        synapses = sparse.csr_array(
            (values.weights * scales[network.targets], places), (cells, cells)
        )
        offsets = np.where(always, -weight / 2, switches * shift * scales)
        biases = self.calibration.centre - np.append(np.full(inputs, weight / 2), offsets)
        return synapses, weight * sparse.eye_array(cells, inputs, format="csr"), biases
