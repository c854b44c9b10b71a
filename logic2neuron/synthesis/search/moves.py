"""The two moves of the annealer: refit a neuron alone, or together with a new helper."""

from typing import Annotated

import numpy as np

from logic2neuron.core.arrays import Floats
from logic2neuron.runtime.kernels import inlined, routine, wide
from logic2neuron.synthesis.search.fitting import FITS, Fitter, aim_at, complete, weigh
from logic2neuron.synthesis.search.graph import (
    NONE,
    Form,
    Graph,
    add_neuron,
    define,
    is_neuron,
    random_below,
    terms,
)
from logic2neuron.synthesis.search.plan import DRAWS, Plan
from logic2neuron.synthesis.search.window import (
    FREE,
    GOAL,
    HELPER_GOAL,
    MOST_SLOTS,
    MOST_WEIGHT,
    OFF,
    ON,
    PLAIN,
    SUMS,
    Window,
    accumulate,
    clear,
    compare,
    slot_of,
    table,
)

_LOGARITHMS = np.log(np.arange(1, 257))


class Bench:
    """What one line of search works with."""

    plan: Plan
    allowances: Annotated[Floats, "f8", DRAWS]
    fitter: Fitter
    top: Form
    helper: Form


@routine
def refit(graph: Graph, window: Window, bench: Bench, node: int, shunned: int) -> bool:
    """Try to do without the source `shunned`, reading other signals of the window instead."""
    fitter, plan, form = bench.fitter, bench.plan, bench.fitter.form
    offer(graph, window, bench, shunned, graph.nodes[node].level - 1)
    form.count = 0
    keep_share = 100 if random_below(graph, 100) < plan.keep_share else random_below(graph, 70)
    for term in terms(graph, node):
        slot = slot_of(graph, window, term.literal >> 1)
        if (
            fitter.appeal[slot]
            and form.count < plan.fan_in
            and random_below(graph, 100) < keep_share
        ):
            form.literals[form.count] = 2 * slot + (term.literal & 1)
            form.count += 1
    if not complete(graph, window, fitter, plan.fan_in, plan):
        return False
    to_nodes(window, form)
    bench.helper.count = 0
    if form.count > 1 and not _accept(graph, bench, node, form):
        return False
    commit(graph, window, node, form)
    return True


@routine
def refit_with_helper(graph: Graph, window: Window, bench: Bench, node: int, shunned: int) -> bool:
    """Guess the neuron's other terms; a new helper must then decide the rows that they leave open.

    Any weighted sum settles the rows where it is above that of every silent row, or below that
    of every firing row. The helper matters only in the band between.
    """
    fitter, plan, form, top = bench.fitter, bench.plan, bench.fitter.form, bench.top
    if not graph.state[0].spares or window.frame[0].slots == MOST_SLOTS:
        return False
    offer(graph, window, bench, shunned, graph.nodes[node].level - 1)
    _guess_terms(graph, window, bench, node, shunned)
    if not top.count or not _find_band(graph, window, top):
        return False
    offer(graph, window, bench, shunned, graph.nodes[node].level - 2)
    aim_at(window, fitter, HELPER_GOAL)
    form.count = 0
    if not complete(graph, window, fitter, plan.fan_in, plan) or form.count < 2:
        return False
    helper_slot = window.frame[0].slots
    tabulate(window, form)
    compare(window, helper_slot, form.bound)
    copy_form(form, bench.helper)
    copy_form(top, form)
    form.literals[form.count] = 2 * helper_slot
    form.count += 1
    fitter.goal = GOAL
    if weigh(graph, window, fitter, plan.weight_sum) != FITS or form.count < 2:
        return False
    if form.literals[form.count - 1] != 2 * helper_slot:
        return False
    form.count -= 1
    to_nodes(window, form)
    to_nodes(window, bench.helper)
    if not _accept(graph, bench, node, form):
        return False
    form.literals[form.count] = 2 * add_neuron(graph, bench.helper)
    form.count += 1
    commit(graph, window, node, form)
    return True


@routine
def commit(graph: Graph, window: Window, node: int, form: Form) -> None:
    frame = window.frame[0]
    define(graph, node, form, frame.nodes[: frame.leaves], frame.root_nodes[: frame.roots])


@inlined
def offer(graph: Graph, window: Window, bench: Bench, shunned: int, level: int) -> None:
    """Set each slot's appeal: signals that many neurons read will stay, so they cost least."""
    frame, plan = window.frame[0], bench.plan
    for slot in range(frame.slots):
        node = wide(frame.nodes[slot])
        record, is_input = graph.nodes[node], not is_neuron(graph, node)
        usable = frame.standing[slot] == PLAIN and node != shunned
        usable &= is_input or (record.refs > 0 and record.count > 1)
        usable &= record.level <= level or not plan.keeps_depth
        usable &= slot < frame.leaves or not plan.leaves_only
        lasting = 4 if is_input else min(record.refs, 4)
        appeal = 1 + plan.lasting_appeal * lasting + random_below(graph, plan.appeal_noise)
        bench.fitter.appeal[slot] = appeal if usable else 0
    graph.state[0].work += 4 * frame.slots


