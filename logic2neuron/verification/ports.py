"""Matching the ports of two sources, and pooling their don't-cares."""

from collections.abc import Sequence
from difflib import get_close_matches

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import Circuit
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network

MATCHES = ("name", "position")
_UNNAMED_OUTPUT = ("out",)
_NAMES_SHOWN = 6


def aligned(other: Circuit, source: Circuit | Network, match: str) -> Circuit:
    """`other` with the ports of `source`, and free wherever either of them is.

    What a network does on its source's don't-cares is the compiler's whim, so no verdict may
    depend on it.
    """
    if match not in MATCHES:
        raise InputError(f"ports are matched by {' or '.join(MATCHES)}, not by {match!r}")
    by_name = match == "name"
    inputs = _places("input", other.inputs, source.inputs, by_name)
    unnamed = _UNNAMED_OUTPUT in (source.outputs, other.outputs)
    lone = unnamed and len(source.outputs) == len(other.outputs)
    outputs = _places("output", other.outputs, source.outputs, by_name and not lone)

    builder = CircuitBuilder(source.inputs)
    literal_of = dict(zip(inputs, builder.input_literals, strict=True))
    image = builder.include(other, (literal_of[place] for place in range(len(inputs))))
    values = _images(image, other.output_literals[outputs].tolist())
    free = _images(image, other.dont_cares[outputs].tolist())
    if isinstance(source, Circuit) and source.dont_cares.any():
        own = _images(builder.include(source, builder.input_literals), source.dont_cares.tolist())
        free = [builder.any_of(pair) for pair in zip(free, own, strict=True)]
    return builder.finish(
        dict(zip(source.outputs, values, strict=True)),
        dont_cares=dict(zip(source.outputs, free, strict=True)),
        latches=source.latches,
        name=other.name,
    )


def _images(image: Sequence[int], literals: Sequence[int]) -> list[int]:
    return [image[literal >> 1] ^ (literal & 1) for literal in literals]


def _places(kind: str, theirs: Sequence[str], ours: Sequence[str], by_name: bool) -> list[int]:
    """For each of our ports, its place among theirs."""
    if not by_name:
        if len(theirs) != len(ours):
            raise InputError(
                f"cannot match {kind}s by position: the source has {len(ours)} "
                f"and the other has {len(theirs)}"
            )
        return list(range(len(ours)))
    place = {name: index for index, name in enumerate(theirs)}
    if place.keys() != set(ours):
        raise InputError(_mismatch(kind, theirs, ours))
    return [place[name] for name in ours]


def _mismatch(kind: str, theirs: Sequence[str], ours: Sequence[str]) -> str:
    shared = set(ours) & set(theirs)
    only_ours, only_theirs = ([n for n in names if n not in shared] for names in (ours, theirs))
    sides = (("the source", only_ours), ("the other", only_theirs))
    facts = " and ".join(f"only {side} has {_listed(names)}" for side, names in sides if names)
    if len(theirs) != len(ours):
        remedy = f"give both the same {kind}s; a formula declares them as in '{kind}s a b; ...'"
    elif close := get_close_matches(only_ours[0], only_theirs[:1000], 1, 0.75):
        remedy = f"is {close[0]!r} meant to be {only_ours[0]!r}? Rename it or use --match position"
    else:
        remedy = "rename them, or pair them in order with --match position"
    return f"the {kind}s differ: {facts}; {remedy}"


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(map(repr, names[:_NAMES_SHOWN])) + (f" and {more:,} more" if more > 0 else "")
