"""Which input rows to run, in chunks that can be made anywhere, and how to read their outputs."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from logic2neuron.core.arrays import Bits, Floats, counting_rows
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network

LEVEL_BAND = 0.1  # how far from 0 or 1, as a share of the swing, an output still counts as that
BETWEEN = 2
_MOST_SWEPT_INPUTS = 48


@dataclass(frozen=True)
class Rows:
    """The whole table in counting order if `count` is 2^width, and otherwise a seeded sample."""

    width: int
    count: int
    chunk_size: int
    seed: int = 0

    @classmethod
    def of(cls, width: int, wanted: int | Literal["all"], chunk_size: int, seed: int = 0) -> Self:
        if wanted != "all" and (not isinstance(wanted, int | np.integer) or wanted < 1):
            raise InputError(f"rows must be 'all' or a number from 1 up, not {wanted!r}")
        if seed < 0:
            raise InputError("the seed must not be negative")
        count = 1 << width if wanted == "all" else min(int(wanted), 1 << width)
        if count > 1 << _MOST_SWEPT_INPUTS:
            raise InputError(
                f"more than 2^{_MOST_SWEPT_INPUTS} rows cannot be run, and this table has "
                f"2^{width}; ask for a sample, or let the proof engine cover every row"
            )
        return cls(width, count, chunk_size, seed)

    @property
    def is_complete(self) -> bool:
        return self.count == 1 << self.width

    @property
    def chunks(self) -> int:
        return -(-self.count // self.chunk_size)

    def chunk(self, number: int) -> Bits:
        start = number * self.chunk_size
        stop = min(start + self.chunk_size, self.count)
        if self.is_complete:
            return counting_rows(self.width, start, stop)
        # Fair coins alone would never set a wide AND, so every other row has a bias of its own.
        generator = np.random.default_rng([self.seed, number])
        bias = np.round(256 * generator.beta(0.5, 0.5, (stop - start, 1))).astype(np.uint16)
        bias[start % 2 :: 2] = 128
        draws = generator.integers(0, 256, (stop - start, self.width), np.uint8)
        return (draws < bias).view(np.uint8)

    def describe(self, done: int | None = None) -> str:
        """What has been covered once the first `done` rows, by default all, have been run."""
        done = self.count if done is None else done
        if not self.is_complete:
            return f"a sample of {done:,} of the 2^{self.width} rows (seed {self.seed})"
        if done < self.count:
            return f"the first {done:,} of {self.count:,} rows"
        return f"all {self.count:,} rows" if self.width else "the only row"


def read_levels(levels: Floats) -> Bits:
    """0 or 1 for each level within LEVEL_BAND of that, and otherwise BETWEEN."""
    high = np.abs(levels - 1) <= LEVEL_BAND
    between = ~(high | (np.abs(levels) <= LEVEL_BAND))
    return high.view(np.uint8) + np.uint8(BETWEEN) * between.view(np.uint8)


def portable(network: Network) -> Network:
    """The network without hints and caches, but for its switch points, to send with each chunk."""
    lean = replace(network, derivation=None)
    lean.margins  # noqa: B018 - worked out once here, and not again for each chunk
    return lean
