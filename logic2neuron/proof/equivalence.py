"""Proving that a circuit or a network computes the function of a specification."""

from weakref import WeakKeyDictionary

import numpy as np

from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.circuit import Circuit
from logic2neuron.core.derivation import Derivation
from logic2neuron.core.evaluation import evaluate
from logic2neuron.core.network import Network
from logic2neuron.proof.expansions import Rejected, check_expansion, require
from logic2neuron.proof.miter import Miter, differences
from logic2neuron.proof.outcomes import Counterexample, Outcome, Proved
from logic2neuron.proof.sweeping import sweep, without_duplicates

# Few inputs under many gates, as in a small multiplier, are quicker to enumerate than to solve.
_MOST_ENUMERATED_INPUTS = 20
_FEWEST_ENUMERATED_GATES = 200
_MOST_INPUTS_WITHOUT_HINTS = 12
# Both sides are immutable, so `verify` need not repeat the proof that `compile` has just made.
_PROVED: WeakKeyDictionary[Circuit | Network, tuple[Circuit, Proved]] = WeakKeyDictionary()


def prove(spec: Circuit, candidate: Circuit | Network, *, seconds: float = 60.0) -> Outcome:
    """Ports are matched by position, and the don't-cares of `spec` are ignored."""
    if (len(spec.inputs), len(spec.outputs)) != (len(candidate.inputs), len(candidate.outputs)):
        raise ValueError("the two sides must have the same numbers of ports")
    if candidate in _PROVED and _PROVED[candidate][0] is spec:
        return _PROVED[candidate][1]
    outcome = _attempt(spec, candidate, seconds)
    if isinstance(outcome, Proved) and candidate is not spec:
        _PROVED[candidate] = spec, outcome
    return outcome


def _attempt(spec: Circuit, candidate: Circuit | Network, seconds: float) -> Outcome:
    circuit = candidate.to_circuit() if isinstance(candidate, Network) else candidate
    derivation = candidate.derivation if isinstance(candidate, Network) else None
    if isinstance(derivation, Derivation) and len(spec.inputs) > _MOST_INPUTS_WITHOUT_HINTS:
        try:
            _replay(spec, derivation, circuit)
            return Proved("replay of the compiler's local steps")
        except Rejected:
            pass
    miter = differences(spec, circuit)
    if not miter.output_literals.any():
        return Proved("identical structure")
    if len(miter.inputs) <= _MOST_ENUMERATED_INPUTS and len(miter.kinds) > _FEWEST_ENUMERATED_GATES:
        return _enumerate(miter)
    return sweep(miter, seconds)


def _replay(spec: Circuit, derivation: Derivation, result: Circuit) -> None:
    start = without_duplicates(spec) if derivation.without_duplicates else spec
    check_expansion(start or spec, derivation.lowering)
    miter, narrow = Miter(spec.inputs), derivation.lowering.narrow
    if _are_identical(narrow, result):
        return
    if derivation.rewriting:
        from logic2neuron.proof.replay import replay

        reached = replay(narrow, derivation.rewriting, miter).output_literals.tolist()
    else:
        reached = miter.add_outputs(narrow)
    if derivation.merged:
        merged, expansion = derivation.merged
        check_expansion(merged, expansion)
        require(miter.add_outputs(expansion.narrow) == reached)
        reached = miter.add_outputs(merged)
    require(miter.add_outputs(result) == reached)


def _are_identical(one: Circuit, other: Circuit) -> bool:
    """Of two circuits over as many inputs."""
    arrays = "kinds", "starts", "literals", "output_literals"
    same = (np.array_equal(getattr(one, name), getattr(other, name)) for name in arrays)
    return all(same) and one.sums == other.sums


def _enumerate(miter: Circuit) -> Outcome:
    rows = counting_rows(len(miter.inputs))
    wrong = evaluate(miter, rows)
    if not wrong.any():
        return Proved("every row")
    row, output = np.unravel_index(wrong.argmax(), wrong.shape)
    return Counterexample(tuple(rows[row].tolist()), int(output), "every row")
