"""The event integrator: step neurons with loops and any time constants, switch by switch.

A neuron that its own switch turns straight back slides along its switch point. It is then held
for a thousandth of the shortest tau between switches, which follows the sliding to about that.
"""

from math import inf

import numpy as np

from logic2neuron.core.arrays import Bits, Flags, Floats, Ints
from logic2neuron.core.errors import UndecidedError
from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.integrators.events import next_switch
from logic2neuron.dynamics.integrators.events.heap import new_queue
from logic2neuron.dynamics.integrators.events.next_switch import OUT_OF_WORK, Synapses, System

_DWELL = 1e-3  # of the shortest tau
_PATIENCE = 30  # of the longest tau: with only chatter for so long, nothing else will switch
_SLICE = 1 << 24  # visits to a synapse between two chances for Ctrl-C
_MOST_SLICES_FOR_A_SAMPLE = 64


class Tracer:
    """Follows one stimulus, and samples `signals` at times that rise from call to call."""

    def __init__(
        self, network: Network, stimulus: Stimulus, signals: Ints, start: Floats | None = None
    ) -> None:
        network.require_margins()
        self._system = _system(network, network.initial if start is None else start)
        self._width, self._signals = len(network.inputs), np.array(signals, np.int64)
        self._stimulus = np.array(stimulus.times, np.float64), np.array(stimulus.rows, np.uint8)
        self.progress = self._system.progress[0]

    def __call__(self, times: Floats) -> Floats:
        times, values = np.array(times, np.float64), np.empty((len(times), len(self._signals)))
        done = fruitless = 0
        while done < len(times):
            _, taken = self._follow(times[done:], values[done:], watching=False)
            done, fruitless = done + taken, 0 if taken else fruitless + 1
            if fruitless > _MOST_SLICES_FOR_A_SAMPLE:
                raise UndecidedError(
                    f"the network switches too often to follow past {self.progress['now']:g} tau"
                )
        return values.clip(0, 1)

    def watch(self, until: float, slices: int) -> int:
        """Run until it is plain how the run ends, and return the kernel's status."""
        unused, status = np.empty((1, len(self._signals))), OUT_OF_WORK
        while slices and status == OUT_OF_WORK:
            (status, _), slices = self._follow(np.array([until]), unused, watching=True), slices - 1
        return status

    @property
    def goals(self) -> Bits:
        """For each neuron, the value that it is heading for."""
        return self._system.signals["goal"][self._width :].astype(np.uint8)

    @property
    def is_settled(self) -> bool:
        return not (self._system.queue.members[0] or self.progress["listed"])

    @property
    def has_slid(self) -> Flags:
        """For each neuron, whether it has slid at any time."""
        return np.isfinite(self._system.signals["slid"][self._width :])

    @property
    def chattering(self) -> Flags:
        """For each neuron, whether it has slid lately, even if only now and then."""
        return self._lately("slid")

    @property
    def switching(self) -> Flags:
        """For each neuron, whether it has switched lately."""
        return self._lately("last")

    def _lately(self, event: str) -> Flags:
        now, then = self.progress["now"], self._system.signals[event][self._width :]
        return np.asarray(now - then <= min(self.progress["patience"], now / 4))

    def _follow(self, times: Floats, values: Floats, watching: bool) -> tuple[int, int]:
        self.progress["work"] = _SLICE
        return next_switch.follow(
            self._system, *self._stimulus, times, self._signals, values, np.array([watching])
        )


def _system(network: Network, start: Floats) -> System:
    """With every goal 0 and nothing planned; the first row of the stimulus sets it going."""
    width, count = len(network.inputs), len(network.signals)
    taus, targets = np.append(np.zeros(width), network.taus), network.targets + width
    kinds, numbers = np.unique(taus[taus > 0] if taus.any() else [1.0], return_counts=True)
    common = kinds[numbers.argmax()]

    def summed(per_synapse: Floats | Flags) -> Floats:
        return np.bincount(targets, per_synapse, count).astype(np.float64)

    signals = np.zeros(count, next_switch.SIGNAL)
    signals["rate"] = np.divide(1, taus, out=np.zeros(count), where=taus > 0)
    signals["common"] = taus == common
    signals["offset"][width:] = start * (network.taus > 0)
    signals["product"][width:] = network.products
    signals["searched"] = signals["product"] | (
        summed(((taus > 0) & (taus != common))[network.sources]) > 0
    )
    signals["point"][width:] = network.switch_points
    signals["slack"][width:] = 1e-12 * network.weight_sums
    signals["limit"] = -signals["point"]
    signals["decay"] = summed(
        network.weights * (signals["offset"] * signals["common"])[network.sources]
    )
    signals["due"], signals["last"], signals["slid"] = inf, -inf, -inf
    signals["mark"] = np.random.default_rng(0).integers(1 << 62, size=count)
    progress = np.zeros(1, next_switch.PROGRESS)
    progress[["u", "fade", "rate", "slid_at", "seen_neuron"]] = 1, 1, 1 / common, -1, -1
    progress[["dwell", "patience"]] = _DWELL * kinds[0], _PATIENCE * kinds[-1]
    return System(
        signals,
        progress,
        _grouped(targets, network.sources, network.weights, count),
        _grouped(network.sources, targets, network.weights, count),
        new_queue(count),
        np.zeros(count, np.int64),
        np.zeros(len(network.sources) + 1, np.uint32),
        np.zeros(count),
    )


def _grouped(owners: Ints, others: Ints, weights: Floats, count: int) -> Synapses:
    order = np.argsort(owners.astype(np.min_scalar_type(count)), kind="stable")
    starts = np.append(0, np.cumsum(np.bincount(owners, minlength=count)))
    return Synapses(starts.astype(np.uint32), others[order].astype(np.uint32), weights[order])
