"""How much device error a network bears: a proved bound, and the yield by Monte Carlo."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from logic2neuron import network as public
from logic2neuron.analysis.tolerance.bound import Bound, proved_bound
from logic2neuron.analysis.tolerance.trials import Trials
from logic2neuron.backends.protocol import Backend
from logic2neuron.core.circuit import Circuit, Latch
from logic2neuron.core.closing import open_logic, open_stage
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network, Neuron
from logic2neuron.core.options import RowCount
from logic2neuron.dynamics.rows import Rows, portable
from logic2neuron.runtime import jobs
from logic2neuron.runtime.jobs import Interrupted
from logic2neuron.verification.sweeps import wanted

CONFIDENCE = 0.95
_USUAL_ROWS = 256
_MOST_ROWS = 1 << 20
_SPREAD_STEPS = (0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1)
_SPREAD_COUNT = 8


@dataclass(frozen=True)
class Yield:
    """`passed` of `samples` devices were right; the true share lies from `low` to `high`."""

    spread: float
    passed: int
    samples: int
    low: float
    high: float
    slowest: float | None  # the settling time of the slowest passing device, in tau; not from SPICE

    @property
    def share(self) -> float:
        return self.passed / self.samples


@dataclass(frozen=True)
class Study:
    network: public.Network
    proved: Bound
    yields: tuple[Yield, ...]
    distribution: str
    method: str  # what was varied and run, in words
    bound_applies: bool  # not to normal errors, which have no largest size, a deadline or CMOS


def study(
    spec: Circuit,
    network: Network,
    backend: Backend,
    *,
    activation: str,
    gain: float | None,
    spreads: Iterable[float] | None,
    samples: int | None,
    distribution: str,
    tau_spread: float | None,
    deadline: float | None,
    rows: RowCount,
    seed: int,
) -> Study:
    """Prove a tolerance, and then run `samples` varied devices at each of `spreads`."""
    network = backend.built(network)
    bound, plan = proved_bound(network, activation, gain), _plan(len(spec.inputs), rows, seed)
    table, covered = plan.chunk(0), plan.describe()
    if bound.row and not plan.is_complete:
        table = np.vstack([table, np.array(list(bound.row.values()), np.uint8)])
        covered += " and the weakest row, so the true yield may be lower"
    trials = Trials(
        portable(network),
        table,
        *wanted(spec, table),
        spreads=tuple(sorted(set(_usual_spreads(bound.error) if spreads is None else spreads))),
        samples=backend.reach(network).devices if samples is None else samples,
        distribution=distribution,
        tau_spread=tau_spread,
        deadline=deadline,
        backend=backend,
        seed=seed,
    )
    if network.latches:
        bound = _with_state(bound, network, activation, gain)
        covered += "; only the logic varies, and a row holds the state too"
    applies = distribution == "uniform" and deadline is None and backend.is_ideal
    method = f"{trials.describe()}, on {covered}"
    return _with_yields(
        Study(public.Network.adopt(network), bound, (), distribution, method, applies), trials
    )


def _with_state(bound: Bound, network: Network, activation: str, gain: float | None) -> Bound:
    """The neurons that closing adds must bear the error too."""
    if network.has_genes:
        part, name = Network.of(["x"], [Neuron("y", [0], [1], 1)], {"y": 1}), "each gene"
    else:
        part, name = open_stage(), "each latch"
    # Once closed, they and the logic read neurons, whose levels a sigmoid leaves inexact.
    read = replace(part, latches=tuple(map(Latch, part.inputs)))
    bounds = [bound, Bound(proved_bound(open_logic(read), activation, gain).error, name)]
    if activation != "step":
        bounds.append(Bound(proved_bound(open_logic(network), activation, gain).error, "the logic"))
    return min(bounds, key=lambda each: each.error)


def _plan(width: int, rows: RowCount, seed: int) -> Rows:
    plan = Rows.of(width, _USUAL_ROWS if rows is None else rows, _MOST_ROWS, seed)
    if plan.count > _MOST_ROWS:
        raise InputError(f"each device can be run on {_MOST_ROWS:,} rows at most; ask for a sample")
    return plan


def _usual_spreads(proved: float) -> list[float]:
    """Round numbers from within the proved error to about four times it."""
    step = next((s for s in _SPREAD_STEPS if s * _SPREAD_COUNT >= 3.5 * proved), _SPREAD_STEPS[-1])
    return [round(n * (step if proved else 0.01), 6) for n in range(1, _SPREAD_COUNT + 1)]


def _with_yields(study: Study, trials: Trials) -> Study:
    if not trials.samples:
        return study
    job, done, passed = jobs.current(), 0, np.zeros(len(trials.spreads), np.int64)
    slowest = np.full(len(passed), np.nan)

    def so_far() -> Study:
        columns = zip(trials.spreads, passed.tolist(), slowest, strict=True) if done else ()
        return replace(study, yields=tuple(_yield(*column, done) for column in columns))

    try:
        job.report("devices", 0, trials.samples)
        with job.map(trials.run, trials.chunks, portable=True) as chunks:
            for right, times in chunks:
                slowest = np.fmax(slowest, np.fmax.reduce(np.where(right, times, np.nan), axis=1))
                done, passed = done + right.shape[1], passed + right.sum(axis=1)
                job.report("devices", done, trials.samples)
    except KeyboardInterrupt:
        raise Interrupted(so_far()) from None
    return so_far()


def _yield(spread: float, passed: int, slowest: float, samples: int) -> Yield:
    """With the Clopper-Pearson interval, which never covers less than it claims."""
    from scipy.stats import binomtest

    low, high = map(float, binomtest(passed, samples).proportion_ci(CONFIDENCE, "exact"))
    return Yield(spread, passed, samples, low, high, None if np.isnan(slowest) else float(slowest))
