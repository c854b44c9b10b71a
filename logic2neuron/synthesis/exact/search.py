"""The search for the fewest hidden neurons, which are those that are no output.

A neuron may read any earlier signal, so a signal more never hurts. Outputs are therefore added as
soon as they fit, and the only choice is which hidden neuron comes next.
"""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import combinations, islice
from math import comb

import numpy as np

from logic2neuron.core.arrays import Ints
from logic2neuron.core.evaluation import variable_columns
from logic2neuron.synthesis.exact import catalog
from logic2neuron.synthesis.exact.ranking import most_promising
from logic2neuron.synthesis.lowering import Limits
from logic2neuron.synthesis.separation import (
    MOST_SIGNALS,
    Conflict,
    Fit,
    Program,
    Tables,
    short_conflicts,
)
from logic2neuron.synthesis.work import OutOfWork, Work

type Draft = dict[int, Fit]  # the table of each neuron, in topological order

_MOST_OVER_INPUTS = 50_000  # candidates that read only inputs; enough for all on five
_MOST_OVER_NEURONS = 50_000
_MOST_GROUPS = 500  # of signals, to try in turn under a fan-in limit
_MOST_SHORT_CONFLICTS = 60
_WORK_TO_FINISH = 6_000
_WORK_TO_LIGHTEN = 20_000
_WORK_FOR_RIVALS = 15_000
_RIVALS = 16  # networks of the same size, of which the lightest is kept


