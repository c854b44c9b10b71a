"""The smallest integer weights of a threshold function."""

from functools import lru_cache

import numpy as np

from logic2neuron.core.evaluation import pack_columns, variable_columns
from logic2neuron.synthesis.separation import MOST_INPUTS, Program
from logic2neuron.synthesis.work import Work


@lru_cache(maxsize=1 << 12)
def smallest_weights(weights: tuple[int, ...], bound: int) -> tuple[tuple[int, ...], int]:
    """The same function of positive `weights`, by integer programming for the least weight sum."""
    count = len(weights)
    rows = np.indices((2,) * count).reshape(count, -1).T
    sums = [0]
    for weight in reversed(weights):
        sums += [partial + weight for partial in sums]
    fires = np.array([partial >= bound for partial in sums])
    if count <= MOST_INPUTS:
        columns, (table,) = variable_columns(count), pack_columns(fires[:, None])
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
