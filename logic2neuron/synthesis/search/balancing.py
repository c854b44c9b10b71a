"""Making late neurons earlier: by refitting, or as a sum of products that favours late leaves."""

from typing import Annotated

from logic2neuron.core.arrays import Bits, Ints
from logic2neuron.runtime.kernels import inlined, kernel, routine, wide
from logic2neuron.runtime.records import Int32s, Records
from logic2neuron.synthesis.search.fitting import aim_at
from logic2neuron.synthesis.search.graph import (
    NONE,
    Graph,
    add_neuron,
    earliest_level,
    inline_buffers,
    log_is_full,
    random_below,
    terms,
)
from logic2neuron.synthesis.search.moves import Bench, commit, refit, refit_with_helper
from logic2neuron.synthesis.search.window import (
    GOAL,
    HELPER_GOAL,
    MOST_WINDOW_LEAVES,
    OFF,
    ON,
    PLAIN,
    Frame,
    Window,
    clear,
    open_window,
    table,
)

_MOST_CUBES = 40
_NEVER = 1 << 30
_LITERAL = (1 << 32) - 1


class Cover:
    """A cube holds the rows that equal `values` on the leaves in `masks`.

    A branch of a tree is level << 32 | literal, so that sorting puts early ones first.
    """

    count: int
    masks: Annotated[Ints, "i8", _MOST_CUBES]
    values: Annotated[Ints, "i8", _MOST_CUBES]
    products: Annotated[Ints, "i8", _MOST_CUBES]
    leaves: Annotated[Ints, "i8", MOST_WINDOW_LEAVES]
    factors: Annotated[Ints, "i8", MOST_WINDOW_LEAVES]


@kernel
def hurry(
    graph: Graph, window: Window, benches: Records[Bench], order: Int32s, covers: Records[Cover]
) -> int:
    """Like `sweep`, but lowers the level of each neuron that is later than it is due."""
    bench = benches[0]
    for visited in range(len(order)):
        node = wide(order[visited])
        record = graph.nodes[node]
        if log_is_full(graph, node):
            return visited
        if record.refs:
            inline_buffers(graph, node)
            record.level = earliest_level(graph, node)
            for _ in range(bench.plan.refits):
                if record.count > 1 and record.level > max(record.due, 1):
                    _try_window(graph, window, bench, covers, node)
    return len(order)


@routine
def _try_window(
    graph: Graph, window: Window, bench: Bench, covers: Records[Cover], node: int
) -> None:
    if not open_window(graph, window, node, bench.plan):
        return
    latest = NONE
    for term in terms(graph, node):
        if graph.nodes[term.literal >> 1].level + 1 == graph.nodes[node].level:
            latest = term.literal >> 1
    graph.nodes[node].level -= 1
    aim_at(window, bench.fitter, GOAL)
    done = refit(graph, window, bench, node, latest) or refit(graph, window, bench, node, latest)
    for _ in range(bench.plan.helper_refits):
        done = done or refit_with_helper(graph, window, bench, node, latest)
    if not done:
        _balance(graph, window, bench, covers, node)
    graph.nodes[node].level = earliest_level(graph, node)


@routine
def _balance(graph: Graph, window: Window, bench: Bench, covers: Records[Cover], node: int) -> None:
    frame, form, best, least = window.frame[0], bench.top, NONE, _NEVER
    for leaf in range(frame.leaves):
        if frame.standing[leaf] != PLAIN:
            return
    for value in range(2):
        if _find_cover(graph, window, covers[value], value, bench.plan.cubes):
            level = _sum_of_products(graph, frame, bench, covers[value], False) >> 32
            if level <= graph.nodes[node].level and level * 64 + covers[value].count < least:
                best, least = value, level * 64 + covers[value].count
    if best != NONE and graph.state[0].spares > covers[best].count * (frame.leaves + 1):
        root = _sum_of_products(graph, frame, bench, covers[best], True)
        form.count = form.bound = form.weights[0] = 1
        form.literals[0] = root & _LITERAL ^ (best != ON)
        commit(graph, window, node, form)


@routine
def _find_cover(graph: Graph, window: Window, cover: Cover, value: int, most: int) -> bool:
    """Prime, irredundant cubes for the rows whose goal is `value`, dropping late leaves first."""
    frame, leaves = window.frame[0], cover.leaves[: window.frame[0].leaves]
    goal, times = (
        table(window, GOAL)[: 1 << frame.leaves],
        table(window, HELPER_GOAL)[: 1 << frame.leaves],
    )
    for leaf in range(frame.leaves):
        lateness = 4 * graph.nodes[frame.nodes[leaf]].level + random_below(graph, 4)
        leaves[leaf] = -lateness << 8 | leaf
    _sort(leaves)
    clear(times)
    cover.count = 0
    for row in range(len(goal)):
        if goal[row] == value and not times[row]:
            mask = (1 << frame.leaves) - 1
            for key in leaves:
                bit = 1 << (key & 255)
                mask ^= 0 if _meets(goal, mask, row ^ bit, ON + OFF - value) else bit
            graph.state[0].work += frame.leaves * (8 + (frame.size >> 5))
            if cover.count == _MOST_CUBES or not mask:
                return False
            cover.masks[cover.count], cover.values[cover.count] = mask, row
            cover.count += 1
            _count_rows(times, mask, row, 1)
    kept = 0
    for cube in range(cover.count):
        mask, row = cover.masks[cube], cover.values[cube]
        if _is_needed(goal, times, mask, row, value):
            cover.masks[kept], cover.values[kept] = mask, row
            kept += 1
        else:
            _count_rows(times, mask, row, -1)
    cover.count = kept
    return 0 < kept <= most


