import json

import pytest

NEURON = ("--neuron", "hodgkin-huxley")


def test_verify_reads_the_table_from_spikes(cli, tmp_path):
    result = cli("verify", "a & !b", *NEURON, "--raster", tmp_path / "r.svg", "--json")
    verdict = json.loads(result.stdout)
    assert (result.exit_code, verdict["activation"]) == (0, "hodgkin-huxley")
    assert [(engine["engine"], engine["rows"]) for engine in verdict["engines"]] == [("scipy", 4)]
    assert "time (ms)" in (tmp_path / "r.svg").read_text()


def test_verify_can_refute(cli):
    assert cli("verify", "a & b", "--against", "a | b", *NEURON).exit_code == 1


def test_simulate_writes_potentials_and_a_raster(cli, program, tmp_path):
    program("ngspice")
    files = "-o", tmp_path / "v.csv", "-o", tmp_path / "r.png"
    cli(
        "simulate",
        "y = !a",
        *NEURON,
        "--set",
        "a=0",
        "--until",
        "30ms",
        "--engine",
        "ngspice",
        *files,
    )
    header, *rows = (tmp_path / "v.csv").read_text().splitlines()
    assert header == "time_s,a,y,a (ngspice),y (ngspice)"
    late = [list(map(float, row.split(","))) for row in rows[100:]]
    time, *peaks = map(max, zip(*late, strict=True))
    assert time == 0.03
    assert [peak > 0 for peak in peaks] == [False, True, False, True]
    assert (tmp_path / "r.png").read_bytes().startswith(b"\x89PNG")


def test_export_writes_a_deck(cli, tmp_path):
    assert cli("export", "y = a | b", *NEURON, "-o", tmp_path / "x.cir").exit_code == 0
    assert (tmp_path / "x.cir").read_text().count(".measure") == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["verify", "a", "--raster", "r.svg"], "add --neuron"),
        (["verify", "a", *NEURON, "--activation", "sigmoid"], "--activation does not apply"),
        (["simulate", "a", *NEURON, "--tau", "1us"], "--tau does not apply"),
        (["export", "a", *NEURON, "-o", "x.cir", "--level", "cmos"], "--level does not apply"),
        (["export", "a", *NEURON, "-o", "x.blif"], "written as a SPICE deck"),
        (["verify", "a", "--neuron", "hodgkin"], "did you mean 'hodgkin-huxley'"),
    ],
)
def test_bad_usage(cli, arguments, message):
    result = cli(*arguments)
    assert result.exit_code == 2
    assert message in result.stderr
