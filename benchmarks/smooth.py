"""Sigmoids beside Diffrax, solve_ivp and Brian2: python -m benchmarks.smooth [--quick]

The job is every output of many rows, from rest and at each half tau until they have settled.
Each solver gets its cheapest setting whose error on the checked rows is within ACCURACY.
Brian2 2.9 cannot be imported with numpy 2.4; BRIAN2_PYTHON may name another interpreter for it.
"""

from functools import partial
from statistics import geometric_mean

import diffrax
import numpy as np

from benchmarks import ode_peers as peers
from benchmarks.circuits import array_multiplier, ripple_adder
from benchmarks.common import QUICK, best_time, print_header, print_row, print_target
from benchmarks.settle import planted_cnf, random_rows
from logic2neuron.compiler import compile
from logic2neuron.dynamics.bounds import gains
from logic2neuron.dynamics.integrators.numeric import sample_rows
from logic2neuron.dynamics.settling import NUMERIC_COST, run_rows, settle, split_rows
from logic2neuron.runtime.jobs import Workers

ACCURACY = 1e-3
CHECKED_ROWS = 16
STEPS = [0.5 / count for count in (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 20, 24, 32, 48, 64)]
TOLERANCES = [10 ** (-power / 2) for power in range(3, 14)]
BRIAN_STEP = 1 / 128


def networks():
    yield array_multiplier(4)
    if not QUICK:
        yield array_multiplier(12)
        yield compile(ripple_adder(128))
        yield from (planted_cnf(*size) for size in [(20, 91), (250, 1065)])


def our_outputs(network, rows, times, step):
    parts = split_rows(network, len(rows), NUMERIC_COST)

    def work(number):
        return sample_rows(network, rows[parts[number]], times, step)

    with Workers().map(work, len(parts)) as results:
        return list(results)


def our_time(network, rows, times, close):
    def passes(step):
        return close(sample_rows(network, rows[:CHECKED_ROWS], times, step).transpose(1, 0, 2))

    step = next(filter(passes, STEPS))
    return best_time(partial(our_outputs, network, rows, times, step)) / len(rows), step


def diffrax_time(network, slopes, rows, times, close):
    """Seconds a row for the best of three solvers, each at its coarsest passing setting."""
    system, _, size, threaded = peers.best_layout(network, slopes, rows, 16, QUICK)
    some, until, found = rows[: size * peers.CORES], float(times[-1]), []
    candidates = [(diffrax.Tsit5(), False), (diffrax.Bosh3(), False), (diffrax.Tsit5(), True)]
    for method, adaptive in candidates[:1] if QUICK else candidates:
        solve = system.solver(method, times, adaptive)
        for setting in TOLERANCES if adaptive else STEPS:
            if close(np.asarray(solve(some[:size], until, setting))[:, :CHECKED_ROWS]):
                run = partial(peers.in_batches, solve, some, size, threaded, until, setting)
                name = f"{type(method).__name__}, {'tolerance' if adaptive else 'step'}"
                found.append((best_time(run, 2) / len(some), f"{name} {setting:.2g}"))
                break
    return min(found)


def thread_gain():
    network = array_multiplier(8)
    rows = random_rows(network, 1 << (10 if QUICK else 15))
    one, two = (best_time(partial(settle, network, rows, "sigmoid", threads=n)) for n in (1, 2))
    return one / two


def compare(network):
    """Print a network's row of the table, and return how many times slower Diffrax is."""
    slopes, size = gains(network), len(network.names)
    rows = random_rows(network, 1 << ((17 if QUICK else 21) - size.bit_length()))
    checked = rows[:CHECKED_ROWS]
    times = np.arange(0.5, run_rows(network, checked, "sigmoid").times.max() + 5, 0.5)
    reference = peers.scipy_solver(network, slopes, times, "DOP853", 1e-8)(checked)

    def error(found):
        return float(np.abs(found - reference[:, : found.shape[1]]).max())

    def close(found):
        return error(found) <= ACCURACY

    ours, step = our_time(network, rows, times, close)
    theirs, settings = diffrax_time(network, slopes, rows, times, close)
    scipy = peers.cheapest_scipy(network, slopes, [checked[:4]], times, close, TOLERANCES[3::2])
    many = rows[: max(CHECKED_ROWS, 8192 // size)]
    brian = "not run", ""
    if ran := peers.brian_outputs(network, slopes, many, times, BRIAN_STEP):
        brian = 1e6 * ran[1] / len(many), error(ran[0][:, :CHECKED_ROWS])
    print_row(
        *(network.name, size, 1e6 * ours, step, 1e6 * theirs, settings, 1e6 * scipy),
        *brian,
    )
    return theirs / ours


def main():
    print(f"Microseconds a row, at an error of {ACCURACY:g}. The peers are scaled from fewer rows.")
    print("Brian2 holds summed drives fixed over a step, so it is timed short of that accuracy.")
    print_header(
        *("Network", "Neurons", "Ours", "Our step", "Diffrax", "Its settings"),
        *("solve_ivp, rows stacked", f"Brian2, step 1/{1 / BRIAN_STEP:.0f}", "Its error"),
    )
    ratios = list(map(compare, networks()))
    print()
    print_target("times faster than Diffrax, geometric mean", geometric_mean(ratios), at_least=10)
    print_target("two threads over one", thread_gain(), at_least=1.7)


if __name__ == "__main__":
    main()
