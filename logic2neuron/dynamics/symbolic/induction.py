"""Induction over the levels: if its sources end near their Boolean values, so does a neuron.

The argument holds for all rows at once, and shares nothing with the certificate of
`dynamics.bounds`. Switch points and gains are read as parts of the equations, and are not trusted.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from math import inf, nextafter, prod
from operator import mul

import numpy as np
import sympy
from mpmath import iv

from logic2neuron.core.arrays import Bits, Floats
from logic2neuron.core.errors import UndecidedError
from logic2neuron.core.network import Network, Neuron
from logic2neuron.dynamics.bounds import gains
from logic2neuron.dynamics.rows import LEVEL_BAND
from logic2neuron.dynamics.symbolic.lemmas import (
    DRIFT,
    GAIN,
    Kind,
    Lemma,
    derive,
    sigmoid,
    whole_numbers,
)
from logic2neuron.dynamics.symbolic.relaxation import Expression, limit, rational
from logic2neuron.runtime import jobs

_WIDEST_LEVEL = 1e-6  # of the interval around a sigmoid's limit on one row


class Induction:
    """Shows that every output ends at the value of the neurons' rules, or raises UndecidedError.

    `lemmas` holds one lemma for each neuron, and `errors` bounds how far each signal ends from its
    Boolean value. With steps those are all 0.
    """

    def __init__(self, network: Network, activation: str, gain: float | None) -> None:
        network.require_feed_forward("the symbolic engine")
        self.network, self.activation = network, activation
        derived = cache(derive)
        self.lemmas = [derived(kind, activation) for kind in _kinds(network)]
        self.errors = [0.0] * len(network.signals)
        if activation == "step":
            self._follow_steps()
        else:
            self.gains = gains(network, gain).tolist()
            self._follow_sigmoids()

    def values(self, rows: Bits) -> Bits:
        """Rows x outputs: the Boolean values at which the outputs end."""
        signals = list(np.ascontiguousarray(rows.T))
        for neuron, lemma in zip(self.network.neurons, self.lemmas, strict=True):
            if neuron.product:
                weights, bound = [1] * len(neuron.sources), len(neuron.sources)
            else:
                multiples, bound, _ = whole_numbers(lemma.kind)
                weights = [multiples[weight] for weight in neuron.weights]
            drive = np.zeros(len(rows), np.min_scalar_type(-1 - sum(map(abs, weights))))
            for weight, source in zip(weights, neuron.sources, strict=True):
                drive += weight * signals[source].astype(drive.dtype)
            signals.append((drive >= bound).view(np.uint8))
        return np.stack([signals[s] for s in self.network.output_signals.tolist()], axis=1)

    def _follow_steps(self) -> None:
        """A neuron with no room under its switch point needs a drive that never overshoots.

        That is so if each source is an input, or excites it and is exactly 0 whenever it is false.
        """
        width = len(self.network.inputs)
        lost: dict[int, str] = {}  # the signals that may leave 0 although false, and why

        def overshoot(neuron: Neuron) -> str | None:
            for source, weight in zip(neuron.sources, neuron.weights, strict=True):
                name = self.network.signals[source]
                if source >= width and weight < 0 and not neuron.product:
                    return f"{name!r}, which inhibits {neuron.name!r}, never quite reaches 1"
                if source in lost and (weight or neuron.product):
                    return lost[source]
            return None

        for signal, neuron in enumerate(self.network.neurons, width):
            lemma, cause = self.lemmas[signal - width], overshoot(neuron)
            if (lemma.low, lemma.high) != (0, 1):
                raise UndecidedError(f"{neuron.name!r} may not switch where its threshold says")
            if cause and lemma.below == 0:
                raise UndecidedError(f"{neuron.name!r} has no margin, and {cause}")
            if neuron.initial:
                lost[signal] = f"{neuron.name!r} does not start from rest"
            elif cause:
                lost[signal] = cause

    def _follow_sigmoids(self) -> None:
        network, errors, bounds = self.network, self.errors, cache(_bounds)
        for place, neuron in enumerate(network.neurons):
            jobs.current().check()
            # A product of numbers from 0 to 1 moves by no more than its factors do together.
            sizes = [1.0 if neuron.product else abs(weight) for weight in neuron.weights]
            terms = zip(sizes, neuron.sources, strict=True)
            drift = sum((_interval(size) * errors[s] for size, s in terms if errors[s]), iv.mpf(0))
            low, high = bounds(self.lemmas[place])(_interval(self.gains[place]), drift)
            errors[len(network.inputs) + place] = max(_ceiling(low), _ceiling(1 - high))
        for name, signal in zip(network.outputs, network.output_signals.tolist(), strict=True):
            if errors[signal] > LEVEL_BAND:
                raise UndecidedError(
                    f"the gain is too low to show that {name!r} ends within {LEVEL_BAND:g} of "
                    "0 or 1"
                )


def sigmoid_limits(network: Network, gain: float | None, rows: Bits) -> Floats:
    """Rows x outputs. A sigmoid is continuous, so a neuron's limit follows from its sources'."""
    slopes = map(_interval, gains(network, gain).tolist())
    points = map(_interval, network.switch_points.tolist())
    neurons = list(zip(network.neurons, slopes, points, strict=True))
    end, levels = _in_intervals([DRIFT], limit(sigmoid(DRIFT))), []
    for row in rows.tolist():
        signals = list(map(iv.mpf, row))
        for neuron, slope, point in neurons:
            sources = [signals[source] for source in neuron.sources]
            terms = map(mul, map(_interval, neuron.weights), sources)
            drive = prod(sources) if neuron.product else sum(terms)
            signals.append(end(slope * (drive - point)))
        outputs = [signals[signal] for signal in network.output_signals.tolist()]
        if any(level.delta > _WIDEST_LEVEL for level in outputs):
            raise UndecidedError("rounding hides where the outputs end")
        levels.append([float(level.mid) for level in outputs])
    return np.array(levels)


def _kinds(network: Network) -> list[Kind]:
    point_of = cache(rational)
    return [
        Kind(
            tuple(sorted(neuron.weights, reverse=True)),
            neuron.threshold,
            neuron.product,
            point_of(neuron.threshold) - 1 if network.literal else point_of(point),
        )
        for neuron, point in zip(network.neurons, network.switch_points.tolist(), strict=True)
    ]


def _bounds(lemma: Lemma) -> Callable[..., Expression]:
    """A sigmoid's `low` and `high`, from its gain and its drift."""
    return _in_intervals([GAIN, DRIFT], [lemma.low, lemma.high])


def _in_intervals(symbols: Sequence[Expression], value: Expression) -> Callable[..., Expression]:
    """`value` as a function in interval arithmetic, which rounds outwards."""
    names = {"exp": iv.exp, "mpf": iv.mpf}
    function: Callable[..., Expression] = sympy.lambdify(
        symbols, value, [names, "mpmath"], docstring_limit=0
    )
    return function


@lru_cache(maxsize=1 << 12)
def _interval(value: float) -> Expression:
    """Around the decimal that `value` is written as."""
    return iv.mpf(repr(value))


def _ceiling(interval: Expression) -> float:
    return min(1.0, nextafter(float(interval.b), inf))
