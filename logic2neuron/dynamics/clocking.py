"""The clock of a state machine, and the inputs of its cycles."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, floor
from typing import Self

import numpy as np

from logic2neuron.core.arrays import Bits, Floats
from logic2neuron.core.closing import open_logic, open_stage
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus

USUAL_CYCLES, MOST_CYCLES = 16, 1_000_000
_BLOCK = 32  # cycles that share their inputs' biases


@dataclass(frozen=True)
class Clock:
    """A cycle's inputs arrive as the clock falls, and its outputs are read just before it rises."""

    low: float  # for the logic, and then the masters
    high: float  # for the slaves

    @classmethod
    def of(cls, machine: Network, hold: Callable[[Network], float]) -> Self:
        """`hold` bounds the time in which a network without loops settles from any start."""
        machine.require_margins()
        logic, stage = open_logic(machine), ceil(hold(open_stage()))
        # Run as a clocked network, the logic needs a tick for each level.
        return cls(max(ceil(hold(logic)), logic.depth) + stage, stage)

    @property
    def period(self) -> float:
        return self.low + self.high

    def cycles(self, rows: Bits) -> Stimulus:
        """One row in each cycle, without the clock itself."""
        times = self.period * np.arange(len(rows), dtype=np.float64)
        return Stimulus(times, rows, self.period * len(rows))

    def readings(self, until: float) -> Floats:
        """For each cycle up to `until`, the last instant before the clock rises."""
        count = max(0, floor((until - self.low) / self.period) + 1)
        return np.nextafter(self.low + self.period * np.arange(count, dtype=np.float64), 0)

    def added_to(self, stimulus: Stimulus) -> Stimulus:
        """`stimulus` with the clock as one more input."""
        count = check_cycles(ceil(stimulus.until / self.period))
        edges = (self.period * np.arange(count)[:, None] + np.array([0.0, self.low])).ravel()
        times = np.union1d(stimulus.times, edges)
        rows = stimulus.rows[stimulus.times.searchsorted(times, "right") - 1]
        high = (edges.searchsorted(times, "right") % 2 == 0).view(np.uint8)
        return Stimulus(times, np.column_stack([rows, high]), stimulus.until)


def check_cycles(count: int) -> int:
    if not 1 <= count <= MOST_CYCLES:
        raise InputError(f"a run has from 1 to {MOST_CYCLES:,} clock cycles, not {count:,}")
    return count


def random_rows(machine: Network, cycles: int, seed: int = 0) -> Bits:
    """Fair coins alone would keep resetting a machine, so every other block of cycles is biased."""
    generator, shape = np.random.default_rng(seed), (check_cycles(cycles), machine.free_inputs)
    biases = generator.beta(0.5, 0.5, (-(-cycles // _BLOCK), machine.free_inputs))
    biases[::2] = 0.5
    return (generator.random(shape) < np.repeat(biases, _BLOCK, axis=0)[:cycles]).view(np.uint8)
