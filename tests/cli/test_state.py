import io
import json
from pathlib import Path

import numpy as np
import pytest

from logic2neuron import Network, Neuron, compile, load, save
from logic2neuron.export.spice.design import Design
from logic2neuron.export.spice.options import DeckOptions

EXAMPLES = Path(__file__).parents[2] / "examples"
COUNTER, GENES, RING = (EXAMPLES / name for name in ("counter.logic", "stress.bnet", "ring.json"))


def columns(result):
    assert result.exit_code == 0, result.stderr
    names = result.stdout.splitlines()[0].split(",")
    values = np.loadtxt(io.StringIO(result.stdout), delimiter=",", skiprows=1)
    return dict(zip(names, values.T, strict=True))


@pytest.mark.parametrize("mode", ["ode", "clocked", "asynchronous"])
def test_the_counter_counts(cli, mode):
    options = "--set", "enable=1", "--init", "q1=1", "--cycles", 9, "--mode", mode
    waves = columns(cli("simulate", COUNTER, *options))
    before_edges = np.flatnonzero(np.diff(waves["clock"]) > 0)
    counts = sum(2**bit * waves[f"q{bit}"][before_edges].round() for bit in range(3))
    assert counts.tolist() == [2, 3, 4, 5, 6, 7, 0, 1, 2]


def test_the_transition_table_and_the_clock(cli):
    lines = cli("table", "outputs y; next q = q ^ t; y = q").stdout.splitlines()
    assert lines == ["t,q,y,next q", "0,0,0,0", "0,1,1,1", "1,0,0,1", "1,1,1,0"]
    found = json.loads(cli("timing", COUNTER, "--json").stdout)
    assert found["clock"]["low"] > found["certificate"]["settling_time"]
    assert "tau * d(q0)/dt" in cli("equations", COUNTER).stdout


def test_a_latch_limits_the_tolerance(cli):
    plain, latched = (
        json.loads(cli("tolerance", source, "--samples", 0, "--json").stdout)["proved"]
        for source in ("y = ~q", "next q = ~q")
    )
    assert latched["neuron"] == "each latch" and latched["error"] < plain["error"]


def test_genes_go_by_their_names_and_take_knockouts_and_time_constants(cli):
    options = "--init", "stress=1", "--fix", "Brake=0", "--gene-tau", "Alarm=2"
    result = cli("simulate", GENES, *options)
    waves = columns(result)
    assert list(waves) == ["time_tau", "Stress", "Alarm", "Messenger", "Brake", "Memory"]
    assert waves["Alarm"] == pytest.approx(1 - np.exp(-waves["time_tau"] / 2), abs=1e-6)
    assert "settled" in result.stderr and not waves["Brake"].any()
    assert cli("equations", GENES).stdout.count("/dt") == 5


def test_genes_have_no_helper_delay_in_spice(cli, program):
    program("ngspice")
    waves = columns(
        cli("simulate", GENES, "--init", "Stress=1", "--engine", "ngspice", "--until", 8)
    )
    assert waves["Brake (ngspice)"] == pytest.approx(waves["Brake"], abs=0.01)


def test_attractors_as_json_and_as_a_graph(cli, tmp_path):
    result = cli("attractors", GENES, "--json", "-o", tmp_path / "states.dot")
    found = json.loads(result.stdout)
    assert sorted(sum(state.values()) for state in found["fixed_points"]) == [0, 1]
    assert list(map(len, found["cycles"])) == [6, 2]
    assert (tmp_path / "states.dot").read_text().count("->") == 32


@pytest.mark.parametrize("source", [COUNTER, GENES, RING])
@pytest.mark.parametrize("suffix", ["json", "npz"])
def test_an_exported_network_runs_the_same(cli, source, suffix, tmp_path):
    saved = tmp_path / f"saved.{suffix}"
    start = {COUNTER: "q2=1", GENES: "Stress=1", RING: "b=1"}[source]
    assert cli("export", source, "--init", start, "-o", saved).exit_code == 0
    if suffix == "npz" and source == COUNTER:  # Closed, its clock is an input like any other.
        assert load(saved).inputs == ("enable", "clock")
        return
    again, first = (
        columns(cli("simulate", saved)),
        columns(cli("simulate", source, "--init", start)),
    )
    assert list(again) == list(first)
    assert np.array([*again.values()]) == pytest.approx(np.array([*first.values()]), abs=1e-5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("table", RING), "its inputs alone do not decide where it ends"),
        (("verify", RING), "this one has feedback"),
        (("timing", GENES), "a gene's rule takes no time"),
        (("simulate", GENES, "--fix", "Alarn=0"), "did you mean 'Alarm'?"),
        (("simulate", GENES, "--set", "Stress=1"), "use --init or --fix"),
        (("simulate", GENES, "--gene-tau", "Alarm=0"), "time constant must be from"),
        (("simulate", COUNTER, "--gene-tau", "q0=2"), "a latch follows the clock"),
        (("simulate", COUNTER, "--cycles", 0), "from 1 to 1,000,000 clock cycles"),
        (("simulate", RING, "--cycles", 3), "--cycles is for a state machine"),
        (("simulate", RING, "--mode", "clocked", "--activation", "sigmoid"), "moves bits"),
        (("table", "a & b", "--fix", "a=0"), "is not a gene, a latch"),
    ],
)
def test_refusals_give_the_reason(cli, arguments, message):
    result = cli(*arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_transistors_are_overlaid_on_the_network_that_they_hold(cli, program, tmp_path):
    program("ngspice")
    heavy, deck = tmp_path / "heavy.json", DeckOptions(level="cmos")
    save(Network.of("abc", [Neuron("y", [0, 1, 2], [1, 1, 1], 3)], {"y": 3}), heavy)
    waves = columns(cli("simulate", heavy, "--engine", "ngspice", "--level", "cmos"))
    assert waves["time_tau"][-1] == 8 * Design.of(load(heavy), deck).hold
    save(compile("y = atleast(9, a, b, c, d, e, f, g, h, i)"), heavy)
    ones = ",".join(f"{name}=1" for name in "abcdefghi")
    options = "--engine", "ngspice", "--level", "cmos", "--show", "all", "--set", ones
    waves = columns(cli("simulate", heavy, *options))
    built = Design.of(load(heavy), deck).network.names
    assert len(built) > 1 and all({name, f"{name} (ngspice)"} <= waves.keys() for name in built)
