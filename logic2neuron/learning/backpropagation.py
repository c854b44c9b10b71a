"""Gradient descent on layers of sigmoids that grow steeper until they act as steps.

Signals run from -1 to 1 here, which centres them: a neuron gives 2 * sigmoid(gain * z) - 1.
A layer is one matrix of (sources + 1) x neurons, with the biases in its last row.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic2neuron.core.arrays import Flags
from logic2neuron.learning.examples import Examples

type Reals = NDArray[np.floating[Any]]

_BATCH = 128
_RATE = 0.2  # over the square root of a layer's fan-in
_STEPS_BETWEEN_CHECKS = 25
_SHARPENING, _STEEPEST = 1.1, 16.0
_CONFIDENT = 3.0  # the gain to reach before stopping, so that the steps have some margin
_DECAY = 0.01


def forward(layers: Sequence[Reals], signals: Reals, gain: float) -> tuple[list[Reals], Reals]:
    """What each layer reads, and the log-odds of the outputs."""
    read = [signals]
    for layer in layers[:-1]:
        read.append(np.tanh(gain / 2 * (read[-1] @ layer[:-1] + layer[-1])))
    return read, read[-1] @ layers[-1][:-1] + layers[-1][-1]


def loss_and_gradients(
    layers: Sequence[Reals], signals: Reals, targets: Reals, cares: Flags, gain: float
) -> tuple[float, list[Reals]]:
    """The mean cross-entropy over the outputs that matter, and its derivative by each layer."""
    read, odds = forward(layers, signals, gain)
    count = max(1, int(cares.sum()))
    loss = float(((np.logaddexp(0, odds) - targets * odds) * cares).sum()) / count
    error = (0.5 + 0.5 * np.tanh(odds / 2) - targets) * cares / count
    gradients: list[Reals] = []
    for depth in reversed(range(len(layers))):
        gradients.append(np.vstack([read[depth].T @ error, error.sum(axis=0)]))
        if depth:
            error = error @ layers[depth][:-1].T * (gain / 2) * (1 - read[depth] ** 2)
    return loss, gradients[::-1]


def step_outputs(layers: Sequence[Reals], signals: Reals) -> Flags:
    for layer in layers:
        signals = (signals @ layer[:-1] + layer[-1] >= 0) * np.float32(2) - 1
    return signals > 0


def descend(
    examples: Examples,
    hidden: Sequence[int],
    steps: int,
    needed: int,
    rng: np.random.Generator,
    progress: Callable[[int], None],
) -> tuple[list[Reals], list[tuple[int, float]]]:
    """From a random start, until steps get `needed` rows right. The layers, and (step, loss)."""
    sizes = [len(examples.inputs), *hidden, len(examples.outputs)]
    layers: list[Reals] = [
        rng.normal(0, 2 / np.sqrt(sources + 1), (sources + 1, neurons)).astype(np.float32)
        for sources, neurons in pairwise(sizes)
    ]
    signals, targets = 2 * examples.rows.astype(np.float32) - 1, examples.targets.astype(np.float32)
    optimizer, count, gain = _Adam(layers), len(signals), 1.0
    interval, total, losses = max(_STEPS_BETWEEN_CHECKS, count // _BATCH), 0.0, []
    for step in range(1, steps + 1):
        batch: Any = rng.integers(count, size=_BATCH) if count > _BATCH else slice(None)
        data = signals[batch], targets[batch], examples.cares[batch]
        loss, gradients = loss_and_gradients(layers, *data, gain)
        optimizer.apply(gradients, 1 / gain)
        total += loss
        if step % interval and step < steps:
            continue
        losses.append((step, total / ((step - 1) % interval + 1)))
        total = 0.0
        progress(step)
        if gain >= _CONFIDENT and examples.right(step_outputs(layers, signals)) >= needed:
            break
        if examples.right(forward(layers, signals, gain)[1] >= 0) >= needed:
            gain = min(_STEEPEST, gain * _SHARPENING)
    return layers, losses


class _Adam:
    """Kingma and Ba's method, with a slow decay of the weights."""

    def __init__(self, layers: Sequence[Reals]) -> None:
        self._moments = [(layer, np.zeros_like(layer), np.zeros_like(layer)) for layer in layers]
        self._steps = 0

    def apply(self, gradients: Sequence[Reals], pace: float) -> None:
        self._steps += 1
        correction = (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for (layer, mean, square), gradient in zip(self._moments, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            rate = pace * _RATE / len(layer) ** 0.5
            layer -= rate * (correction * mean / (np.sqrt(square) + 1e-8) + _DECAY * layer)
