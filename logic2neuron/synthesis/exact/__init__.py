"""Synthesis of small logic from its truth table, with a lower bound and no compiled kernel."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import FALSE, TRUE, Circuit
from logic2neuron.core.evaluation import evaluate, pack_columns, variable_columns
from logic2neuron.core.minimality import Contradiction
from logic2neuron.synthesis.exact.search import Draft, Search
from logic2neuron.synthesis.lowering import Limits
from logic2neuron.synthesis.separation import (
    MOST_INPUTS as MOST_INPUTS,
    Conflict,
    Program,
    short_conflicts,
)
from logic2neuron.synthesis.work import Work

MOST_NEURONS = 12
_MOST_OUTPUTS = 16
_NO_LIMITS = Limits(1 << 30, 1 << 30)
_WORK = 50_000  # for each stage of the search
_WORK_TO_DEEPEN = 1_000_000  # about what it costs to load the compiled search instead
_LEAST_GROWTH = 10  # of the work from one more hidden neuron, so a hopeless round is not begun
_BEAM_WIDTH = 3
_MOST_INPUTS_TO_DEEPEN = 5


class Found(NamedTuple):
    circuit: Circuit | None  # None if no network turned up
    fewest: int  # no network within the limits has fewer neurons
    fewest_of_any_weights: int
    contradiction: Contradiction | None


def is_small(circuit: Circuit) -> bool:
    return len(circuit.inputs) <= MOST_INPUTS and len(circuit.outputs) <= _MOST_OUTPUTS


def are_tight(limits: Limits, inputs: int) -> bool:
    """Whether they rule out the wide, heavy neurons that make networks of few neurons."""
    return limits.fan_in < 2 * inputs or limits.weight_sum < 4 * inputs


def synthesize_small(circuit: Circuit, limits: Limits, aim: str, effort: int) -> Found:
    """Don't-cares keep the values that the circuit gives them."""
    used, tables = tabulate(circuit)
    inputs, ones = variable_columns(len(used)), (1 << (1 << len(used))) - 1
    # Negation is free, except that an output needs a neuron of its own unless it is an input.
    targets: list[int] = []
    for table in tables:
        if {table, table ^ ones}.isdisjoint([0, *inputs, *targets]):
            targets.append(table)
    ports = len(set(tables) - set(inputs))
    search = Search(len(used), targets, limits)
    draft, hidden = _fewest_hidden(search, effort)
    unlimited = _fewest_hidden_of_any_weights(search, hidden)
    if draft and aim == "neurons":
        draft = search.lighten(draft)
    return Found(
        None if draft is None else build(circuit, used, tables, draft),
        ports + hidden,
        ports + unlimited,
        _contradiction(circuit, used, tables) if targets else None,
    )


def tabulate(circuit: Circuit) -> tuple[list[int], list[int]]:
    """The inputs that matter, and each output's table over them."""
    count = len(circuit.inputs)
    cube = evaluate(circuit, counting_rows(count)).reshape((2,) * count + (len(circuit.outputs),))
    used = [axis for axis in range(count) if np.diff(cube, axis=axis).any()]
    kept = cube[tuple(slice(None) if axis in used else 0 for axis in range(count))]
    return used, pack_columns(kept.reshape(1 << len(used), len(circuit.outputs)))


def build(source: Circuit, used: Sequence[int], tables: Sequence[int], draft: Draft) -> Circuit:
    builder, ones = CircuitBuilder(source.inputs), (1 << (1 << len(used))) - 1
    literals = {0: FALSE, ones: TRUE}
    for index, table in zip(used, variable_columns(len(used)), strict=True):
        literals[table] = builder.input_literals[index]
    for table, fit in draft.items():
        literals[table] = builder.at_least(
            fit.bound, [*map(literals.__getitem__, fit.sources)], fit.weights
        )
    outputs = [literals[t] if t in literals else literals[t ^ ones] ^ 1 for t in tables]
    return builder.finish_like(source, outputs)


def _fewest_hidden(search: Search, effort: int) -> tuple[Draft | None, int]:
    """The best network found, and how many hidden neurons any network is proved to need."""
    more = 2 ** max(effort - 3, 0)
    with search.allowing(4 * _WORK * more):
        start = search.with_outputs({})
    if search.work.left < 0:
        return None, 0
    if not search.missing(start):
        return start, 0
    best, needed = _deepen(search, start, 1, 1, _WORK * more) if search.is_exhaustive else (None, 0)
    tight = are_tight(search.limits, len(search.inputs))
    if best is None:
        with search.allowing((2 if tight else 8) * _WORK * more):
            best = search.beam(start, MOST_NEURONS - len(search.targets), _BEAM_WIDTH * more)
    if needed == 2 and len(search.inputs) <= _MOST_INPUTS_TO_DEEPEN:
        in_reach = tight or (
            len(search.inputs) < _MOST_INPUTS_TO_DEEPEN and len(search.targets) == 1
        )
        work = _WORK_TO_DEEPEN * 2.0 ** (effort - 3) if in_reach else _WORK * (more - 1)
        most = search.hidden(best) - 1 if best else MOST_NEURONS
        smaller, needed = _deepen(search, start, needed, most, work)
        best = smaller or best
    return best, needed


def _deepen(
    search: Search, start: Draft, needed: int, most: int, work: float
) -> tuple[Draft | None, int]:
    """Try ever more hidden neurons, from the number that is known to be needed."""
    search.is_exhaustive = True
    with search.allowing(work):
        while needed <= most and search.is_exhaustive:
            if found := search.exhaust(start, needed, set()):
                return found, needed
            needed += search.is_exhaustive
            if work - search.work.left > work / _LEAST_GROWTH:
                break
    return None, needed


def _fewest_hidden_of_any_weights(limited: Search, at_most: int) -> int:
    """Only the first two rounds are within reach when nothing limits the candidates."""
    if not at_most or not limited.met_limits:
        return at_most
    search = Search(len(limited.inputs), limited.targets, _NO_LIMITS)
    with search.allowing(_WORK):
        if search.missing(start := search.with_outputs({})) and search.is_exhaustive:
            return _deepen(search, start, 1, min(at_most - 1, 1), _WORK)[1]
    return 0


def _contradiction(circuit: Circuit, used: list[int], tables: list[int]) -> Contradiction | None:
    """It uses no row on which the output is free, so it holds however those are filled."""
    rows = np.zeros((1 << len(used), len(circuit.inputs)), np.uint8)
    rows[:, used] = counting_rows(len(used))
    free = evaluate(circuit, rows, circuit.dont_cares).T

    def side(conflict: Conflict, sign: int) -> tuple[tuple[int, ...], ...]:
        repeated = [row for row in sorted(conflict) for _ in range(sign * conflict[row])]
        return tuple(map(tuple, rows[repeated].tolist()))

    for name, table, is_free in zip(circuit.outputs, tables, free, strict=True):
        problem = table, variable_columns(len(used)), len(rows)
        if any_conflict := Program.of(*problem, Work()).solve():
            for conflict in chain(short_conflicts(*problem), [any_conflict]):
                if not is_free[list(conflict)].any():
                    return Contradiction(name, side(conflict, 1), side(conflict, -1))
    return None
