import io

import numpy as np
import pytest


def columns(text):
    return np.genfromtxt(io.StringIO(text), delimiter=",", names=True)


def test_a_gate_rises_with_the_time_constant(cli):
    result = cli("simulate", "y = a & b", "--set", "a=1,b=1", "--tau", "10ns", "--until", "50ns")
    table = columns(result.stdout)
    assert table.dtype.names == ("time_s", "a", "b", "y")
    assert table["time_s"][-1] == 5e-8
    assert table["y"] == pytest.approx(1 - np.exp(-table["time_s"] / 1e-8), abs=1e-6)


def test_a_stimulus_file_goes_to_several_outputs_and_is_never_overwritten(cli, tmp_path):
    stimulus, text = tmp_path / "in.csv", "time,a\n0,0\n10,1\n"
    stimulus.write_text(text)
    run = "simulate", "y = a ^ b", "--stimulus", stimulus, "--set", "b=1"
    assert cli(*run, "-o", tmp_path / "w.csv", "-o", tmp_path / "w.png").exit_code == 0
    table = columns((tmp_path / "w.csv").read_text())
    assert np.interp([10, 99], table["time_tau"], table["y"]) == pytest.approx([1, 0], abs=0.01)
    assert (tmp_path / "w.png").read_bytes().startswith(b"\x89PNG")
    assert cli(*run, "-o", stimulus).exit_code == 2
    assert stimulus.read_text() == text


def test_ngspice_follows_our_waveform(cli, program):
    program("ngspice")
    table = columns(cli("simulate", "y = a ^ b", "--engine", "ngspice").stdout)
    assert np.ptp(table["y_ngspice"]) > 0.98
    assert table["y_ngspice"] == pytest.approx(table["y"], abs=0.05)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "c=1"], "'c' is not an input"),
        (["--set", "a"], "expected NAME=VALUE"),
        (["--set", "a=1", "--set", "a=0"], "both 0 and 1"),
        (["--show", "z"], "'z' is not a signal"),
        (["--until", "5ns"], "--tau"),
        (["--until", "0"], "must last more than 0"),
        (["--step", "1e-30"], "over the limit"),
        (["--dt", "2"], "must not exceed 1"),
        (["--style", "literal"], "constant inputs"),
        (["--level", "cmos"], "--engine"),
        (["-o", "w.txt"], "must end in .csv"),
    ],
)
def test_bad_options_exit_with_the_cause(cli, options, message):
    result = cli("simulate", "a & b", *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
