"""The least weights that separate two sets of corners of a cube, by the dual simplex method.

The programs have at most 13 variables and number in the millions, so a general solver's set-up
alone would take a hundred times as long as this does.
"""

from typing import Annotated

from logic2neuron.core.arrays import Floats, Ints
from logic2neuron.runtime.kernels import routine
from logic2neuron.runtime.records import Int32s
from logic2neuron.synthesis.search.graph import MOST_TERMS, NONE, Form

SEPARATED, INSEPARABLE, GAVE_UP = 0, 1, 2
_SIZE = MOST_TERMS + 1
_EPSILON = 1e-7
_MOST_PIVOTS = 80


class Program:
    """The unknowns are the weights and then the bound.

    A corner is a bit mask of true terms, plus 2^terms if the neuron must fire there. Row j of
    `edges` is the direction in which the solution moves when constraint `active[j]` is let go;
    NONE stands for "unknown j >= 0".
    """

    corner_count: int
    solution: Annotated[Floats, "f8", _SIZE + 1]
    duals: Annotated[Floats, "f8", _SIZE + 1]
    slopes: Annotated[Floats, "f8", _SIZE + 1]
    edges: Annotated[Floats, "f8", _SIZE * _SIZE]
    sums: Annotated[Floats, "f8", 1 << MOST_TERMS]
    active: Annotated[Ints, "i8", _SIZE + 1]
    corners: Annotated[Int32s, "i4", 1 << MOST_TERMS]


@routine
def separate(program: Program, form: Form) -> int:
    """Set the weights and bound of `form`, whose count is given.

    When INSEPARABLE, the corners `active` taken `-slopes` times each are the proof: firing and
    silent ones balance in number, and no term is true more often among those that fire.
    """
    size = form.count + 1
    for row in range(size):
        program.solution[row], program.active[row] = 0.0, NONE
        program.duals[row] = 1.0 if row < form.count else 0.0
        for column in range(size):
            program.edges[row * _SIZE + column] = 1.0 if row == column else 0.0
    for _ in range(_MOST_PIVOTS):
        corner, shortfall = _most_violated(program, form.count)
        if shortfall < _EPSILON:
            return _round(program, form)
        leaving = NONE
        for row in range(size):
            slope = program.slopes[row]
            if slope > _EPSILON and (
                leaving == NONE
                or program.duals[row] * program.slopes[leaving] < program.duals[leaving] * slope
            ):
                leaving = row
        if leaving == NONE:
            program.active[size], program.slopes[size] = corner, -1.0
            return INSEPARABLE
        _pivot(program, size, leaving, shortfall)
        program.active[leaving] = corner
    return GAVE_UP


@routine
def _most_violated(program: Program, count: int) -> tuple[int, float]:
    """The constraint to bring in and its shortfall; `slopes` is how each edge changes it."""
    solution, sums, edges = program.solution, program.sums, program.edges
    for unknown in range(count + 1):
        if solution[unknown] < -_EPSILON:
            for row in range(count + 1):
                program.slopes[row] = edges[row * _SIZE + unknown]
            return NONE, -solution[unknown]
    sums[0] = -solution[count]
    for term in range(count):
        for corner in range(1 << term):
            sums[corner + (1 << term)] = sums[corner] + solution[term]
    worst, shortfall, mask = 0, 0.0, (1 << count) - 1
    for corner in program.corners[: program.corner_count]:
        excess = sums[corner & mask]
        missing = -excess if corner >> count else excess + 1
        if missing > shortfall:
            worst, shortfall = corner, missing
    for row in range(count + 1):
        slope = -edges[row * _SIZE + count]
        for term in range(count):
            slope += edges[row * _SIZE + term] * (worst >> term & 1)
        program.slopes[row] = slope if worst >> count else -slope
    return worst, shortfall


@routine
def _pivot(program: Program, size: int, leaving: int, shortfall: float) -> None:
    edges, pivot = program.edges, program.slopes[leaving]
    program.duals[leaving] /= pivot
    for column in range(size):
        edges[leaving * _SIZE + column] /= pivot
        program.solution[column] += shortfall * edges[leaving * _SIZE + column]
    for row in range(size):
        slope = program.slopes[row]
        if row != leaving and slope:
            program.duals[row] -= slope * program.duals[leaving]
            for column in range(size):
                edges[row * _SIZE + column] -= slope * edges[leaving * _SIZE + column]


@routine
def _round(program: Program, form: Form) -> int:
    """The optimum is nearly always whole; if it is not, a small multiple of it may be."""
    for scale in range(1, 4):
        error = 0.0
        for term in range(form.count + 1):
            scaled = program.solution[term] * scale
            whole = int(scaled + 0.5)
            error += abs(scaled - whole)
            if term < form.count:
                form.weights[term] = whole
            else:
                form.bound = whole
        if error < 1e-5:
            return SEPARATED
    return GAVE_UP
