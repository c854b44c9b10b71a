"""Letting a network with loops run under constant inputs, and telling how the run ends."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from math import inf, isclose
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from logic2neuron.core.arrays import Bits, Flags, Floats, as_rows
from logic2neuron.core.closing import close
from logic2neuron.core.errors import InputError, printable
from logic2neuron.core.network import Network
from logic2neuron.core.options import MODES
from logic2neuron.core.signals import Stimulus
from logic2neuron.core.units import format_time
from logic2neuron.dynamics.integrators import events
from logic2neuron.dynamics.integrators.events import next_switch

if TYPE_CHECKING:
    from logic2neuron.dynamics.integrators.difference import Stepper

_ODE_SLICES = 4  # of the event integrator's work; about a second in all
_MOST_VISITS = 2e9  # to a synapse
_UNITS = {"clocked": "tick", "asynchronous": "sweep"}
_MOST_NAMED = 8
_NUDGE = 1e-3  # of the way to 1/2


class Ending(StrEnum):
    SETTLED = "settled"
    OSCILLATING = "oscillating"
    SLIDING = "sliding"
    UNDECIDED = "undecided"


@dataclass(frozen=True, eq=False)
class Run:
    """Times are in tau for the ODE, and otherwise in ticks or in sweeps over all neurons."""

    mode: str
    ending: Ending
    state: Bits  # for each neuron; in the ODE, the value that it is heading for
    time: float  # of the last switch if it settled, and otherwise how far the run went
    period: float | None = None
    sliding: tuple[str, ...] = ()  # the neurons that switch without pause
    raced: bool = False  # whether the order of switches at one instant may have mattered
    levels: Floats | None = None  # of the neurons of an oscillating ODE, at `time`
    switching: tuple[str, ...] = ()  # the neurons that go on switching beside those that slide
    unstable: bool = False  # whether a nudge ends the oscillation, or changes its period

    def describe(self, tau: float | None = None, start: float = 0) -> str:
        """In words. `tau` is in seconds, and `start` is when the run began."""

        def span(time: float) -> str:
            if self.mode == "ode":
                return format_time(time, tau)
            return f"{time:,.0f} {_UNITS[self.mode]}{'s' * (time != 1)}"

        end = span(start + self.time)
        text = {
            Ending.SETTLED: f"settled, with no switch after {end}",
            Ending.OSCILLATING: f"oscillating with a period of {span(self.period or 0)}",
            Ending.SLIDING: f"sliding at a threshold: {listed(self.sliding)}",
            Ending.UNDECIDED: f"undecided: neither at rest nor repeating after {end}",
        }[self.ending]
        if self.switching:
            text += f"; still switching at a slower pace: {listed(self.switching)}"
        text += "; this is unstable, and only an exact start stays on it" * self.unstable
        return text + "; a tie between switches went to the earlier neuron" * self.raced


def listed(names: Sequence[str]) -> str:
    """The first few, for a message."""
    return printable(", ".join(names[:_MOST_NAMED])) + ", ..." * (len(names) > _MOST_NAMED)


def run(
    network: Network,
    start: ArrayLike | None = None,
    *,
    inputs: ArrayLike = (),
    mode: str = "ode",
    seed: int = 0,
    until: float | None = None,
) -> Run:
    """Let a network of step neurons run freely, and find how it ends.

    The result has an `ending`, a `state` and, for an oscillation, a `period`. `start` gives a level
    for each neuron, and defaults to their initial ones. The mode "clocked" updates all neurons at
    once, and "asynchronous" one at a time, in an order that `seed` fixes. A run that `until` or the
    limit on work cuts short is undecided.

    A gene network or a state machine runs as `close(network)`. `start` and `inputs` then refer to
    the neurons and inputs of that network.
    """
    network = close(network)
    check_mode(mode, seed)
    network.require_margins()
    levels = network.initial if start is None else np.asarray(start, np.float64)
    if levels.shape != network.initial.shape or not ((levels >= 0) & (levels <= 1)).all():
        raise InputError(
            f"the start needs a level from 0 to 1 for each of {len(network.names)} neurons"
        )
    if until is not None and not until >= 0:
        raise InputError("a run cannot end before it starts")
    row = as_rows(np.asarray(inputs)[None], len(network.inputs))
    limit = inf if until is None else float(until)
    if mode == "ode":
        return _with_stability(network, _integrate(network, levels, row, limit), row)
    from logic2neuron.dynamics.integrators.difference import Stepper

    return _iterate(Stepper(network, mode, seed), levels.round(), row[0], limit)


def check_mode(mode: str, seed: int) -> None:
    if mode not in MODES:
        raise InputError(f"unknown mode {mode!r}; choose from {', '.join(MODES)}")
    if seed < 0:
        raise InputError("the seed must not be negative")


def _with_stability(network: Network, found: Run, row: Bits) -> Run:
    if found.levels is None or found.period is None:
        return found
    shares = np.random.default_rng(0).uniform(0, _NUDGE, len(found.levels))
    nudged = _integrate(network, found.levels + (0.5 - found.levels) * shares, row, inf)
    returns = isclose(nudged.period or 0, found.period, rel_tol=10 * _NUDGE)
    goes_on = nudged.ending is Ending.UNDECIDED or nudged.switching
    return replace(found, unstable=not (returns or goes_on))


def _integrate(network: Network, levels: Floats, row: Bits, until: float) -> Run:
    neurons = np.arange(len(network.inputs), len(network.signals))
    tracer = events.Tracer(network, Stimulus(np.zeros(1), row, until), neurons, levels)
    status, at = tracer.watch(until, _ODE_SLICES), tracer.progress
    state, now, raced = tracer.goals, float(at["now"]), bool(at["races"])
    if status == next_switch.REACHED and tracer.is_settled:
        last = float(max(at["calm_at"], at["slid_at"]))
        return Run("ode", Ending.SETTLED, state, last, raced=raced)
    if status == next_switch.REPEATED:
        period, levels = float(at["period"]), tracer(np.array([now]))[0]
        return Run("ode", Ending.OSCILLATING, state, now, period, raced=raced, levels=levels)

    def named(chosen: Flags) -> tuple[str, ...]:
        # An instant neuron only passes on the switches of others.
        return tuple(network.names[n] for n in np.flatnonzero(chosen & (network.taus > 0)))

    if (sliding := named(tracer.chattering)) or status == next_switch.SLIDING:
        others = named(tracer.switching & ~tracer.chattering)
        return Run("ode", Ending.SLIDING, state, now, sliding=sliding, switching=others)
    return Run("ode", Ending.UNDECIDED, state, now, raced=raced)


def _iterate(step: Stepper, states: Floats, row: Bits, until: float) -> Run:
    """Brent's method: compare with a kept state, which is renewed at each power of two."""
    states = kept = step.completed(row, states)
    time = kept_at = 0

    def ended(ending: Ending, period: float | None = None) -> Run:
        return Run(step.mode, ending, states.astype(np.uint8), time, period)

    while step.visits < _MOST_VISITS:
        following = step(row, states)
        if np.array_equal(following, states):
            return ended(Ending.SETTLED)
        if time + 1 > until:
            break
        states, time = following, time + 1
        if np.array_equal(states, kept):
            return ended(Ending.OSCILLATING, time - kept_at)
        if time >= 2 * kept_at:
            kept, kept_at = states, time
    return ended(Ending.UNDECIDED)
