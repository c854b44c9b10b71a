"""The network's deck, in a circuit simulator."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from logic2neuron.backends.protocol import Pace, Reach, Trace, Varied
from logic2neuron.core.arrays import Bits, Floats
from logic2neuron.core.network import Network
from logic2neuron.core.options import CompileOptions
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics import stimuli
from logic2neuron.export.spice import runs, state
from logic2neuron.export.spice.body import Values
from logic2neuron.export.spice.design import Design
from logic2neuron.export.spice.options import DeckOptions


@dataclass(frozen=True)
class Spice:
    """The deck's dialect names the simulator."""

    deck: DeckOptions

    takes = frozenset(
        {"activation", "gain", "dialect", "level", "vdd", "tau", "models", "comparator"}
        | {"deck_timeout", "cycles", "tau_spread", "scheduler", "report"}
    )

    @property
    def is_ideal(self) -> bool:
        return not self.deck.is_cmos

    def __str__(self) -> str:
        return f"deck ({self.deck.level}, in {self.deck.dialect})"

    def tighten(self, options: CompileOptions) -> CompileOptions:
        return self.deck.tighten(options)

    def built(self, network: Network) -> Network:
        return runs.as_built(network, self.deck)

    def notes(self, network: Network) -> tuple[str, ...]:
        note = "the simulator runs transistors; any other engine judges the equations only"
        return (note,) if self.deck.is_cmos else ()

    def reach(self, network: Network) -> Reach:
        return Reach(inputs=10, sample=256, chunk_size=128)  # A chunk's decks share the threads.

    def settle(self, network: Network, rows: Bits) -> Floats:
        return runs.settle_rows(network, rows, self.deck, self.deck.dialect)

    def vary(self, network: Network, rows: Bits, devices: Values) -> Varied:
        levels = runs.monte_carlo(network, rows, *devices, self.deck, self.deck.dialect)
        return Varied(levels, np.full(len(levels), np.nan))

    def cycles(self, machine: Network, rows: Bits) -> Floats:
        return runs.run_cycles(machine, rows, self.deck, self.deck.dialect)

    def pace(self, network: Network) -> Pace:
        design = Design.of(network, self.deck)
        if network.is_machine:
            clock = state.clock_of(design.network, self.deck)
            return Pace(clock.period, clock)
        if network.is_feed_forward and not network.has_genes:
            return Pace(design.hold)
        return Pace(stimuli.hold_time(network, self.deck.activation, self.deck.gain))

    def run(
        self, network: Network, stimulus: Stimulus, signals: Sequence[str] | None, pace: Pace
    ) -> Trace:
        """The inputs are left out, since sources drive them exactly."""
        from logic2neuron.dynamics.simulation import Simulation, signal_numbers

        ideal = Simulation(network, stimulus, signals=signals, clock=pace.clock)
        numbers, inputs = signal_numbers(ideal.network), set(ideal.network.inputs)
        names = tuple(name for name in ideal.names if name not in inputs)
        kept = [numbers[name] for name in names]
        found = runs.waveforms(ideal.network, ideal.stimulus, self.deck, self.deck.dialect, kept)
        return Trace.of(replace(found, names=names))
