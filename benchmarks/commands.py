"""Whole commands, as a user runs them: start-up, and a very large input.

python -m benchmarks.commands [start_up] [large_cnf] [--quick|--full]
"""

import os
import random
from collections import defaultdict
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import logic2neuron
from benchmarks.common import (
    NAMED,
    QUICK,
    by_length,
    print_header,
    print_row,
    print_target,
    run_command,
    run_python,
)


def timed(run, *arguments, **options):
    """Wall and CPU seconds, the latter with those of any process that it starts."""
    before = sum(os.times()[2:4])
    return run(*arguments, **options)[0], sum(os.times()[2:4]) - before


def start_up(folder):
    """Each round times everything once, so that a busy machine slows both sides of a ratio."""
    # A source checkout may have no bytecode yet, which an installed package always has.
    run_python("-m", "compileall", "-q", *logic2neuron.__path__)
    sources = {
        "3 inputs": "sum = a ^ b ^ c; carry = maj(a, b, c)",
        "6 inputs": "(a ^ b) & (c | d) | (e ^ f) & ~a",
    }
    small = {
        "compile": ((), 0.5),
        "table": ((), 0.5),
        "equations": ((), 0.5),
        "export": (("-o", "out.cir"), 0.5),
        "verify": (("--engine", "proof", "--engine", "exact", "--engine", "symbolic"), 1.5),
        "simulate": (("-o", "out.csv"), 1.5),
    }
    found = defaultdict(list)
    for _ in range(by_length(1, 2, 5)):
        found["imports"].append(timed(run_python, "-c", "import sympy, scipy.integrate"))
        found["help"].append(timed(run_command, "--help"))
        for command, size in product(small, list(sources)[: by_length(1, 2, 2)]):
            line = command, sources[size], *small[command][0]
            with TemporaryDirectory() as cache:
                for state in "cold", "warm":
                    times = timed(run_command, *line, folder=folder, NUMBA_CACHE_DIR=cache)
                    found[command, size, state].append(times)
    best = {key: [*map(min, zip(*times, strict=True))] for key, times in found.items()}
    wall, cpu = best["imports"]
    print(f"Importing sympy and scipy.integrate takes {wall:.2f} s, and {cpu:.2f} s of CPU.")
    print_header("Command", "Source", "Cold, times that", "in CPU", "Warm", "in CPU")
    worst = defaultdict(float)
    for command, size, _ in (key for key in best if key[-1] == "cold"):
        cold, warm = best[command, size, "cold"], best[command, size, "warm"]
        print_row(command, size, cold[0] / wall, cold[1] / cpu, warm[0] / wall, warm[1] / cpu)
        worst[command] = max(worst[command], cold[0] / wall)
    print()
    for command, (_, target) in small.items():
        print_target(f"a first {command} over those imports", worst[command], at_most=target)
    print_target("seconds for --help", best["help"][0], at_most=0.3)
    if not QUICK:
        first_larger_job(folder)


def first_larger_job(folder):
    """It needs the kernels of the search, of the proof and of the exact integrator."""
    formula = " | ".join(f"(a{n} ^ b{n}) & a{(n + 1) % 7}" for n in range(7))
    cold, warm = (
        timed(run_command, "verify", formula, NUMBA_CACHE_DIR=str(folder / "kernels"))
        for _ in range(2)
    )
    print(
        f"A first verify of 14 inputs takes {cold[1]:.1f} s of CPU, and the next {warm[1]:.1f} s."
    )
    print_target("seconds for the first", cold[0], at_most=7)


def large_cnf(folder):
    variables, clauses = (7, 30) if QUICK else (70_000, 300_000)
    rng = random.Random(0)
    picks = (rng.sample(range(1, variables + 1), 3) for _ in range(clauses))
    lines = [" ".join(str(rng.choice((x, -x))) for x in pick) + " 0\n" for pick in picks]
    (folder / "big.cnf").write_text(f"p cnf {variables} {clauses}\n{''.join(lines)}")
    seconds, megabytes = run_command("export", "big.cnf", "-o", "big.cir", folder=folder)
    print_target(f"seconds from {clauses:,} clauses to a deck", seconds, at_most=30)
    print_target("its GB", megabytes / 1000, at_most=2)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start_up, large_cnf)}
    with TemporaryDirectory() as scratch:
        for name in NAMED or parts:
            parts[name](Path(scratch))
