"""Matching the ports of two sources, and pooling their don't-cares."""

from collections.abc import Sequence
from typing import cast

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import Circuit, translate
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.readers.netlist import suggestion

MATCHES = ("name", "position")
_UNNAMED_OUTPUT = ("out",)
_NAMES_SHOWN = 6


def widened(source: Circuit | Network, other: Circuit | Network) -> Circuit | Network:
    """Plain logic with the inputs of `other`, if it lacks some of them and has no others."""
    if isinstance(source, Network) or source.latches or not set(source.inputs) < set(other.inputs):
        return source
    builder = CircuitBuilder(other.inputs)
    literal_of = dict(zip(other.inputs, builder.input_literals, strict=True))
    image = builder.include(source, map(literal_of.__getitem__, source.inputs))
    values, free = (
        dict(zip(source.outputs, translate(literals.tolist(), image), strict=True))
        for literals in (source.output_literals, source.dont_cares)
    )
    return builder.finish(values, dont_cares=free, name=source.name, reading=source.reading)


def aligned(other: Circuit, source: Circuit | Network, match: str) -> Circuit:
    """`other` with the ports of `source`, and free wherever either of them is.

    What a network does on its source's don't-cares is the compiler's whim, so no verdict may
    depend on it.
    """
    if match not in MATCHES:
        raise InputError(f"ports are matched by {' or '.join(MATCHES)}, not by {match!r}")
    by_name = match == "name"
    other = cast(Circuit, widened(other, source)) if by_name else other
    inputs = _places("input", other.inputs, source.inputs, by_name)
    unnamed = _UNNAMED_OUTPUT in (source.outputs, other.outputs)
    lone = unnamed and len(source.outputs) == len(other.outputs)
    outputs = _places("output", other.outputs, source.outputs, by_name and not lone)

    _check_latches(other, source, inputs, outputs)
    is_free = isinstance(source, Circuit) and source.dont_cares.any()
    if (other.inputs, other.outputs) == (source.inputs, source.outputs) and not is_free:
        return other  # Rebuilt, it would no longer fit the steps that a compiled network carries.

    builder = CircuitBuilder(source.inputs)
    literal_of = dict(zip(inputs, builder.input_literals, strict=True))
    image = builder.include(other, (literal_of[place] for place in range(len(inputs))))
    values = translate(other.output_literals[outputs].tolist(), image)
    free = translate(other.dont_cares[outputs].tolist(), image)
    if isinstance(source, Circuit) and is_free:
        own = translate(source.dont_cares.tolist(), builder.include(source, builder.input_literals))
        free = [builder.any_of(pair) for pair in zip(free, own, strict=True)]
    return builder.finish(
        dict(zip(source.outputs, values, strict=True)),
        dont_cares=dict(zip(source.outputs, free, strict=True)),
        latches=source.latches,
        name=other.name,
    )


def _check_latches(
    other: Circuit, source: Circuit | Network, inputs: Sequence[int], outputs: Sequence[int]
) -> None:
    """Equal logic makes equal machines only if the latches pair up and start alike."""
    theirs = {(latch.name, latch.next): latch for latch in other.latches}
    ports = zip(source.latches[::-1], inputs[::-1], outputs[::-1], strict=False)
    pairs = [(ours, theirs.get((other.inputs[i], other.outputs[o]))) for ours, i, o in ports]
    if len(theirs) != len(pairs) or not all(paired for _, paired in pairs):
        raise InputError("state is compared latch by latch, and these sources' latches differ")
    for ours, paired in pairs:
        if paired and paired.start != ours.start:
            raise InputError(
                f"{ours.name!r} starts at {ours.start} in the source and at {paired.start} in the "
                "other; to compare their logic alone, start both alike with --init"
            )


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
    elif close := suggestion(only_ours[0], only_theirs):
        remedy = f"for {only_ours[0]!r},{close[1:]} Rename it or use --match position"
    else:
        remedy = "rename them, or pair them in order with --match position"
    return f"the {kind}s differ: {facts}; {remedy}"


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(map(repr, names[:_NAMES_SHOWN])) + (f" and {more:,} more" if more > 0 else "")
