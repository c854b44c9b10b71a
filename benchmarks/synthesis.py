"""Neurons, depth and compile time beside ABC and threABC.

    python -m benchmarks.synthesis [PART ...] [--only c880,adder] [--full]

By default the part fan_in_6 runs on the circuits of SUBSET. --full runs every part on all 31.
Both programs are timed as whole commands on one core, from reading a file to writing one. As in
the peers' figures, a neuron counts if it has two or more inputs. synthesis_peers.csv holds the
best results measured for each peer over several flows.
"""

import argparse
import csv
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import logic2neuron
from benchmarks import abc_peer, circuits
from benchmarks.common import corpus, one_core, print_header, print_row, print_target, run_command

CEILINGS = {"adder": 256, "c6288": 560, "multiplier": 9000, "voter": 2500}
SUBSET = "c432,c880,c1908,int2float,i2c,adder,sin"
CEC_SECONDS = 10
MCNC = "rd53 con1 bw inc misex3c tms sqrt8"


def neurons(network):
    return int((np.diff(network.starts) > 1).sum())


def compile_file(path):
    """The network at fan-in 6, and the command's seconds on one core."""
    with tempfile.TemporaryDirectory() as folder, one_core():
        saved = Path(folder, "network.json")
        seconds, _ = run_command("compile", path, "--max-fan-in", 6, "-o", saved)
        return logic2neuron.load(saved), seconds


def fan_in_6(peers):
    print_header("Circuit", "ABC", "Ours", "Lead", "ABC's s", "Our s", "ABC's `cec`")
    leads, slowdowns, counts = [], [], {}
    for path, circuit, peer in peers:
        network, seconds = compile_file(path)
        _, abc_seconds = abc_peer.strong_flow(path, len(circuit.kinds))
        counts[path.stem], fewest = neurons(network), int(peer["abc_fewest_k6"])
        leads.append(fewest / counts[path.stem])
        slowdowns.append(seconds / abc_seconds)
        verdict = abc_peer.equivalence(path, network, CEC_SECONDS)
        print_row(path.stem, fewest, counts[path.stem], leads[-1], abc_seconds, seconds, verdict)
    print_target("times fewer neurons than ABC", geometric_mean(leads), at_least=1.5)
    print_target("worst ratio to ABC's neurons", 1 / min(leads), at_most=1.1)
    print_target("compile time over ABC's strong flow", geometric_mean(slowdowns), at_most=2)
    for name in counts.keys() & CEILINGS.keys():
        print_target(f"neurons of {name}", counts[name], at_most=CEILINGS[name])


def default_limits(peers):
    print_header("Circuit", "threABC", "Ours", "Lead")
    leads = []
    for path, circuit, peer in peers:
        if peer["threabc_fewest"]:
            fewest, ours = int(peer["threabc_fewest"]), neurons(logic2neuron.compile(circuit))
            leads.append(fewest / ours)
            print_row(path.stem, fewest, ours, leads[-1])
    print_target("times fewer neurons than threABC", geometric_mean(leads), at_least=1)


def depth(peers):
    print_header("Circuit", "ABC's depth", "Our depth", "Our neurons")
    ratios = []
    for path, circuit, peer in peers:
        network = logic2neuron.compile(circuit, max_fan_in=6, optimize="depth")
        ratios.append(network.depth / int(peer["abc_shallowest_k6_depth"]))
        print_row(path.stem, int(peer["abc_shallowest_k6_depth"]), network.depth, neurons(network))
    print_target("depth over ABC's shallowest", geometric_mean(ratios), at_most=1.1)


def untuned(_):
    """Circuits that played no part in choosing the settings. ABC runs here, on the same file."""
    print_header("Circuit", "ABC", "Ours", "Lead")
    paths = [corpus() / "mcnc" / f"{name}.pla" for name in MCNC.split()]
    paths.append(corpus() / "mcnc/alu2.blif")
    generated = [circuits.skewed_prefix_adder(47), circuits.ripple_adder(29)]
    generated += [circuits.comparator(53), circuits.sorter(5, 7), circuits.sorter(13, 1)]
    leads = []
    with tempfile.TemporaryDirectory() as folder:
        paths.append(Path(folder) / "i3.blif")  # It was published without its .end.
        paths[-1].write_text((corpus() / "mcnc/i3.blif").read_text() + ".end\n")
        for circuit in generated:
            paths.append(Path(folder) / f"{circuit.name}.blif")
            logic2neuron.save(logic2neuron.compile(circuit, style="gates"), paths[-1])
        for path in paths:
            circuit = logic2neuron.load(path)
            fewest = abc_peer.fewest(path, len(circuit.kinds))
            ours = neurons(logic2neuron.compile(circuit, max_fan_in=6))
            leads.append(fewest / ours)
            print_row(path.stem, fewest, ours, leads[-1])
    print_target("lead on untuned circuits", geometric_mean(leads), at_least=1.0)


def proofs(_):
    """`verify` without the compiler's steps, and the largest circuit at the lowest effort."""
    c499, c1355, c6288 = (
        logic2neuron.load(corpus() / "iscas85" / f"{name}.bench")
        for name in ("c499", "c1355", "c6288")
    )
    print()
    for source, limit, other in (c499, None, c1355), (c6288, 6, c6288), (c6288, None, c6288):
        saved = replace(logic2neuron.compile(source, max_fan_in=limit), derivation=None)
        start = time.perf_counter()
        verdict = logic2neuron.verify(saved, against=other, match="position", engines="proof")
        seconds = time.perf_counter() - start if verdict else np.inf
        title = f"seconds for {source.name}, fan-in limit {limit}, against {other.name}"
        print_target(title, seconds, at_most=60)
    seconds, megabytes = run_command("compile", corpus() / "epfl" / "hyp.aig", "--effort", 0)
    print_target("seconds for hyp at effort 0", seconds, at_most=180)
    print_target("its GB", megabytes / 1000, at_most=4)


PARTS = {part.__name__: part for part in (proofs, fan_in_6, default_limits, depth, untuned)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--only")
    parser.add_argument("--full", action="store_true")
    arguments = parser.parse_args()
    only = arguments.only or (None if arguments.full else SUBSET)
    with (Path(__file__).parent / "synthesis_peers.csv").open() as table:
        peers = [
            (path, logic2neuron.load(path), row)
            for row in csv.DictReader(table)
            if (path := corpus() / row["file"]).stem in (only or path.stem).split(",")
        ]
    for aim in "neurons", "depth":  # compiles the kernels
        logic2neuron.compile(circuits.ripple_adder(8), optimize=aim, effort=0)
    for name in arguments.parts or (PARTS if arguments.full else ["fan_in_6"]):
        PARTS[name](peers)


if __name__ == "__main__":
    main()
