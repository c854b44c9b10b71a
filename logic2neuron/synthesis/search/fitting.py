"""Finding one neuron, over the signals of a window, that meets a goal.

This is a hitting-set search. Each set of literals that fails yields a *demand*: the literals of
which any solution needs one more. Literals here are 2 * slot + negated.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from logic2neuron.core.arrays import Ints
from logic2neuron.runtime.kernels import inlined, routine, wide
from logic2neuron.runtime.records import Int16s, Int32s
from logic2neuron.synthesis.search.graph import (
    MOST_TERMS,
    NONE,
    Form,
    Graph,
    random_below,
)
from logic2neuron.synthesis.search.plan import Plan
from logic2neuron.synthesis.search.simplex import INSEPARABLE, SEPARATED, Program, separate
from logic2neuron.synthesis.search.window import (
    MOST_SLOTS,
    MOST_WINDOW_LEAVES,
    TABLE_PADDING,
    Window,
    table,
)

FITS, NEEDS_MORE, HOPELESS = 0, 1, 2
_MOST_DEMANDS = 63
_DEMANDS_PER_FAILURE = 3
_BRANCHES = 3


class Fitter:
    """Bit d of meets[literal] says that the literal meets demand d.

    A slot is offered to the search while its `appeal` is positive.
    """

    goal: int
    demands: int
    form: Form
    program: Program
    meets: Annotated[Ints, "i8", 2 * MOST_SLOTS]
    demand_sizes: Annotated[Ints, "i8", _MOST_DEMANDS + 1]
    unmet: Annotated[Ints, "i8", MOST_TERMS + 1]
    tries: Annotated[Ints, "i8", MOST_TERMS + 1]
    appeal: Annotated[Int32s, "i4", MOST_SLOTS]
    barred: Annotated[Int32s, "i4", 2 * MOST_SLOTS]
    corner_of_row: Annotated[NDArray[np.uint16], "u2", 1 << MOST_WINDOW_LEAVES]
    row_of_corner: Annotated[Int16s, "i2", 3 << MOST_TERMS]
    firing_below: Annotated[Int16s, "i2", 1 << MOST_TERMS]
    balance: Annotated[NDArray[np.float32], "f4", MOST_SLOTS]


@routine
def aim_at(window: Window, fitter: Fitter, goal: int) -> None:
    """Start afresh on the table `goal`. Demands stay valid until the next call."""
    fitter.goal, fitter.demands = goal, 0
    for literal in range(2 * window.frame[0].slots):
        fitter.meets[literal] = 0


@routine
def complete(graph: Graph, window: Window, fitter: Fitter, most_terms: int, plan: Plan) -> bool:
    """Add literals to `fitter.form` until it meets the goal within the limits, and weigh them."""
    form = fitter.form
    given = form.count
    for _ in range(plan.trials):
        form.count = given
        if not _meet_demands(graph, window, fitter, most_terms, plan.branchings):
            return False
        outcome = weigh(graph, window, fitter, plan.weight_sum)
        if outcome != NEEDS_MORE:
            return outcome == FITS
    return False


@routine
def weigh(graph: Graph, window: Window, fitter: Fitter, weight_sum: int) -> int:
    """Give the literals of `fitter.form` their least weights, or learn why there are none."""
    form, program = fitter.form, fitter.program
    _project(window, fitter)
    graph.state[0].work += (window.frame[0].size >> 1) + (form.count << form.count)
    if _demand_for_disorder(graph, window, fitter):
        return NEEDS_MORE
    program.corner_count = 0
    for corner in range(2 << form.count):
        program.corners[program.corner_count] = corner
        program.corner_count += fitter.row_of_corner[corner] != NONE
    outcome = separate(program, form)
    graph.state[0].work += 300 + 3 * (form.count << form.count)
    if outcome == INSEPARABLE:
        _demand_for_imbalance(graph, window, fitter)
        return NEEDS_MORE
    kept = total = 0
    for term in range(form.count if outcome == SEPARATED else 0):
        form.literals[kept], form.weights[kept] = form.literals[term], form.weights[term]
        total += form.weights[term]
        kept += form.weights[term] > 0
    form.count = kept
    return FITS if outcome == SEPARATED and total <= weight_sum else HOPELESS


@routine
def _project(window: Window, fitter: Fitter) -> None:
    """Find a row of the window for each corner of the form's cube that the goal constrains."""
    form, goal, corners = fitter.form, table(window, fitter.goal), fitter.corner_of_row
    unit = np.uint16(1 << form.count)
    for row in range(len(goal)):
        corners[row] = goal[row] * unit
    for term in range(form.count):
        column, bit = table(window, form.literals[term] >> 1), np.uint16(1 << term)
        flip = np.uint8(-(form.literals[term] & 1) & 255)
        for row in range(len(goal)):
            corners[row] |= bit if column[row] != flip else np.uint16(0)
    rows = fitter.row_of_corner
    for corner in range(2 << form.count):
        rows[corner] = NONE
    for row in range(len(goal)):
        rows[np.uint64(corners[row])] = row


@routine
def _demand_for_disorder(graph: Graph, window: Window, fitter: Fitter) -> bool:
    """Look for a silent row with every true literal of a firing one: no weights can part them."""
    corners, below, rows = 1 << fitter.form.count, fitter.firing_below, fitter.row_of_corner
    for corner in range(corners):
        below[corner] = rows[corners + corner]
    for term in range(fitter.form.count):
        for corner in range(corners):
            below[corner] = max(below[corner], below[corner & ~(1 << term)])
    found, shuffle = 0, random_below(graph, corners)
    for step in range(corners):
        corner = (step * 37 + shuffle) & (corners - 1)
        if rows[corner] != NONE and below[corner] != NONE:
            _demand_for_pair(graph, window, fitter, wide(below[corner]), wide(rows[corner]))
            found += 1
            if found == _DEMANDS_PER_FAILURE:
                break
    return found > 0


