"""Where a network with state ends up when clocked, and what the ODE makes of that."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from logic2neuron.analysis.attractors import search, transitions
from logic2neuron.analysis.attractors.search import SAMPLED_STARTS, State
from logic2neuron.compiler import as_logic, compile_with
from logic2neuron.core.circuit import Circuit
from logic2neuron.core.closing import close
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.core.options import CompileOptions
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics import recurrent
from logic2neuron.dynamics.integrators.events import Tracer
from logic2neuron.dynamics.recurrent import Ending, Run

MOST_ENUMERATED = 25  # variables; the tables then take 256 MB
_MOST_GATE_STATES = 1 << 40  # about a minute
_MOST_STATES_LISTED = 4096  # of one cycle
_ODE_STARTS, _ODE_TIME = 8, 60  # states of a cycle, and a first run's length in the longest tau
_LONGER = 30
_ORBIT_SAMPLES = 4096
_FATES = {
    Ending.SETTLED: "settles in a fixed point",
    Ending.OSCILLATING: "oscillates through other states",
    Ending.SLIDING: "slides at a threshold",
    Ending.UNDECIDED: "keeps switching without repeating",
}


@dataclass(frozen=True)
class Attractor:
    """A fixed point, or a cycle from its smallest state. A very long one lists only some states."""

    states: tuple[State, ...]
    length: int
    basin: int | None = None  # how many states end here, where all could be followed
    kept: bool | None = True  # whether the ODE has it too; None if that stayed undecided
    ode: str = "stable"  # what the ODE does from its states, in words
    ode_period: float | None = None


@dataclass(frozen=True, eq=False)
class Attractors:
    variables: tuple[str, ...]  # of a state: the inputs that are not held, and then the rest
    fixed_points: tuple[Attractor, ...]
    cycles: tuple[Attractor, ...]
    fixed_point_count: int | None  # None if more exist than are listed, or may
    cycle_count: int | None  # None unless every state was followed
    method: str
    timed_out: bool = False
    successors: transitions.Table | None = field(default=None, repr=False)

    def as_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON. A state maps each variable to 0 or 1."""

        def named(state: State) -> dict[str, int]:
            return dict(zip(self.variables, state, strict=True))

        def details(of: Attractor) -> dict[str, Any]:
            return {key: value for key, value in vars(of).items() if key != "states"}

        return {
            "variables": list(self.variables),
            "fixed_points": [named(point.states[0]) for point in self.fixed_points],
            "cycles": [list(map(named, cycle.states)) for cycle in self.cycles],
            "fixed_point_details": list(map(details, self.fixed_points)),
            "cycle_details": list(map(details, self.cycles)),
            "fixed_point_count": self.fixed_point_count,
            "cycle_count": self.cycle_count,
            "method": self.method,
            "timed_out": self.timed_out,
        }


def attractors(
    source: object,
    *,
    inputs: Mapping[str, int] | None = None,
    limit: int = 100,
    seed: int = 0,
    timeout: float = 60.0,
    **options: Any,
) -> Attractors:
    """List up to `limit` fixed points and as many cycles, with `inputs` held and others either way.

    `timeout` bounds the SAT search in seconds, and `options` are those of `compile`.
    """
    if limit < 1 or seed < 0 or not timeout > 0:
        raise InputError("the limit and the timeout must be positive, and the seed not negative")
    logic, held = as_logic(source), dict(inputs or {})
    chosen = CompileOptions(**options)
    # Where the source leaves a choice open, its network makes it.
    settles_all = isinstance(logic, Circuit) and not logic.dont_cares.any()
    network = None if settles_all else compile_with(logic, chosen)
    step = transitions.transition(network or logic, held)
    width = len(step.inputs)
    if width <= MOST_ENUMERATED and len(step.literals) << width <= _MOST_GATE_STATES:
        found = _enumerated(step, limit)
    else:
        found = _searched(step, limit, seed, timeout)
    if logic.latches and logic.latches[0].tau is None:
        cycles = [replace(cycle, ode="follows the clock round it") for cycle in found.cycles]
    elif cycles := list(found.cycles):
        closed = close(network or compile_with(logic, chosen))
        cycles = [_in_ode(cycle, closed, found.variables, held) for cycle in cycles]
    return replace(found, cycles=tuple(cycles))


