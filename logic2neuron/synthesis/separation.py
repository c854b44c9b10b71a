"""Whether one neuron computes a table from given signals, decided in exact integer arithmetic.

A table is an integer whose bit r is its value on row r, and there are at most 64 rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import gcd
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logic2neuron.core.arrays import Bits, Ints
from logic2neuron.synthesis.work import Work

type Tables = NDArray[np.uint64]
# Multiples of rows, positive where the target fires, under which each signal adds up to zero.
type Conflict = dict[int, int]

MOST_INPUTS = 6
MOST_SIGNALS = 20  # products of the tableau's determinants stay within 64 bits
_GREEDY_PIVOTS = 60  # then Bland's rule, which cannot cycle
_PIVOT_WORK = 30


class Fit(NamedTuple):
    """A neuron that reads the signals with the tables `sources`."""

    sources: tuple[int, ...]
    weights: tuple[int, ...]
    bound: int

    @property
    def cost(self) -> tuple[int, int]:
        return len(self.sources), sum(map(abs, self.weights))


def unpack(tables: Sequence[int] | Tables, rows: int) -> Bits:
    """Tables x rows."""
    octets = np.ascontiguousarray(tables, "<u8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(octets, axis=1, count=rows, bitorder="little")


@dataclass
class Program:
    """The least sum of weight magnitudes, by the dual simplex method without fractions.

    Each line of `cells`, over `scale`, is a quantity that must not be negative, as a constant and
    multiples of the quantities `held` at zero. The lines are the slack of each row, the positive
    and then the negative parts of the weights and threshold, any branches, and the weight sum.
    """

    target: int
    signals: Sequence[int]
    rows: int
    work: Work
    cells: Ints
    held: list[int]
    scale: int = 1

    @classmethod
    def of(cls, target: int, signals: Sequence[int], rows: int, work: Work) -> Program:
        work.spend(2 * _PIVOT_WORK)
        bits = unpack([*signals, (1 << rows) - 1, target], rows).T.astype(np.int64)
        fires, width = bits[:, -1:], len(signals) + 1
        cells = np.zeros((rows + 2 * width + 1, 2 * width + 1), np.int64)
        cells[:rows, :1] = fires - 1
        cells[:rows, 1 : width + 1] = bits[:, :-1] * (2 * fires - 1)
        cells[:rows, width + 1 :] = -cells[:rows, 1 : width + 1]
        np.fill_diagonal(cells[rows:, 1:], 1)
        cells[-1, 1:width] = cells[-1, width + 1 : -1] = 1
        return cls(target, signals, rows, work, cells, list(range(rows, rows + 2 * width)))

    def solve(self) -> Conflict | None:
        """Reach the least real weights, or else return the rows that rule out all weights."""
        pivots = 0
        while True:
            cells, pivots = self.cells, pivots + 1
            values = cells[:-1, 0]
            line = int(values.argmin() if pivots < _GREEDY_PIVOTS else (values < 0).argmax())
            (value, *rates), (_, *costs) = cells[line].tolist(), cells[-1].tolist()
            if value >= 0:
                return None
            options = [(costs[j] / x, self.held[j], j) for j, x in enumerate(rates) if x > 0]
            if not options:
                return self._conflict(line, rates)
            self.work.spend(_PIVOT_WORK)
            chosen = min(options)[2]
            column = cells[:, chosen + 1]
            self.cells = (rates[chosen] * cells - column[:, None] * cells[line]) // self.scale
            self.cells[:, chosen + 1] = column
            self.scale, self.held[chosen] = rates[chosen], line

    def least_whole(self, most_sum: int) -> Fit | None:
        """The least integer weights, by branch and bound. None if all exceed `most_sum`."""
        best, pending, width = None, [self], len(self.signals) + 1
        while pending:
            node = pending.pop()
            if node.solve() is not None or int(node.cells[-1, 0]) > most_sum * node.scale:
                continue
            parts = node.cells[self.rows : self.rows + 2 * width, 0].tolist()
            split = [j for j, x in enumerate(parts) if x % node.scale and (j + 1) % width]
            if split:
                pending += node._branches(self.rows + split[0])
                continue
            *weights, bias = ((parts[j] - parts[width + j]) // node.scale for j in range(width))
            sources = tuple(s for s, weight in zip(self.signals, weights, strict=True) if weight)
            best = Fit(sources, tuple(filter(None, weights)), -bias)
            most_sum = best.cost[1] - 1
        return best

    def _branches(self, line: int) -> list[Program]:
        above, below = self.cells[line].copy(), -self.cells[line]
        above[0], below[0] = above[0] % self.scale - self.scale, -(above[0] % self.scale)
        return [
            replace(self, cells=np.insert(self.cells, -1, extra, axis=0), held=self.held.copy())
            for extra in (below, above)
        ]

    def _conflict(self, line: int, rates: list[int]) -> Conflict:
        shares = {line: self.scale} | {h: -x for h, x in zip(self.held, rates, strict=True) if x}
        unit = gcd(*shares.values())
        return {
            row: share // unit if self.target >> row & 1 else -share // unit
            for row, share in shares.items()
        }


def short_conflicts(target: int, signals: Sequence[int], rows: int) -> Iterator[Conflict]:
    """Two rows against two, found with no program. The rows with the fewest ones come first."""
    bits = unpack([target, *signals], rows)
    # In base 3 nothing carries, so equal sums mean that each signal adds up alike.
    codes = (3 ** np.arange(len(signals))[::-1] + 3 ** len(signals)) @ bits[1:]
    silent, firing = (np.flatnonzero(bits[0] == value) for value in (0, 1))
    low, high = ((codes[side, None] + codes[side]).ravel() for side in (silent, firing))
    _, lows, highs = np.intersect1d(low, high, return_indices=True)
    for one, other in zip(lows.tolist(), highs.tolist(), strict=True):
        conflict: Conflict = {}
        for side, place, share in (silent, one, -1), (firing, other, 1):
            for row in side[[*divmod(place, len(side))]].tolist():
                conflict[row] = conflict.get(row, 0) + share
        yield conflict
