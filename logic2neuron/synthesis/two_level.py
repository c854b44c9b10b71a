"""The classic network: one hidden layer of products, summed by each output."""

from collections.abc import Iterable, Sequence

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import FALSE, TRUE, Circuit, Gate, Kind
from logic2neuron.core.errors import InputError
from logic2neuron.synthesis.covers import Cube, irredundant_cover
from logic2neuron.synthesis.lowering import Limits, lower
from logic2neuron.synthesis.tables import tabulate

MOST_PRODUCTS = 1 << 15
_MOST_TABULATED_INPUTS = 20
_MOST_MULTIPLIED_OUT = 1 << 10

type Cover = Sequence[Cube] | None  # over the circuit's own literals; None when it grew too large


def flatten(circuit: Circuit, fan_in: int) -> Circuit:
    """Each output as a sum of products, or as the complement of one, whichever is smaller."""
    builder, outputs = CircuitBuilder(circuit.inputs), []
    most = min(fan_in, MOST_PRODUCTS)
    plain = lower(circuit, Limits(max(circuit.node_count, 2), 0, weighted=False)).narrow
    for name, literal in zip(plain.outputs, plain.output_literals.tolist(), strict=True):
        gates = plain.cone([literal])
        read = {literal >> 1, *(operand >> 1 for gate in gates for operand in gate.literals)}
        support = sorted(node for node in read if 0 < node < plain.first_gate)
        find = _tabulated if len(support) <= _MOST_TABULATED_INPUTS else _multiplied_out
        fitting = [
            (len(cover), negated, cover)
            for negated, cover in enumerate(find(gates, support, literal, most))
            if cover is not None and len(cover) <= most and all(len(c) <= fan_in for c in cover)
        ]
        if not fitting:
            remedy = "raise --max-weight-sum and --max-fan-in, or " if most < MOST_PRODUCTS else ""
            raise InputError(
                f"found no way to give output {name!r} one hidden layer with at most {most:,} "
                f"inputs to a neuron; {remedy}use --style threshold"
            )
        _, negated, cover = min(fitting)
        outputs.append(builder.any_of(map(builder.all_of, cover)) ^ negated)
    return builder.finish_like(circuit, outputs)


def _tabulated(gates: list[Gate], support: list[int], literal: int, most: int) -> list[Cover]:
    table = tabulate(gates, support)
    covers = (irredundant_cover(table(x), len(support), most) for x in (literal, literal ^ 1))
    return [
        cover and [tuple(2 * support[x >> 1] + (x & 1) for x in cube) for cube in cover]
        for cover in covers
    ]


def _multiplied_out(gates: list[Gate], support: list[int], literal: int, most: int) -> list[Cover]:
    covers: dict[int, Cover] = {FALSE: [], TRUE: [()]}
    covers.update({x: [(x,)] for node in support for x in (2 * node, 2 * node + 1)})
    for gate in gates:
        dual = int(gate.kind is Kind.OR)
        covers[2 * gate.node + dual] = _product(covers[x ^ dual] for x in gate.literals)
        covers[2 * gate.node + 1 - dual] = _sum([covers[x ^ 1 ^ dual] for x in gate.literals], most)
    return [covers[literal], covers[literal ^ 1]]


def _sum(covers: list[Cover], most: int) -> Cover:
    cubes = dict.fromkeys(cube for cover in covers for cube in cover or ())
    return None if None in covers or len(cubes) > max(most, _MOST_MULTIPLIED_OUT) else list(cubes)


def _product(covers: Iterable[Cover]) -> Cover:
    cubes = [frozenset[int]()]
    for cover in covers:
        if cover is None or len(cubes) * len(cover) > _MOST_MULTIPLIED_OUT:
            return None
        joined = [a.union(b) for a in cubes for b in cover if not any(x ^ 1 in a for x in b)]
        cubes = []
        for cube in sorted(joined, key=len):
            if not any(shorter <= cube for shorter in cubes):
                cubes.append(cube)
    return [tuple(sorted(cube)) for cube in cubes]
