"""How each command's CPU time grows as its input doubles, and the inputs that could be cliffs.

python -m benchmarks.growth [cliffs] [FAMILY...] [COMMAND...] [--quick|--full]

The commands run in this process, once their kernels are loaded, which leaves out start-up.
"""

import logging
import os
import random
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import cache
from itertools import combinations, count, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import logic2neuron
from benchmarks.circuits import arbiter, ripple_adder, sorter
from benchmarks.common import FULL, NAMED, QUICK, by_length, print_header, print_row, print_target
from logic2neuron.cli.app import main
from logic2neuron.core import gaps
from logic2neuron.core.arrays import counting_rows
from logic2neuron.synthesis.weights import smallest_weights

# A series ends with its first input of so many synapses, or its first run of so many seconds.
MOST_SYNAPSES, MOST_SECONDS = by_length((1, 0), (4_000, 0.6), (2_000_000, 600))
NOISE_SECONDS, NOISE_RATIO = 0.1, 1.25
COMMANDS = {
    "compile": "compile {source} -o out.json",
    "verify-source": "verify {source} --effort 0",
    "verify": "verify {network}",
    "table": "table {network} --rows 4096",
    "equations": "equations {network}",
    "simulate": "simulate {network} --set {row} -o waves.vcd",
    "timing": "timing {network}",
    "tolerance": "tolerance {network} --spread 2% --samples 20 --rows 32",
    "explain": "explain {network} -o back.logic",
    **{
        suffix: f"export {{network}} -o out.{suffix}"
        for suffix in ("cir", "blif", "v", "npz", "svg")
    },
    "cmos": "export {network} --level cmos --no-measure -o out.cir",
}


def cpu_seconds():
    """With those of the programs that it has run, such as dot."""
    return time.process_time() + sum(os.times()[2:4])


def seconds_of(line):
    with open(os.devnull, "w") as null, redirect_stdout(null), redirect_stderr(null):
        for remembering in gaps.exact, gaps.on_grid, gaps.gap, smallest_weights:
            remembering.cache_clear()
        start = cpu_seconds()
        status = main(line.split(), standalone_mode=False)
        seconds = cpu_seconds() - start
    if status:
        raise RuntimeError(f"exit status {status} from {line[:100]}")
    return seconds


def written(name, text):
    Path(name).write_text(text)
    return name


def blif(circuit):
    logic2neuron.save(circuit, f"{circuit.name}.blif", style="gates")
    return f"{circuit.name}.blif"


def dimacs(variables, clauses):
    lines = "".join(" ".join(map(str, clause)) + " 0\n" for clause in clauses)
    header = f"p cnf {variables} {len(clauses)}\n"
    return written(f"{variables}x{len(clauses)}.cnf", header + lines)


def random_cnf(variables, clauses):
    rng = random.Random(0)
    picks = (rng.sample(range(1, variables + 1), 3) for _ in range(clauses))
    return dimacs(variables, [[rng.choice((x, -x)) for x in pick] for pick in picks])


def pigeonhole(holes):
    places = np.arange(1, holes * (holes + 1) + 1).reshape(-1, holes)
    apart = [pair for hole in places.T for pair in combinations(-hole, 2)]
    return dimacs(places.size, [*places, *apart])


def random_table(inputs):
    column = np.random.default_rng(0).integers(0, 2, 1 << inputs, np.uint8)
    header = ",".join([*(f"x{i}" for i in range(inputs)), "out"])
    rows = np.column_stack([counting_rows(inputs), column])
    np.savetxt(f"table{inputs}.csv", rows, "%d", ",", header=header, comments="")
    return f"table{inputs}.csv"


def threshold(bound, inputs):
    names = ", ".join(f"x{i}" for i in range(inputs))
    return written(f"{bound}of{inputs}.logic", f"atleast({bound}, {names})")


def real_weights(neurons, inputs):
    rng, names = np.random.default_rng(0), [f"x{i}" for i in range(inputs)]
    layer = [
        logic2neuron.Neuron(f"y{i}", range(inputs), rng.normal(size=inputs), rng.normal())
        for i in range(neurons)
    ]
    outputs = {neuron.name: inputs + i for i, neuron in enumerate(layer)}
    logic2neuron.save(logic2neuron.Network.of(names, layer, outputs), f"real{inputs}.json")
    return f"real{inputs}.json"


