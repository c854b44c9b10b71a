"""Knockouts, initial states and time constants, laid over a source that has state."""

from collections.abc import Mapping
from dataclasses import replace

from logic2neuron.core.circuit import FALSE, TRUE, Circuit
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network, Neuron

_TAUS = 1e-6, 1e6


def state_names(logic: Circuit | Network) -> tuple[str, ...]:
    """The genes or latches, or in a network with loops every neuron that has a delay."""
    if logic.latches or isinstance(logic, Circuit) or logic.is_feed_forward:
        return tuple(latch.name for latch in logic.latches)
    return tuple(name for name, tau in zip(logic.names, logic.taus, strict=True) if tau)


def override(
    logic: Circuit | Network,
    *,
    fix: Mapping[str, int] | None = None,
    initial: Mapping[str, int] | None = None,
    taus: Mapping[str, float] | None = None,
) -> Circuit | Network:
    """`logic` with some genes, latches or neurons held at a value, started at one, or repaced."""
    fix, taus = dict(fix or {}), dict(taus or {})
    starts = {**(initial or {}), **fix}
    _check(logic, starts, taus)
    if clash := [name for name, value in (initial or {}).items() if starts[name] != value]:
        raise InputError(f"{clash[0]!r} is fixed at one value, and cannot start at the other")
    latches = tuple(
        replace(x, initial=starts.get(x.name, x.initial), tau=taus.get(x.name, x.tau))
        for x in logic.latches
    )
    held = {latch.next: fix[latch.name] for latch in latches if latch.name in fix}
    if isinstance(logic, Circuit):
        literals, free = logic.output_literals.copy(), logic.dont_cares.copy()
        for place, output in enumerate(logic.outputs):
            if output in held:
                literals[place], free[place] = TRUE if held[output] else FALSE, FALSE
        return replace(logic, output_literals=literals, dont_cares=free, latches=latches)
    neurons = [
        (_constant(n.name, fix[n.name]) if n.name in fix else n)._replace(
            initial=starts.get(n.name, n.initial), tau=taus.get(n.name, n.tau)
        )
        for n in logic.neurons
    ]
    outputs = dict(zip(logic.outputs, logic.output_signals.tolist(), strict=True))
    for output, value in held.items():
        name, outputs[output] = f"fixed {output}", len(logic.inputs) + len(neurons)
        while name in logic.signals:
            name += "_"
        neurons.append(_constant(name, value))
    return Network.of(
        logic.inputs, neurons, outputs, literal=logic.literal, latches=latches, name=logic.name
    )


def _constant(name: str, value: int) -> Neuron:
    return Neuron(name, [], [], 1 - value)


def _check(logic: Circuit | Network, starts: Mapping[str, int], taus: Mapping[str, float]) -> None:
    if unknown := {*starts, *taus} - set(state_names(logic)):
        if min(unknown) in logic.inputs:
            raise InputError(f"{min(unknown)!r} is an input; hold it with --set")
        raise InputError(f"{min(unknown)!r} is no gene, latch or neuron of a network with loops")
    if not set(starts.values()) <= {0, 1}:
        raise InputError("a state is fixed or started at 0 or 1")
    if taus and any(latch.tau is None for latch in logic.latches):
        raise InputError("a latch follows the clock, and has no time constant of its own")
    if not all(_TAUS[0] <= tau <= _TAUS[1] for tau in taus.values()):
        raise InputError("a gene's time constant must be from {:g} to {:g} tau".format(*_TAUS))
