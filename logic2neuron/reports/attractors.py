"""Attractors as plain text."""

from collections.abc import Iterator

from logic2neuron.analysis.attractors import Attractor, Attractors
from logic2neuron.core.errors import printable

_MOST_STATES_SHOWN = 32
_KEPT = {True: "kept by the ODE", False: "lost in the ODE", None: "undecided in the ODE"}


def summary(found: Attractors) -> str:
    """The counts, and then each attractor with the variables that are 1 in its states."""
    inputs = [f"inputs        {', '.join(found.inputs)}"] * bool(found.inputs)
    lines = [
        *inputs,
        *(f"              {question}" for question in found.questions),
        f"variables     {', '.join(found.variables[len(found.inputs) :])}",
        f"fixed points  {_count(len(found.fixed_points), found.fixed_point_count)}",
        f"cycles        {_count(len(found.cycles), found.cycle_count)}",
        f"method        {found.method}",
    ]
    for kind, listed in ("fixed point", found.fixed_points), ("cycle", found.cycles):
        for number, attractor in enumerate(listed, 1):
            lines += ["", *_described(f"{kind} {number}", attractor, found.variables)]
    return "\n".join(map(printable, lines))


def _count(listed: int, total: int | None) -> str:
    if total is None:
        return f"at least {listed:,}" if listed else "none found"
    return f"{total:,}" + f", of which --limit lists {listed:,}" * (listed < total)


def _described(title: str, attractor: Attractor, variables: tuple[str, ...]) -> Iterator[str]:
    facts = [f"{attractor.length:,} states"] * (attractor.length > 1)
    if attractor.basin:
        facts.append(
            f"basin {attractor.basin:,} ({100 * attractor.basin / 2 ** len(variables):.3g}%)"
        )
    yield f"{title}: {', '.join([*facts, _KEPT[attractor.kept]])} ({attractor.ode})"
    for state in attractor.states[:_MOST_STATES_SHOWN]:
        active = ", ".join(name for name, bit in zip(variables, state, strict=True) if bit)
        yield f"  {''.join(map(str, state))}  {active or '(all off)'}"
    if attractor.length > _MOST_STATES_SHOWN:
        yield f"  ... and {attractor.length - _MOST_STATES_SHOWN:,} more"
