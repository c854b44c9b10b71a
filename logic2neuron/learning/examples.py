"""The rows to learn from: given as arrays, listed in a table, or drawn from a function."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from logic2neuron.core.arrays import Bits, Flags, Ints, as_rows, counting_rows
from logic2neuron.core.circuit import Circuit, Kind
from logic2neuron.core.errors import InputError
from logic2neuron.core.evaluation import evaluate
from logic2neuron.readers.networks.assembly import numbered

_MOST_ENUMERATED_INPUTS = 16
_MOST_SEARCHED_INPUTS = 24  # for the rows of a table with gaps
_SAMPLED_ROWS = 8192


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows of inputs and the outputs that they should give, for `train`.

    `Examples.of(rows, targets, inputs, outputs)` makes them from two arrays of 0 and 1. The names
    of the inputs and outputs are optional.
    """

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    rows: Bits
    targets: Bits  # rows x outputs
    cares: Flags  # rows x outputs: false where either value will do
    is_partial: bool = True  # whether the function is known on these rows alone

    @classmethod
    def of(
        cls,
        rows: ArrayLike,
        targets: ArrayLike,
        inputs: Sequence[str] | None = None,
        outputs: Sequence[str] | None = None,
    ) -> Self:
        """From 0/1 arrays of rows x inputs and rows x outputs. Images are flattened."""
        given, wanted = np.asarray(rows), np.asarray(targets)
        if (
            given.ndim < 2
            or not given.size
            or not wanted.size
            or wanted.shape[:1] != given.shape[:1]
        ):
            raise InputError(
                f"rows of shape {given.shape} and targets {wanted.shape} do not pair up"
            )
        given, wanted = given.reshape(len(given), -1), wanted.reshape(len(given), -1)
        names = tuple(inputs or numbered("x", given.shape[1]))
        results = tuple(outputs or numbered("y", wanted.shape[1]))
        if len(set(names)) < len(names) or len(set(results)) < len(results):
            raise InputError("every input and every output needs a name of its own")
        bits = as_rows(given, len(names)), as_rows(wanted, len(results))
        return cls(names, results, *bits, np.ones(wanted.shape, np.bool_))

    def take(self, chosen: Ints | Flags) -> Self:
        parts = self.rows[chosen], self.targets[chosen], self.cares[chosen]
        return replace(self, rows=parts[0], targets=parts[1], cares=parts[2])

    def split(self, share: float, rng: np.random.Generator) -> tuple[Self, Self]:
        """Rows to train on, and `share` held out. Repeats of a row stay on one side."""
        kinds = np.unique(np.packbits(self.rows, axis=1), axis=0, return_inverse=True)[1].ravel()
        count = int(kinds.max()) + 1
        is_held = rng.permutation(count)[kinds] < min(count - 1, np.ceil(share * count))
        return self.take(~is_held), self.take(is_held)

    def right(self, found: Bits | Flags) -> int:
        """On how many rows all of the outputs `found` are right."""
        return int(((found == self.targets) | ~self.cares).all(axis=1).sum())


def examples_of(circuit: Circuit, rng: np.random.Generator) -> Examples:
    """Every row that matters, or of a wide function a sample."""
    width = len(circuit.inputs)
    rows, is_table = _listed_rows(circuit), bool(circuit.dont_cares.all())
    if rows is None and width <= (_MOST_SEARCHED_INPUTS if is_table else _MOST_ENUMERATED_INPUTS):
        rows = counting_rows(width)
    if is_sample := rows is None:
        rows = rng.integers(2, size=(_SAMPLED_ROWS, width), dtype=np.uint8)
    assert rows is not None
    both = evaluate(circuit, rows, np.append(circuit.output_literals, circuit.dont_cares))
    targets, free = np.hsplit(both, 2)
    matters = np.flatnonzero(~free.all(axis=1))
    if not len(matters):
        raise InputError("no row was found on which an output is given; list whole rows")
    is_partial = not is_sample and len(matters) < 1 << width
    found = Examples(circuit.inputs, circuit.outputs, rows, targets, free == 0, is_partial)
    return found.take(matters)


def _listed_rows(circuit: Circuit) -> Bits | None:
    """The rows of a sparse table, which is read as an OR of one AND for each."""
    gates = {2 * gate.node: gate for gate in circuit.gates()}
    products: dict[int, None] = {}
    for care in (circuit.dont_cares ^ 1).tolist():
        is_union = care in gates and gates[care].kind is Kind.OR
        products |= dict.fromkeys(gates[care].literals if is_union else [care])
    rows = []
    for literal in products:
        if literal not in gates or gates[literal].kind is not Kind.AND:
            return None
        literals = np.array(gates[literal].literals)
        if not np.array_equal(literals >> 1, np.arange(1, circuit.first_gate)):
            return None
        rows.append(1 - (literals & 1))
    return np.array(rows, np.uint8)
