"""The relative error of weights and switch points that a network is proved to survive.

On a Boolean input that switches on positive weights of sum P and negative ones of magnitude N, a
neuron with switch point s stands |P - N - s| from switching. Errors of up to e can move it by
e * (P + N + |s|), and no further. The least such ratio is the neuron's tolerance.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np

from logic2neuron.core.arrays import Floats
from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import FALSE
from logic2neuron.core.errors import InputError
from logic2neuron.core.evaluation import evaluate
from logic2neuron.core.gaps import gap, on_grid
from logic2neuron.core.network import Network, Neuron
from logic2neuron.dynamics.bounds import check_activation, gains
from logic2neuron.dynamics.rows import LEVEL_BAND
from logic2neuron.proof.equivalence import prove
from logic2neuron.proof.outcomes import Counterexample, Proved

_MOST_SUMS = 1 << 14
_SEARCH_SECONDS = 5.0
# A sigmoid's levels miss 0 and 1. Any one bound on that miss gives a proof, so several are tried.
_LEVEL_ERRORS = LEVEL_BAND * 0.7 ** np.arange(20)


@dataclass(frozen=True)
class Bound:
    """Every error smaller than `error`, in all weights and switch points at once, is survived."""

    error: float
    neuron: str | None = None  # the first to fail beyond that; None without neurons
    pattern: dict[str, int] | None = None  # its sources' values when it does; None if not searched
    row: dict[str, int] | None = None  # inputs that bring that about, if any were found
    unreachable: bool = False  # whether it is proved that none do


class _Case(NamedTuple):
    distance: float  # of the drive from the switch point
    exposure: float  # P + N + |s|
    active: int | None  # a bit for each source that is on


def proved_bound(network: Network, activation: str = "step", gain: float | None = None) -> Bound:
    network.require_feed_forward("a tolerance")
    check_activation(network, activation, gain)
    if network.literal:
        raise InputError(
            "a literal network has no margin to spend on errors; use --style gates or threshold"
        )
    if not network.names:
        return Bound(1.0)
    slopes = [np.inf] * len(network.names) if activation == "step" else gains(network, gain)
    misses = np.zeros(1) if activation == "step" else _LEVEL_ERRORS
    shapes: dict[tuple[object, ...], tuple[Neuron, float]] = {}
    for neuron, slope in zip(network.neurons, slopes, strict=True):
        driven = tuple(source >= len(network.inputs) for source in neuron.sources)
        shapes.setdefault((*neuron[2:5], driven, slope), (neuron, slope))
    found = [_tolerances(n, len(network.inputs), slope, misses) for n, slope in shapes.values()]
    least = np.array([errors for errors, _ in found])
    miss = int(least.min(axis=0).argmax())
    weakest = int(least[:, miss].argmin())
    neuron, active = list(shapes.values())[weakest][0], found[weakest][1][miss]
    bound = Bound(float(np.clip(least[weakest, miss], 0, 1)), neuron.name)
    return bound if active is None else _located(bound, network, neuron, active)


def _tolerances(
    neuron: Neuron, first_neuron: int, slope: float, misses: Floats
) -> tuple[Floats, list[int | None]]:
    """For each bound on the levels' miss, the neuron's tolerance and the case that sets it."""
    driven = np.array(neuron.sources) >= first_neuron
    needed = np.array([log(1 / miss - 1) / slope if miss else 0.0 for miss in misses])
    if neuron.product:
        errors = _product_tolerances(len(driven), int(driven.sum()), misses, needed)
        return errors, [(1 << len(driven)) - 1] * len(misses)
    cases = _cases(tuple(neuron.weights), neuron.threshold)
    distance, exposure = np.array([case[:2] for case in cases]).T[:, :, None]
    leak = misses * np.abs(neuron.weights)[driven].sum()
    ratios = (distance - leak - needed) / np.maximum(exposure + leak, np.finfo(float).tiny)
    return ratios.min(axis=0), [cases[index].active for index in ratios.argmin(axis=0)]


def _product_tolerances(factors: int, driven: int, misses: Floats, needed: Floats) -> Floats:
    """Each factor has a weight that errs, and the product must stay on its side of 1/2."""
    error = np.zeros(len(misses))
    for place in range(1, 53):
        trial = error + 0.5**place
        lowest = (1 - misses) ** driven * (1 - trial) ** factors
        with np.errstate(over="ignore", invalid="ignore"):
            highest = np.nan_to_num(misses * (1 + trial) ** factors)
        clear = np.minimum(lowest - (1 + trial) / 2, (1 - trial) / 2 - highest) >= needed
        error[clear] = trial[clear]
    return error


@lru_cache(maxsize=1 << 12)
def _cases(weights: tuple[float, ...], threshold: float) -> list[_Case]:
    """The Boolean inputs that can be the worst: for each P, the nearest N on either side."""
    silent, firing = gap(weights, threshold)
    point, (integers, _, unit) = (silent + firing) / 2, on_grid(weights, threshold)
    rising, falling = _sums(integers), _sums([-weight for weight in integers])
    if rising is None or falling is None:
        return [
            _Case(float(firing - point), float(sum(map(abs, integers)) * unit + abs(point)), None)
        ]
    # In halves of the grid's unit, since whole numbers are far quicker than fractions.
    middle, (top, bottom) = int(2 * point / unit), (unit / 2).as_integer_ratio()
    return [
        _Case(
            abs(2 * (up - down) - middle) * top / bottom,
            (2 * (up + down) + abs(middle)) * top / bottom,
            rising[up] | falling[down],
        )
        for up, down in _nearest(sorted(rising), sorted(falling), middle // 2)
    ]


def _nearest(ups: list[int], downs: list[int], point: int) -> Iterator[tuple[int, int]]:
    for up in ups:
        place = bisect_left(downs, up - point)
        yield from ((up, down) for down in downs[max(0, place - 1) : place + 1])


def _sums(weights: Sequence[int]) -> dict[int, int] | None:
    """Each sum of the positive weights, with the bits of one subset that has it; None if many."""
    sums = {0: 0}
    for place, weight in enumerate(weights):
        if weight > 0:
            sums = {total + weight: bits | 1 << place for total, bits in sums.items()} | sums
        if len(sums) > _MOST_SUMS:
            return None
    return sums


def _located(bound: Bound, network: Network, neuron: Neuron, active: int) -> Bound:
    """Find by SAT a row of inputs that gives the neuron the sums P and N of its worst case."""
    names = tuple(network.signals[source] for source in neuron.sources)
    probe = replace(network, outputs=names, output_signals=np.array(neuron.sources, np.int64))
    circuit, builder = probe.to_circuit(), CircuitBuilder(network.inputs)
    image = builder.include(circuit, builder.input_literals)
    sources = [image[literal >> 1] ^ (literal & 1) for literal in circuit.output_literals.tolist()]
    integers, equalities = on_grid(tuple(neuron.weights), neuron.threshold)[0], []
    for sign in 1, -1:
        side = [max(0, sign * weight) for weight in integers]
        total = sum(weight for place, weight in enumerate(side) if active >> place & 1)
        equalities += [builder.at_least(total + n, sources, side) ^ n for n in (0, 1)]
    never = CircuitBuilder(network.inputs).finish({"worst": FALSE})
    worst = builder.finish({"worst": builder.all_of(equalities)})
    outcome = prove(never, worst, seconds=_SEARCH_SECONDS)
    if not isinstance(outcome, Counterexample):
        pattern = {name: active >> place & 1 for place, name in enumerate(names)}
        return replace(bound, pattern=pattern, unreachable=isinstance(outcome, Proved))
    values = evaluate(circuit, [outcome.row])[0].tolist()
    return replace(
        bound,
        pattern=dict(zip(names, values, strict=True)),
        row=dict(zip(network.inputs, map(int, outcome.row), strict=True)),
    )
