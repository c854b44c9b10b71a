"""`network.settle` beside Diffrax and solve_ivp: python -m benchmarks.settle [--quick|--full]

Each peer gets the cheapest settings found that still read right on every row that it runs.
Diffrax and settle both use every core. Beside solve_ivp, which uses one, settle gets one too.
"""

from functools import partial
from statistics import geometric_mean

import numpy as np

from benchmarks import ode_peers as peers
from benchmarks.circuits import array_multiplier
from benchmarks.common import (
    QUICK,
    best_time,
    by_length,
    corpus,
    one_core,
    print_header,
    print_row,
    print_target,
)
from logic2neuron import compile
from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.evaluation import evaluate
from logic2neuron.dynamics.settling import run_rows

HELD_OUT = "c432", "c880", "c1908"
FOLLOWING_STEP = 0.1
MOST_STACKED_NEURONS = 200  # beyond that, each row's switches slow every other row more
STACKS = 32, 1024  # rows in one system
TOLERANCES = 1, 0.3, 0.1, 0.03, 0.01, 1e-3, 1e-4, 1e-5, 1e-6


def planted_cnf(variables, clauses):
    """Random 3-SAT that is true on the row of ones: else a solver that never moves is right."""
    rng = np.random.default_rng(0)
    builder = CircuitBuilder(f"x{i + 1}" for i in range(variables))
    picks = (rng.choice(builder.input_literals, 3, replace=False) for _ in range(clauses))
    negated = counting_rows(3)[rng.integers(0, 7, clauses)]
    formula = builder.all_of(
        builder.any_of((pick ^ signs).tolist()) for pick, signs in zip(picks, negated, strict=True)
    )
    return compile(builder.finish({"out": formula}, name=f"cnf{clauses}"))


def random_rows(network, count):
    rows = np.random.default_rng(0).integers(0, 2, (count, len(network.inputs)), np.uint8)
    rows[0] = 1
    return rows


def held_out(count):
    """Circuits of the corpus, on which the integrators must never be tuned."""
    for name in HELD_OUT[:count]:
        yield compile(corpus() / "iscas85" / f"{name}.bench", effort=0)


def networks():
    yield from map(array_multiplier, by_length([4], [4, 16], [4, 8, 16, 32]))
    for size in by_length([], [(100, 430)], [(20, 91), (100, 430), (250, 1065)]):
        yield planted_cnf(*size)
    yield from held_out(by_length(0, 2, 3))


def our_times(network, rows, expected, activation):
    """Seconds a row on every core, and on one."""
    settle = partial(network.settle, rows, activation)
    assert (settle() == expected).all()
    spent = best_time(settle)
    with one_core():
        return spent / len(rows), best_time(settle) / len(rows)


def diffrax_times(network, rows, expected):
    """Seconds a row with Euler at a step that follows the ODE and at dt = tau, and the settings."""
    gather = peers.JaxSystem(network, None, "gather")
    steps = gather.fewest_steps(rows, expected, 1.0, network.depth)
    system, solve, size, threaded = peers.best_layout(network, None, rows, steps, QUICK)

    def timed(rows, steps, step):
        run = partial(peers.in_batches, solve, rows, size, threaded, steps * step, step)
        assert (np.concatenate(run()) == expected[: len(rows)]).all()
        return best_time(run) / len(rows)

    some = rows[: max(size * peers.CORES, len(rows) // 16)]
    most = int((run_rows(network, some).times.max() * 1.5 + 2) / FOLLOWING_STEP)
    small_steps = gather.fewest_steps(some, expected[: len(some)], FOLLOWING_STEP, most)
    settings = f"{steps} steps, {system.name}, batch {size}"
    return timed(some, small_steps, FOLLOWING_STEP), timed(rows, steps, 1.0), settings


def scipy_time(network, rows, expected, count, stacked):
    """Seconds a row on the first `count` rows, integrating only until they all read right."""
    batches = [rows[:count]] if stacked else np.split(rows[:count], count)
    last_switch = run_rows(network, rows[:count]).times.max()

    def right(found):
        return ((found[-1] > 0.5) == expected[:count]).all()

    return peers.cheapest_scipy(network, None, batches, [last_switch + 1], right, TOLERANCES)


def main():
    print("Microseconds a row. solve_ivp and Euler at 0.1 tau are scaled from fewer rows.")
    print_header(
        *("Network", "Neurons", "Rows", "settle", "Diffrax, Euler at 0.1 tau"),
        *("Diffrax, Euler at tau", "Its settings", "settle, one core", "solve_ivp"),
    )
    ratios = []
    for network in networks():
        size = len(network.names)
        count = 1 << ((20 if QUICK else 25 if size < 2000 else 24) - size.bit_length())
        rows = random_rows(network, count)
        expected = evaluate(network.to_circuit(), rows)
        ours, alone = our_times(network, rows, expected, "step")
        following, clocked, settings = diffrax_times(network, rows, expected)
        scipy = scipy_time(network, rows, expected, 4 if QUICK else 16, stacked=False)
        for stack in STACKS if size <= MOST_STACKED_NEURONS else ():
            scipy = min(scipy, scipy_time(network, rows, expected, stack, stacked=True))
        assert scipy < np.inf, f"solve_ivp got {network.name} right at no tolerance"
        ratios.append([following / ours, clocked / ours, scipy / alone])
        micro = [1e6 * spent for spent in (ours, following, clocked, alone, scipy)]
        print_row(network.name, size, count, *micro[:3], settings, *micro[3:])
    following, clocked, scipy = map(geometric_mean, zip(*ratios, strict=True))
    print_row("times slower, geometric mean", "", "", 1, following, clocked, "", 1, scipy)
    print()
    print_target("times faster than Diffrax following the ODE", following, at_least=70)
    print_target("times faster than solve_ivp, on one core", scipy, at_least=1000)


if __name__ == "__main__":
    main()
