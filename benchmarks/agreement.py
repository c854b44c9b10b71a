"""Seeded random circuits through random options and every engine.

    python -m benchmarks.agreement [COUNT [FIRST_SEED]]

COUNT is 200 by default. `proof` and `exact` take every row. The slow engines take every row of a
circuit with up to two inputs, and three rows of a larger one.
"""

import random
import sys
from collections import Counter

from logic2neuron import verify
from logic2neuron.core.options import AIMS, STYLES
from logic2neuron.verification.verdicts import Status
from tests.support import random_circuit


def random_case(seed):
    rng = random.Random(seed)
    options = {
        "style": rng.choice([*STYLES, "threshold", "threshold"]),
        "optimize": rng.choice(AIMS),
        "effort": rng.randint(0, 1),
    }
    if options["style"] != "two-level":
        options["max_fan_in"] = rng.choice([None, 2, 3, 4, 6])
        options["max_weight_sum"] = rng.choice([2, 3, 5, 8, 32, 1000])
        options["tolerance"] = rng.choice([None, None, 0.02, 0.1])
    if options["style"] != "literal":
        options["activation"] = rng.choice(["step", "step", "sigmoid"])
    inputs = rng.choice([2, 3, 4, 5] + [14] * (options["style"] == "threshold"))
    return random_circuit(seed, inputs, rng.randint(2, 6), rng.randint(1, 2)), options


def main(count=200, first=0):
    outcomes, faults = Counter(), 0
    for seed in range(first, first + count):
        circuit, options = random_case(seed)
        verdict = verify(circuit, engines=["proof", "exact"], **options)
        slow = verify(
            verdict.network,
            against=circuit,
            engines=["symbolic", "scipy", "ngspice"],
            rows="all" if len(circuit.inputs) <= 2 else 3,
            seed=seed,
            activation=options.get("activation", "step"),
        )
        results = verdict.results + slow.results
        outcomes.update((result.engine, result.status.value) for result in results)
        unverified = any(result.status is not Status.VERIFIED for result in verdict.results)
        if unverified or slow.status is Status.REFUTED:
            faults += 1
            print(seed, options, [result.detail for result in results], flush=True)
        if (seed + 1 - first) % 500 == 0:
            print(f"{seed + 1 - first:,} circuits, {faults} disagreements", flush=True)
    print(sorted(outcomes.items()))
    return faults


if __name__ == "__main__":
    sys.exit(1 if main(*map(int, sys.argv[1:])) else 0)