FAMILIES = {
    "adder": lambda inputs: blif(ripple_adder(inputs // 2)),
    "arbiter": lambda inputs: blif(arbiter(inputs // 3)),
    "sorter": lambda inputs: blif(sorter(3, inputs // 3)),
    "cnf": lambda inputs: random_cnf(inputs, round(4.26 * inputs)),
    "sum": lambda inputs: threshold(inputs // 2 + 1, inputs),
}


@cache
def case(family, inputs):
    """What fills the blanks of a command, and the synapses of the network."""
    source = FAMILIES[family](inputs)
    network = logic2neuron.compile(source, effort=0)
    logic2neuron.save(network, f"{source}.json")
    row = ",".join(f"{name}={n % 3 % 2}" for n, name in enumerate(network.inputs))
    return {"source": source, "network": f"{source}.json", "row": row}, len(network.sources)


def series(family, template):
    """The inputs, synapses and seconds at each size."""
    for doublings in count():
        blanks, synapses = case(family, 3 << doublings)
        line = template.format(**blanks)
        seconds = seconds_of(line)
        yield 3 << doublings, synapses, seconds
        if synapses >= MOST_SYNAPSES or seconds >= MOST_SECONDS:
            return


def growth(families, commands):
    for name in commands:  # Small and large inputs load different kernels.
        for inputs in (3,) if QUICK else (3, 24):
            seconds_of(COMMANDS[name].format(**case("adder", inputs)[0]))
    print_header("Family", "Command", "Most inputs", "Seconds", "Doubling", "Halving")
    doublings, halvings = {}, {}
    for family in families:
        for name in commands:
            runs = list(series(family, COMMANDS[name]))
            steps = list(pairwise((size, max(seconds, NOISE_SECONDS)) for _, size, seconds in runs))
            # Twice the inputs can be more than twice the synapses.
            up = [b / a * 2 / max(2, larger / max(1, size)) for (size, a), (larger, b) in steps]
            down = [a / b for (_, a), (_, b) in steps]
            key = f"{name} of the {family}"
            doublings[key], halvings[key] = max(up, default=1.0), max(down, default=1.0)
            last = " ".join(f"{seconds:.2f}" for *_, seconds in runs[-5:])
            print_row(family, name, runs[-1][0], last, doublings[key], halvings[key])
    for what, ratios, most in ("doubling", doublings, 2.5), ("halving", halvings, NOISE_RATIO):
        for key in [key for key in ratios if ratios[key] > most] or [max(ratios, key=ratios.get)]:
            print_target(f"cost of {what} the input, for {key}", ratios[key], at_most=most)


def cliffs():
    shrink = 1000 if QUICK else 1
    seconds_of(f"verify {random_cnf(13, 40)} --effort 0")
    sources = [
        *(random_cnf(variables, 3_000 // shrink) for variables in (20, 700)),
        *(random_cnf(variables, 30_000 // shrink) for variables in (50, 7_000)),
        pigeonhole(by_length(2, 20, 39)),
        threshold(10_000 // shrink, 10_000 // shrink),
        *([random_table(20)] if FULL else []),
    ]
    for source in sources:
        print_target(f"seconds to compile {source}", seconds_of(f"compile {source}"), at_most=3)
    for template, narrow, wide in [
        ("verify {}", *(random_cnf(variables, 3_000 // shrink) for variables in (20, 21))),
        ("compile {}", *(real_weights(1 if QUICK else 300, inputs) for inputs in (28, 29))),
    ]:
        smaller, larger = (seconds_of(template.format(source)) for source in (narrow, wide))
        what = f"{template.format(narrow)} ({smaller:.2f} s) over {wide} ({larger:.2f} s)"
        print_target(what, smaller / max(larger, NOISE_SECONDS), at_most=NOISE_RATIO)


if __name__ == "__main__":
    logging.disable()
    families, commands = ([name for name in NAMED if name in t] for t in (FAMILIES, COMMANDS))
    with TemporaryDirectory() as scratch, chdir(scratch):
        if "cliffs" in NAMED or not NAMED:
            cliffs()
        if NAMED != ["cliffs"]:
            growth(families or FAMILIES, commands or COMMANDS)
