"""Attractors as plain text."""

from collections.abc import Iterator

from logic2neuron.analysis import attractors
from logic2neuron.analysis.attractors import Attractor
from logic2neuron.analysis.attractors.search import State
from logic2neuron.core.errors import printable
from logic2neuron.reports.base import Json, Report

_MOST_STATES_SHOWN = 32
_KEPT = {True: "kept by the ODE", False: "lost in the ODE", None: "undecided in the ODE"}


class Attractors(Report, attractors.Attractors):
    """What `attractors` finds: the `fixed_points` and the `cycles` over the `variables`.

    Each has its `states`, the size of its `basin`, and whether the ODE has `kept` it.
    """

    @property
    def exit_status(self) -> int:
        return 3 if self.timed_out else 0

    def as_dict(self) -> Json:
        """Plain values, ready for JSON. A state maps each variable to 0 or 1."""

        def named(state: State) -> dict[str, int]:
            return dict(zip(self.variables, state, strict=True))

        def details(of: Attractor) -> Json:
            return {key: value for key, value in vars(of).items() if key != "states"}

        return {
            "variables": list(self.variables),
            "inputs": list(self.inputs),
            "fixed_points": [named(point.states[0]) for point in self.fixed_points],
            "cycles": [list(map(named, cycle.states)) for cycle in self.cycles],
            "fixed_point_details": list(map(details, self.fixed_points)),
            "cycle_details": list(map(details, self.cycles)),
            "fixed_point_count": self.fixed_point_count,
            "cycle_count": self.cycle_count,
            "method": self.method,
            "timed_out": self.timed_out,
        }

    def __str__(self) -> str:
        return _summary(self)


def _summary(found: Attractors) -> str:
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
