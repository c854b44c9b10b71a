"""Proving that a circuit or a network computes the function of a specification."""

import numpy as np

from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.circuit import FALSE, Circuit
from logic2neuron.core.derivation import Derivation, Duplicates
from logic2neuron.core.evaluation import evaluate
from logic2neuron.core.network import Network
from logic2neuron.proof.expansions import Rejected, check_expansion, require
from logic2neuron.proof.miter import Miter, differences
from logic2neuron.proof.outcomes import Counterexample, Outcome, Proved
from logic2neuron.proof.reading import images, is_gate_for_gate, reread

# Few inputs under many gates, as in a small multiplier, are quicker to enumerate than to solve.
_MOST_ENUMERATED_INPUTS = 20
_FEWEST_ENUMERATED_GATES = 200
_MOST_INPUTS_WITHOUT_A_SOLVER = 8  # Their rows take less time than loading one.
# Where that would take long, the solver first gets a part of the time, counted in conflicts.
_VISITS_FOR_A_CONFLICT, _FEWEST_CONFLICTS = 1 << 20, 2_000
_MOST_INPUTS_WITHOUT_HINTS = 12
_CONFLICTS_FOR_A_TWIN = 20_000


def prove(spec: Circuit, candidate: Circuit | Network, *, seconds: float = 60.0) -> Outcome:
    """Ports are matched by position, and the don't-cares of `spec` are ignored."""
    if (len(spec.inputs), len(spec.outputs)) != (len(candidate.inputs), len(candidate.outputs)):
        raise ValueError("the two sides must have the same numbers of ports")
    spec = reread(spec)
    derivation = candidate.derivation if isinstance(candidate, Network) else None
    if isinstance(derivation, Derivation) and len(spec.inputs) > _MOST_INPUTS_WITHOUT_HINTS:
        try:
            _replay(spec, derivation, candidate)
            return Proved("replay of the compiler's local steps")
        except Rejected:
            pass
    miter = differences(spec, candidate)
    if not miter.output_literals.any():
        return Proved("identical structure")
    if len(miter.inputs) <= _MOST_INPUTS_WITHOUT_A_SOLVER:
        return _enumerate(miter)
    from logic2neuron.proof.sweeping import sweep

    if len(miter.inputs) > _MOST_ENUMERATED_INPUTS or len(miter.kinds) <= _FEWEST_ENUMERATED_GATES:
        return sweep(miter, seconds)
    conflicts = (len(miter.literals) << len(miter.inputs)) // _VISITS_FOR_A_CONFLICT
    if conflicts >= _FEWEST_CONFLICTS:
        outcome = sweep(miter, seconds, conflicts)
        if isinstance(outcome, Proved):
            return outcome
    return _enumerate(miter)


def _replay(spec: Circuit, derivation: Derivation, result: Circuit | Network) -> None:
    if derivation.duplicates:
        _check_duplicates(spec, derivation.duplicates)
        spec = derivation.duplicates.reduced
    check_expansion(spec, derivation.lowering)
    miter, narrow = Miter(spec.inputs), derivation.lowering.narrow
    if isinstance(result, Network) and is_gate_for_gate(narrow, result):
        return
    if derivation.rewriting:
        from logic2neuron.proof.replay import replay

        reached = replay(narrow, derivation.rewriting, miter)
    else:
        reached = miter.add_outputs(narrow)
    if derivation.merged:
        merged, expansion = derivation.merged
        check_expansion(merged, expansion)
        require(miter.add_outputs(expansion.narrow) == reached)
        reached = miter.add_outputs(merged)
    require(miter.add_outputs(result) == reached)


def _check_duplicates(spec: Circuit, duplicates: Duplicates) -> None:
    """Prove each pair of twins afresh, and see that merging them gives the reduced circuit."""
    from logic2neuron.proof.clauses import Encoder

    require(len(duplicates.reduced.inputs) == len(spec.inputs))
    miter = Miter(spec.inputs)
    image = dict(enumerate([FALSE, *miter.input_literals]))
    with Encoder(len(spec.inputs), miter.gates) as encoder:
        for gate in spec.cone():
            literal = miter.copy(gate, images(gate.literals, image))
            if (twin := duplicates.twins.get(gate.node)) is not None:
                require(twin >> 1 in image)
                own, (literal,) = literal, images([twin], image)
                require(encoder.differ(own, literal, _CONFLICTS_FOR_A_TWIN) is False)
            image[gate.node] = literal
    outputs = images(spec.output_literals.tolist(), image)
    require(miter.add_outputs(duplicates.reduced) == outputs)


def _enumerate(miter: Circuit) -> Outcome:
    rows = counting_rows(len(miter.inputs))
    wrong = evaluate(miter, rows)
    if not wrong.any():
        return Proved("enumeration")
    row, output = np.unravel_index(wrong.argmax(), wrong.shape)
    return Counterexample(tuple(rows[row].tolist()), int(output), "enumeration")
