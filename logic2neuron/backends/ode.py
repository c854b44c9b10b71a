"""The network's own equations, on our integrators."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from logic2neuron.backends.protocol import Pace, Reach, Trace, Varied
from logic2neuron.core.arrays import Bits, Floats
from logic2neuron.core.closing import close
from logic2neuron.core.network import Network
from logic2neuron.core.options import DEFAULT_ACCURACY, CompileOptions
from logic2neuron.core.signals import Stimulus
from logic2neuron.core.units import format_time
from logic2neuron.dynamics import stimuli
from logic2neuron.dynamics.bounds import check_activation
from logic2neuron.dynamics.rows import LEVEL_BAND
from logic2neuron.dynamics.settling import chunk_size, row_cost, run_rows
from logic2neuron.dynamics.simulation import Simulation, integrator
from logic2neuron.export.spice.body import Values

_SAMPLED_CHUNKS, _LARGEST_SAMPLE = 4, 1 << 16
_QUICK_VISITS = 1 << 27  # to a synapse
_CYCLE_ACCURACY = 0.01


@dataclass(frozen=True)
class Ode:
    activation: str = "step"
    gain: float | None = None
    # The rest are for `run`, and are those of a Simulation.
    step: float | None = None
    accuracy: float = DEFAULT_ACCURACY
    dt: float | None = None
    mode: str = "ode"
    seed: int = 0

    takes = frozenset(
        {"activation", "gain", "step", "accuracy", "dt", "mode", "cycles"}
        | {"tau_spread", "deadline", "scheduler", "report"}
    )
    is_ideal = True

    def __str__(self) -> str:
        return f"{self.activation} equations"

    def tighten(self, options: CompileOptions) -> CompileOptions:
        return options

    def built(self, network: Network) -> Network:
        check_activation(network, self.activation, self.gain)
        return network

    def notes(self, network: Network) -> tuple[str, ...]:
        return ()

    def reach(self, network: Network) -> Reach:
        size = chunk_size(network, self.activation)
        sample = min(_SAMPLED_CHUNKS * size, _LARGEST_SAMPLE)
        quick = _QUICK_VISITS // row_cost(network, self.activation)
        return Reach(20, sample, size, threaded=True, devices=500, quick=quick)

    def settle(self, network: Network, rows: Bits) -> Floats:
        whole = 1 << len(network.inputs)  # The rows may be any part of the table.
        return run_rows(network, rows, self.activation, self.gain, whole=whole).levels

    def vary(self, network: Network, rows: Bits, devices: Values) -> Varied:
        from logic2neuron.dynamics.integrators.numeric import run_varied

        ran = run_varied(network, rows, *devices, self.activation, self.gain)
        # After its last switch, the slowest output still has to reach a valid level.
        neurons = network.output_signals - len(network.inputs)
        slowest = devices.taus[:, neurons[neurons >= 0]].max(axis=1, initial=0)
        return Varied(ran.levels, ran.times.max(axis=1) - np.log(LEVEL_BAND) * slowest)

    def cycles(self, machine: Network, rows: Bits) -> Floats:
        closed = close(machine, show_state=True)
        clock = stimuli.clock_for(machine, self.activation, self.gain)
        stimulus = clock.added_to(clock.cycles(rows))
        readings = clock.readings(stimulus.until)
        times = np.union1d(stimulus.times, readings)
        run = closed, stimulus, closed.output_signals, len(times)
        trace = integrator(*run, self.activation, self.gain, _CYCLE_ACCURACY)
        return trace(times)[times.searchsorted(readings)]

    def pace(self, network: Network) -> Pace:
        if network.is_machine:
            clock = stimuli.clock_for(network, self.activation, self.gain)
            return Pace(clock.period, clock)
        return Pace(stimuli.hold_time(network, self.activation, self.gain))

    def run(
        self, network: Network, stimulus: Stimulus, signals: Sequence[str] | None, pace: Pace
    ) -> Trace:
        run = Simulation(network, stimulus, signals=signals, clock=pace.clock, **vars(self))

        def remark(tau: float | None) -> str | None:
            if run.clock:
                return f"the clock's period is {format_time(run.clock.period, tau)}"
            ending = run.ending(tau)
            return ending and f"left to run, the network ends up {ending}"

        return Trace(run.names, run.network.inputs, run, run.waveforms, remark)
