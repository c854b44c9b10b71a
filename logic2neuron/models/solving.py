"""Running a System: on SciPy's stiff solvers, or tick by tick."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.integrate import BDF, LSODA
from scipy.sparse.csgraph import reverse_cuthill_mckee

from logic2neuron.core.arrays import Floats, Ints
from logic2neuron.core.errors import InputError, UndecidedError
from logic2neuron.models.system import System

ACCURACY = 1e-6
type Drive = tuple[Floats, Floats]  # rising times from 0, and the levels that hold from each
NO_DRIVE: Drive = np.zeros(1), np.zeros((1, 0))

_MOST_VALUES = 1 << 27
_WIDEST_BAND = 60  # LSODA takes about twice this many evaluations for a Jacobian
_PATIENCE, _LEAST_HEADWAY = 10_000, 1e-3  # so many steps must cover this share of the run
_FEWEST_STEPS = 1000  # for equations that read the time
_LARGEST = 1e100


def sample_times(until: float, step: float, columns: int) -> Floats:
    """Every multiple of `step` up to `until`, and `until` itself."""
    if until / step * (columns + 1) > _MOST_VALUES:
        raise InputError(
            f"{until / step:.3g} samples of {columns:,} signals are too many to hold; "
            "choose fewer signals, a shorter run or a longer step"
        )
    return np.append(step * np.arange(max(1, np.ceil(until / step - 1e-6))), until)


def iterate(system: System, times: Floats, kept: Ints) -> Floats:
    """The states `kept` at each tick, for equations that give the next value."""
    following, state = system.evaluator(NO_DRIVE[1][0]), system.initial
    values = np.empty((len(times), len(kept)))
    values[0] = state[kept]
    with np.errstate(all="ignore"):
        for tick, time in enumerate(times[:-1].tolist(), 1):
            state = following(time, state)
            _check_bounded(system, times[tick], state, np.arange(len(state)))
            values[tick] = state[kept]
    return values


def integrate(
    system: System, times: Floats, kept: Ints, drive: Drive = NO_DRIVE, accuracy: float = ACCURACY
) -> Floats:
    """The states `kept` at `times`, which rise from 0."""
    if not 1e-12 <= accuracy <= 0.01:
        raise InputError("the accuracy must be from 1e-12 to 0.01")
    order, method = _method(system.sparsity(drive[1].shape[1]))
    back, state, values = (
        np.argsort(order),
        system.initial[order],
        np.empty((len(times), len(kept))),
    )
    scale = np.where(state == 0, 1, np.clip(np.abs(state), 1e-20, 1))
    # From rest, a free step would grow until it passed over a pulse.
    longest = min(times[1], times[-1] / _FEWEST_STEPS) if system.reads_time else np.inf
    options = {"rtol": accuracy, "atol": 1e-3 * accuracy * scale, "max_step": longest}
    values[0], done, places = system.initial[kept], 1, back[kept]
    ends = np.minimum(np.append(drive[0][1:], np.inf), times[-1])
    with np.errstate(all="ignore"):
        for start, end, levels in zip(drive[0], ends, drive[1], strict=True):
            if start >= end:
                break
            slope = _reordered(system.evaluator(levels), order, back)
            _check_bounded(system, start, slope(start, state), order)
            solver = method(slope, start, state, end, **options)
            for _ in _steps(solver, times[-1]):
                _check_bounded(system, solver.t, solver.y, order)
                if (reached := int(times.searchsorted(solver.t, "right"))) > done:
                    values[done:reached] = solver.dense_output()(times[done:reached])[places].T
                    done = reached
            state = solver.y
    values[done:] = state[places]
    return values


def _method(pattern: Any) -> tuple[Ints, Callable[..., Any]]:
    """An order of the states, and a solver that makes use of the Jacobian's sparsity in it."""
    pattern = sparse.csr_matrix(pattern + sparse.eye_array(pattern.shape[0]))
    order = reverse_cuthill_mckee(pattern).astype(np.int64)
    banded = pattern[order][:, order].tocoo()
    below, above = int((banded.row - banded.col).max()), int((banded.col - banded.row).max())
    if max(below, above) <= _WIDEST_BAND:
        return order, partial(LSODA, lband=below, uband=above)
    return order, partial(BDF, jac_sparsity=banded.tocsc())


def _reordered(
    slope: Callable[[float, Floats], Floats], order: Ints, back: Ints
) -> Callable[[float, Floats], Floats]:
    return lambda time, state: slope(time, state[back])[order]


def _steps(solver: Any, until: float) -> Iterator[None]:
    while solver.status == "running":
        before = solver.t
        for _ in range(_PATIENCE):
            try:
                failure = solver.step()
            except RuntimeError as error:  # the sparse factorization, when slopes are not finite
                failure = error
            if failure:
                raise UndecidedError(f"the solver failed at t = {solver.t:.6g}: {failure}")
            yield
            if solver.status != "running":
                return
        if solver.t - before < _LEAST_HEADWAY * until:
            raise UndecidedError(
                f"the solver makes no headway at t = {solver.t:.6g}: a state runs away or "
                "chatters at a comparison, or the run is far too long"
            )


def _check_bounded(system: System, time: float, state: Floats, order: Ints) -> None:
    if not np.abs(state).max() < _LARGEST:
        name = system.names[order[np.argmin(np.abs(state) < _LARGEST)] // system.copies]
        raise UndecidedError(
            f"{name} runs away or has no value at t = {time:.6g}; "
            "check the signs and divisions in its equation, and for ticks the step"
        )
