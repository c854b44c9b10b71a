"""Hopfield's associative memory: storing patterns, and recalling one from a cue."""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from logic2neuron.core.arrays import Bits, Flags, Floats
from logic2neuron.core.errors import InputError
from logic2neuron.dynamics.recurrent import Ending, Run, run
from logic2neuron.network import Network
from logic2neuron.readers.networks.assembly import numbered
from logic2neuron.readers.patterns import MOST_UNITS, Pattern, as_picture, load_patterns
from logic2neuron.readers.text import quoted
from logic2neuron.runtime.files import PathLike

type Patterns = PathLike | Iterable[PathLike | ArrayLike]

# For each rule, the random patterns per unit beyond which recall breaks down.
CAPACITIES = {"hebbian": 0.138, "projection": 0.5}
_SCALES = 15, 63, 255, 1023  # for the largest of the projection rule's weights
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Recall:
    cue: Bits
    state: Bits  # both height x width
    run: Run
    nearest: int  # the stored pattern that the state, or its negative, is most like
    overlap: float  # with that pattern: 1 if equal, -1 if its negative

    @property
    def is_stored(self) -> bool:
        """Whether the run came to rest on a stored pattern."""
        return self.run.ending is Ending.SETTLED and self.overlap == 1


@dataclass(frozen=True, eq=False)
class Memory:
    """The network has no inputs: a cue is its initial state, and every unit is an output."""

    network: Network
    rule: str
    names: tuple[str, ...]
    patterns: Bits  # patterns x height x width
    stable: Flags  # for each pattern, whether it is a resting state

    def damaged(self, cue: ArrayLike, share: float, seed: int = 0) -> Bits:
        """`cue` with `share` of its bits flipped."""
        if not 0 <= share <= 1 or seed < 0:
            raise InputError("the damage runs from 0 to 100%, and the seed from 0")
        bits = self._fitted(cue)
        order = np.random.default_rng(seed).permutation(bits.size)
        return bits ^ (order < round(share * bits.size)).reshape(bits.shape)

    def cued(self, cue: ArrayLike) -> Network:
        """The network that starts from `cue`, for a simulator or a SPICE deck."""
        return replace(self.network, initial=self._fitted(cue).ravel().astype(np.float64))

    def recall(self, cue: ArrayLike, *, mode: str = "asynchronous", seed: int = 0) -> Recall:
        start = self._fitted(cue)
        ended = run(self.network, start.ravel(), mode=mode, seed=seed)
        state = ended.state.reshape(start.shape)
        overlaps = 1 - 2 * (self.patterns != state).mean(axis=(1, 2))
        nearest = int(np.lexsort((overlaps, np.abs(overlaps)))[-1])
        return Recall(start, state, ended, nearest, float(overlaps[nearest]))

    def _fitted(self, cue: ArrayLike) -> Bits:
        bits, shape = as_picture(cue), self.patterns.shape[1:]
        is_turned = bits.shape != shape and 1 not in (len(bits), shape[0])
        if bits.size != len(self.network.names) or is_turned:
            raise InputError(
                f"the cue is {_size(bits)} bits and the patterns {_size(self.patterns[0])}"
            )
        return bits.reshape(shape)


def memorize(patterns: Patterns, *, rule: str = "hebbian") -> Memory:
    """Store a file or folder of patterns, or a sequence of files, rows or matrices of bits."""
    if rule not in CAPACITIES:
        raise InputError(f"unknown rule {rule!r}; choose from {', '.join(CAPACITIES)}")
    if not isinstance(patterns, Iterable | os.PathLike):
        raise InputError("a memory needs files of patterns, or a list of arrays of bits")
    names, pictures = _gathered([patterns] if isinstance(patterns, str | os.PathLike) else patterns)
    signs = 2.0 * pictures.reshape(len(pictures), -1) - 1
    weights = _hebbian(signs) if rule == "hebbian" else _projection(signs)
    memory = Memory(_network(weights), rule, names, pictures, _stable(weights, signs))
    _warn(memory)
    return memory


def _gathered(given: Iterable[PathLike | ArrayLike]) -> tuple[tuple[str, ...], Bits]:
    found: list[Pattern] = []
    for item in given:
        if isinstance(item, str | os.PathLike):
            found += load_patterns(item)
        else:
            found.append(Pattern("", as_picture(item)))
    names = tuple(pattern.name or f"pattern {number}" for number, pattern in enumerate(found, 1))
    if not found or not 2 <= found[0].bits.size <= MOST_UNITS:
        raise InputError(f"a memory needs a pattern, of 2 to {MOST_UNITS:,} bits")
    for name, (_, bits) in zip(names, found, strict=True):
        if bits.shape != found[0].bits.shape:
            sizes = f"{_size(bits)} bits and {quoted(names[0])} {_size(found[0].bits)}"
            raise InputError(f"{quoted(name)} is {sizes}; all patterns need the same size")
    return names, np.array([pattern.bits for pattern in found])


def _size(bits: Bits) -> str:
    return f"{bits.shape[1]} x {bits.shape[0]}"


def _hebbian(signs: Floats) -> Floats:
    weights = signs.T @ signs
    np.fill_diagonal(weights, 0)
    return weights


def _projection(signs: Floats) -> Floats:
    """The projector on the patterns' span, in the coarsest whole numbers that keep them."""
    real = np.linalg.pinv(signs, rtol=1e-9) @ signs
    np.fill_diagonal(real, 0)
    real = (real + real.T).round(9)
    for scale in _SCALES:
        weights: Floats = np.rint(real * scale / (np.abs(real).max() or 1))
        if _stable(weights, signs).all():
            break
    return weights


def _stable(weights: Floats, signs: Floats) -> Flags:
    return np.asarray(((signs @ weights >= 0) == (signs > 0)).all(axis=1))


def _network(weights: Floats) -> Network:
    """With s = 2x - 1, a unit's rule W s >= 0 is W x >= sum(W) / 2."""
    size, names = len(weights), tuple(numbered("u", len(weights)))
    return Network(
        inputs=(),
        names=names,
        starts=np.append(0, np.count_nonzero(weights, axis=1).cumsum()),
        sources=np.ascontiguousarray(np.nonzero(weights)[1]),
        weights=weights[weights != 0],
        thresholds=np.ceil(weights.sum(axis=1) / 2) + 0.0,
        products=np.zeros(size, np.bool_),
        taus=np.ones(size),
        initial=np.zeros(size),
        outputs=names,
        output_signals=np.arange(size),
        name="memory",
    )


def _warn(memory: Memory) -> None:
    count, units = len(memory.names), len(memory.network.names)
    advice = "; --rule projection holds more" if memory.rule == "hebbian" else ""
    if count > max(1, CAPACITIES[memory.rule] * units):
        capacity = max(1, int(CAPACITIES[memory.rule] * units))
        message = "%d patterns are beyond the capacity of about %d for %d units%s"
        _log.warning(message, count, capacity, units, advice)
    if unstable := int((~memory.stable).sum()):
        message = "%d of %d patterns are not resting states, and cannot be recalled exactly%s"
        _log.warning(message, unstable, count, advice)
