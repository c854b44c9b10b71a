"""What a network's ODE is doing once its start has worn off."""

from dataclasses import dataclass

import numpy as np

from logic2neuron.core.arrays import Bits, Flags, Floats
from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.integrators.events import Allowance, Tracer, next_switch
from logic2neuron.dynamics.recurrent import Ending

_SLICES = 4  # of the event integrator's work; about a second in all
_SAMPLES_PER_TAU, _MOST_VALUES = 32, 1 << 22
_CLEAR = 0.02  # how far from 1/2 the fastest neuron must get; chatter stays well within that
_FEWEST_SWINGS, _PERIODS_WATCHED = 4, 4


@dataclass(frozen=True, eq=False)
class Course:
    """The neurons that have a delay are its columns."""

    ending: Ending
    levels: Floats  # at the end
    states: Bits  # those that it passed through, reading a level above 1/2 as 1
    swings: dict[int, Floats]  # for each neuron that oscillates, when it gets clear of 1/2
    hovering: Flags  # the others that come to 1/2, and so are neither 0 nor 1
    resolution: float = 0  # of the times
    exact_period: float | None = None
    spread: float = 0  # the largest range of a level

    @property
    def period(self) -> float | None:
        """Chatter never repeats exactly, so beside it the period is that of the swings."""
        if self.exact_period:
            return self.exact_period
        rounds = np.concatenate([np.diff(times[::2]) for times in self.swings.values()])
        return float(rounds.mean()) if np.ptp(rounds) <= self.resolution else None


def follow(
    network: Network, row: Bits, levels: Floats, wait: float, watch: float, allowance: Allowance
) -> Course:
    """Start the neurons that have a delay at `levels`, `wait`, and then `watch` them."""
    delayed, start = np.flatnonzero(network.taus), np.zeros(len(network.names))
    start[delayed], taus = levels, network.taus[delayed]
    stimulus = Stimulus(np.zeros(1), row[None], wait + watch)
    tracer = Tracer(network, stimulus, len(row) + delayed, start, allowance)
    status, at = tracer.watch(wait, _SLICES), tracer.progress

    def ended(ending: Ending) -> Course:
        last = tracer(np.array([at["now"]]))
        return Course(ending, last[0], (last > 0.5).view(np.uint8), {}, np.zeros(len(taus), bool))

    if status == next_switch.OUT_OF_WORK:
        return ended(Ending.UNDECIDED)
    if tracer.is_settled:
        return ended(Ending.SETTLED)
    period = float(at["period"]) if status == next_switch.REPEATED else None
    watch = _PERIODS_WATCHED * period if period else watch
    spacing = max(taus.min() / _SAMPLES_PER_TAU, watch * len(taus) / _MOST_VALUES)
    times = at["now"] + np.arange(0, watch + spacing, spacing)
    trace = tracer(times)
    if tracer.is_settled:
        return ended(Ending.SETTLED)
    away = (trace - 0.5) / (_CLEAR * taus.min() / taus)
    passes = [_passes(times, column) for column in away.T]
    swings = {n: found for n, found in enumerate(passes) if len(found) >= _FEWEST_SWINGS}
    hovering = (np.abs(away) <= 1).any(axis=0)
    hovering[list(swings)] = False
    ending = Ending.SLIDING if tracer.chattering.any() else Ending.UNDECIDED
    if swings or period:
        ending = Ending.OSCILLATING
    bits = trace > 0.5
    states = bits[np.diff(bits, axis=0, prepend=~bits[:1]).any(axis=1)].view(np.uint8)
    spread = float(np.ptp(trace, axis=0).max())
    return Course(ending, trace[-1], states, swings, hovering, spacing / 2, period, spread)


def _passes(times: Floats, away: Floats) -> Floats:
    """When `away` gets beyond 1 after it was beyond -1, or the other way round."""
    clear = np.flatnonzero(np.abs(away) > 1)
    after = clear[1:][np.diff(away[clear] > 0)]
    share = (away[after] - np.sign(away[after])) / (away[after] - away[after - 1])
    return np.asarray(times[after] - share * (times[after] - times[after - 1]))
