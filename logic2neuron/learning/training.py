"""Learning a feed-forward network, hardening it, and finding out how right it is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from logic2neuron import network as public
from logic2neuron.compiler import as_logic
from logic2neuron.core.circuit import Circuit
from logic2neuron.core.errors import InputError
from logic2neuron.core.evaluation import evaluate
from logic2neuron.core.network import Network
from logic2neuron.learning.backpropagation import descend
from logic2neuron.learning.examples import Examples, examples_of
from logic2neuron.learning.hardening import harden
from logic2neuron.proof.equivalence import prove
from logic2neuron.proof.outcomes import Counterexample, Outcome
from logic2neuron.runtime import jobs

_HOLD_OUT = 0.2
_MOST_WEIGHTS, _MOST_LEVELS = 1 << 24, 1 << 28
_FEWEST_HIDDEN, _MOST_HIDDEN = 4, 48


class Score(NamedTuple):
    """Rows on which every output of the hardened network is right."""

    right: int
    rows: int

    @property
    def accuracy(self) -> float:
        return self.right / self.rows


@dataclass(frozen=True, eq=False)
class Training:
    """The first attempt that `succeeded`, or else the best."""

    network: public.Network
    succeeded: bool
    layers: tuple[int, ...]  # the hidden ones, before hardening
    trained: Score
    held_out: Score | None
    proof: Outcome | None  # None when only examples are known, or some may be missed
    losses: tuple[Sequence[tuple[int, float]], ...]  # for each attempt, (step, loss)


def train(
    source: object,
    *,
    layers: Sequence[int] | None = None,
    seed: int = 0,
    restarts: int = 5,
    steps: int = 4000,
    hold_out: float | None = None,
    accuracy: float = 1.0,
) -> Training:
    """Learn `source`: Examples, a pair of arrays (rows, targets), or what `compile` takes.

    `layers` are the sizes of the hidden layers. The share `hold_out` of the rows is kept from
    training, by default a fifth of examples. `accuracy` is the share of the others to get right.
    """
    if seed < 0 or restarts < 0 or steps < 1:
        raise InputError("the seed and the restarts start from 0, and the steps from 1")
    if not (0 < accuracy <= 1 and 0 <= (hold_out or 0) < 1):
        raise InputError("the accuracy must be above 0 and at most 100%, the hold-out under 100%")
    rng = np.random.default_rng(seed)
    spec, examples = _task(source, rng)
    share = _HOLD_OUT * examples.is_partial if hold_out is None else hold_out
    taught, unseen = examples.split(share, rng) if share else (examples, None)
    hidden, needed = _hidden(layers, taught), ceil(accuracy * len(taught.rows) - 1e-9)
    is_provable = not examples.is_partial and not share and accuracy == 1
    is_exhaustive = len(taught.rows) == 1 << len(taught.inputs)
    best, histories = None, []
    for attempt in range(1, restarts + 2):
        report = partial(jobs.current().report, f"attempt {attempt}, steps", total=steps)
        # On matrices this small, threads gain nothing, and on a busy machine lose twentyfold.
        with threadpool_limits(1):
            weights, losses = descend(taught, hidden, steps, needed, rng, report)
            network = harden(weights, taught, is_exhaustive, spec.name if spec else "learned")
        histories.append(losses)
        score = _score(network, taught)
        fits = score.right >= needed
        proof = prove(spec, network) if spec and is_provable and fits else None
        succeeded = fits and not isinstance(proof, Counterexample)
        if succeeded or best is None or score > best.trained:
            best = Training(
                public.Network.adopt(network), succeeded, hidden, score, None, proof, ()
            )
        if succeeded:
            break
    assert best
    held_out = _score(best.network, unseen) if unseen and len(unseen.rows) else None
    return replace(best, held_out=held_out, losses=tuple(histories))


def _task(source: object, rng: np.random.Generator) -> tuple[Circuit | None, Examples]:
    if isinstance(source, tuple):
        source = Examples.of(*source)
    if isinstance(source, Examples):
        return None, source
    logic = as_logic(source)
    spec = logic.to_circuit() if isinstance(logic, Network) else logic
    if spec.latches or not spec.inputs or not spec.outputs:
        raise InputError("training needs a function with inputs and outputs, and without latches")
    return spec, examples_of(spec, rng)


def _hidden(layers: Sequence[int] | None, examples: Examples) -> tuple[int, ...]:
    inputs, outputs = len(examples.inputs), len(examples.outputs)
    if layers is None:
        layers = [min(_MOST_HIDDEN, max(_FEWEST_HIDDEN, inputs * (outputs + 1)))]
    if min(layers, default=1) < 1:
        raise InputError("every hidden layer needs at least one neuron")
    sizes = [inputs, *layers, outputs]
    weights = sum(a * b for a, b in pairwise(sizes))
    if weights > _MOST_WEIGHTS or sum(sizes) * len(examples.rows) > _MOST_LEVELS:
        raise InputError(
            f"the limits are {_MOST_WEIGHTS:,} weights and {_MOST_LEVELS:,} signals times rows; "
            "choose smaller layers or fewer rows"
        )
    return tuple(layers)


def _score(network: Network, examples: Examples) -> Score:
    found = evaluate(network.to_circuit(), examples.rows)
    return Score(examples.right(found), len(examples.rows))
