"""Generators that tests of several layers share."""

import random

from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.evaluation import evaluate


def random_circuit(seed, inputs=5, gates=12, outputs=3):
    """A seeded circuit with every kind of gate."""
    rng = random.Random(seed)
    builder = CircuitBuilder(f"x{i}" for i in range(inputs))
    pool = list(builder.input_literals)
    for _ in range(gates):
        width = min(len(pool), rng.choice([2, 2, 2, 3, 3, 4, 5]))
        operands = [literal ^ rng.randrange(2) for literal in rng.sample(pool, width)]
        kind = rng.choice([builder.all_of, builder.any_of, builder.parity, None])
        if kind:
            pool.append(kind(operands))
        else:
            weights = [rng.randint(1, 4) for _ in operands]
            pool.append(builder.at_least(rng.randint(1, sum(weights)), operands, weights))
    return builder.finish({f"y{i}": pool[-1 - i] ^ rng.randrange(2) for i in range(outputs)})


def function_circuit(table, inputs):
    """The function whose value on row r is bit r of `table`, as a sum of minterms."""
    builder = CircuitBuilder("abcdefgh"[:inputs])
    minterms = [
        builder.all_of(lit ^ 1 ^ bit for lit, bit in zip(builder.input_literals, row, strict=True))
        for number, row in enumerate(counting_rows(inputs).tolist())
        if table >> number & 1
    ]
    return builder.finish({"out": builder.any_of(minterms)})


def truth_table(circuit):
    """Rows x outputs, by Boolean evaluation."""
    return evaluate(circuit, counting_rows(len(circuit.inputs)))
