"""The symbolic engine alone, in CPU seconds after compiling: python -m benchmarks.symbolic"""

import time
from dataclasses import replace

import numpy as np

import logic2neuron as l2n
from benchmarks.common import by_length, corpus, print_header, print_row, print_target
from logic2neuron.core.options import STYLES
from logic2neuron.proof.equivalence import prove
from logic2neuron.proof.outcomes import Counterexample

FILES = ["cnf/uf20-01.cnf", "iscas85/c432.bench", "iscas85/c6288.bench"]


def adder(bits):
    columns = (f"s{i} = a{i} ^ b{i} ^ c{i}; c{i + 1} = maj(a{i}, b{i}, c{i})" for i in range(bits))
    sums = " ".join(f"s{i}" for i in range(bits))
    return l2n.parse(f"outputs {sums} c{bits}; " + "; ".join(columns))


def timed(network, logic, activation):
    """Given as a bare network, so that the engine gets no help from the compiler."""
    bare, start = replace(network, derivation=None), time.process_time()
    verdict = l2n.verify(bare, against=logic, engines="symbolic", activation=activation)
    return verdict, time.process_time() - start


def with_one_wrong_weight(network, logic):
    """From the middle on, the first weight that matters becomes 0."""
    summed = np.flatnonzero(~network.products[network.targets])
    for synapse in np.roll(summed, len(summed) // 2):
        weights = network.weights.copy()
        weights[synapse] = 0
        mutant = replace(network, weights=weights, derivation=None)
        if isinstance(prove(logic, mutant), Counterexample):
            return mutant
    raise ValueError("no weight matters")


def main():
    cases = {"four-bit adder": adder(4)}
    cases |= {name: l2n.load(corpus() / name) for name in by_length([], FILES, FILES)}
    print_header("Circuit", "Style", "Neurons", "Steps", "Sigmoids", "One wrong weight")
    times, missed = [], 0
    for name, logic in cases.items():
        for style in STYLES:
            try:  # The flat style takes neurons as wide as it needs.
                wide = {"max_weight_sum": 1024} if style == "two-level" else {}
                network = l2n.compile(logic, style=style, **wide)
            except l2n.InputError:
                print_row(name, style, "does not compile", "", "", "")
                continue
            runs = [timed(network, logic, "step")]
            runs += [] if network.literal else [timed(network, logic, "sigmoid")]
            missed += sum(not verdict for verdict, _ in runs)
            times += [seconds for _, seconds in runs]
            mutant = timed(with_one_wrong_weight(network, logic), logic, "step")
            cells = [f"{verdict.status}, {seconds:.2f} s" for verdict, seconds in (*runs, mutant)]
            print_row(
                name, style, len(network.names), *cells[:-1], *[""] * network.literal, cells[-1]
            )
    print_target("networks that were not verified", missed, at_most=0)
    print_target("the longest verification, in CPU seconds", max(times), at_most=10)


if __name__ == "__main__":
    main()
