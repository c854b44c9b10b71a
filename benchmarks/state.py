"""State machines as ODEs against solve_ivp, both on one core, and the attractors of 24 genes.

Run as `python -m benchmarks.state [--quick]`.
"""

import random
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
from scipy.integrate import solve_ivp
from scipy.sparse import csr_array

from benchmarks.common import (
    QUICK,
    best_time,
    corpus,
    one_core,
    print_header,
    print_row,
    print_target,
)
from logic2neuron import attractors, compile, load, parse, simulate
from logic2neuron.core.closing import close
from logic2neuron.core.evaluation import run_machine
from logic2neuron.dynamics.clocking import random_rows
from logic2neuron.dynamics.rows import read_levels
from logic2neuron.dynamics.stimuli import clock_for

CYCLES, PEER_CYCLES = 1000, 4 if QUICK else 50
GENES = 12 if QUICK else 24


def by_simulate(machine, closed, clock, rows):
    stimulus, names = clock.cycles(rows), [closed.signals[n] for n in closed.output_signals]
    # A fresh copy, so that each run prepares the machine as a user's first does.
    waves = simulate(replace(machine), stimulus, show=names, step=clock.period)
    return waves.values[waves.times.searchsorted(clock.readings(stimulus.until) - 1e-6)]


def by_scipy(closed, clock, rows, method, tolerance):
    """One call for each phase of the clock, with a sparse matrix and the inputs folded in."""
    width, shape = len(closed.inputs), (len(closed.names), len(closed.signals))
    matrix = csr_array((closed.weights, closed.sources, closed.starts), shape)
    outer, inner, state, levels = matrix[:, :width], matrix[:, width:], closed.initial, []
    for row, (high, span) in product(rows, enumerate((clock.low, clock.high))):
        inputs = np.append(row, high)
        points = closed.switch_points - outer @ inputs

        def slope(_, x, points=points):
            return (inner @ x > points) - x

        state = solve_ivp(slope, (0, span), state, method, rtol=tolerance, atol=tolerance).y[:, -1]
        if not high:
            levels.append(np.append(inputs, state)[closed.output_signals])
    return np.array(levels)


def machine_row(name):
    """Returns how many times faster `simulate` is."""
    circuit = load(corpus() / "iscas89" / f"{name}.bench")
    machine = compile(circuit)
    closed, clock = close(machine, show_state=True), clock_for(machine)
    rows = random_rows(machine, CYCLES)
    names = [*circuit.outputs[: machine.free_outputs], *(latch.name for latch in circuit.latches)]
    expected = np.hstack(run_machine(circuit, rows))[:, list(map(names.index, closed.outputs))]
    ours = partial(by_simulate, machine, closed, clock, rows)
    assert np.array_equal(read_levels(ours()), expected)
    peers = {}
    for method in "RK23", "RK45":
        for tolerance in 0.1, 0.03, 0.01, 0.003, 0.001, 3e-4, 1e-4, 1e-5:
            peer = partial(by_scipy, closed, clock, rows[:PEER_CYCLES], method, tolerance)
            if np.array_equal(read_levels(peer()), expected[:PEER_CYCLES]):
                peers[f"{method}, {tolerance:g}"] = best_time(peer) * CYCLES / PEER_CYCLES
                break
    with one_core():
        setting, seconds = min(peers, key=peers.get), best_time(ours)
    ratio = peers[setting] / seconds
    print_row(name, len(closed.names), clock.period, seconds, peers[setting], setting, ratio)
    return ratio


def gene_networks():
    rng = random.Random(0)

    def term():
        return " & ".join(f"{rng.choice(['', '!'])}g{n}" for n in rng.sample(range(GENES), 2))

    yield "random rules", [f"{term()} | {term()}" for _ in range(GENES)]
    # Every state lies on a cycle and the next is far away in memory: the worst case for the cache.
    a, b = f"g{GENES - 1}", "g2"
    yield (
        "feedback shift register",
        [f"{a} & !{b} | !{a} & {b}", *(f"g{n}" for n in range(GENES - 1))],
    )
    yield "every state fixed", [f"g{n}" for n in range(GENES)]


def main():
    peer = f"solve_ivp, scaled from {PEER_CYCLES} (s)"
    print_header("Machine", "Neurons", "Period (tau)", "1,000 cycles (s)", peer, "Setting", "Ratio")
    names = ["s27"] if QUICK else ["s27", "s298", "s1196", "s5378"]
    ratios = list(map(machine_row, names))
    print_target(f"{names[-1]}, times faster than solve_ivp", ratios[-1], at_least=100)

    attractors(parse("a, !c\nb, a\nc, b", format="bnet"))
    print_header(f"Network of {GENES} genes", "Fixed points", "Cycles", "Seconds")
    slowest = 0
    for title, rules in gene_networks():
        genes = parse("".join(f"g{n}, {rule}\n" for n, rule in enumerate(rules)), format="bnet")
        found = []
        seconds = best_time(lambda genes=genes, found=found: found.append(attractors(genes)), 1)
        print_row(title, found[0].fixed_point_count, found[0].cycle_count, seconds)
        slowest = max(slowest, seconds)
    print_target(f"seconds to classify 2^{GENES} states", slowest, at_most=10)


if __name__ == "__main__":
    main()
