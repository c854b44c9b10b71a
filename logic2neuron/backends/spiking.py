"""The network as biophysical neurons, which fire for true and fall silent for false."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from logic2neuron.backends.protocol import Pace, Reach, Trace, Varied
from logic2neuron.core.arrays import Bits, Floats
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.core.options import CompileOptions
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics import stimuli
from logic2neuron.dynamics.simulation import chosen_signals, port_names
from logic2neuron.export.spice import text
from logic2neuron.export.spice.body import Values
from logic2neuron.models.calibration import Calibration
from logic2neuron.models.population import MILLISECOND, SCIPY, Population, Simulator
from logic2neuron.models.spikes import SPIKE_LEVEL, SpikingRun

_EVERY_ROW_INPUTS, _SAMPLED_ROWS = 8, 64
_CELLS_AT_ONCE, _SPICE_CELLS_AT_ONCE = 2048, 64
_MOST_MEASURES = 4096


@dataclass(frozen=True)
class Spiking:
    """Times are in ms."""

    calibration: Calibration
    simulator: Simulator = SCIPY
    watch: Callable[[SpikingRun], None] | None = None  # sees each batch of rows that is settled

    is_ideal = False

    @property
    def takes(self) -> frozenset[str]:
        in_spice = () if self.simulator.engine == "scipy" else ("dialect", "deck_timeout")
        return frozenset({"raster", *in_spice})

    def __str__(self) -> str:
        return f"{self.calibration.model.name} neurons (in {self.simulator.engine})"

    def tighten(self, options: CompileOptions) -> CompileOptions:
        return self.calibration.tighten(options)

    def built(self, network: Network) -> Network:
        return Population(network, self.calibration).network

    def notes(self, network: Network) -> tuple[str, ...]:
        return (
            f"the neuron is {self.calibration}",
            f"a simulation, not a proof: each row runs from rest for {self.pace(network).hold} ms, "
            f"and true is firing throughout the last {self.calibration.reading} ms",
        )

    def reach(self, network: Network) -> Reach:
        cells = _CELLS_AT_ONCE if self.simulator.engine == "scipy" else _SPICE_CELLS_AT_ONCE
        batch = max(1, min(_SAMPLED_ROWS, cells // len(network.signals)))
        return Reach(_EVERY_ROW_INPUTS, _SAMPLED_ROWS, batch)

    def settle(self, network: Network, rows: Bits) -> Floats:
        return self._levels(Population(network, self.calibration), rows)

    def vary(self, network: Network, rows: Bits, devices: Values) -> Varied:
        """A model has no one time constant, so only synapses and bias currents err."""
        batches = np.array_split(rows, -(-len(rows) // self.reach(network).chunk_size))
        populations = (
            Population(network, self.calibration, Values(*device))
            for device in zip(*devices, strict=True)
        )
        levels = [np.vstack([self._levels(each, part) for part in batches]) for each in populations]
        return Varied(np.array(levels), np.full(len(levels), np.nan))

    def cycles(self, machine: Network, rows: Bits) -> Floats:
        raise InputError("logic on spikes is combinational, and has no clock")

    def pace(self, network: Network) -> Pace:
        return Pace(Population(network, self.calibration).hold, tau=MILLISECOND)

    def run(
        self, network: Network, stimulus: Stimulus, signals: Sequence[str] | None, pace: Pace
    ) -> Trace:
        course = stimuli.checked(len(network.inputs), stimulus)
        population = Population(network, self.calibration)
        run = population.run(course, _cells(network, signals), self.simulator)
        return Trace.of(run.potentials, run)

    def deck(self, network: Network, stimulus: Stimulus) -> str:
        """A deck that measures each output's highest potential at the end of each row."""
        population = Population(network, self.calibration)
        course, system = stimuli.checked(len(network.inputs), stimulus), population.system()
        lines, nodes = population.circuit(system, course, self.simulator.engine)
        somas = [nodes[i] for i in system.places(population.potential)[network.output_signals]]
        windows = population.windows(course)
        if len(windows) * len(somas) > _MOST_MEASURES:
            raise InputError(
                f"a deck reads {_MOST_MEASURES:,} outputs x rows at most; hold some inputs"
            )
        for row, window in enumerate(windows):
            start, end = (text.number(moment * MILLISECOND) for moment in window)
            for place, (output, soma) in enumerate(zip(network.outputs, somas, strict=True)):
                name = text.identifier(f"row{row}_y{place}", output)
                lines.append(f".measure tran {name} MAX V({soma}) FROM={start} TO={end}")
        notes = (
            f"{self.calibration.model.name} neurons, {self.calibration}.",
            "One volt stands for one mV. "
            f"An output whose measure is above {SPIKE_LEVEL:g} is true.",
        )
        printed = text.wrapped([".print tran", *(f"V({soma})" for soma in dict.fromkeys(somas))])
        return text.deck(network.name, [*map(text.comment, notes), *lines, printed])

    def _levels(self, population: Population, rows: Bits) -> Floats:
        network = population.network
        cells = _cells(network, port_names(network))
        run = population.run_rows(rows, cells, self.simulator)
        if self.watch:
            self.watch(run)
        column = {cell: place for place, cell in enumerate(cells.values())}
        return run.levels[:, [column[cell] for cell in network.output_signals.tolist()]]


def _cells(network: Network, signals: Sequence[str] | None) -> dict[str, int]:
    names, numbers = chosen_signals(network, signals)
    return dict(zip(names, numbers.tolist(), strict=True))
