"""The times at which a model's inputs jump or bend, so that a simulator steps over no pulse."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from logic2neuron.core.arrays import Floats
from logic2neuron.core.errors import InputError
from logic2neuron.models.system import NUMERIC, Objects, System

type Course = Callable[[Floats], Floats]  # a value as a function of time alone

_GRID, _MOST_BREAKS = 20_000, 100_000
_RESOLUTION = 1e-11  # of the run
_EARLY = 1e-10  # so that, despite rounding, the step that ends at a break sees the old value

# Which piece of a piecewise function applies.
_PIECE: dict[str, Callable[..., ArrayLike]] = {
    **{operation: NUMERIC[operation] for operation in (">", ">=", "<", "<=", "floor")},
    "abs": np.signbit,
    "max": np.greater,
    "min": np.greater,
    "mod": np.floor_divide,
}


def breakpoints(system: System, stop: float) -> Floats:
    """Each function is searched on both sides of the breaks of those within it."""
    times, breaks = np.linspace(0, stop, _GRID), set[float]()

    def apply(operation: str, *operands: Course | None) -> Course | None:
        nonlocal times
        known = [operand for operand in operands if operand]
        if len(known) < len(operands):
            return None
        if operation in _PIECE:
            before, after = _changes(partial(_at, _PIECE[operation], known), times)
            times = np.union1d(times, [before, after])
            breaks.update(before.tolist())
        return partial(_at, NUMERIC[operation], known)

    def total(weights: Sequence[float], terms: Objects) -> Course | None:
        if not all(terms):
            return None
        return lambda t: sum((w * term(t) for w, term in zip(weights, terms, strict=True)), 0 * t)

    with np.errstate(all="ignore"):
        system.interpret(
            np.array([np.asarray], object),
            np.empty(0, object),
            np.full(len(system.initial), None),
            lambda value: partial(np.full_like, fill_value=value),
            lambda name: lambda *args: np.frompyfunc(partial(apply, name), len(args), 1)(*args),
            total,
        )
    found = np.array(sorted(breaks)) - _EARLY * stop
    return np.asarray(found[(np.diff(found, prepend=0) > _EARLY * stop) & (found > 0)])


def _at(function: Callable[..., ArrayLike], operands: Sequence[Course], times: Floats) -> Floats:
    return np.asarray(function(*(operand(times) for operand in operands)), np.float64)


def _changes(piece: Course, times: Floats) -> tuple[Floats, Floats]:
    """The times just before and just after each change, by bisection."""
    finest, spans = _RESOLUTION * times[-1], np.column_stack([times[:-1], times[1:]])
    while True:
        spans = spans[np.diff(np.nan_to_num(piece(spans)))[:, 0] != 0]
        if len(spans) > _MOST_BREAKS:
            raise InputError(f"an input switches over {_MOST_BREAKS:,} times; choose a shorter run")
        before, after = spans.T
        if not (after - before > finest).any():
            return before, after
        middle = (before + after) / 2
        spans = np.column_stack([np.append(before, middle), np.append(middle, after)])
