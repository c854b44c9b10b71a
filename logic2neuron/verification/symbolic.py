"""The symbolic engine: induction over the levels, or where that fails, one row after another."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from logic2neuron.backends.protocol import Reach
from logic2neuron.core.arrays import Bits, Floats
from logic2neuron.core.errors import FaultError, UndecidedError, counted
from logic2neuron.core.network import Network
from logic2neuron.dynamics.symbolic import DEFAULT_BUDGET, Solver
from logic2neuron.dynamics.symbolic.induction import Induction, sigmoid_limits
from logic2neuron.proof.equivalence import prove
from logic2neuron.proof.outcomes import Counterexample, Outcome, Unknown
from logic2neuron.runtime import jobs
from logic2neuron.verification.claims import Claim, witness
from logic2neuron.verification.sweeps import sweep, wanted
from logic2neuron.verification.verdicts import Result, Status

_MOST_TABULATED = 1 << 30  # rows times signals and synapses; about a second
_BITS_IN_A_CHUNK, _LARGEST_CHUNK = 1 << 26, 1 << 15
_SMALL_BUDGET = 1500
_SYNAPSES_FOR_A_TERM = 4  # of sigmoids that take as long as one term of the solver's budget
_SECONDS_WITHOUT_HINTS = 10.0


def run(claim: Claim) -> Result:
    try:
        induction = Induction(claim.network, claim.activation, claim.gain)
    except UndecidedError as failure:
        jobs.current().check()
        result = _row_by_row(claim)
        if result.status is Status.UNDECIDED:
            return replace(result, detail=f"{failure}; row by row, {result.detail}")
        return result if result.witness else replace(result, detail=f"{result.detail}, one by one")
    kinds = counted(len(set(induction.lemmas)), "kind")
    method = f"by induction from {kinds} of neuron"
    if _size(claim.network) << len(claim.network.inputs) <= _MOST_TABULATED:
        return _tabulate(claim, induction, method)
    return _solve(claim, induction, method)


def _tabulate(claim: Claim, induction: Induction, method: str) -> Result:
    chunk = max(1, min(_LARGEST_CHUNK, _BITS_IN_A_CHUNK // _size(claim.network)))
    result = sweep(
        replace(claim, rows="all"),
        lambda rows: induction.values(rows).astype(np.float64),
        Reach(len(claim.network.inputs), 0, chunk),
        portable=False,
    )
    verified = result.status is Status.VERIFIED
    return replace(result, detail=f"{result.detail}, {method}") if verified else result


def _solve(claim: Claim, induction: Induction, method: str) -> Result:
    """For a table too long to write out. This step alone is shared with the proof engine."""
    outcome = _compare(claim)
    if isinstance(outcome, Unknown):
        detail = f"the limits are known, {method}, but {outcome.method}; allow more by --timeout"
        return Result(Status.UNDECIDED, detail)
    if isinstance(outcome, Counterexample):
        rows, output = np.array([outcome.row], np.uint8), outcome.output
        expected, found = wanted(claim.spec, rows)[0], induction.values(rows)
        fault = witness(claim.spec, rows[0], output, expected[0, output], int(found[0, output]))
        if fault.found == fault.expected:
            raise FaultError("the equivalence checker gave a row on which the limits are right")
        return Result(Status.REFUTED, str(fault), fault)
    shared = f"the proof engine's equivalence checker matched the limits ({outcome.method})"
    return Result(Status.VERIFIED, f"right on every row, {method}; {shared}")


def _compare(claim: Claim) -> Outcome:
    """First without the compiler's steps, on which the proof engine has already relied."""
    spec, network = claim.spec, claim.network
    if network.derivation is None:
        return prove(spec, network, seconds=claim.seconds)
    seconds = min(_SECONDS_WITHOUT_HINTS, claim.seconds / 2)
    outcome = prove(spec, replace(network, derivation=None), seconds=seconds)
    if isinstance(outcome, Unknown):
        return prove(spec, network, seconds=claim.seconds - seconds)
    return outcome


def _row_by_row(claim: Claim) -> Result:
    network, budget = claim.network, DEFAULT_BUDGET if claim.chosen else _SMALL_BUDGET
    if claim.activation == "step":
        try:
            limits = partial(_step_limits, Solver(network, budget))
        except UndecidedError as error:
            return Result(Status.UNDECIDED, str(error))
    else:
        affordable = iter(range(budget * _SYNAPSES_FOR_A_TERM // _size(network)))
        limits = partial(_sigmoid_limits, claim, affordable)
    # One solver, here, keeps one cache and one budget.
    return sweep(claim, limits, Reach(12, 64, 1), portable=False)


def _step_limits(solver: Solver, rows: Bits) -> Floats:
    return np.array([solver.limits(row) for row in rows], np.float64)


def _sigmoid_limits(claim: Claim, affordable: Iterator[int], rows: Bits) -> Floats:
    if any(next(affordable, None) is None for _ in rows):
        raise UndecidedError("the limits take too long to work out")
    return sigmoid_limits(claim.network, claim.gain, rows)


def _size(network: Network) -> int:
    return 1 + len(network.signals) + len(network.sources)
