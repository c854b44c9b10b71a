import re
from pathlib import Path

import pytest

from logic2neuron.export.network_file import render
from tests.export.samples import batch, chain

ADDER = Path(__file__).parents[2] / "examples" / "full_adder.logic"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("options", "readings"),
    [
        ("", 16),
        ("--style literal", 16),
        ("--style gates --activation sigmoid --vdd 5 --tau 10ns", 16),
        ("--dialect ltspice --rows 3", 6),
        ("--gray", 16),
        ("--walk --level cmos --tau 2ns --no-measure", 16),
        ("--set a=1,b=1,cin=0 --style literal", 2),
        ("--stimulus timed.csv --tau 1us", 4),
    ],
)
def test_the_deck_runs_and_passes(cli, program, options, readings):
    Path("timed.csv").write_text("time,a,b,cin\n0,1,0,0\n30us,1,1,1\n")
    assert cli("export", ADDER, "-o", "x.cir", *options.split()).exit_code == 0
    measures = batch(program("ngspice"), Path("x.cir"))
    assert measures["wrong_bits"] == 0
    assert sum(name.startswith("r") for name in measures) == readings


def test_levels_time_and_gain_reach_the_deck(cli):
    options = "--vdd 2 --tau 10ns --activation sigmoid --gain 12 --name both"
    assert cli("export", "a & b", "-o", "x.lib", *options.split()).exit_code == 0
    deck = Path("x.lib").read_text()
    assert ".subckt both i0_a i1_b o0_" in deck
    assert "I={2*(0.5+0.5*tanh(3*(V(z0)-3)))}" in deck
    assert re.search(r"(?m)^C0 \w+ 0 1e-08$", deck)


def test_transistors_are_counted_and_measured(cli, program):
    ngspice = program("ngspice")
    result = cli("export", "a & b", "-o", "x.cir", "--level", "cmos")
    assert "devices  6 MOSFETs, 3 resistors, 4 capacitors\n" in result.stdout
    # From 1/3 of the swing towards 2/3, the summing node crosses the middle after ln 2.
    assert float(re.search(r"delay +(\S+) ns", result.stdout)[1]) == pytest.approx(693, rel=0.05)
    # A buffer is measured on 1, 0, 1, less its first row; the deck's own measure must agree.
    Path("x.json").write_text(render(chain(1)))
    printed = cli("export", "x.json", "-o", "x.cir", "--level", "cmos").stdout
    energy, hold = re.search(r"energy +(\S+) J for each row of (\d+) us", printed).groups()
    charges = []
    for levels in [1], [1, 0, 1]:
        lines = [f"{int(hold) * row}tau,{level}" for row, level in enumerate(levels)]
        Path("in.csv").write_text("\n".join(["time,a", *lines]))
        cli("export", "x.json", "-o", "x.cir", "--level", "cmos", "--stimulus", "in.csv")
        charges.append(batch(ngspice, Path("x.cir"))["supply_charge"])
    from_input = 1e-12 * 3.3**2
    expected = (3.3 * (charges[0] - charges[1]) + from_input) / 2
    # The bench's coarser steps catch less of the inverters' brief current.
    assert float(energy) == pytest.approx(expected, rel=0.15, abs=0)


def test_synthesis_keeps_within_what_transistors_bear(cli):
    wide = " & ".join(f"x{i}" for i in range(20))
    result = cli("export", wide, "-o", "x.lib", "--level", "cmos", "--no-measure")
    assert result.exit_code == 0 and "note" not in result.stderr
    assert max(map(int, re.findall(r"(?m)^R\d+_(\d+)", Path("x.lib").read_text()))) < 8


def test_parts_that_do_not_work_are_reported(cli, program):
    program("ngspice")
    Path("m.lib").write_text(".model n nmos vto=0.1 kp=900u\n.model p pmos vto=-1.5 kp=10u\n")
    result = cli("export", ADDER, "-o", "x.cir", "--level", "cmos", "--models", "m.lib")
    assert result.exit_code == 3
    assert "output bits are wrong" in result.stderr


def test_export_needs_no_simulator(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = cli("export", ADDER, "-o", "x.cir", "--level", "cmos")
    assert result.exit_code == 0
    assert result.stderr.endswith("note: for delay and energy, install ngspice\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o x.txt", "suffix chooses the format"),
        ("-o nowhere/x.cir", "cannot write"),
        ("-o x.cir --tau soon", "is not a time"),
        ("-o x.cir --tau 1fs", "tau must be from 1 ps"),
        ("-o x.cir --vdd -1", "vdd must be"),
        ("-o x.cir --measure", "add --level cmos"),
        ("-o x.cir --level cmos --style literal", "no comparator can"),
        ("-o x.cir --style literal --activation sigmoid", "switches at exactly 0"),
        ("-o x.cir --style literal --walk", "literal"),
        ("-o x.cir --walk --rows 2", "either a stimulus or"),
        ("-o x.cir --level cmos --models missing.lib", "missing.lib"),
        ("-o m.lib --level cmos --models m.lib", "also an input"),
        ("-o x.svg --walk", "means nothing"),
    ],
)
def test_bad_usage(cli, arguments, message):
    Path("m.lib").write_text("mine")
    result = cli("export", "a ^ b", *arguments.split())
    assert result.exit_code == 2
    assert message in result.stderr
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


@pytest.mark.parametrize(
    "option", [["--max-fan-in", 2], ["--tolerance", "9%"], ["--style", "gates"]]
)
def test_a_network_file_refuses_limits_that_it_would_ignore(cli, option, tmp_path):
    saved = tmp_path / "net.json"
    cli("compile", "maj(a, b, c)", "-o", saved)
    result = cli("export", saved, *option, "-o", tmp_path / "net.blif")
    assert result.exit_code == 2 and f"{option[0]} cannot apply" in result.stderr
    assert cli("verify", "maj(a, b, c)", *option, "--against", saved).exit_code == 0
