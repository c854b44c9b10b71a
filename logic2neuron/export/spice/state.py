"""State machines and gene networks in SPICE: the closed design, its clock and its test bench."""

import numpy as np

from logic2neuron.core.arrays import Bits, Floats
from logic2neuron.core.closing import close
from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.clocking import Clock
from logic2neuron.dynamics.stimuli import checked
from logic2neuron.export.spice import bench
from logic2neuron.export.spice.design import Design
from logic2neuron.export.spice.options import DeckOptions

_STEPS_PER_TAU = 2  # the simulator must not step over the order in which a latch's gates switch


def closed(design: Design, *, show_state: bool = False) -> Design:
    """The design with its latches or genes as neurons."""
    if not design.network.latches:
        return design
    return Design.of(close(design.network, show_state=show_state), design.options, design.name)


def clock_of(machine: Network, options: DeckOptions) -> Clock:
    """Slow enough for the level's own neurons, and for a simulator's time steps."""
    return Clock.of(Design.of(machine, options).network, lambda part: Design.of(part, options).hold)


def for_cycles(
    design: Design, clock: Clock, stimulus: Stimulus, *, closely: bool = False
) -> bench.Bench:
    """A bench for a closed machine, whose rows are its cycles. `stimulus` lacks the clock.

    Its time steps suit settled levels, unless it is to follow the waveforms `closely`.
    """
    driven = clock.added_to(checked(len(design.network.inputs) - 1, stimulus))
    test = bench.for_stimulus(design, driven, None if closely else _STEPS_PER_TAU)
    tau = design.options.tau
    readings: Floats = clock.readings(stimulus.until)
    rows: Bits = driven.rows[driven.times.searchsorted(readings, "right") - 1, :-1]
    return test._replace(
        rows=rows,
        starts=clock.period * tau * np.arange(len(rows), dtype=np.float64),
        readings=readings * tau,
        probes=[design.nodes.outputs] * len(rows),
    )
