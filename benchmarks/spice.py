"""Verifying c6288 in ngspice, beside a naive deck; and the time to write a large deck.

python -m benchmarks.spice [--quick]
"""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.circuits import array_multiplier
from benchmarks.common import QUICK, best_time, corpus, print_header, print_row, print_target
from logic2neuron import compile, load, save, verify
from logic2neuron.core.evaluation import evaluate
from logic2neuron.export.spice import text
from logic2neuron.export.spice.simulator import Deck, run
from logic2neuron.runtime.jobs import Job

CORES = Job().threads
TAU = 1e-6
BAND = 0.1


def source_gates(path):
    """The gates of a .bench file as they are written, before any folding: name, kind, operands."""
    for line in path.read_text().splitlines():
        name, equals, gate = line.partition("#")[0].replace(" ", "").partition("=")
        if equals:
            kind, _, operands = gate.rstrip(")").partition("(")
            yield name, kind.upper(), operands.split(",")


def naive_deck(circuit, gates, rows):
    """One tanh voltage source with a series R and C for each gate.

    Like `verify`, it takes steps of up to one tau and must settle within a tenth of the swing.
    It also skips the operating point, and saves only its outputs.
    """
    depth = dict.fromkeys(circuit.inputs, 0)
    lines = []
    for name, kind, operands in gates:
        depth[name] = 1 + max(depth[operand] for operand in operands)
        middle = len(operands) - 0.5 if kind in ("AND", "NAND") else 0.5
        sign = {"AND": "+", "OR": "+", "BUFF": "+", "NAND": "-", "NOR": "-", "NOT": "-"}[kind]
        drive = "+".join(f"V(g{operand})" for operand in operands)
        lines += [
            f"B{name} f{name} 0 V={{0.5{sign}0.5*tanh(10*({drive}-{middle}))}}",
            f"R{name} f{name} g{name} 1",
            f"C{name} g{name} 0 {TAU}",
        ]
    hold = (max(depth.values()) + 8) * TAU
    starts, stop = hold * np.arange(len(rows)), hold * len(rows)
    for name, levels in zip(circuit.inputs, rows.T * 1.0, strict=True):
        lines.append(f"V{name} g{name} 0 {text.stepped(starts, levels, TAU / 100)}")
    columns = [f"V(g{name})" for name in circuit.outputs]
    lines += [text.transient("ngspice", TAU, stop), text.saving("ngspice", columns)]
    return Deck(text.deck("naive", lines), columns, stop), starts + hold - TAU / 10


def naive_levels(circuit, gates, rows):
    """On every core too, one deck to each."""

    def levels(number):
        deck, times = naive_deck(circuit, gates, parts[number])
        found = run(deck)
        return np.column_stack([np.interp(times, found.times, v) for v in found.values.T])

    parts = np.array_split(rows, min(CORES, len(rows)))
    return np.vstack(Job().each(levels, len(parts)))


def time_naive(circuit, gates, count):
    """Seconds, and whether every output was right."""
    rows = np.random.default_rng(0).integers(0, 2, (count, len(circuit.inputs)))
    start = time.perf_counter()
    right = (np.abs(naive_levels(circuit, gates, rows) - evaluate(circuit, rows)) <= BAND).all()
    return report("naive deck", len(gates), count, time.perf_counter() - start, right)


def time_verify(circuit, network, count):
    start = time.perf_counter()
    verdict = verify(network, against=circuit, engines="ngspice", rows=count)
    finished = verdict.verified or verdict.results[0].rows == count
    right = finished and verdict.witness is None
    return report("`verify`", len(network.names), count, time.perf_counter() - start, right)


def report(label, neurons, count, seconds, right):
    print_row(label, neurons, count, seconds, seconds / count, "yes" if right else "no")
    return seconds, right


def main(quick):
    path = corpus() / "iscas85" / ("c17.bench" if quick else "c6288.bench")
    circuit, gates, count = load(path), list(source_gates(path)), 2 * CORES
    verify(load(corpus() / "iscas85" / "c499.bench"), engines="ngspice", rows=1)  # loads kernels
    start = time.perf_counter()
    network = compile(circuit)
    compiling = time.perf_counter() - start
    print_header(f"{path.stem}, {CORES} cores", "Neurons", "Rows", "Seconds", "Per row", "Right")
    naive, naive_right = time_naive(circuit, gates, count)
    print_row("`compile`", len(network.names), "", compiling, "", "")
    (few, few_right), (many, many_right) = (
        time_verify(circuit, network, rows) for rows in (count, 16 * count)
    )
    large = array_multiplier(8 if quick else 183)
    print_header("Deck", "Neurons", "Seconds to write", "Megabytes")
    writing = {}
    with tempfile.TemporaryDirectory() as folder:
        deck = Path(folder) / "large.cir"
        for level in "behavioral", "cmos":
            # A fresh copy has none of the network's cached properties.
            writing[level] = best_time(
                lambda level=level: save(replace(large), deck, level=level), 2
            )
            print_row(level, len(large.names), writing[level], deck.stat().st_size / 1e6)
    print()
    print(f"times faster on {count} rows, compiling included: {naive / (compiling + few):.3g}")
    print_target("times faster per row, once compiled", naive / few, at_least=10)
    print_target("runs with a fault", 3 - sum([naive_right, few_right, many_right]), at_most=0)
    print_target("time per row at 16 times the rows, relative", many / 16 / few, at_most=1.25)
    print_target("seconds to write the large deck", max(writing.values()), at_most=2)


if __name__ == "__main__":
    main(QUICK)
