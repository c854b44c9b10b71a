"""explain, train and memorize, each from start to end at a usual size and at ten times that.

python -m benchmarks.reverse [--quick]
"""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.circuits import array_multiplier, ripple_adder
from benchmarks.common import QUICK, corpus, print_header, print_row, print_target, run_command
from examples.e_or_not_e import letters
from logic2neuron import compile, explain, parse, save, train


def print_command(size, *arguments):
    seconds = run_command(*arguments)[0]
    print_row(f"`{arguments[0]}`", size, seconds)
    return seconds


def write_rows(path, rows, header=""):
    np.savetxt(path, rows, fmt="%d", delimiter=",", header=header, comments="")
    return path


def explain_rows(folder):
    """Returns the targets' figures."""
    for bits in (3, 4) if QUICK else (16, 50):
        save(network := array_multiplier(bits), path := folder / "multiplier.json")
        print_command(f"multiplier, {len(network.names):,} neurons", "explain", path)
    name, found = "c17" if QUICK else "c6288", {}
    for title, options in ("default limits", {}), ("fan-in 6", {"max_fan_in": 6}):
        save(network := compile(corpus() / "iscas85" / f"{name}.bench", **options), path)
        size = f"{name} at {title}, {len(network.names):,} neurons"
        seconds = print_command(size, "explain", path)
        found[f"{name} at {title}"] = seconds, explain(path).count("full adder", "half adder")
    return found


def train_rows(folder):
    header = ",".join([*(f"p{i}" for i in range(625)), "is_e"])
    for count in (50, 100) if QUICK else (1000, 10_000):
        pictures, is_e = letters(count)
        rows = np.column_stack([pictures.reshape(count, -1), is_e])
        path = write_rows(folder / "letters.csv", rows, header)
        arguments = "--outputs", "is_e", "--layers", 24, "-o", folder / "net.json"
        print_command(f"{count:,} letters of 625 pixels", "train", path, *arguments)


def memorize_rows(folder):
    for units in (40, 60) if QUICK else (500, 1600):
        patterns = np.random.default_rng(0).integers(2, size=(units // 20, units))
        path = write_rows(folder / "patterns.csv", patterns)
        size = f"{units:,} units, {units**2:,} weights, with a recall"
        print_command(size, "memorize", path, "--damage", "10%", "-o", folder / "net.json")


def learning_targets():
    tasks = {"XOR": parse("a ^ b"), "parity": parse("a ^ b ^ c ^ d"), "adder": ripple_adder(2)}
    for name, spec in tasks.items():
        learned = sum(train(spec, seed=seed, restarts=0).succeeded for seed in range(20))
        print_target(f"{name}: seeds of 20 that learn without a restart", learned, at_least=19)
    unseen = train(letters(200 if QUICK else 5000), layers=[24]).held_out
    print_target("E or not E: percent right of unseen letters", 100 * unseen.accuracy, at_least=95)


if __name__ == "__main__":
    print_header("Command", "Size", "Seconds")
    with tempfile.TemporaryDirectory() as scratch:
        train_rows(Path(scratch))
        memorize_rows(Path(scratch))
        explained = explain_rows(Path(scratch))
    for title, (seconds, cells) in explained.items():
        print_target(f"seconds to explain {title}", seconds, at_most=10)
        print_target(f"adder cells found in {title}", cells, at_least=200)
    learning_targets()
