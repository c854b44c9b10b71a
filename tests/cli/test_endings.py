"""However a command ends, it gives the right status and no traceback, and loses no data."""

import os
import signal
import subprocess
import sys
import time
from itertools import combinations

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and a shell")
COMMANDS = ["--help", "table --help", "equations 'a & b' --style gates"]
WIDE = "|".join(f"x{i}" for i in range(40))


@pytest.fixture
def shell(tmp_path):
    """Runs a line in which `l2n` is the command, and gives its status, output and last message."""

    def run(line, stdout=subprocess.PIPE):
        script = f'l2n() {{ "$PYTHON" -m logic2neuron "$@"; }}; {line}'
        paths = {"PYTHON": sys.executable, "PYTHONPATH": os.pathsep.join(sys.path)}
        done = subprocess.run(
            ["bash", "-c", script],
            cwd=tmp_path,
            env=os.environ | paths,
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        assert "Traceback" not in done.stderr
        errors = [line for line in done.stderr.splitlines() if line.startswith("error")]
        return done.returncode, done.stdout, "".join(errors)

    return run


@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_disk(shell, command):
    assert shell(f"l2n {command} >/dev/full") == (
        2,
        "",
        "error: [Errno 28] No space left on device",
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_a_closed_pipe(shell, command):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        assert shell(f"l2n {command}", pipe) == (141, None, "")


@pytest.mark.parametrize("command", ["table", "equations", "explain", "simulate --set x0=1"])
def test_output_that_is_cut_short_is_an_error(shell, command):
    parity = "^".join(f"x{i}" for i in range(12))
    wide = "; ".join(f"a_long_name_{i} = {parity}" for i in range(70))
    limited = "trap '' XFSZ; ulimit -f 1; export PYTHONUNBUFFERED=1"
    status, _, error = shell(f"{limited}; l2n {command} '{wide}' --style gates > out")
    assert (status, error) == (2, "error: [Errno 27] File too large")


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("l2n compile 'a & b' -o x.json >&- && test -s x.json", 0),
        ("l2n equations 'a & b' >&-", 2),
        ("l2n compile - --from logic <&-", 2),
        ("l2n compile 'a &' 2>/dev/full", 2),
        ("l2n compile --nonsense 2>/dev/full", 2),
        ("l2n compile 'a & b' 2>&-", 0),
    ],
)
def test_streams_that_are_closed_or_full(shell, line, status):
    assert shell(line)[0] == status


def test_data_is_utf8_in_any_locale(shell):
    status, table, _ = shell("PYTHONIOENCODING=cp1252 l2n table 'α & β' 2>/dev/null")
    assert (status, table) == (0, "α,β,out\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n")


def test_a_log_keeps_its_lines_when_it_is_named_as_standard_output(shell):
    line = "echo first > log; l2n table '~a' -o /dev/stdout >> log; cat log"
    assert shell(line) == (0, "first\na,out\n0,1\n1,0\n", "")


def test_kernels_that_must_be_compiled_say_so(shell):
    status, _, error = shell(f"NUMBA_DISABLE_JIT=1 l2n verify '{WIDE}'")
    assert status == 2 and "unset NUMBA_DISABLE_JIT" in error


def test_one_output_that_fails_spares_the_others(cli, tmp_path):
    (old := tmp_path / "old.csv").write_text("before")
    assert cli("simulate", "a & b", "-o", old, "-o", tmp_path / "no" / "x.vcd").exit_code == 2
    assert old.read_text() == "before"


def test_no_report_replaces_the_transistor_models(cli, tmp_path):
    (models := tmp_path / "parts.mod").write_text(".model n nmos\n.model p pmos\n")
    deck = "--engine", "ngspice", "--level", "cmos", "--models", models
    result = cli("verify", "a & b", *deck, "--report", models)
    assert result.exit_code == 2 and "parts.mod: this is also an input" in result.stderr
    assert models.read_text().startswith(".model")


def test_a_fault_of_ours_has_a_status_of_its_own(cli, monkeypatch):
    monkeypatch.setattr("logic2neuron.compiler.synthesize", lambda *_: 1 / 0)
    result = cli("verify", "a & b")
    assert result.exit_code == 70
    assert "please report" in result.stderr.splitlines()[-1]
    assert "ZeroDivisionError('division by zero') at compiler.py:" in result.stderr


@pytest.mark.parametrize("command", ["verify", "verify --json", "attractors"])
def test_a_timeout_covers_even_reading(shell, command):
    """The source never arrives, since the pipe stays open for as long as the command runs."""
    status, output, _ = shell(f"mkfifo in; l2n {command} - --from logic --timeout 0.2 <>in")
    assert status == 3 and "no answer within 0.2 s" in output


def test_a_timeout_stops_a_hard_proof_and_an_endless_sweep(cli):
    pigeons, holes = range(13), range(12)
    clauses = [" | ".join(f"p{p}_{h}" for h in holes) for p in pigeons]
    clauses += [f"~p{p}_{h} | ~p{q}_{h}" for p, q in combinations(pigeons, 2) for h in holes]
    hard = " & ".join(f"({clause})" for clause in clauses)
    for arguments in [hard, "--against", 0], [WIDE, "--engine", "exact", "--rows", "all"]:
        result = cli("verify", *arguments, "--style", "gates", "--timeout", 1)
        assert result.exit_code == 3 and "allow more by --timeout" in result.stdout


def test_being_terminated_leaves_nothing_behind(tmp_path):
    arguments = "table", WIDE, "--rows", "all", "--style", "gates", "-o", tmp_path / "t.csv"
    with subprocess.Popen([sys.executable, "-m", "logic2neuron", *arguments]) as process:
        while process.poll() is None and not any(x.stat().st_size for x in tmp_path.iterdir()):
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
    assert (process.returncode, list(tmp_path.iterdir())) == (143, [])
