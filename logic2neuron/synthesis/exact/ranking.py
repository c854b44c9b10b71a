"""A guess at which hidden neurons bring the outputs nearest to being one neuron each.

The measure is the squared hinge loss of the best linear fit. It only orders the search.
"""

from collections.abc import Sequence

import numpy as np

from logic2neuron.core.arrays import Floats, Ints
from logic2neuron.synthesis.exact.catalog import OCTET_BITS
from logic2neuron.synthesis.separation import Tables, unpack

_RIDGE = 0.01
_NEWTON_STEPS = 4
_SHORTLIST = 1500
_FINALISTS = 24
_DIGITS = 6  # rounding keeps ties tied, whatever order a library adds in


def most_promising(
    pool: Tables, signals: Sequence[int], targets: Sequence[int], rows: int
) -> list[tuple[float, int]]:
    """A few tables of `pool`, each after the loss that is left once it joins `signals`."""
    basis = unpack([*signals, (1 << rows) - 1], rows).astype(np.float64)
    signs = 2.0 * unpack(targets, rows) - 1
    errors, _ = _fit(basis[None], signs, np.ones_like(signs))
    overlaps = np.sum([_overlaps(pool, error) ** 2 for error in errors], axis=0)
    # Asked for values alone, np.unique would import numpy.ma.
    pool, _ = np.unique(pool[_largest(overlaps, _SHORTLIST)], return_counts=True)
    bits, gains = unpack(pool, rows).astype(np.float64), np.zeros(len(pool))
    for error in errors:
        # One least-squares step on the rows that are not yet safely right.
        active = basis * (error != 0)
        shared = bits @ active.T
        explained = shared @ np.linalg.inv(active @ active.T + _RIDGE * np.eye(len(basis)))
        gains += (bits @ error) ** 2 / (shared[:, -1] - (explained * shared).sum(axis=1) + _RIDGE)
    best = _largest(gains, _FINALISTS)
    bases = np.concatenate([np.tile(basis, (len(best), 1, 1)), bits[best, None]], axis=1)
    _, losses = _fit(bases[:, None], signs, errors != 0)
    return sorted(zip(losses.sum(axis=1).round(_DIGITS).tolist(), pool[best].tolist(), strict=True))


def _fit(bases: Floats, signs: Floats, start: Floats) -> tuple[Floats, Floats]:
    """Each row's signed shortfall from a margin of 1, and the loss."""
    active, ridge = start, _RIDGE * np.eye(bases.shape[-2])
    for _ in range(_NEWTON_STEPS):
        seen = bases * active[..., None, :]
        weights = np.linalg.solve(seen @ bases.mT + ridge, seen @ signs[..., None])
        shortfalls = (1 - signs * (weights.mT @ bases)[..., 0, :]).round(_DIGITS).clip(0)
        active = np.sign(shortfalls)
    return signs * shortfalls, (shortfalls**2).sum(-1) + _RIDGE * (weights**2).sum((-1, -2))


def _overlaps(pool: Tables, error: Floats) -> Floats:
    octets, total = pool.astype("<u8", copy=False).view(np.uint8), np.zeros(len(pool))
    for place, first in enumerate(range(0, len(error), 8)):
        part = error[first : first + 8]
        total += (OCTET_BITS[:, : len(part)] @ part).take(octets[place::8])
    return total


def _largest(scores: Floats, count: int) -> Ints:
    """Their places. Earlier places win ties."""
    scores = scores.round(_DIGITS)
    cut = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    return np.append(np.flatnonzero(scores > cut), np.flatnonzero(scores == cut))[:count]
