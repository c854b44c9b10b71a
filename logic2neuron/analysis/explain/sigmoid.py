"""Where sigmoid neurons, at rest, agree with the logic of the same weights."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from logic2neuron.core.arrays import Bits, Floats, counting_rows
from logic2neuron.core.errors import InputError
from logic2neuron.core.evaluation import evaluate
from logic2neuron.core.network import Network
from logic2neuron.dynamics.bounds import gains
from logic2neuron.dynamics.rows import LEVEL_BAND

CENTRES = ("threshold", "gap")
_MOST_ENUMERATED_INPUTS = 16
_SAMPLED_ROWS = 4096
_MOST_LEVELS = 1 << 23  # in memory at once


@dataclass(frozen=True, eq=False)
class SigmoidReading:
    centre: str
    gain: float | None  # None if derived for each neuron
    is_exhaustive: bool
    rows: Bits
    expected: Bits  # rows x outputs, by the logic
    levels: Floats  # rows x outputs, by the sigmoids
    soft: dict[str, int]  # for each neuron that is neither low nor high on some rows, how many

    @property
    def wrong(self) -> Bits:
        """Rows x outputs: 1 where the level is not on the logic's side of 1/2."""
        return (np.abs(self.levels - self.expected) >= 0.5).view(np.uint8)


def sigmoid_reading(network: Network, gain: float | None, centre: str | None) -> SigmoidReading:
    """Whole numbers come from a compiler, which centres in the gap; others from training."""
    if centre is None:
        numbers = np.append(network.weights, network.thresholds)
        centre = "gap" if (numbers == np.rint(numbers)).all() else "threshold"
    if centre not in CENTRES:
        raise InputError(f"unknown centre {centre!r}; choose from {', '.join(CENTRES)}")
    gain = 1.0 if gain is None and centre == "threshold" else gain
    slopes, width = gains(network, gain), len(network.inputs)
    points = network.switch_points if centre == "gap" else network.thresholds
    points = np.where(network.products, 0.5, points)
    if is_exhaustive := width <= _MOST_ENUMERATED_INPUTS:
        rows = counting_rows(width)
    else:
        rows = np.random.default_rng(0).integers(2, size=(_SAMPLED_ROWS, width), dtype=np.uint8)
    outputs, soft = [], np.zeros(len(network.signals), np.int64)
    step = max(256, _MOST_LEVELS // max(1, len(network.signals)))
    for start in range(0, len(rows), step):
        levels = _levels(network, rows[start : start + step], slopes, points)
        outputs.append(levels[network.output_signals].T)
        soft += (np.abs(levels - 0.5) < 0.5 - LEVEL_BAND).sum(axis=1)
    counts = {network.signals[signal]: int(soft[signal]) for signal in np.flatnonzero(soft)}
    expected = evaluate(network.to_circuit(), rows)
    return SigmoidReading(centre, gain, is_exhaustive, rows, expected, np.vstack(outputs), counts)


def _levels(network: Network, rows: Bits, slopes: Floats, points: Floats) -> Floats:
    """Signals x rows."""
    width = len(network.inputs)
    levels = np.vstack([rows.T, np.empty((len(network.names), len(rows)))])
    for index, neuron in enumerate(network.neurons):
        read = levels[list(neuron.sources)]
        drive = read.prod(axis=0) if neuron.product else np.asarray(neuron.weights) @ read
        levels[width + index] = expit(slopes[index] * (drive - points[index]))
    return levels