def _enumerated(step: Circuit, limit: int) -> Attractors:
    table, width = transitions.successors(step), len(step.inputs)
    basins = transitions.basins(table)

    def listed(chosen: Any) -> tuple[Attractor, ...]:
        numbers = np.flatnonzero(chosen)
        largest = numbers[np.argsort(-basins.sizes[numbers], kind="stable")[:limit]]
        return tuple(one(*(int(column[n]) for column in basins)) for n in largest)

    def one(member: int, length: int, size: int) -> Attractor:
        numbers = [member]
        while len(numbers) < min(length, _MOST_STATES_LISTED):
            numbers.append(int(table[numbers[-1]]))
        states = [tuple(map(int, f"{number:0{width}b}")) for number in numbers]
        return Attractor(
            _from_smallest(states) if len(states) == length else (*states,), length, size
        )

    fixed = basins.lengths == 1
    counts = int(fixed.sum()), int((~fixed).sum())
    method = f"all {len(table):,} states were followed"
    return Attractors(step.inputs, listed(fixed), listed(~fixed), *counts, method, successors=table)


def _searched(step: Circuit, limit: int, seed: int, seconds: float) -> Attractors:
    points, more = search.fixed_points(step, limit, seconds)
    cycles, ticks = search.sampled_cycles(step, seed)
    ordered = sorted(map(_from_smallest, cycles), key=lambda states: (len(states), states))
    method = (
        f"fixed points by SAT{', which ran out of time' * (more is None)}; cycles from "
        f"{SAMPLED_STARTS:,} of the 2^{len(step.inputs)} states (seed {seed}), each run for "
        f"{ticks:,} ticks, so there may be others"
    )
    return Attractors(
        step.inputs,
        tuple(Attractor((point,), 1) for point in points),
        tuple(Attractor(states, len(states)) for states in ordered[:limit]),
        len(points) if more is False else None,
        None,
        method,
        timed_out=more is None,
    )


def _from_smallest(states: list[State]) -> tuple[State, ...]:
    first = states.index(min(states))
    return (*states[first:], *states[:first])


def _in_ode(
    cycle: Attractor, network: Network, variables: tuple[str, ...], held: Mapping[str, int]
) -> Attractor:
    """Kept if, from one of its states, the ODE ends in an oscillation through some of them."""
    fates, undecided = set(), False
    for state in cycle.states[:: -(-len(cycle.states) // _ODE_STARTS)]:
        values = {**held, **dict(zip(variables, state, strict=True))}
        start = [values.get(name, 0) for name in network.names]
        row = [values[name] for name in network.inputs]
        attempt = partial(recurrent.run, network, start, inputs=row)
        run = attempt(until=_ODE_TIME * network.taus.max())
        if run.ending is Ending.UNDECIDED:
            run = attempt(until=_LONGER * run.time)
        if run.period and (shared := _orbit(network, run, row, variables) & set(cycle.states)):
            text = f"oscillates through {len(shared)} of these states, period {run.period:.4g} tau"
            return replace(cycle, ode=text, ode_period=run.period)
        fates.add(_FATES[run.ending])
        undecided |= run.ending is Ending.UNDECIDED
    return replace(cycle, kept=None if undecided else False, ode=" or ".join(sorted(fates)))


def _orbit(network: Network, run: Run, row: list[int], variables: tuple[str, ...]) -> set[State]:
    """The states that an oscillation passes through, reading a level above 1/2 as 1."""
    stimulus = Stimulus(np.zeros(1), np.array([row], np.uint8), run.period or 0)
    numbers = {name: number for number, name in enumerate(network.signals)}
    trace = Tracer(network, stimulus, np.array([numbers[name] for name in variables]), run.levels)
    states = trace(np.linspace(0, stimulus.until, _ORBIT_SAMPLES)) > 0.5
    new = np.diff(states, axis=0, prepend=~states[:1]).any(axis=1)
    return set(map(tuple, states[new].astype(int).tolist()))
