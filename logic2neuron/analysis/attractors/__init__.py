"""Where a network with state ends up when clocked, and what the ODE makes of that."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from logic2neuron.analysis.attractors import search, survival, transitions
from logic2neuron.analysis.attractors.search import SAMPLED_STARTS, State
from logic2neuron.core.circuit import Circuit
from logic2neuron.core.closing import close
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.dynamics.integrators.events import Allowance
from logic2neuron.dynamics.integrators.routes import UNCOMPILED_WORK
from logic2neuron.readers.genes.bnet import likely_slips

MOST_ENUMERATED = 25  # variables; the tables then take 256 MB
_MOST_GATE_STATES = 1 << 40  # about a minute
_MOST_STATES_LISTED = 4096  # of one cycle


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
    inputs: tuple[str, ...] = ()  # the variables that have no rule, and so never change
    questions: tuple[str, ...] = ()  # about inputs that look like misspelt genes


def attractors(
    logic: Circuit | Network,
    compiled: Callable[[], Network],
    held: Mapping[str, int],
    limit: int,
    seed: int,
    seconds: float,
) -> Attractors:
    """List up to `limit` fixed points and as many cycles. Inputs that are not `held` go either way.

    `compiled` gives the network of `logic`, which is not always needed.
    """
    if limit < 1 or seed < 0:
        raise InputError("the limit must be positive, and the seed not negative")
    deadline = time.monotonic() + seconds
    # Where the source leaves a choice open, its network makes it.
    settles_all = isinstance(logic, Circuit) and not logic.dont_cares.any()
    network = None if settles_all else compiled()
    step = transitions.transition(network or logic, held)
    width = len(step.inputs)
    if width <= MOST_ENUMERATED and len(step.literals) << width <= _MOST_GATE_STATES:
        found = _enumerated(step, limit, deadline)
    else:
        found = _searched(step, limit, seed, deadline)
    if logic.latches and logic.latches[0].tau is None:
        cycles = [replace(cycle, ode="follows the clock round it") for cycle in found.cycles]
    elif cycles := list(found.cycles):
        closed, allowance = close(network or compiled()), Allowance(UNCOMPILED_WORK)
        cycles = [
            _in_ode(cycle, closed, found.variables, held, seed, deadline, allowance)
            for cycle in cycles
        ]
    ports = logic.inputs[: len(logic.inputs) - len(logic.latches)]
    free = tuple(name for name in ports if name not in held)
    genes = [latch.name for latch in logic.latches if latch.tau is not None]
    return replace(
        found,
        cycles=tuple(cycles),
        timed_out=found.timed_out or any(cycle.ode == survival.OUT_OF_TIME for cycle in cycles),
        inputs=free,
        questions=likely_slips(free, genes),
    )


def _enumerated(step: Circuit, limit: int, deadline: float) -> Attractors:
    table, width = transitions.successors(step, deadline), len(step.inputs)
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


def _searched(step: Circuit, limit: int, seed: int, deadline: float) -> Attractors:
    cycles, ticks = search.sampled_cycles(step, seed)
    points, more = search.fixed_points(step, limit, deadline - time.monotonic())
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
    cycle: Attractor,
    network: Network,
    variables: tuple[str, ...],
    held: Mapping[str, int],
    seed: int,
    deadline: float,
    allowance: Allowance,
) -> Attractor:
    states = np.array(cycle.states, np.uint8)
    values = {**held, **dict(zip(variables, cycle.states[0], strict=True))}
    row = np.array([values[name] for name in network.inputs], np.uint8)
    places = {name: place for place, name in enumerate(variables)}
    columns = [places[network.names[neuron]] for neuron in np.flatnonzero(network.taus)]
    kept, words, period = survival.fate(network, row, states[:, columns], seed, deadline, allowance)
    return replace(cycle, kept=kept, ode=words, ode_period=period)
