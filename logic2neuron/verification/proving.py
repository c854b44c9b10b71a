"""The proof engine: the weights compute the specification, and the equations follow the weights."""

import numpy as np

from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.circuit import Circuit
from logic2neuron.core.evaluation import evaluate
from logic2neuron.dynamics.bounds import Certificate, certify
from logic2neuron.dynamics.rows import LEVEL_BAND
from logic2neuron.proof.equivalence import prove
from logic2neuron.proof.outcomes import Counterexample, Proved, Unknown
from logic2neuron.verification.claims import Claim, witness
from logic2neuron.verification.verdicts import Result, Status

_MOST_COUNTED_INPUTS = 20


def run(claim: Claim) -> Result:
    spec, outcome, dynamics = claim.spec, _prove_weights(claim), _certify(claim)
    if isinstance(outcome, Unknown):
        detail = (
            f"no answer within {claim.seconds:.2g} s ({outcome.method}); allow more by --timeout"
        )
        return Result(Status.UNDECIDED, detail)
    if isinstance(outcome, Counterexample):
        row = np.array(outcome.row, np.uint8)
        expected = int(evaluate(spec, [row])[0, outcome.output])
        fault = witness(spec, row, outcome.output, expected, 1 - expected)
        if dynamics.holds:
            return Result(Status.REFUTED, str(fault), fault)
        detail = f"by the weights alone, {fault}; the equations may differ, as {dynamics.reason}"
        return Result(Status.UNDECIDED, detail)
    if not dynamics.holds:
        return Result(Status.UNDECIDED, f"the weights are right, but {dynamics.reason}")
    ignored, free = _count_dont_cares(spec)
    weights = f"the weights are right on every row ({outcome.method}){free}; " if outcome else ""
    return Result(Status.VERIFIED, weights + dynamics.reason, ignored=ignored)


def _prove_weights(claim: Claim) -> Proved | Counterexample | Unknown | None:
    """None where the weights are their own specification."""
    if not claim.compared:
        return claim.source_proof
    # Two short steps, each between similar structures, are far easier than one long one.
    candidate = claim.source if claim.source_proof else claim.network
    return prove(claim.spec, candidate, seconds=claim.seconds)


def _certify(claim: Claim) -> Certificate:
    """For clean levels if possible, and otherwise for what the other engines accept as a level."""
    certificate = certify(claim.network, claim.activation, claim.gain)
    if certificate.holds:
        return certificate
    return certify(claim.network, claim.activation, claim.gain, LEVEL_BAND)


def _count_dont_cares(spec: Circuit) -> tuple[int, str]:
    """How many rows have a free output, and the words for that."""
    if not spec.dont_cares.any():
        return 0, ""
    if len(spec.inputs) > _MOST_COUNTED_INPUTS:
        return 0, ", ignoring don't-cares, with too many rows to count them"
    free = evaluate(spec, counting_rows(len(spec.inputs)), np.unique(spec.dont_cares))
    count = int(free.any(axis=1).sum())
    return count, f", ignoring don't-cares on {count:,}"