@inlined
def to_nodes(window: Window, form: Form) -> None:
    for term in range(form.count):
        literal = form.literals[term]
        form.literals[term] = 2 * window.frame[0].nodes[literal >> 1] + (literal & 1)


@routine
def copy_form(source: Form, target: Form) -> None:
    target.count, target.bound = source.count, source.bound
    for term in range(source.count):
        target.literals[term], target.weights[term] = source.literals[term], source.weights[term]


@routine
def tabulate(window: Window, form: Form) -> None:
    clear(table(window, SUMS))
    for term in range(form.count):
        accumulate(window, form.literals[term], form.weights[term])


@routine
def _guess_terms(graph: Graph, window: Window, bench: Bench, node: int, shunned: int) -> None:
    """Vary the neuron's terms, or take unit weights on signals up to two levels below it."""
    bench.top.count = 0
    afresh = random_below(graph, 100) < bench.plan.afresh_share
    scale, dropped = 1 + random_below(graph, 2), random_below(graph, 2 * graph.nodes[node].count)
    for index, term in enumerate(terms(graph, node)):
        source = term.literal >> 1
        if source != shunned and (random_below(graph, 2) if afresh else index != dropped):
            weight = 1 if afresh else scale * term.weight
            _add_guess(graph, window, bench, wide(term.literal), weight)
        elif is_neuron(graph, source) and (afresh or source == shunned):
            share = 75 if afresh else 100 // (graph.nodes[source].count + 1)
            for below in terms(graph, source):
                if random_below(graph, 100) < share:
                    weight = 1 if afresh else 1 + random_below(graph, scale * term.weight + 1)
                    _add_guess(graph, window, bench, below.literal ^ (term.literal & 1), weight)


@routine
def _add_guess(graph: Graph, window: Window, bench: Bench, literal: int, weight: int) -> None:
    top, slot, total = bench.top, slot_of(graph, window, literal >> 1), weight
    if slot == NONE or not bench.fitter.appeal[slot] or top.count + 1 == bench.plan.fan_in:
        return
    for term in range(top.count):
        total += top.weights[term]
    if total <= MOST_WEIGHT:
        top.literals[top.count], top.weights[top.count] = 2 * slot + (literal & 1), weight
        top.count += 1
        bench.fitter.appeal[slot] = 0


@routine
def _find_band(graph: Graph, window: Window, top: Form) -> bool:
    """Write the helper's goal; False if the guess settles no row."""
    tabulate(window, top)
    sums, goal = table(window, SUMS), table(window, GOAL)
    band, low, high = table(window, HELPER_GOAL), np.uint8(255), np.uint8(0)
    for row in range(len(goal)):
        low = min(low, sums[row] if goal[row] == ON else np.uint8(255))
        high = max(high, sums[row] if goal[row] == OFF else np.uint8(0))
    changed = np.uint8(0)
    for row in range(len(goal)):
        band[row] = goal[row] if (low <= sums[row]) & (sums[row] <= high) else np.uint8(FREE)
        changed = np.uint8(changed | (band[row] ^ goal[row]))
    graph.state[0].work += (top.count + 4) * (4 + (len(goal) >> 7))
    return bool(changed != 0 and low <= high)


@routine
def _accept(graph: Graph, bench: Bench, node: int, form: Form) -> bool:
    """Metropolis' rule on the change in energy if `node` took `form`, and the helper if any."""
    nodes, plan, changed = graph.nodes, bench.plan, graph.stack
    change = _energy(plan, 1, True) if bench.helper.count else 0.0
    for new in (form, bench.helper):
        for literal in new.literals[: new.count]:
            change += _count_reader(graph, plan, literal >> 1, 1)
    taken = added = 0
    dying = node
    while dying != NONE:
        for term in terms(graph, dying):
            changed[added] = term.literal >> 1
            added += 1
        dying = NONE
        while dying == NONE and taken < added:
            source = wide(changed[taken])
            taken += 1
            change += _count_reader(graph, plan, source, -1)
            if not nodes[source].refs and is_neuron(graph, source):
                dying = source
    for source in changed[:added]:
        nodes[source].refs += 1
    for new in (form, bench.helper):
        for literal in new.literals[: new.count]:
            nodes[literal >> 1].refs -= 1
    return bool(change <= bench.allowances[random_below(graph, len(bench.allowances))])


@inlined
def _count_reader(graph: Graph, plan: Plan, node: int, step: int) -> float:
    refs, costs = wide(graph.nodes[node].refs), is_neuron(graph, node)
    graph.nodes[node].refs += step
    return _energy(plan, refs + step, costs) - _energy(plan, refs, costs)


@inlined
def _energy(plan: Plan, readers: int, costs: bool) -> float:
    """A neuron costs 1, and more as it gains readers, so that seldom-read ones tend to vanish."""
    neuron = 0.0
    if costs and readers:
        neuron = 1 + plan.sharing_cost * _LOGARITHMS[min(readers, len(_LOGARITHMS)) - 1]
    return float(neuron + plan.synapse_cost * readers)
