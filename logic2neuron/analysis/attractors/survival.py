"""Whether the ODE has a stable oscillation where the clocked network has a cycle.

Exact corners and equal time constants can hold a run on an unstable cycle for ever, and a long
ring leaves one only slowly. So starts are moved off the corners, and an oscillation counts only
if it returns to its rhythm after kicks and outlasts small changes of the time constants.
"""

import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from logic2neuron.analysis.attractors.course import Course, follow
from logic2neuron.core.arrays import Bits, Floats, Ints
from logic2neuron.core.errors import UndecidedError
from logic2neuron.core.network import Network
from logic2neuron.dynamics.integrators.events import Allowance
from logic2neuron.dynamics.recurrent import Ending, listed

_FEWEST_STARTS, _MOST_STARTS = 4, 8
_JITTER = 0.01  # of each time constant
_OFF_CORNER, _KICK, _KICKS = 0.1, 0.4, 3  # shares of the way to 1/2, and how many kicks
_SPAN, _SPAN_PER_NEURON, _LONGER = 40, 4, 30  # in the longest tau, and for a second try
_FATES = {
    Ending.SETTLED: "settles in a fixed point",
    Ending.OSCILLATING: "oscillates through other states",
    Ending.SLIDING: "slides at a threshold",
    Ending.UNDECIDED: "keeps switching without repeating",
}
_UNSTEADY = "oscillates, but a kick or a 1% change of the time constants alters the oscillation"
_MOST_SLIDING = 2  # in one loop; with more, steps and steep sigmoids can part ways
_STILL = 0.05  # the range of every level in a slide at rest, where one more may slide
_NOT_UNIQUE = "three or more variables of one loop slide, so the steps leave the outcome open"
OUT_OF_TIME = "the time ran out"


class Fate(NamedTuple):
    kept: bool | None  # None if that stayed undecided
    words: str
    period: float | None = None


def fate(
    network: Network, row: Bits, cycle: Bits, seed: int, deadline: float, allowance: Allowance
) -> Fate:
    """Of a `cycle`, given as states x the neurons that have a delay, under a `row` of inputs."""
    trials, fates = _Trials(network, row, cycle, seed, deadline, allowance), set[Fate]()
    count = int(np.clip(len(cycle), _FEWEST_STARTS, _MOST_STARTS))
    try:
        for number in range(count):
            found = trials.from_state(cycle[number * len(cycle) // count], jittered=number % 2 > 0)
            if found.kept:
                return found
            fates.add(found)
            if found.kept is None:
                break
    except UndecidedError as reason:
        return Fate(None, str(reason))
    kept = None if any(found.kept is None for found in fates) else False
    return Fate(kept, " or ".join(sorted(found.words for found in fates)))


class _Trials:
    def __init__(
        self,
        network: Network,
        row: Bits,
        cycle: Bits,
        seed: int,
        deadline: float,
        allowance: Allowance,
    ) -> None:
        self._allowance = allowance
        self._network, self._row, self._cycle, self._deadline = network, row, cycle, deadline
        self._random, self._loops = np.random.default_rng(seed), _loops(network)
        self._span = float(network.taus.max()) * (_SPAN + _SPAN_PER_NEURON * cycle.shape[1])

    def from_state(self, state: Bits, jittered: bool) -> Fate:
        levels, jitter = self._moved(state, _OFF_CORNER), self._jitter() * jittered
        for wait in 1, _LONGER:
            course = self._follow(levels, jitter, wait)
            levels, shared = course.levels, self._shared(course)
            sliding = np.bincount(self._loops[course.hovering])[1:].max(initial=0)
            if sliding > _MOST_SLIDING + (course.spread < _STILL):
                return Fate(None, _NOT_UNIQUE)
            if shared and (steady := self._steadied(course)):
                return Fate(True, self._described(steady, shared), steady.period)
            if not shared and course.ending is not Ending.UNDECIDED:
                return Fate(False, _FATES[course.ending])
        return Fate(None, _UNSTEADY if shared else _FATES[Ending.UNDECIDED])

    def _follow(self, levels: Floats, jitter: Floats | float = 0, wait: float = 1) -> Course:
        if time.monotonic() > self._deadline:
            raise UndecidedError(OUT_OF_TIME)
        network = replace(self._network, taus=self._network.taus * (1 + jitter))
        return follow(network, self._row, levels, wait * self._span, self._span, self._allowance)

    def _jitter(self) -> Floats:
        return self._random.uniform(-_JITTER, _JITTER, len(self._network.taus))

    def _moved(self, levels: Floats | Bits, most: float) -> Floats:
        return levels + (0.5 - levels) * self._random.uniform(0, most, len(levels))

    def _shared(self, course: Course) -> int:
        """How many of the cycle's states it passes through; 0 unless it moves between two."""
        passed = {state.tobytes() for state in course.states[:, ~course.hovering]}
        states = (state.tobytes() for state in self._cycle[:, ~course.hovering])
        shared = [state for state in states if state in passed]
        return len(shared) if course.swings and len(set(shared)) > 1 else 0

    def _steadied(self, course: Course) -> Course | None:
        """The oscillation under the exact time constants, if it is stable."""
        exact = self._follow(course.levels)
        rhythm, jitter = self._rhythm(exact), self._jitter()
        if not rhythm or rhythm.keys() != self._rhythm(course).keys():
            return None
        for _ in range(_KICKS):
            again = self._rhythm(self._follow(self._moved(exact.levels, _KICK)))
            if again.keys() != rhythm.keys() or not np.allclose(
                list(again.values()), list(rhythm.values()), rtol=0, atol=exact.resolution
            ):
                return None
        changed = (self._follow(exact.levels, sign * jitter) for sign in (1, -1))
        return exact if all(self._rhythm(c).keys() == rhythm.keys() for c in changed) else None

    def _rhythm(self, course: Course) -> dict[int, tuple[float, float]]:
        """The shortest and longest stay on one side, of each neuron that can feed itself."""
        stays = {n: np.diff(times) for n, times in course.swings.items() if self._loops[n]}
        return {n: (lengths.min(), lengths.max()) for n, lengths in stays.items()}

    def _described(self, course: Course, shared: int) -> str:
        parts = [f"oscillates through {shared} of these states"]
        if course.period:
            parts.append(f"period {course.period:.4g} tau")
        if course.hovering.any():
            neurons = np.flatnonzero(self._network.taus)[course.hovering]
            parts.append(f"with {listed([self._network.names[n] for n in neurons])} sliding at 1/2")
        return ", ".join(parts)


def _loops(network: Network) -> Ints:
    """For each neuron that has a delay, a number that those on its loops share, or else 0."""
    size, readers = len(network.signals), network.targets + len(network.inputs)
    graph = csr_array((np.ones(len(readers)), (readers, network.sources)), (size, size))
    groups = connected_components(graph, connection="strong")[1]
    looped = (np.bincount(groups)[groups] > 1) | (graph.diagonal() > 0)
    return np.asarray(((groups + 1) * looped)[len(network.inputs) :][network.taus > 0])