@inlined
def _next_row(row: int, mask: int) -> int:
    """The rows of a cube in turn. After its last comes one beyond the table."""
    return ((row | mask) + 1) & ~mask | row & mask


@routine
def _meets(goal: Bits, mask: int, values: int, value: int) -> bool:
    row = values & mask
    while row < len(goal) and goal[row] != value:
        row = _next_row(row, mask)
    return row < len(goal)


@routine
def _is_needed(goal: Bits, times: Bits, mask: int, values: int, value: int) -> bool:
    row = values & mask
    while row < len(goal) and (goal[row] != value or times[row] != 1):
        row = _next_row(row, mask)
    return row < len(goal)


@routine
def _count_rows(times: Bits, mask: int, values: int, step: int) -> None:
    row = values & mask
    while row < len(times):
        times[row] += step
        row = _next_row(row, mask)


@routine
def _sum_of_products(graph: Graph, frame: Frame, bench: Bench, cover: Cover, build: bool) -> int:
    """The branch for the whole cover. Its literal means something only if asked to `build`.

    A neuron can take in one product beside the sum of the others, which spares that one a level.
    """
    fan_in, form, last, arrival = bench.plan.fan_in, bench.top, 0, NONE
    for cube in range(cover.count):
        count = _list_factors(graph, frame, cover, cube)
        level = _join(graph, bench, cover.factors[:count], 1, False) >> 32
        if level * 16 - count > arrival:
            last, arrival = cube, level * 16 - count
    best_room, least = 0, _NEVER
    for room in range(fan_in):
        level = _top_neuron(graph, frame, bench, cover, last, room, False) >> 32
        if level < least and room * (fan_in - room + 1) <= bench.plan.weight_sum:
            best_room, least = room, level
    if not build:
        return least << 32
    branch = _top_neuron(graph, frame, bench, cover, last, best_room, build)
    return branch | 2 * add_neuron(graph, form) if best_room else branch


@routine
def _top_neuron(
    graph: Graph, frame: Frame, bench: Bench, cover: Cover, last: int, room: int, build: bool
) -> int:
    """With `room` for that many factors of the cube `last`, the top is left in `bench.top`."""
    form, sums = bench.top, 0
    for cube in range(cover.count):
        if cube != last or not room:
            count = _list_factors(graph, frame, cover, cube)
            cover.products[sums] = _join(graph, bench, cover.factors[:count], 1, build) ^ 1
            sums += 1
    if not room:
        return _join(graph, bench, cover.products[:sums], 1, build) ^ 1
    count, sum_room = _list_factors(graph, frame, cover, last), bench.plan.fan_in - room
    latest = _join(graph, bench, cover.factors[:count], room, build)
    if sums:
        latest = max(latest, _join(graph, bench, cover.products[:sums], sum_room, build))
    form.count, form.bound = 0, min(count, room)
    for branch in cover.factors[count - form.bound : count]:
        form.literals[form.count], form.weights[form.count] = branch & _LITERAL, 1
        form.count += 1
    for branch in cover.products[max(0, sums - sum_room) : sums]:
        form.literals[form.count], form.weights[form.count] = branch & _LITERAL ^ 1, form.bound
        form.count += 1
    return ((latest >> 32) + 1) << 32


@routine
def _list_factors(graph: Graph, frame: Frame, cover: Cover, cube: int) -> int:
    count = 0
    for leaf in range(frame.leaves):
        if cover.masks[cube] >> leaf & 1:
            node, negated = wide(frame.nodes[leaf]), ~cover.values[cube] >> leaf & 1
            cover.factors[count] = wide(graph.nodes[node].level) << 32 | 2 * node + negated
            count += 1
    return count


@routine
def _join(graph: Graph, bench: Bench, branches: Ints, left: int, build: bool) -> int:
    """AND the earliest branches, as Huffman would, until `left` remain. Gives the latest."""
    form, fan_in, first = bench.top, bench.plan.fan_in, 0
    form.count = (len(branches) - left - 1) % (fan_in - 1) + 2
    _sort(branches)
    while first + left < len(branches):
        for term in range(form.count):
            form.literals[term], form.weights[term] = branches[first + term] & _LITERAL, 1
        form.bound = form.count
        first += form.count - 1
        literal = 2 * add_neuron(graph, form) if build else 0
        branches[first] = ((branches[first] >> 32) + 1) << 32 | literal
        form.count = fan_in
        _sort(branches[first:])
    return int(branches[-1])


@routine
def _sort(keys: Ints) -> None:
    for end in range(1, len(keys)):
        key, place = keys[end], end
        while place and keys[place - 1] > key:
            keys[place] = keys[place - 1]
            place -= 1
        keys[place] = key


@kernel
def set_deadlines(graph: Graph, order: Int32s, depth: int) -> None:
    """Give each node the latest level at which every output is still ready by level `depth`."""
    nodes = graph.nodes
    for node in range(len(nodes)):
        nodes[node].due = depth + 1  # the output buffers
    for node in order[::-1]:
        for term in terms(graph, node):
            nodes[term.literal >> 1].due = min(nodes[term.literal >> 1].due, nodes[node].due - 1)
