"""Two-level tables, as PLA files and truth tables give them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import and_

import numpy as np

from logic2neuron.core.arrays import Bits, Flags, Ints
from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.evaluation import pack_columns
from logic2neuron.readers.text import quoted

# The marks in a table. Among the inputs FREE matches both values; SILENT says nothing.
OFF, ON, FREE, SILENT = range(4)
INVALID = 255


def marks_of(symbols: Bits, meanings: Mapping[str, int]) -> Bits:
    """The mark of each ASCII code, or INVALID."""
    table = np.full(256, INVALID, np.uint8)
    table[list(map(ord, meanings))] = list(meanings.values())
    return table[symbols]


@dataclass(frozen=True, eq=False)
class Cubes:
    inputs: Sequence[str]
    outputs: Sequence[str]
    cubes: Bits  # rows x inputs
    marks: Bits  # rows x outputs

    @cached_property
    def builder(self) -> CircuitBuilder:
        return CircuitBuilder(self.inputs)

    def products(self, chosen: Flags) -> list[int]:
        """The literal of each chosen row's cube. A cube is built once, and only when it is used."""
        rows = np.flatnonzero(chosen)
        for row in rows[self._products[rows] < 0].tolist():
            cube = self.cubes[row]
            columns = np.flatnonzero(cube != FREE)
            self._products[row] = self.builder.all_of((2 * columns + 3 - cube[columns]).tolist())
        return list(self._products[rows].tolist())

    def union(self, output: int, *marks: int) -> int:
        """The literal that is true in the cubes where `output` has one of these marks."""
        return self.builder.any_of(self.products(np.isin(self.marks[:, output], marks)))

    def contradiction(self, line_of: Callable[[int], int]) -> tuple[str, int] | None:
        """If two rows set an output to both values: a message, and the later row."""
        for output, rows in self._clashes():
            first, second = sorted(rows)
            return (
                f"lines {line_of(first)} and {line_of(second)} contradict each other: "
                f"they set {quoted(self.outputs[output])} to 0 and to 1 for the same inputs"
            ), second
        return None

    @cached_property
    def _products(self) -> Ints:
        return np.full(len(self.cubes), -1, np.int64)

    def _clashes(self) -> Iterable[tuple[int, tuple[int, int]]]:
        groups = same_rows(self.cubes)
        for output, column in enumerate(self.marks.T):
            last_on = np.full(len(groups), -1)
            last_on[groups[column == ON]] = np.flatnonzero(column == ON)
            for row in np.flatnonzero((column == OFF) & (last_on[groups] >= 0))[:1].tolist():
                yield output, (row, int(last_on[groups[row]]))
        # A cube with free inputs may meet others too. Bit r of these integers stands for row r.
        allows = [pack_columns((self.cubes != other).view(np.uint8)) for other in (ON, OFF)]
        opposes = [pack_columns((self.marks == other).view(np.uint8)) for other in (ON, OFF)]
        for row in np.flatnonzero((self.cubes == FREE).any(axis=1)).tolist():
            fixed = (allows[v][c] for c, v in enumerate(self.cubes[row].tolist()) if v != FREE)
            met = reduce(and_, fixed, -1)
            for output, mark in enumerate(self.marks[row].tolist()):
                if mark in (OFF, ON) and (others := met & opposes[mark][output]):
                    yield output, (row, others.bit_length() - 1)


def same_rows(table: Bits) -> Ints:
    """For each row, the first row that equals it."""
    first: dict[bytes, int] = {}
    rows = enumerate(map(np.ndarray.tobytes, np.ascontiguousarray(table)))
    return np.array([first.setdefault(row, index) for index, row in rows], np.int64)
