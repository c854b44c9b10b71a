import csv
import re
from dataclasses import replace

import numpy as np
import pytest

from logic2neuron import InputError, compile, load, parse, save, verify
from logic2neuron.backends.ode import Ode
from logic2neuron.core import closing
from logic2neuron.dynamics.clocking import Clock, random_rows
from logic2neuron.dynamics.rows import read_levels
from logic2neuron.export.spice.options import DeckOptions
from logic2neuron.export.spice.runs import run_cycles
from logic2neuron.verification import cycles
from tests.export.samples import batch
from tests.readers.support import icarus

COUNTER = "next a = a ^ e; next b = b ^ (a & e); init b = 1; y = a & b & e"


def in_icarus(program, path, circuit, rows, folder):
    """Outputs and state in each cycle, from the BENCH text itself, rewritten line by line."""
    lines = [f"wire {name} = row[{n}];" for n, name in enumerate(circuit.inputs[: rows.shape[1]])]
    gates = re.findall(r"(?m)^(\w+) *= *(\w+)\((.*)\)", path.read_text())
    lines += (f"reg {net} = 0;" if kind == "DFF" else f"wire {net};" for net, kind, _ in gates)
    for net, kind, pins in gates:
        tick = f"always @(posedge clock) {net} <= {pins};"
        lines.append(tick if kind == "DFF" else f"{kind.lower()}({net}, {pins});")
    shown = ", ".join(closing.close(compile(circuit, effort=0), show_state=True).outputs)
    steps = "".join(
        f'row = \'b{"".join(map(str, row[::-1]))}; #1 $display("%b", {{{shown}}});'
        "clock = 1; #1 clock = 0;\n"
        for row in rows.tolist()
    )
    (folder / "empty.v").write_text("")
    bench = "reg [63:0] row; reg clock = 0;\n" + "\n".join(lines) + f"\ninitial begin {steps} end"
    return np.array([list(map(int, line)) for line in icarus(program, folder / "empty.v", bench)])


@pytest.mark.parametrize("name", ["s27", "s298"])
def test_the_ode_and_ngspice_agree_with_icarus(name, corpus, program, tmp_path):
    program("ngspice")
    path = corpus / "iscas89" / f"{name}.bench"
    machine = compile(circuit := load(path), max_weight_sum=8, effort=1)
    rows = random_rows(machine, 1000)
    expected = in_icarus(program, path, circuit, rows, tmp_path)
    assert len(np.unique(expected, axis=0)) > 5
    assert np.array_equal(read_levels(Ode().cycles(machine, rows)), expected)
    for level in "behavioral", "cmos":
        found = run_cycles(machine, rows[:50], DeckOptions(level=level))
        assert np.array_equal(read_levels(found), expected[:50])


def test_every_sequential_file_verifies(corpus):
    with open(corpus / "MANIFEST.csv") as file:
        names = [row["file"] for row in csv.DictReader(file) if int(row["latches"] or 0)]
    assert len(names) > 20
    for name in names:
        verdict = verify(corpus / name, engines=["proof", "cycles"], effort=0)
        assert verdict.verified and verdict.results[1].rows, name


@pytest.mark.parametrize("options", [{"style": "gates"}, {"activation": "sigmoid", "cycles": 20}])
def test_other_neurons_keep_state_too(options):
    result = verify(COUNTER, engines="cycles", **options).results[0]
    assert result.status == "undecided" and "no fault" in result.detail


def test_a_clock_that_is_too_fast_is_refuted(monkeypatch):
    monkeypatch.setattr(Clock, "of", classmethod(lambda cls, *_: cls(0.5, 0.5)))
    verdict = verify(COUNTER)
    assert verdict.status == "refuted" and verdict.results[0].status == "verified"


def test_a_gene_that_misreads_its_rule_is_refuted(monkeypatch):
    def broken(network):
        closed = closing.close(network)
        return replace(closed, thresholds=np.append(closed.thresholds[:-1], 2))

    monkeypatch.setattr(cycles, "close", broken)
    assert verify(parse("a, !b\nb, a", format="bnet")).witness.output == "next b"


def test_machines_are_compared_with_their_starts():
    assert verify(compile(COUNTER), against=COUNTER)
    assert verify(COUNTER, against=COUNTER.replace("a ^ e", "a | e")).witness.output == "next a"
    with pytest.raises(InputError, match="'b' starts at 1 in the source and at 0"):
        verify(COUNTER, against=COUNTER.replace("b = 1", "b = 0"))
    with pytest.raises(InputError, match="cannot have latches or loops"):
        compile(COUNTER, style="literal")


@pytest.mark.parametrize("level", ["behavioral", "cmos"])
@pytest.mark.parametrize("source", [COUNTER, "next q = ~q"])
def test_the_deck_checks_itself(source, level, program, tmp_path):
    save(compile(source), tmp_path / "machine.cir", level=level)
    measures = batch(program("ngspice"), tmp_path / "machine.cir")
    assert measures["wrong_bits"] == 0
    assert {name[-1] for name in measures if "_is" in name} == {"0", "1"}
