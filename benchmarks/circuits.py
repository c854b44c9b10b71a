"""Generated circuits of any size."""

import random

from logic2neuron import Network, Neuron
from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import FALSE


def operands(bits):
    """A builder over the numbers a and b, and their bits, lowest first."""
    builder = CircuitBuilder(f"{name}{i}" for name in "ab" for i in range(bits))
    literals = list(builder.input_literals)
    return builder, literals[:bits], literals[bits:]


def array_multiplier(bits):
    """A network of 3 * bits^2 - 2 * bits neurons: partial products, and two for each adder cell."""
    neurons = []

    def fire(sources, weights, threshold):
        neurons.append(Neuron(f"n{len(neurons)}", sources, weights, threshold))
        return 2 * bits + len(neurons) - 1

    def partial_products(row):
        return [fire([i, bits + row], [1, 1], 2) for i in range(bits)]

    total = partial_products(0)
    for row in range(1, bits):
        carry, upper, total = [], total[row:], total[:row]
        for place, product in enumerate(partial_products(row)):
            terms = [product, *upper[place : place + 1], *carry]
            carry = [fire(terms, [1] * len(terms), 2)]
            total.append(fire(terms + carry, [1] * len(terms) + [-2], 1))
        total += carry
    inputs = [f"{name}{i}" for name in "ab" for i in range(bits)]
    outputs = {f"p{place}": signal for place, signal in enumerate(total)}
    return Network.of(inputs, neurons, outputs, name=f"multiplier{bits}")


def random_cnf(variables, clauses, seed=0):
    """Uniform random 3-SAT."""
    rng = random.Random(seed)
    builder = CircuitBuilder(f"x{i + 1}" for i in range(variables))
    formula = builder.all_of(
        builder.any_of(x ^ rng.randrange(2) for x in rng.sample(builder.input_literals, 3))
        for _ in range(clauses)
    )
    return builder.finish({"out": formula}, name=f"cnf{clauses}")


def ripple_adder(bits):
    builder, a, b = operands(bits)
    carry, sums = FALSE, {}
    for place, (x, y) in enumerate(zip(a, b, strict=True)):
        differ = builder.parity([x, y])
        sums[f"s{place}"] = builder.parity([differ, carry])
        carry = builder.any_of([builder.all_of([x, y]), builder.all_of([differ, carry])])
    return builder.finish({**sums, f"s{bits}": carry}, name=f"adder{bits}")


def skewed_prefix_adder(bits, seed=0):
    """A parallel-prefix adder whose tree splits at random places."""
    rng = random.Random(seed)
    builder, a, b = operands(bits)
    differ = [builder.parity(pair) for pair in zip(a, b, strict=True)]

    def prefixes(low, high):
        if high - low == 1:
            return [(builder.all_of([a[low], b[low]]), differ[low])]
        middle = rng.randrange(low + 1, high)
        lower = prefixes(low, middle)
        carry, passes = lower[-1]
        return lower + [
            (builder.any_of([g, builder.all_of([p, carry])]), builder.all_of([p, passes]))
            for g, p in prefixes(middle, high)
        ]

    carries = [FALSE] + [generate for generate, _ in prefixes(0, bits)]
    sums = [builder.parity(pair) for pair in zip([*differ, FALSE], carries, strict=True)]
    return builder.finish({f"s{i}": bit for i, bit in enumerate(sums)}, name=f"prefix{bits}")


def greater(builder, a, b):
    """a > b, deciding on a third of the bits at a time."""
    if len(a) == 1:
        return builder.all_of([a[0], b[0] ^ 1])
    cut = max(1, len(a) // 3)
    same = builder.all_of(builder.parity(pair) ^ 1 for pair in zip(a[cut:], b[cut:], strict=True))
    return builder.choose(
        same, greater(builder, a[:cut], b[:cut]), greater(builder, a[cut:], b[cut:])
    )


def comparator(bits):
    builder, a, b = operands(bits)
    outputs = {"above": greater(builder, a, b), "below": greater(builder, b, a)}
    return builder.finish(outputs, name=f"comparator{bits}")


def arbiter(clients):
    """Grants the first enabled request that is urgent, or else the first enabled one."""
    builder = CircuitBuilder(f"{name}{i}" for i in range(clients) for name in ("ask", "on", "now"))
    asks, enabled, urgent = (builder.input_literals[part::3] for part in range(3))
    plain = [builder.all_of(pair) for pair in zip(asks, enabled, strict=True)]
    pressing = [builder.all_of(pair) for pair in zip(plain, urgent, strict=True)]
    hurry, taken, grants = builder.any_of(pressing), FALSE, {}
    for client, pair in enumerate(zip(pressing, plain, strict=True)):
        wants = builder.choose(hurry, *pair)
        grants[f"grant{client}"] = builder.all_of([wants, taken ^ 1])
        taken = builder.any_of([taken, wants])
    return builder.finish({**grants, "hurry": hurry}, name=f"arbiter{clients}")


def sorter(words, bits):
    """Odd-even transposition sort."""
    builder = CircuitBuilder(f"w{word}_{bit}" for word in range(words) for bit in range(bits))
    rows = [builder.input_literals[word * bits : (word + 1) * bits] for word in range(words)]
    for phase in range(words):
        for left in range(phase % 2, words - 1, 2):
            a, b = rows[left : left + 2]
            swap = greater(builder, a, b)
            rows[left] = [builder.choose(swap, y, x) for x, y in zip(a, b, strict=True)]
            rows[left + 1] = [builder.choose(swap, x, y) for x, y in zip(a, b, strict=True)]
    outputs = {f"s{w}_{i}": bit for w, row in enumerate(rows) for i, bit in enumerate(row)}
    return builder.finish(outputs, name=f"sorter{words}x{bits}")
