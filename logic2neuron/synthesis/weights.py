"""The smallest integer weights of a threshold function."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from logic2neuron.core.arrays import Flags
from logic2neuron.core.evaluation import pack_columns, variable_columns
from logic2neuron.synthesis.separation import MOST_INPUTS, Program
from logic2neuron.synthesis.work import Work


def least_size(weights: Sequence[int], bound: int) -> tuple[int, int]:
    """The inputs that matter, and a weight sum that no form of the function gets under.

    An input that decides more rows than another must weigh more. This is far quicker to see
    than the smallest weights are to find.
    """
    fires = _fires(weights, bound)
    halves = (fires.reshape(1 << place, 2, -1) for place in range(len(weights)))
    decided = [int((half[:, 0] != half[:, 1]).sum()) for half in halves]
    ranks = sorted({0, *decided})
    return len(decided) - decided.count(0), sum(map(ranks.index, decided))


@lru_cache(maxsize=1 << 12)
def smallest_weights(weights: tuple[int, ...], bound: int) -> tuple[tuple[int, ...], int]:
    """The same function of positive `weights`, by integer programming for the least weight sum."""
    count = len(weights)
    rows = np.indices((2,) * count).reshape(count, -1).T
    fires = _fires(weights, bound)
    if count <= MOST_INPUTS:
        columns, (table,) = variable_columns(count), pack_columns(fires[:, None].view(np.uint8))
        if fit := Program.of(table, columns, len(rows), Work()).least_whole(sum(weights)):
            least_of = dict(zip(fit.sources, fit.weights, strict=True))
            return tuple(least_of.get(column, 0) for column in columns), fit.bound
    from scipy.optimize import LinearConstraint, milp

    # Each row asks that sign * (w . x - bound) >= 0 when it fires, and >= 1 when it is silent.
    signs = np.where(fires, 1, -1)
    matrix, least = np.column_stack([rows * signs[:, None], -signs]), 1 - fires
    solution = np.zeros(count + 1, np.int64)
    active: list[int] = []
    while (shortfall := least - matrix @ solution).max() > 0:
        active += np.argsort(-shortfall, kind="stable")[: 4 * count].tolist()
        constraint = LinearConstraint(matrix[active], lb=least[active])
        result = milp([1] * count + [0], constraints=constraint, integrality=1)
        solution = np.rint(result.x).astype(np.int64)
    return tuple(solution[:-1].tolist()), int(solution[-1])


def _fires(weights: Sequence[int], bound: int) -> Flags:
    """On each row, counting with the first input most significant."""
    sums = [0]
    for weight in reversed(weights):
        sums += [partial + weight for partial in sums]
    return np.array([partial >= bound for partial in sums])
