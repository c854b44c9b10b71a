"""How much device error a network bears: a proved bound, and the yield by Monte Carlo."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from logic2neuron.analysis.tolerance.bound import Bound, proved_bound
from logic2neuron.analysis.tolerance.trials import Trials
from logic2neuron.compiler import as_logic, compile_with
from logic2neuron.core.circuit import Latch
from logic2neuron.core.closing import open_logic, open_stage
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network, Neuron
from logic2neuron.core.options import CompileOptions
from logic2neuron.dynamics.rows import RowCount, Rows, portable
from logic2neuron.export.spice.options import DeckOptions
from logic2neuron.runtime.jobs import Interrupted, Progress, Workers
from logic2neuron.verification.verify import boolean_function

CONFIDENCE = 0.95
_USUAL_ROWS = 256
_MOST_ROWS = 1 << 20
_USUAL_SAMPLES, _USUAL_SPICE_SAMPLES = 500, 20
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
    network: Network
    proved: Bound
    yields: tuple[Yield, ...]
    distribution: str
    method: str  # what was varied and run, in words
    bound_applies: bool  # not to normal errors, which have no largest size, a deadline or CMOS


def tolerance(
    source: object,
    *,
    spreads: Iterable[float] | None = None,
    samples: int | None = None,
    distribution: str = "uniform",
    tau_spread: float | None = None,
    deadline: float | None = None,
    engine: str = "ode",
    activation: str = "step",
    gain: float | None = None,
    rows: RowCount = None,
    seed: int = 0,
    deck: DeckOptions | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Study:
    """Prove a tolerance for `source`, then run `samples` varied devices at each of `spreads`.

    A spread is the relative error's half-width, or if the `distribution` is normal its standard
    deviation. With a `deadline` in tau, a device also fails if it settles later.
    """
    logic, deck = as_logic(source), replace(deck or DeckOptions(), activation=activation, gain=gain)
    spec, network = (
        boolean_function(logic),
        compile_with(logic, CompileOptions(**options), deck.tighten),
    )
    if deck.is_cmos and engine != "ode":
        from logic2neuron.export.spice.runs import as_built

        network = as_built(network, deck)
    if samples is None:
        samples = _USUAL_SAMPLES if engine == "ode" else _USUAL_SPICE_SAMPLES
    bound, plan = proved_bound(network, activation, gain), _plan(len(spec.inputs), rows, seed)
    table, covered = plan.chunk(0), plan.describe()
    if bound.row and not plan.is_complete:
        table = np.vstack([table, np.array(list(bound.row.values()), np.uint8)])
        covered += " and the weakest row, so the true yield may be lower"
    trials = Trials.of(
        spec,
        portable(network),
        table,
        spreads=tuple(sorted(set(_usual_spreads(bound.error) if spreads is None else spreads))),
        samples=samples,
        distribution=distribution,
        tau_spread=tau_spread,
        deadline=deadline,
        engine=engine,
        deck=deck,
        seed=seed,
    )
    if network.latches:
        bound = _with_state(bound, network, activation, gain)
        covered += "; only the logic varies, and a row holds the state too"
    applies = distribution == "uniform" and deadline is None and not deck.is_cmos
    method = f"{trials.describe()}, on {covered}"
    study = Study(network, bound, (), distribution, method, applies)
    return _with_yields(study, trials, Workers(scheduler, threads), progress)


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


def _with_yields(
    study: Study, trials: Trials, workers: Workers, progress: Progress | None
) -> Study:
    if not trials.samples:
        return study
    done, passed = 0, np.zeros(len(trials.spreads), np.int64)
    slowest = np.full(len(passed), np.nan)

    def so_far() -> Study:
        columns = zip(trials.spreads, passed.tolist(), slowest, strict=True) if done else ()
        return replace(study, yields=tuple(_yield(*column, done) for column in columns))

    try:
        if progress:
            progress("devices", 0, trials.samples)
        with workers.map(trials.run, trials.chunks) as chunks:
            for right, times in chunks:
                slowest = np.fmax(slowest, np.fmax.reduce(np.where(right, times, np.nan), axis=1))
                done, passed = done + right.shape[1], passed + right.sum(axis=1)
                if progress:
                    progress("devices", done, trials.samples)
    except KeyboardInterrupt:
        raise Interrupted(so_far()) from None
    return so_far()


def _yield(spread: float, passed: int, slowest: float, samples: int) -> Yield:
    """With the Clopper-Pearson interval, which never covers less than it claims."""
    from scipy.stats import binomtest

    low, high = map(float, binomtest(passed, samples).proportion_ci(CONFIDENCE, "exact"))
    return Yield(spread, passed, samples, low, high, None if np.isnan(slowest) else float(slowest))
