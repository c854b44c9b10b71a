"""Time every reader on small and large files: python -m benchmarks.readers [--quick]"""

import logging
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.circuits import array_multiplier
from benchmarks.common import QUICK, best_time, corpus, print_header, print_row, print_target
from logic2neuron import load
from logic2neuron.export import network_file
from tests.readers.writers import Graph, written

# The larger of the two sizes: gates, clauses, cubes, rows or neurons.
SIZES = {
    "cnf": 1_000_000,
    "aig": 200_000,
    "aag": 100_000,
    "bench": 100_000,
    "blif": 100_000,
    "eqn": 20_000,
    "logic": 20_000,
    "v": 20_000,
    "pla": 50_000,
    "csv": 50_000,
    "json": 50_000,
}
SECONDS = {"cnf": 3, "bench": 3, "blif": 3}
# A child's ru_maxrss starts from its parent's, which VmHWM does not.
PEAK_MEMORY = """
import pathlib, sys
from logic2neuron import load
load(sys.argv[1])
print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


@cache
def hyp():
    return load(corpus() / "epfl/hyp.aig")


def part_of_hyp(gates):
    """The first gates of a real circuit, in the order in which its tool wrote them."""
    pairs = hyp().literals.reshape(-1, 2)[:gates, ::-1].tolist()
    inputs = len(hyp().inputs)
    return Graph(inputs, pairs, [2 * (inputs + gates)], shuffled=False)


def contents(suffix, size):
    rng = np.random.default_rng(0)
    if suffix == "cnf":
        literals = rng.integers(1, size // 4 + 1, (size, 3)) * rng.choice([-1, 1], (size, 3))
        clauses = "".join(f"{a} {b} {c} 0\n" for a, b, c in literals.tolist())
        return f"p cnf {size // 4} {size}\n{clauses}".encode()
    if suffix in ("pla", "csv"):
        rows = [f"{row:024b}{row % 3:02b}" for row in rng.choice(1 << 24, size, replace=False)]
        names = ",".join([*(f"x{i}" for i in range(24)), "y", "z"])
        lines = [".i 24", ".o 2", *rows] if suffix == "pla" else [names, *map(",".join, rows)]
        return "\n".join(lines).encode()
    if suffix == "json":
        return network_file.render(array_multiplier(round((size / 3) ** 0.5))).encode()
    return written(part_of_hyp(size), "verilog" if suffix == "v" else suffix)


def load_time(path, repeats):
    options = {"outputs": ["y", "z"]} if path.suffix == ".csv" else {}
    return best_time(lambda: load(path, **options), repeats)


def main(shrink):
    logging.disable(logging.WARNING)
    targets = []
    print_header("Format", "Items", "MB", "Seconds", "Seconds for a tenth", "Growth")
    with tempfile.TemporaryDirectory() as folder:
        for suffix, full in SIZES.items():
            size = full // shrink
            small, large = (Path(folder, f"{name}.{suffix}") for name in ("small", "large"))
            small.write_bytes(contents(suffix, size // 10))
            large.write_bytes(contents(suffix, size))
            tenth, whole = load_time(small, 3), load_time(large, 3)
            print_row(suffix, size, large.stat().st_size / 1e6, whole, tenth, whole / tenth)
            targets.append((f"{suffix}, time for ten times the input", whole / tenth, 12))
            if suffix in SECONDS:
                targets.append((f"{suffix} of {size:,}, seconds", whole, SECONDS[suffix]))
        command = [sys.executable, "-c", PEAK_MEMORY, Path(folder, "large.cnf")]
        kilobytes = int(subprocess.run(command, check=True, capture_output=True).stdout)
    targets.append((f"cnf of {SIZES['cnf'] // shrink:,}, peak MB", kilobytes / 1000, 1000))
    name = "hyp.aig" if shrink == 1 else "sin.aig"
    targets.append((f"{name}, seconds", load_time(corpus() / "epfl" / name, 2), 2))
    print()
    for what, measured, most in targets:
        print_target(what, measured, at_most=most)


if __name__ == "__main__":
    main(shrink=100 if QUICK else 1)
