"""Which input rows to run, in chunks that can be made anywhere, and how to read their outputs."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from logic2neuron.core.arrays import Bits, Floats, counting_rows
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network

type RowCount = int | Literal["all"] | None

LEVEL_BAND = 0.1  # how far from 0 or 1, as a share of the swing, an output still counts as that
BETWEEN = 2
_MOST_SWEPT_INPUTS = 48
# A chunk's synapse visits, some tenths of a second of work, and its fewest rows.
_EXACT_CHUNK, _NUMERIC_CHUNK = (1 << 28, 1 << 10), (1 << 22, 1 << 6)
_USUAL_CELLS, _MOST_CELLS = 1 << 22, 1 << 25  # of inputs and outputs in a chunk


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


def chunk_size(network: Network, activation: str) -> int:
    """Rows enough to outweigh the work in Python, and few enough to stop promptly."""
    from logic2neuron.dynamics.integrators import exact

    visits, fewest = _EXACT_CHUNK if exact.applies(network, activation) else _NUMERIC_CHUNK
    by_time = max(fewest, visits // (len(network.sources) + len(network.signals) + 1))
    ports = len(network.inputs) + len(network.outputs) + 1
    # Python walks the whole source for each chunk, so a wide one may take more memory for it.
    by_memory = max(64, _USUAL_CELLS // ports, min(fewest, _MOST_CELLS // ports))
    return 1 << (min(by_time, by_memory).bit_length() - 1)


def read_levels(levels: Floats) -> Bits:
    """0 or 1 for each level within LEVEL_BAND of that, and otherwise BETWEEN."""
    high = np.abs(levels - 1) <= LEVEL_BAND
    between = ~(high | (np.abs(levels) <= LEVEL_BAND))
    return high.view(np.uint8) + np.uint8(BETWEEN) * between.view(np.uint8)


def final_levels(network: Network, activation: str, gain: float | None, rows: Bits) -> Floats:
    """Integrate one chunk from rest, on one thread."""
    from logic2neuron.dynamics.settling import run_rows

    return run_rows(network, rows, activation, gain).levels


def portable(network: Network) -> Network:
    """The network without hints and caches, but for its switch points, to send with each chunk."""
    lean = replace(network, derivation=None)
    lean.margins  # noqa: B018 - worked out once here, and not again for each chunk
    return lean