class Search:
    def __init__(self, inputs: int, targets: Sequence[int], limits: Limits) -> None:
        self.inputs, self.rows = variable_columns(inputs), 1 << inputs
        self.ones = (1 << self.rows) - 1
        self.targets, self.limits, self.work = targets, limits, Work()
        self.is_exhaustive = True  # until a candidate is passed over
        self.met_limits = False  # whether the limits have ruled anything out
        self._pools: dict[tuple[int, ...], Tables] = {}

    @contextmanager
    def allowing(self, work: float) -> Generator[None]:
        """Leave the block when it has done this much work."""
        self.work = Work(work)
        with suppress(OutOfWork):
            yield

    def hidden(self, draft: Draft) -> int:
        return len(draft.keys() - self.targets)

    def missing(self, draft: Draft) -> list[int]:
        return [target for target in self.targets if target not in draft]

    def with_outputs(self, draft: Draft) -> Draft:
        """Add the outputs that need no further hidden neuron, level by level."""
        while True:
            signals = (*self.inputs, *draft)
            found = {t: fit for t in self.missing(draft) if (fit := self.fit(t, signals))}
            if not found:
                return draft
            draft = draft | found

    def fit(self, target: int, signals: Sequence[int]) -> Fit | None:
        fan_in, weight_sum = self.limits.fan_in, self.limits.weight_sum
        if len(signals) > MOST_SIGNALS:
            self.is_exhaustive = False
            return None
        if len(signals) > fan_in and comb(len(signals), fan_in) <= _MOST_GROUPS:
            groups, undecided = self._undecided(target, signals, fan_in)
            fits = (self.fit(target, group) for group in groups[undecided == 0].tolist())
            return next(filter(None, fits), None)
        self.work.spend(80)
        if next(short_conflicts(target, signals, self.rows), None):
            return None
        program = Program.of(target, signals, self.rows, self.work)
        if program.solve():
            return None
        found = program.least_whole(weight_sum)
        if found and len(found.sources) <= fan_in:
            return found
        self.met_limits = True
        self.is_exhaustive &= not found
        return None

    def finish(self, draft: Draft) -> Draft | None:
        """The lightest of the first few ways to complete `draft` with one hidden neuron."""
        found: list[Draft] = []
        try:
            for ending in islice(self._endings(draft), _RIVALS):
                found.append(ending)
                self.work.left = min(self.work.left, _WORK_FOR_RIVALS)
        except OutOfWork:
            if not found:
                raise
        return min(found, key=_cost, default=None)

    def exhaust(self, draft: Draft, hidden: int, seen: set[frozenset[int]]) -> Draft | None:
        """Try every way to complete `draft` with this many hidden neurons, but no fewer."""
        if hidden == 1:
            return self.finish(draft)
        signals = (*self.inputs, *draft)
        for table in self._distinct(self._pool(signals), signals).tolist():
            if (key := frozenset([*draft, table])) not in seen:
                seen.add(key)
                longer = self._with_hidden(draft, table)
                if longer and (found := self.exhaust(longer, hidden - 1, seen)):
                    return found
        return None

    def beam(self, start: Draft, most_hidden: int, width: int) -> Draft | None:
        """Follow the most promising hidden neurons, fewer of them as the work runs down."""
        drafts, work, plenty = [start], self.work, self.work.left * 0.7
        for _ in range(most_hidden):
            options = []
            for draft in drafts:
                signals, missing = (*self.inputs, *draft), self.missing(draft)
                pool = self._pool(signals)
                work.spend((1500 + len(pool) / 60) * len(missing))
                ranked = most_promising(pool, signals, missing, self.rows)
                options += [(loss, table, draft) for loss, table in ranked]
            # Equal losses mostly come from symmetry, and one of a kind is enough.
            varied = {loss: (draft, table) for loss, table, draft in reversed(options)}
            drafts = []
            for loss in sorted(varied):
                if longer := self._with_hidden(*varied[loss]):
                    if not self.missing(longer):
                        return longer
                    drafts.append(longer)
                if len(drafts) >= (width if work.left > plenty else 1):
                    break
            for draft in drafts:
                with self.allowing(_WORK_TO_FINISH):
                    if found := self.finish(draft):
                        return found
                work.left -= _WORK_TO_FINISH - self.work.left
            self.work = work
        return None

    def lighten(self, draft: Draft) -> Draft:
        """Refit each neuron over all before it, with as few sources as dropping one allows."""
        lighter = dict(draft)
        with self.allowing(_WORK_TO_LIGHTEN):
            for place, table in enumerate(draft):
                signals = [*self.inputs, *islice(draft, place)]
                for dropped in [*draft[table].sources][::-1]:
                    rest = [signal for signal in signals if signal != dropped]
                    if (fit := self.fit(table, rest)) and fit.cost < lighter[table].cost:
                        signals, lighter[table] = rest, fit
        return lighter

    def _with_hidden(self, draft: Draft, table: int) -> Draft | None:
        fit = self.fit(table, (*self.inputs, *draft))
        return fit and self.with_outputs(draft | {table: fit})

    def _endings(self, draft: Draft) -> Iterator[Draft]:
        """Some output is the first to follow the hidden neuron, which must end its conflicts.

        Negating the hidden neuron if need be, the output reads it with a positive weight. Its sum
        over each conflict must then be positive, which soon leaves few candidates or none.
        """
        signals, missing = (*self.inputs, *draft), self.missing(draft)
        if len(signals) >= MOST_SIGNALS:
            self.is_exhaustive = False
            return
        everything, fan_in = self._pool(signals), self.limits.fan_in
        for target in missing if len(missing) > 1 else ():
            # What even the other outputs cannot settle is left to the hidden neuron.
            others = [*signals, *(other for other in missing if other != target)]
            everything, _ = self._ending(everything, self._short_conflicts(target, others))
        for target in missing:
            pool, is_oriented = self._ending(everything, self._short_conflicts(target, signals))
            if len(signals) >= fan_in and comb(len(signals), fan_in - 1) <= _MOST_GROUPS:
                pool = self._deciding(pool, target, signals)
            while len(pool):
                table, pool = int(pool[0]), pool[pool != pool[0]]
                table ^= self.ones * (table & 1)
                if conflict := Program.of(target, (*signals, table), self.rows, self.work).solve():
                    pool, is_oriented = self._ending(pool, [conflict], is_oriented)
                elif self.fit(target, (*signals, table)):
                    longer = self._with_hidden(draft, table)
                    if longer and not self.missing(longer):
                        yield longer

    def _short_conflicts(self, target: int, signals: Sequence[int]) -> Iterator[Conflict]:
        self.work.spend(80)
        return islice(short_conflicts(target, signals, self.rows), _MOST_SHORT_CONFLICTS)

    def _ending(
        self, pool: Tables, conflicts: Iterable[Conflict], is_oriented: bool = False
    ) -> tuple[Tables, bool]:
        """The candidates with positive sums. The first conflict decides which to negate."""
        for conflict in conflicts:
            sums = self._sums(pool, conflict)
            if not is_oriented:
                pool, sums, is_oriented = pool ^ (sums < 0) * np.uint64(self.ones), abs(sums), True
            if not len(pool := pool.compress(sums > 0)):
                break
        return pool, is_oriented

    def _sums(self, pool: Tables, conflict: Conflict) -> Ints:
        masks: dict[int, int] = {}
        for row, share in conflict.items():
            masks[share] = masks.get(share, 0) | 1 << row
        self.work.spend(len(masks) * (5 + len(pool) / 300))
        sums = np.zeros(len(pool), np.int64)
        for share, mask in masks.items():
            sums += np.bitwise_count(pool & np.uint64(mask)) * np.int64(share)
        return sums

    def _undecided(self, target: int, signals: Sequence[int], size: int) -> tuple[Tables, Tables]:
        """Each group of `size` signals, and the rows on which it does not settle `target`."""
        self.met_limits = True
        groups = np.array(list(combinations(signals, size)), np.uint64)
        self.work.spend(50 + len(groups) * (1 + 2**size / 50))
        cells = catalog.minterms(groups, self.rows)
        firing = cells & np.uint64(target)
        return groups, (cells * ((firing != 0) & (firing != cells))).sum(axis=1)

    def _deciding(self, pool: Tables, target: int, signals: Sequence[int]) -> Tables:
        """Where an output's other sources leave it open, it follows the hidden neuron."""
        _, undecided = self._undecided(target, signals, self.limits.fan_in - 1)
        self.work.spend(len(undecided) * (5 + len(pool) / 300))
        differences, kept = pool ^ np.uint64(target), np.zeros(len(pool), np.bool_)
        for rows in undecided:
            wrong = differences & rows
            kept |= (wrong == 0) | (wrong == rows)
        return pool[kept]

    def _distinct(self, pool: Tables, signals: Sequence[int]) -> Tables:
        """Without repeats, negations and what is there already."""
        pool = np.append(np.array([0, *signals], np.uint64), pool)
        pool ^= (pool & np.uint64(1)) * np.uint64(self.ones)
        places = np.sort(np.unique(pool, return_index=True)[1])
        return pool[places[places > len(signals)]]

    def _pool(self, signals: tuple[int, ...]) -> Tables:
        """The candidates for the next hidden neuron."""
        known = len(self.inputs) if len(signals) > len(self.inputs) else 0
        most = _MOST_OVER_NEURONS if known else _MOST_OVER_INPUTS
        weight_sum = catalog.affordable_sum(len(signals), known, self.limits, most)
        self.is_exhaustive &= catalog.is_complete(len(signals), self.limits, weight_sum)
        self.met_limits |= catalog.is_narrowed(len(signals), self.limits)
        if signals not in self._pools:
            pool = catalog.neurons(signals, known, self.rows, self.limits.fan_in, weight_sum)
            self.work.spend(200 + len(pool) / 50)
            self._pools[signals] = np.append(self._pool(self.inputs), pool) if known else pool
        return self._pools[signals]


def _cost(draft: Draft) -> tuple[int, int, int]:
    """Synapses, then weights. Inhibition breaks ties, since a network reads better without it."""
    weights = [weight for fit in draft.values() for weight in fit.weights]
    return len(weights), sum(map(abs, weights)), sum(weight < 0 for weight in weights)
