"""The tables of all the neurons that could read some signals."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from math import comb

import numpy as np

from logic2neuron.core.arrays import Ints, counting_rows
from logic2neuron.core.evaluation import variable_columns
from logic2neuron.synthesis.lowering import Limits
from logic2neuron.synthesis.separation import Tables, unpack

# For each fan-in, the largest weight and weight sum that are tried. Up to five inputs they give
# the known numbers of threshold functions, which are 14, 104, 1,882 and 94,572, and so give all.
_RANGES = {2: (1, 2), 3: (2, 4), 4: (3, 8), 5: (5, 16), 6: (6, 11)}
_WIDEST_COMPLETE = 5
OCTET_BITS = unpack(range(256), 8)


def is_complete(signals: int, limits: Limits, weight_sum: int) -> bool:
    """Whether the neurons up to `weight_sum` have every table that one within `limits` has."""
    widest = min(signals, limits.fan_in)
    if widest <= _WIDEST_COMPLETE:
        return weight_sum >= min(limits.weight_sum, _RANGES[widest][1])
    return widest in _RANGES and limits.weight_sum <= min(weight_sum, _RANGES[widest][1])


def is_narrowed(signals: int, limits: Limits) -> bool:
    """Whether `limits` take any table from those that `neurons` can give."""
    return limits.fan_in < signals or limits.weight_sum < _RANGES[min(signals, _WIDEST_COMPLETE)][1]


@cache
def affordable_sum(signals: int, known: int, limits: Limits, most_tables: int) -> int:
    """The largest weight sum at which `neurons` gives at most `most_tables`."""
    largest = min(limits.weight_sum, _RANGES[_WIDEST_COMPLETE][1])
    for weight_sum in range(3, largest + 1):
        tables = sum(
            (comb(signals, size) - comb(known, size)) * len(_rising(size, weight_sum)) << size - 1
            for size in _sizes(signals, limits.fan_in, weight_sum)
        )
        if tables > most_tables:
            return weight_sum - 1
    return largest


def neurons(signals: Sequence[int], known: int, rows: int, fan_in: int, weight_sum: int) -> Tables:
    """Each neuron or its negation, narrowest first, less those within the `known` first signals."""
    found = [np.zeros(0, np.uint64)]
    for size in _sizes(len(signals), fan_in, weight_sum):
        chosen = [c for c in combinations(range(len(signals)), size) if c[-1] >= known]
        if not chosen:
            continue
        cells = minterms(np.array(signals, np.uint64)[chosen], rows)
        shapes = _signed(size, min(weight_sum, _RANGES[size][1])).view(np.uint8).reshape(-1, 8)
        tables = np.zeros((len(chosen), len(shapes)), np.uint64)
        for first in range(0, 1 << size, 8):
            part = cells[:, first : first + 8]
            unions = part @ OCTET_BITS[: 1 << part.shape[1], : part.shape[1]].T
            tables |= unions.take(shapes[:, first // 8], axis=1)
        found.append(tables.T.ravel())
    return np.concatenate(found)


def minterms(groups: Tables, rows: int) -> Tables:
    """For each group of signals, the rows on which it takes each of its values."""
    cells = np.full((len(groups), 1), (1 << rows) - 1, np.uint64)
    for signal in groups.T[::-1, :, None]:
        cells = np.concatenate([cells & ~signal, cells & signal], axis=1)
    return cells


def _sizes(signals: int, fan_in: int, weight_sum: int) -> range:
    return range(2, min(signals, fan_in, weight_sum, max(_RANGES)) + 1)


def _negate_input(tables: Tables, size: int, index: int) -> Tables:
    high, shift = np.uint64(variable_columns(size)[index]), np.uint64(1 << size - 1 - index)
    swapped: Tables = np.bitwise_or((tables & high) >> shift, (tables & ~high) << shift)
    return swapped


@cache
def _all_rising(size: int) -> tuple[Tables, Ints]:
    """The functions of positive weights that need all their inputs, by least weight sum."""
    largest, most_sum = _RANGES[size]
    weights = np.indices((largest,) * size, np.int8).reshape(size, -1).T + 1
    totals = weights.sum(axis=1)
    order = np.argsort(totals, kind="stable")[: np.count_nonzero(totals <= most_sum)]
    drives = weights[order] @ counting_rows(size).T.astype(np.int8)
    fires = drives[:, None] > np.arange(most_sum, dtype=np.int8)[:, None]
    packed = np.packbits(fires, axis=2, bitorder="little")
    tables = packed.view(f"<u{packed.shape[2]}").ravel().astype(np.uint64)
    places = np.sort(np.unique(tables, return_index=True)[1])
    for index in range(size):
        places = places[_negate_input(tables[places], size, index) != tables[places]]
    return tables[places], totals[order][places // most_sum]


def _rising(size: int, weight_sum: int) -> Tables:
    tables, totals = _all_rising(size)
    return tables[: np.searchsorted(totals, weight_sum, side="right")]


@cache
def _signed(size: int, weight_sum: int) -> Tables:
    """The first weight stays positive, since negating them all only gives the negations."""
    tables = _rising(size, weight_sum)[:, None]
    for index in range(size - 1, 0, -1):
        tables = np.concatenate([tables, _negate_input(tables, size, index)], axis=1)
    return tables.ravel().astype("<u8")
