"""Whole commands, as a user runs them: start-up, and a very large input.

python -m benchmarks.commands [start_up] [large_cnf] [--quick|--full]
"""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import NAMED, QUICK, print_target, run_command, run_python


def best(run, *arguments):
    return min(run(*arguments)[0] for _ in range(1 if QUICK else 5))


def start_up(folder):
    print_target("seconds for --help", best(run_command, "--help"), at_most=0.3)
    imports = best(run_python, "-c", "import sympy, scipy.integrate")
    table = best(run_command, "table", "a & b | c")
    print(f"a warm table takes {table:.2f} s; importing sympy and scipy.integrate, {imports:.2f} s")
    print_target("warm table over those imports", table / imports, at_most=1.5)
    for command in ("table", "a & b | c"), ("verify", "sum = a ^ b ^ c; carry = maj(a, b, c)"):
        seconds, _ = run_command(*command, NUMBA_CACHE_DIR=str(folder / command[0]))
        print_target(f"seconds for a first {command[0]}", seconds, at_most=20)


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
