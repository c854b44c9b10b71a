"""Which passes run, in what order, and for how long."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import starmap

import numpy as np

from logic2neuron.core.circuit import Circuit
from logic2neuron.core.derivation import Rewriting
from logic2neuron.runtime import jobs
from logic2neuron.synthesis.lowering import Limits
from logic2neuron.synthesis.search.graph import MOST_TERMS, from_circuit, to_circuit
from logic2neuron.synthesis.search.plan import Plan
from logic2neuron.synthesis.search.runs import TRIAL_VISITS, Run
from logic2neuron.synthesis.search.window import MOST_WEIGHT

type Line = Callable[[Run], None]

# (fan-in, share of the work). Narrow neurons restructure logic best; wide ones then absorb it.
_NARROW_STAGES = (2, 0.15), (3, 0.08), (4, 0.15), (6, 0.62)
_WIDE_STAGE = MOST_TERMS, 0.3
_ARITHMETIC_SAVING = 0.2  # the share of the gates that adder cells save in such a circuit
_FEWEST_GATES_WITH_ADDERS = 16
_FEWEST_SHARED_GATES = 0.02
_NEGLIGIBLE_GAIN = 0.001  # in a circuit so large that rebuilding and replaying it takes seconds
_MOST_GATES_TO_FLATTEN_FINELY = 4_000
_MOST_GATES_TO_FLATTEN_NARROWLY = 100_000  # beyond it, the budget cannot undo their bloat


def optimize(
    circuit: Circuit, limits: Limits, aim: str, effort: int
) -> tuple[Circuit, Rewriting | None]:
    """An equal circuit with fewer neurons or fewer levels, and the steps that lead to it."""
    plan = Plan(min(limits.fan_in, MOST_TERMS), min(limits.weight_sum, MOST_WEIGHT))
    spares = (4 if aim == "depth" else 1) * len(circuit.kinds) + 1000
    thoroughness = 2.0 ** (effort - 3)
    run = Run(
        from_circuit(circuit, max(plan.fan_in, 4), spares), thoroughness, _shares_gates(circuit)
    )
    gates = run.size
    _recognise_outputs(run, plan, len(circuit.inputs))
    has_adders = limits.allow_counter(3) and len(circuit.kinds) >= _FEWEST_GATES_WITH_ADDERS
    search = _fewest_levels if aim == "depth" else _fewest_neurons
    run = search(run, plan, thoroughness * _budget(len(circuit.literals)) + 1, has_adders)
    if aim == "neurons" and run.size > max(TRIAL_VISITS, (1 - _NEGLIGIBLE_GAIN) * gates):
        return circuit, None
    _polish(run, plan._replace(keeps_depth=aim == "depth"))
    return to_circuit(run.graph, circuit), Rewriting(len(run.graph.nodes), run.logs)


def _shares_gates(circuit: Circuit) -> bool:
    """A decoder gains only late. Unlike the clauses of a random CNF, its gates are used again."""
    readers = np.bincount(circuit.literals >> 1, minlength=circuit.node_count)[circuit.first_gate :]
    return bool((readers > 1).mean() >= _FEWEST_SHARED_GATES)


def _budget(synapses: int) -> float:
    """Small circuits are soon exhausted, and large ones get fewer visits to each neuron."""
    return float(min(4e4 * synapses**2, 2.8e7 * synapses**0.55))


def _recognise_outputs(run: Run, plan: Plan, input_count: int) -> None:
    """Make one neuron of each output that is a threshold function of a few inputs."""
    whole = plan._replace(reader_share=0, refits=1, helper_refits=0, keep_share=0)
    if input_count <= plan.leaves:
        run.sweep_outputs(whole._replace(whole_share=100, leaves_only=True, shuns=False))


def _fewest_neurons(run: Run, plan: Plan, work: float, has_adders: bool) -> Run:
    def anneal(rival: Run, fan_in: int, share: float, hot: bool) -> None:
        heat = (0.05, 0.15)[hot] if fan_in < 4 else (0.12, 0.22)[hot]
        rival.anneal(plan._replace(fan_in=min(fan_in, plan.fan_in), temperature=heat), share * work)

    def in_stages(rival: Run) -> None:
        for fan_in, share in _NARROW_STAGES:
            anneal(rival, fan_in, share, hot=fan_in >= 4)

    def at_once(rival: Run) -> None:
        brisk = plan._replace(leaves=10, leaf_spread=2, refits=8, helper_refits=1, temperature=0.17)
        rival.anneal(brisk._replace(fan_in=min(6, plan.fan_in), sharing_cost=0.25), work)

    def both_heats(fan_in: int, share: float) -> list[Line]:
        return [partial(anneal, fan_in=fan_in, share=share, hot=hot) for hot in (False, True)]

    gates = run.size
    if has_adders:
        run.extract_adders()
    races = list(starmap(both_heats, _NARROW_STAGES))
    # Adder cells leave narrow stages little to restructure, so one line then does without them.
    if run.size < (1 - _ARITHMETIC_SAVING) * gates:
        races = [[in_stages, at_once]]
    if plan.fan_in > 6:
        races.append(both_heats(*_WIDE_STAGE))
    for stage, lines in enumerate(races):
        if not run.is_minimal:
            run = min(*_race(run, lines, stage), run, key=lambda rival: rival.size)
    return run


def _fewest_levels(run: Run, plan: Plan, work: float, has_adders: bool) -> Run:
    def flatten(rival: Run, fan_ins: Sequence[int]) -> None:
        for fan_in in sorted({min(fan_in, plan.fan_in) for fan_in in fan_ins}):
            level = plan._replace(fan_in=fan_in, keeps_depth=True, helper_refits=1)
            hurrying = level._replace(
                lateness_appeal=12,
                whole_share=20,
                leaves=11,
                reader_share=0,
                refits=5,
                temperature=1e9,
            )
            tidying = level._replace(leaves=8, refits=2, temperature=0.02)
            share = 1 / 2 if fan_in >= min(6, plan.fan_in) else 1 / 6
            rival.flatten(hurrying, tidying, share * work, run.size > _MOST_GATES_TO_FLATTEN_FINELY)

    def from_gates(rival: Run) -> None:
        rival.anneal(plan._replace(fan_in=2, temperature=0.1), work / 4)
        flatten(rival, (2, 3, 6, MOST_TERMS))

    def from_adders(rival: Run, fan_ins: Sequence[int]) -> None:
        if has_adders:
            rival.extract_adders()
        flatten(rival, fan_ins)

    # Narrow stages make trees of long chains, but bloat deep arithmetic, so one line skips them.
    lines: list[Line] = [partial(from_adders, fan_ins=(6, MOST_TERMS))]
    if run.size <= _MOST_GATES_TO_FLATTEN_NARROWLY:
        lines = [from_gates, partial(from_adders, fan_ins=(2, 4, 6, MOST_TERMS)), *lines]
    rivals = [*_race(run, lines, 0), run]
    run = min(rivals, key=lambda rival: (rival.depth, rival.size))
    run.anneal(plan._replace(keeps_depth=True, temperature=0.1), work / 2)
    return run


def _race(run: Run, lines: Sequence[Line], stage: int) -> list[Run]:
    """Take each line on its own fork and thread. The seeds fix the results, whatever the cores."""
    rivals = [run.fork(stage * len(lines) + number) for number in range(len(lines))]
    jobs.current().each(lambda number: lines[number](rivals[number]), len(lines))
    return rivals


def _polish(run: Run, plan: Plan) -> None:
    """Drop needless synapses, then give each neuron its least weights."""
    lean = plan._replace(synapse_cost=0.05, sharing_cost=0.0, helper_refits=0, keep_share=100)
    run.sweep(lean._replace(refits=3))
    run.sweep(lean._replace(refits=1, shuns=False, reader_share=0, window_nodes=1, whole_share=0))
