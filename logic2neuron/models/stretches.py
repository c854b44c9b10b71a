"""Cutting a run into stretches in which a solver cannot step over what the time brings.

The parts of a model that depend on the time alone are bounded over spans of time, and a span is
halved until nothing in it jumps or moves far. Bounds, unlike samples, miss no pulse however short.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from logic2neuron.core.arrays import Flags, Floats
from logic2neuron.core.errors import UndecidedError
from logic2neuron.models.enclosures import Bounds, enclose, turns
from logic2neuron.models.system import JUMPS, TIME, Step, System

_FEWEST_STEPS = 1000
_PLAIN = {"+", "-", "-x", "*", "combine"}  # These make no pulse of operands that have none.
_LARGEST_MOVE = 0.25  # within a span, as a share of the whole range
_SHORTEST = 1e-30  # of the run; ends the halving at 0, where doubles lie dense
_MOST_SPANS, _MOST_BOUNDS = 1 << 19, 1 << 20
_STEP_RATIO = 16  # between the spans of one stretch
_INSET, _STOPS_IN_A_SPAN = 1e-4, 2

type Test = Callable[[Step, Bounds, list[Bounds]], Flags]


class Stretch(NamedTuple):
    start: float
    end: float  # the next stretch starts here, or after a jump at the next double
    longest_step: float


def stretches(system: System, until: float) -> list[Stretch]:
    if not system.reads_time:
        return [Stretch(0, until, np.inf)]
    forcing, grid = _Forcing(system, until), np.linspace(0, until, _FEWEST_STEPS + 1)
    with np.errstate(all="ignore"):
        found = [rest[:, stuck] for rest, stuck, _ in forcing.halved(grid[:-1], grid[1:], _jumps)]
        jumps = Bounds(*np.hstack(found))
        edges = np.union1d(grid, np.concatenate(jumps))
        smooth = ~np.isin(edges[:-1], jumps.low)
        rounds = forcing.halved(edges[:-1][smooth], edges[1:][smooth], forcing.moves)
        cuts = np.union1d(edges, np.concatenate([middles for _, _, middles in rounds]))
    starts, ends = cuts[:-1], cuts[1:]
    # A span that only a jump has cut short asks for no shorter steps.
    whole = np.isin(starts, edges) & np.isin(ends, edges)
    steps = np.where(whole, grid[1], ends - starts)
    kept = ~np.isin(starts, jumps.low)
    starts, ends, steps = starts[kept], ends[kept], steps[kept]
    sizes = np.floor(np.log(grid[1] / steps) / np.log(_STEP_RATIO) + 0.9)
    firsts = 1 + np.flatnonzero((starts[1:] != ends[:-1]) | (sizes[1:] != sizes[:-1]))
    return [
        Stretch(float(starts[first]), float(ends[stop - 1]), float(steps[first:stop].min()))
        for first, stop in pairwise([0, *firsts.tolist(), len(starts)])
    ]


def landmarks(system: System, until: float) -> Floats:
    """Times at which a circuit simulator must stop: beside each jump, and along each fast part."""
    parts, found = stretches(system, until), [np.zeros(0)]
    if len(parts) > 1:
        lengths = [min(end - start, longest) for start, end, longest in parts]
        for number, (start, end, longest) in enumerate(parts):
            inset = _INSET * min(lengths[max(number - 1, 0) : number + 2])
            is_fast = longest < 0.9 * until / _FEWEST_STEPS
            count = 2 + int(_STOPS_IN_A_SPAN * (end - start) / longest) * is_fast
            found.append(np.linspace(start + inset, end - inset, count))
    return np.concatenate(found)


def _jumps(step: Step, value: Bounds, operands: list[Bounds]) -> Flags:
    branch = turns(*operands) if step.operation == "mod" else value
    return np.asarray((branch.low < branch.high) & (step.operation in JUMPS))


class _Forcing:
    """The steps that read no state, as far as the last that could make a pulse."""

    def __init__(self, system: System, until: float) -> None:
        self._constants, self._shortest = system.constants, _SHORTEST * until
        self._ranges: dict[int, Bounds] = {}
        self._steps: list[Step] = []
        needed = set[int]()
        for step in reversed(system.steps):
            is_wanted = step.slot in needed or step.operation not in _PLAIN
            if is_wanted and step.slot in system.timed_slots:
                self._steps.insert(0, step)
                needed.update(step.operands)
        with np.errstate(all="ignore"):
            sizes = [value.low.size for _, value, _ in self._bounds(Bounds(*np.zeros((2, 1))))]
        self._batch = max(1, _MOST_BOUNDS // max(1, sum(sizes)))

    def halved(
        self, low: Floats, high: Floats, test: Test
    ) -> Iterator[tuple[Floats, Flags, Floats]]:
        """Round by round: the spans, which of them fail `test` but are too short to be halved,
        and the middles of the others that fail."""
        while len(low):
            spans, middle = np.array([low, high]), (low + high) / 2
            batches = np.array_split(spans, -(-len(low) // self._batch), axis=1)
            fails = np.concatenate([self._fails(Bounds(*batch), test) for batch in batches])
            split = fails & (low < middle) & (middle < high) & (high - low > self._shortest)
            yield spans, fails & ~split, middle[split]
            low, high = np.append(low[split], middle[split]), np.append(middle[split], high[split])
            if len(low) > _MOST_SPANS:
                raise UndecidedError(
                    "what depends on t changes too often to be followed; shorten the run"
                )

    def moves(self, step: Step, value: Bounds, _: list[Bounds]) -> Flags:
        """Whether the value may cover much of the range that it has been seen to have."""
        finite = np.isfinite(value.low) & np.isfinite(value.high)
        low = value.low.min(axis=1, where=finite, initial=np.inf, keepdims=True)
        high = value.high.max(axis=1, where=finite, initial=-np.inf, keepdims=True)
        known = self._ranges.get(step.slot, Bounds(low, high))
        known = self._ranges[step.slot] = Bounds(
            np.minimum(known.low, low), np.maximum(known.high, high)
        )
        # What is infinite or has no value all through a span gains nothing from halving.
        unbounded = ~finite & (np.isfinite(value.low) | np.isfinite(value.high))
        unbounded |= value.high - value.low == np.inf
        far = value.high - value.low > _LARGEST_MOVE * (known.high - known.low)
        return np.asarray((unbounded | (finite & far)) & (step.operation not in JUMPS))

    def _fails(self, spans: Bounds, test: Test) -> Flags:
        fails = np.zeros(len(spans.low), bool)
        for step, value, operands in self._bounds(spans):
            if step.operation not in _PLAIN:
                fails |= test(step, value, operands).any(axis=0)
        return fails

    def _bounds(self, spans: Bounds) -> Iterator[tuple[Step, Bounds, list[Bounds]]]:
        """Each step, with its value and its operands as elements x spans."""
        slots = {slot: Bounds(value, value) for slot, value in self._constants.items()}
        slots[TIME] = Bounds(spans.low[None], spans.high[None])
        for step in self._steps:
            operands = [slots[slot] for slot in step.operands]
            slots[step.slot] = enclose(step, *operands)
            yield step, slots[step.slot], operands
