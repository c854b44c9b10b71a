"""Attractors of a map with too many states to list: fixed points by SAT, and cycles by sampling."""

import time

import numpy as np

from logic2neuron.core.arrays import Bits
from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import Circuit, translate
from logic2neuron.core.evaluation import node_values, pack_columns
from logic2neuron.proof.clauses import Encoder

type State = tuple[int, ...]

SAMPLED_STARTS = 1024
_CONFLICTS = 10_000  # between two looks at the time
_MOST_GATE_VISITS, _FEWEST_TICKS, _MOST_TICKS = 2_000_000, 64, 2048


def fixed_points(step: Circuit, most: int, seconds: float) -> tuple[list[State], bool | None]:
    """Up to `most`, and whether there are more: None if the time ran out first."""
    builder = CircuitBuilder(step.inputs)
    state = builder.input_literals
    following = translate(step.output_literals.tolist(), builder.include(step, state))
    rests = builder.all_of(builder.parity(pair) ^ 1 for pair in zip(state, following, strict=True))
    found: list[State] = []
    deadline = time.monotonic() + seconds
    with Encoder.of(builder.finish({"rests": rests})) as encoder:
        encoder.solver.add_clause([encoder.encode(rests)])
        variables = list(map(encoder.encode, state))
        while time.monotonic() < deadline:
            answer = encoder.satisfiable([], _CONFLICTS)
            if answer is False or (answer and len(found) == most):
                return sorted(found), answer
            if answer:
                found.append(encoder.row())
                signed = zip(variables, found[-1], strict=True)
                encoder.solver.add_clause([-v if bit else v for v, bit in signed])
    return sorted(found), None


def sampled_cycles(step: Circuit, seed: int) -> tuple[list[list[State]], int]:
    """The cycles that random starts reach, and how many ticks they were followed for.

    All starts run at once, one to each bit of an integer, by Brent's method.
    """
    gates, literals = list(step.gates()), step.output_literals.tolist()
    cost = len(step.literals) + len(literals)
    most = max(_FEWEST_TICKS, min(_MOST_TICKS, _MOST_GATE_VISITS // cost))
    ones, shape = (1 << SAMPLED_STARTS) - 1, (SAMPLED_STARTS, len(literals))
    history = [pack_columns(np.random.default_rng(seed).integers(0, 2, shape, np.uint8))]
    waiting, ticks, cycles, known = ones, 0, [], set[State]()
    while waiting and ticks < most:
        values, returned, ticks = node_values(gates, history[-1], ones), waiting, ticks + 1
        columns = [values[literal >> 1] ^ (ones if literal & 1 else 0) for literal in literals]
        for now, then in zip(columns, history[0], strict=True):
            returned &= ~(now ^ then)
        waiting ^= returned
        if returned and len(history) > 1:
            packed = np.array([_as_bytes(earlier) for earlier in history])
            for lane in range(returned.bit_length()):
                if returned >> lane & 1 and _states(packed[:1], lane)[0] not in known:
                    cycles.append(_states(packed, lane))
                    known.update(cycles[-1])
        history = [columns] if ticks.bit_count() == 1 else [*history, columns]
    return cycles, ticks


def _as_bytes(columns: list[int]) -> Bits:
    data = b"".join(column.to_bytes(SAMPLED_STARTS // 8, "little") for column in columns)
    return np.frombuffer(data, np.uint8).reshape(len(columns), -1)


def _states(packed: Bits, lane: int) -> list[State]:
    """One start's states, from an array of ticks x variables x bytes."""
    return list(map(tuple, (packed[:, :, lane >> 3] >> (lane & 7) & 1).tolist()))