@routine
def _demand_for_pair(
    graph: Graph, window: Window, fitter: Fitter, firing: int, silent: int
) -> None:
    """Move the rows together while they still clash: close rows leave few literals to try."""
    frame, corners, count = window.frame[0], fitter.corner_of_row, fitter.form.count
    mask, leaf = (1 << count) - 1, random_below(graph, frame.leaves)
    for _ in range(frame.leaves):
        leaf = leaf + 1 if leaf + 1 < frame.leaves else 0
        bit = 1 << leaf
        # Flipping a leaf in both rows varies the demands that one clash gives.
        for move in range(2) if (firing ^ silent) & bit else range(2, 2 + random_below(graph, 2)):
            high, low = firing ^ (bit if move != 1 else 0), silent ^ (bit if move else 0)
            apart = corners[high] >> count == 1 and corners[low] >> count == 0
            if apart and not corners[high] & ~corners[low] & mask:
                firing, silent = high, low
                break
    stride, tables = frame.size + TABLE_PADDING, window.tables
    for slot in range(frame.slots):
        start = slot * stride
        fitter.balance[slot] = wide(tables[start + firing]) - wide(tables[start + silent])
    _add_demand(graph, window, fitter)


@routine
def _demand_for_imbalance(graph: Graph, window: Window, fitter: Fitter) -> None:
    program, count, slots = fitter.program, fitter.form.count, window.frame[0].slots
    for slot in range(slots):
        fitter.balance[slot] = 0
    for index in range(count + 2):
        corner, times = program.active[index], -program.slopes[index]
        if corner != NONE and times > 0:
            row, signed = fitter.row_of_corner[corner], times if corner >> count else -times
            for slot in range(slots):
                fitter.balance[slot] += signed * table(window, slot)[row]
    _add_demand(graph, window, fitter)


@routine
def _add_demand(graph: Graph, window: Window, fitter: Fitter) -> None:
    """A slot with a positive balance meets the demand, and the negation of a negative one."""
    demand = fitter.demands
    if demand == _MOST_DEMANDS:
        demand = random_below(graph, _MOST_DEMANDS)
    else:
        fitter.demands += 1
    bit, size, meets = 1 << demand, 0, fitter.meets
    for slot in range(window.frame[0].slots):
        positive, negative = fitter.balance[slot] > 0.5, fitter.balance[slot] < -0.5
        meets[2 * slot] = meets[2 * slot] & ~bit | (bit if positive else 0)
        meets[2 * slot + 1] = meets[2 * slot + 1] & ~bit | (bit if negative else 0)
        size += (positive | negative) & (fitter.appeal[slot] > 0)
    fitter.demand_sizes[demand] = size
    graph.state[0].work += 60 + 2 * window.frame[0].slots


@routine
def _meet_demands(graph: Graph, window: Window, fitter: Fitter, most: int, budget: int) -> bool:
    """Depth-first search for literals that meet every demand, likeliest first.

    `barred` holds one more than the depth at which a literal was ruled out.
    """
    form, barred, literals = fitter.form, fitter.barred, 2 * window.frame[0].slots
    given, unmet = form.count, (1 << fitter.demands) - 1
    for literal in range(literals):
        barred[literal] = 0 if fitter.appeal[literal >> 1] > 0 else NONE
    for literal in form.literals[:given]:
        unmet &= ~fitter.meets[literal]
        barred[literal ^ 1] = NONE
    depth, fitter.unmet[given], fitter.tries[given] = given, unmet, 0
    while fitter.unmet[depth]:
        choice = NONE
        if depth < most and fitter.tries[depth] < _BRANCHES:
            budget -= 1
            choice = _best_literal(fitter, literals, depth, depth + 1 == most)
            graph.state[0].work += 20 + literals
        if budget < 0 or (choice == NONE and depth == given):
            return False
        if choice == NONE:
            for literal in range(literals):
                barred[literal] = 0 if barred[literal] > depth else barred[literal]
            depth -= 1
            continue
        form.literals[depth], barred[choice] = choice, depth + 1
        barred[choice ^ 1] = barred[choice ^ 1] or depth + 2
        fitter.tries[depth] += 1
        depth += 1
        fitter.unmet[depth] = fitter.unmet[depth - 1] & ~fitter.meets[choice]
        fitter.tries[depth] = 0
    form.count = depth
    return True


@inlined
def _best_literal(fitter: Fitter, literals: int, depth: int, is_last: bool) -> int:
    unmet = needed = fitter.unmet[depth]
    if not is_last:
        smallest, rest = 1 << 30, unmet
        while rest:
            bit = rest & -rest
            rest ^= bit
            if fitter.demand_sizes[_ones(bit - 1)] < smallest:
                smallest, needed = fitter.demand_sizes[_ones(bit - 1)], bit
    best = NONE
    for literal in range(literals):
        meets = fitter.meets[literal]
        score = (16 * _ones(meets & unmet) + fitter.appeal[literal >> 1]) << 12 | literal
        usable = (meets & needed == needed) & (fitter.barred[literal] == 0)
        best = max(best, score if usable else NONE)
    return best & 4095 if best != NONE else NONE


@inlined
def _ones(word: int) -> int:
    """The number of set bits, in the form that LLVM turns into one instruction."""
    bits = np.uint64(word)
    bits -= (bits >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    bits = (bits & pairs) + ((bits >> np.uint64(2)) & pairs)
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(wide((bits * np.uint64(0x0101010101010101)) >> np.uint64(56)))
