import json
import signal
import subprocess
import sys

from logic2neuron.export.network_file import render
from tests.verification.networks import ADDER, adder


def test_the_report_echoes_the_reading_and_ends_in_the_verdict(cli):
    result = cli("verify", "a | b & c")
    lines = result.stdout.splitlines()
    assert result.exit_code == 0
    assert result.stderr.endswith("read as   out = a | (b & c)\n")
    assert [line.split()[:2] for line in lines[1:]] == [
        ["proof", "verified"],
        ["exact", "verified"],
        ["symbolic", "verified"],
        ["VERIFIED"],
    ]


def test_a_refutation_names_row_output_expected_and_found(cli, tmp_path):
    (tmp_path / "net.json").write_text(render(adder(carry_weight=-1)))
    arguments = "verify", tmp_path / "net.json", "--against", ADDER, "--engine", "exact"
    result = cli(*arguments)
    assert result.exit_code == 1
    assert result.stdout.endswith("REFUTED: on the row a=0 b=1 cin=1, sum should be 0 but is 1\n")
    report = json.loads(cli(*arguments, "--json").stdout)
    assert report["verdict"] == report["engines"][0]["status"] == "refuted"
    assert report["witness"] == {
        "inputs": {"a": 0, "b": 1, "cin": 1},
        "output": "sum",
        "expected": 0,
        "found": 1,
    }


def test_a_sample_exits_undecided(cli):
    assert cli("verify", ADDER, "--engine", "exact", "--rows", 4).exit_code == 3


def test_dont_cares_of_a_pla_are_counted(cli):
    pla = ".i 3\n.o 1\n.type fr\n101 1\n100 0\n.e\n"
    result = cli("verify", "-", "--from", "pla", "--json", stdin=pla)
    assert [engine["ignored"] for engine in json.loads(result.stdout)["engines"]] == [6, 6, 6]


def test_the_html_report_is_written_but_never_over_a_source(cli, tmp_path):
    assert cli("verify", ADDER, "--report", tmp_path / "out.html").exit_code == 0
    assert "verified" in (tmp_path / "out.html").read_text().lower()
    spec = tmp_path / "spec.logic"
    spec.write_text(ADDER)
    assert cli("verify", ADDER, "--against", spec, "--report", spec).exit_code == 2
    assert spec.read_text() == ADDER


def test_a_hopeless_sweep_is_refused(cli):
    result = cli("verify", "|".join(f"x{i}" for i in range(70)), "--rows", "all")
    assert result.exit_code == 2
    assert "ask for a sample" in result.stderr


def test_a_long_sweep_shows_an_estimate_and_stops_on_ctrl_c():
    formula = "|".join(f"x{i}" for i in range(40))
    command = [sys.executable, "-m", "logic2neuron", "verify", formula, "--rows", "all"]
    with subprocess.Popen(
        [*command, "--engine", "exact"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background would pass on its own deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            progress = next(line for line in process.stderr if "about" in line)
            process.send_signal(signal.SIGINT)
            output, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert "of 1,099,511,627,776, about" in progress
    assert "interrupted; the first" in output
    assert (process.returncode, errors) == (130, "error: interrupted\n")
