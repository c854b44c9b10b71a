"""The event integrator: step neurons with loops and any time constants, switch by switch.

A neuron that its own switch turns straight back slides along its switch point. It is then held
for a thousandth of the shortest tau between switches, which follows the sliding to about that.
"""

from dataclasses import dataclass

import numpy as np

from logic2neuron.core.arrays import Bits, Flags, Floats, Ints
from logic2neuron.core.errors import UndecidedError
from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.integrators import routes
from logic2neuron.dynamics.integrators.events import next_switch
from logic2neuron.dynamics.integrators.events.next_switch import OUT_OF_WORK
from logic2neuron.dynamics.integrators.events.system import as_objects, copy_back, new_system
from logic2neuron.runtime.kernels import uncompiled

_SLICE = 1 << 24  # visits to a synapse between two chances for Ctrl-C
_MOST_SLICES_FOR_A_SAMPLE = 64


@dataclass
class Allowance:
    """The work that a job may still do uncompiled.

    With loops, nobody knows the size of a job beforehand. So it starts in Python, and the compiled
    kernel takes over where the allowance ends. Both do the same arithmetic.
    """

    work: float


class Tracer:
    """Follows one stimulus, and samples `signals` at times that rise from call to call.

    The tracers of one job share an `allowance`. Without loops, `routes.is_small` tells
    whether it can follow a network.
    """

    def __init__(
        self,
        network: Network,
        stimulus: Stimulus,
        signals: Ints,
        start: Floats | None = None,
        allowance: Allowance | None = None,
    ) -> None:
        self._allowance = allowance or Allowance(routes.UNCOMPILED_WORK)
        if not network.is_feed_forward:
            network.require_margins()
            if not routes.may_be_small(network, len(stimulus.times)):
                self._allowance = Allowance(0)
        self._copying = routes.work_of_a_run(network)
        self._system = new_system(network, network.initial if start is None else start)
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
        status, taken = self._follow_uncompiled(times, values, watching)
        if status == OUT_OF_WORK and self.progress["work"] > 0:
            changes, rows = self._stimulus
            rest = times[taken:], self._signals, values[taken:], np.array([watching])
            status, more = next_switch.follow(self._system, changes, rows, *rest)
            taken += more
        return status, taken

    def _follow_uncompiled(self, times: Floats, values: Floats, watching: bool) -> tuple[int, int]:
        allowance, (changes, rows) = self._allowance, self._stimulus
        allowance.work -= (
            self._copying + len(changes) // 16 + values.size + routes.WORK_OF_A_SAMPLE * len(times)
        )
        if allowance.work <= 0:
            return OUT_OF_WORK, 0
        system, granted = as_objects(self._system), int(min(allowance.work, _SLICE))
        system.progress[0].work = granted
        sampling = as_objects(times), as_objects(self._signals), values, np.array([watching])
        found = uncompiled(next_switch.follow)(system, as_objects(changes), rows, *sampling)
        copy_back(system, self._system)
        used = granted - self.progress["work"]
        allowance.work, self.progress["work"] = allowance.work - used, _SLICE - used
        return found
