"""Models: a cable's time against its compartments, and truth tables on spikes.

python -m benchmarks.models [--quick]
"""

from functools import partial

from benchmarks.common import QUICK, best_time, print_header, print_row, print_target, run_command
from benchmarks.sweeps import ADDER
from logic2neuron import run_model

C17 = "n11 = !(n3 & n6); n16 = !(n2 & n11); n22 = n1 & n3 | !n16; n23 = !n16 | n11 & n7"


def cable():
    def seconds(compartments):
        run = partial(run_model, "passive-cable", {"N": compartments})
        return best_time(run, 1 if QUICK else 3)

    seconds(10)
    print_header("Passive cable, 250 ms, 1,001 samples of every compartment", "Seconds")
    sizes, times = (100, 1000) if QUICK else (1000, 10_000), []
    for size in sizes:
        times.append(seconds(size))
        print_row(f"{size:,} compartments, `run_model`", times[-1])
    whole, _ = run_command("models", "run", "passive-cable")
    print_row("1,000 compartments, `models run` from start to end, with its CSV", whole)
    print_target("seconds for the command on 1,000 compartments", whole, at_most=2)
    growth = times[1] / times[0] / (sizes[1] / sizes[0])
    print_target("growth of the time per compartment at ten times the size", growth, at_most=1.5)


def spikes():
    run_command("compile", ADDER)  # numba's first compilation is not timed
    cases = [
        ("full adder", ADDER, "hodgkin-huxley", "scipy"),
        ("full adder", ADDER, "hodgkin-huxley", "ngspice"),
        ("full adder", ADDER, "hodgkin-huxley-dendrite", "scipy"),
        ("c17", C17, "hodgkin-huxley", "scipy"),
    ]
    print_header("`verify --neuron`, from start to end", "Neuron", "Engine", "Seconds")
    times = []
    for name, formula, neuron, engine in cases[: 1 if QUICK else None]:
        times.append(run_command("verify", formula, "--neuron", neuron, "--engine", engine)[0])
        print_row(name, neuron, engine, times[-1])
    print_target("seconds for the full adder's table, with calibration", times[0], at_most=10)


if __name__ == "__main__":
    cable()
    spikes()
