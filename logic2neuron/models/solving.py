"""Running a System: on SciPy's stiff solvers, or tick by tick."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from scipy.integrate import BDF, LSODA
from scipy.sparse.csgraph import reverse_cuthill_mckee

from logic2neuron.core.arrays import Floats, Ints
from logic2neuron.core.errors import InputError, UndecidedError
from logic2neuron.core.options import MODEL_ACCURACY
from logic2neuron.models.stretches import Stretch, stretches
from logic2neuron.models.system import System

type Drive = tuple[Floats, Floats]  # rising times from 0, and the levels that hold from each
type Branches = Callable[[float, Floats], bytes]
# A step's end, the state there, and a maker of the states within it.
type Reached = tuple[float, Floats, Callable[[], Callable[[Floats], Floats]]]
NO_DRIVE: Drive = np.zeros(1), np.zeros((1, 0))

_MOST_VALUES = 1 << 27
_WIDEST_BAND = 60  # LSODA takes about twice this many evaluations for a Jacobian
_PATIENCE, _LEAST_HEADWAY = 10_000, 1e-3  # so many steps must cover this share of the run
_TOO_SHORT = 1e-13  # of the time; a solver cannot take such a step
_BRIEF = 1e-7  # of the run; a solver that takes such steps has seen the jump itself
_TINY, _LARGEST = 1e-5, 1e100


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
    system: System,
    times: Floats,
    kept: Ints,
    drive: Drive = NO_DRIVE,
    accuracy: float = MODEL_ACCURACY,
) -> Floats:
    """The states `kept` at `times`, which rise from 0."""
    if not 1e-12 <= accuracy <= 0.01:
        raise InputError("the accuracy must be from 1e-12 to 0.01")
    scale = np.where(system.initial == 0, 1, np.clip(np.abs(system.initial), 1e-20, 1))
    values, peaks = _solve(system, times, kept, drive, accuracy, scale)
    # Only a run shows the size of a state that starts at 0. A network's states have known sizes.
    finer = scale.copy()
    for places in map(system.places, () if drive[1].size else system.shapes):
        if 0 < (peak := peaks[places].max()) < _TINY:
            finer[places] = np.minimum(scale[places], max(peak / _TINY, 1e-20))
    return _solve(system, times, kept, drive, accuracy, finer)[0] if any(finer < scale) else values


def _solve(
    system: System, times: Floats, kept: Ints, drive: Drive, accuracy: float, scale: Floats
) -> tuple[Floats, Floats]:
    """The samples, and the largest magnitude of each state."""
    order, method = _method(system.sparsity(drive[1].shape[1]))
    back, state, values = (
        np.argsort(order),
        system.initial[order],
        np.empty((len(times), len(kept))),
    )
    scale, peaks = scale[order], np.abs(state)
    options = {"rtol": accuracy, "atol": 1e-3 * accuracy * scale}
    values[0], done, places = system.initial[kept], 1, back[kept]
    with np.errstate(all="ignore"):
        for (start, end, longest), levels in _driven(stretches(system, times[-1]), drive):
            slope = _reordered(system.evaluator(levels), order, back)
            _check_bounded(system, start, slope(start, state), order)
            started = partial(method, slope, t_bound=end, max_step=longest, **options)
            branches = system.branches(levels)
            branch = branches and partial(_in_order, branches, back)
            steps = _steps(started, slope, branch, start, end, state, times[-1])
            for time, state, between in _making_headway(steps, start, times[-1]):
                _check_bounded(system, time, state, order)
                np.maximum(peaks, np.abs(state), out=peaks)
                if (reached := int(times.searchsorted(time, "right"))) > done:
                    values[done:reached] = between()(times[done:reached])[places].T
                    done = reached
    values[done:] = state[places]
    return values, peaks[back]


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


def _in_order(branches: Branches, back: Ints, time: float, state: Floats) -> bytes:
    return branches(time, state[back])


def _driven(whole: list[Stretch], drive: Drive) -> Iterator[tuple[Stretch, Floats]]:
    """The stretches, cut again where the drive changes, each with its levels."""
    changes, levels = drive
    for start, end, longest in whole:
        first = int(changes.searchsorted(start, "right"))
        cuts = [start, *changes[first : changes.searchsorted(end)].tolist(), end]
        for row, span in enumerate(pairwise(cuts), first - 1):
            yield Stretch(*span, longest), levels[row]


def _steps(
    started: Callable[[float, Floats], Any],
    slope: Callable[[float, Floats], Floats],
    branch: Branches | None,
    time: float,
    end: float,
    state: Floats,
    until: float,
) -> Iterator[Reached]:
    """The solver starts afresh where a state makes an equation jump within a long step."""
    solver, before = None, branch and branch(time, state)
    while end - time > _TOO_SHORT * end:
        solver = solver or started(time, state)
        try:
            failure = solver.step()
        except RuntimeError as error:  # the sparse factorization, when slopes are not finite
            failure = error
        if failure:
            raise UndecidedError(f"the solver failed at t = {solver.t:.6g}: {failure}")
        time, state, between = solver.t, solver.y, solver.dense_output
        if branch and (after := branch(time, state)) != before:
            if solver.step_size > _BRIEF * until:
                path = between()
                time = _first_change(branch, path, before, solver.t_old, time)
                solver, state = None, path(time)
                after = branch(time, state)
            before = after
        yield time, state, between
    if time < end:
        state = state + (end - time) * slope(time, state)
        yield end, state, lambda: lambda times: np.tile(state[:, None], len(times))


def _first_change(
    branch: Branches, path: Callable[[float], Floats], before: bytes | None, low: float, high: float
) -> float:
    while low < (middle := (low + high) / 2) < high and high - low > _TOO_SHORT * high:
        low, high = (middle, high) if branch(middle, path(middle)) == before else (low, middle)
    return high


def _making_headway(steps: Iterator[Reached], before: float, until: float) -> Iterator[Reached]:
    for count, step in enumerate(steps, 1):
        yield step
        if count % _PATIENCE == 0:
            if step[0] - before < _LEAST_HEADWAY * until:
                raise UndecidedError(
                    f"the solver makes no headway at t = {step[0]:.6g}: a state runs away or "
                    "chatters at a comparison, or the run is far too long"
                )
            before = step[0]


def _check_bounded(system: System, time: float, state: Floats, order: Ints) -> None:
    if not np.abs(state).max() < _LARGEST:
        name = system.names[order[np.argmin(np.abs(state) < _LARGEST)] // system.copies]
        raise UndecidedError(
            f"{name} runs away or has no value at t = {time:.6g}; "
            "check the signs and divisions in its equation, and for ticks the step"
        )
