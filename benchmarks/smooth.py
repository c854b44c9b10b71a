"""`network.settle` of sigmoids beside Diffrax, solve_ivp and Brian2.

    python -m benchmarks.smooth [--quick|--full]

The job is the outputs of many rows, from rest. A peer gets its cheapest setting that follows the
outputs' waveforms as closely as settle does, and never has to come closer than FINEST_ERROR. It
is told when the last output switches, and stops there; settle must find out for itself.
Diffrax and settle both use every core. Beside the others, which use one, settle gets one too.
Brian2 2.9 cannot be imported with numpy 2.4; BRIAN2_PYTHON may name another interpreter for it.
"""

from functools import partial
from statistics import geometric_mean

import diffrax
import numpy as np

from benchmarks import ode_peers as peers
from benchmarks.circuits import array_multiplier, ripple_adder
from benchmarks.common import (
    FULL,
    QUICK,
    best_time,
    by_length,
    print_header,
    print_row,
    print_target,
)
from benchmarks.settle import held_out, our_times, planted_cnf, random_rows
from logic2neuron import compile
from logic2neuron.core.evaluation import evaluate
from logic2neuron.dynamics.bounds import gains
from logic2neuron.dynamics.integrators.numeric import sample_rows
from logic2neuron.dynamics.settling import run_rows

FINEST_ERROR = 1e-3
CHECKED_ROWS = 16
STEPS = [0.5 / count for count in (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 20, 24, 32, 48, 64)]
TOLERANCES = [10 ** (-power / 2) for power in range(3, 14)]
BRIAN_STEP = 1 / 128


def networks():
    yield array_multiplier(4)
    if not QUICK:
        yield compile(ripple_adder(128))
        yield planted_cnf(20, 91)
    if FULL:
        yield array_multiplier(12)
        yield planted_cnf(250, 1065)
    yield from held_out(by_length(0, 1, 3))


def diffrax_time(network, slopes, rows, times, close):
    """Seconds a row for the best of three solvers, each at its coarsest passing setting."""
    system, _, size, threaded = peers.best_layout(network, slopes, rows, 16, QUICK)
    some, until, found = rows[: size * peers.CORES], float(times[-1]), []

    def seconds(solve, setting):
        run = partial(peers.in_batches, solve, some, size, threaded, until, setting)
        run()
        return best_time(run) / len(some)

    candidates = [(diffrax.Tsit5(), False), (diffrax.Bosh3(), False), (diffrax.Tsit5(), True)]
    for method, adaptive in candidates[:1] if QUICK else candidates:
        sample = system.solver(method, times, adaptive)
        for setting in TOLERANCES if adaptive else STEPS:
            if close(np.asarray(sample(some[:size], until, setting))):
                # Like settle, the timed run keeps no waveform.
                spent = seconds(system.solver(method, None, adaptive), setting)
                name = f"{type(method).__name__}, {'tolerance' if adaptive else 'step'}"
                found.append((spent, f"{name} {setting:.2g}"))
                break
    return min(found)


def compare(network):
    """Print a network's row. Return the leads over Diffrax, solve_ivp, and settle on one core."""
    slopes, size = gains(network), len(network.names)
    rows = random_rows(network, 1 << ((17 if QUICK else 22) - size.bit_length()))
    checked, many = rows[:CHECKED_ROWS], rows[: max(CHECKED_ROWS, 8192 // size)]
    times = np.arange(0.5, run_rows(network, checked, "sigmoid").times.max() + 0.6, 0.5)
    reference = peers.scipy_solver(network, slopes, times, "DOP853", 1e-8)(checked)

    def error(found):
        return float(np.abs(found[:, :CHECKED_ROWS] - reference).max())

    # settle returns no waveform, so its error is read from an untimed run with the same strides.
    our_error = error(sample_rows(network, checked, times).transpose(1, 0, 2))

    def close(found):
        return error(found) <= max(our_error, FINEST_ERROR)

    ours, alone = our_times(network, rows, evaluate(network.to_circuit(), rows), "sigmoid")
    theirs, settings = diffrax_time(network, slopes, rows, times, close)
    scipy = peers.cheapest_scipy(network, slopes, [many], times, close, TOLERANCES)
    assert scipy < np.inf, f"solve_ivp followed {network.name} at no tolerance"
    brian = "not run", ""
    if ran := peers.brian_outputs(network, slopes, many, times, BRIAN_STEP):
        brian = 1e6 * ran[1] / len(many), error(ran[0])
    print_row(
        *(network.name, size, 1e6 * ours, our_error, 1e6 * theirs, settings),
        *(1e6 * alone, 1e6 * scipy, *brian),
    )
    return theirs / ours, scipy / alone, alone / ours


def main():
    print("Microseconds a row. The peers are scaled from fewer rows.")
    print("Brian2 holds summed drives fixed over a step, so it is timed short of that accuracy.")
    print_header(
        *("Network", "Neurons", "settle", "Its error", "Diffrax", "Its settings"),
        *("settle, one core", "solve_ivp, rows stacked"),
        *(f"Brian2, step 1/{1 / BRIAN_STEP:.0f}", "Its error"),
    )
    ratios = list(map(compare, networks()))
    over_diffrax, over_scipy, over_one_core = map(geometric_mean, zip(*ratios, strict=True))
    least = min(lead for lead, *_ in ratios)
    print(f"\nOn one core, solve_ivp takes {over_scipy:.3g} times as long, as a geometric mean.")
    print_target("times faster than Diffrax, geometric mean", over_diffrax, at_least=25)
    print_target("times faster than Diffrax, at the least", least, at_least=10)
    print_target(f"{peers.CORES} cores over one", over_one_core, at_least=0.85 * peers.CORES)


if __name__ == "__main__":
    main()
