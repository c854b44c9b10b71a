import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest

from logic2neuron.core.errors import ToolError, UndecidedError
from logic2neuron.export.spice import runs, simulator, text
from logic2neuron.export.spice.simulator import Deck, run
from logic2neuron.runtime.jobs import Job
from tests.export.samples import FULL_ADDER, every_row

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the mock simulators are scripts")

XYCE = Path(__file__).parent / "xyce"  # written by Xyce 7.8.0

# Takes Xyce's command line and dialect, has ngspice do the work, and writes Xyce's column names.
MOCK_XYCE = r"""
import re, subprocess, sys
(deck,) = sys.argv[1:]
source = open(deck).read()
assert ".save" not in source and not re.search(r"(?m)^[ \t]", source)
raw = re.search(r"\.print tran format=raw file=(\S+)", source)
open("translated", "w").write(source.replace(raw[0], ".save"))
subprocess.run(["ngspice", "-n", "-b", "-r", raw[1], "translated"], check=True)
header, mark, body = open(raw[1], "rb").read().partition(b"Binary:\n")
header = re.sub(rb"v\(\w+\)|time", lambda name: name[0].upper(), header)
open(raw[1], "wb").write(header + mark + body)
"""


def charging(columns=("V(x)",), stop=5e-6, extra=()):
    lines = ["I1 0 x 1", "R1 x 0 1", "C1 x 0 1u", *extra, text.transient("ngspice", 1e-8, 5e-6)]
    return Deck(text.deck("RC", [*lines, text.saving("ngspice", columns)]), columns, stop)


@pytest.fixture
def mock(tmp_path, monkeypatch):
    """mock(name, script) puts a program on the PATH."""
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def install(name, script, interpreter="/bin/sh"):
        (tmp_path / name).write_text(f"#!{interpreter}\n{script}\n")
        (tmp_path / name).chmod(0o755)

    return install


@pytest.fixture
def hanging(mock, tmp_path):
    """A simulator that starts a child and never ends. Returns a wait for the child's id."""
    record = tmp_path / "child"
    mock(
        "ngspice",
        f"grep -q broken deck.cir && exit 1\nsleep 60 & echo $! > '{record}'; wait",
    )

    def child():
        assert eventually(lambda: record.exists() and record.read_text().strip())
        return record.read_text().strip()

    return child


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] in ("", "Z")


def test_any_deck_runs_whatever_the_environment_asks(program, monkeypatch, tmp_path):
    program("ngspice")
    monkeypatch.setenv("SPICE_ASCIIRAWFILE", "1")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    found = run(charging())
    assert found["V(x)"] == pytest.approx(1 - np.exp(-found.times / 1e-6), abs=1e-3)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("deck", "message"),
    [
        (charging(columns=("V(x)", "V(nowhere)")), r"lack V\(nowhere\)"),
        (charging(stop=6e-6), "stopped at 5e-06 s of 6e-06 s"),
        (charging(extra=["X1 x missing"]), "exit status 1.*unknown subckt"),
    ],
)
def test_only_complete_results_count(program, deck, message):
    program("ngspice")
    with pytest.raises(ToolError, match=message):
        run(deck)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("true", "no results were written"),
        ("echo rubbish > result.raw", "empty or cut short"),
        (r"printf '\nVariables:\n\t0\ttime\tt\n\t1\tv(x)\tv\nBinary:\n12345' > result.raw", "cut"),
    ],
)
def test_a_clean_exit_is_not_enough(mock, script, message):
    mock("ngspice", script)
    with pytest.raises(ToolError, match=message):
        run(charging())


@pytest.mark.parametrize(("name", "hint"), [("ngspice", "apt install"), ("xyce", "sandia.gov")])
def test_a_missing_simulator_gets_a_hint(monkeypatch, tmp_path, name, hint):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ToolError, match=hint):
        run(charging(), name)


def test_a_time_out_leaves_no_process(hanging):
    with pytest.raises(UndecidedError, match="stopped after 1 s"):
        run(charging(), timeout=1)
    assert eventually(lambda: has_ended(hanging()))


def test_one_failure_stops_the_other_decks(hanging):
    decks = [Deck("broken", [], 1), charging()]
    start = time.monotonic()
    with pytest.raises(ToolError, match="exit status 1"):
        Job(threads=2).each(lambda number: run(decks[number]), 2)
    assert time.monotonic() - start < 50


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_simulator_outlives_the_program(hanging, tmp_path, ending):
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from logic2neuron.export.spice.simulator import Deck, run\n"
        "run(Deck('', [], 1))"
    )
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-c", script], env=environment, stderr=subprocess.DEVNULL
    ) as parent:
        child = hanging()
        time.sleep(0.2)
        parent.send_signal(ending)
    assert eventually(lambda: has_ended(child))


def test_xyce_is_called_in_its_own_dialect(mock, program, cli):
    program("ngspice")
    mock("Xyce", MOCK_XYCE, sys.executable)
    rows, expected = every_row(FULL_ADDER)
    assert runs.settle_rows(FULL_ADDER, rows, simulator="xyce") == pytest.approx(expected, abs=0.02)
    assert cli("verify", "a ^ b", "--engine", "xyce").exit_code == 0


def test_the_results_of_xyce_are_read(mock):
    mock("Xyce", f"cp '{XYCE / 'result.raw'}' .")
    found = run(Deck("", ["V(o0_y)"], 1.6e-5), "xyce")
    assert (len(found.times), found.times[0], found.values[0, 0]) == (84, 0, 0)
    assert (found.times[-1], found.values[-1, 0]) == pytest.approx((1.6e-5, 2.40368674e-4))


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        ("netlist-error", "Netlist error in `.param vt=0.7`: Parameter name VT is not permitted"),
        ("step-too-small", "Time step too small near step number: 46 Exiting transient loop."),
    ],
)
def test_an_error_of_xyce_keeps_its_reason(mock, log, reason):
    mock("Xyce", f"cat '{XYCE / log}.txt'; exit 1")
    with pytest.raises(ToolError) as failure:
        run(Deck("*\n" * 7 + ".param vt=0.7\n.end\n", [], 1), "xyce")
    assert str(failure.value) == f"Xyce failed: exit status 1; {reason}"


def test_results_that_outgrow_the_limit_stop_the_run(mock, monkeypatch):
    monkeypatch.setattr(simulator, "MOST_VALUES", 2)
    mock("ngspice", "echo more than sixteen bytes > result.raw; sleep 60")
    with pytest.raises(UndecidedError, match="over 2 numbers"):
        run(charging())


def test_leaving_a_job_stops_the_decks_of_its_chunks(hanging):
    def work(number):
        return run(charging()) if number else hanging()

    start = time.monotonic()
    with Job(threads=2).map(work, 2) as outcomes:
        child = next(outcomes)
    assert time.monotonic() - start < 50 and eventually(lambda: has_ended(child))
