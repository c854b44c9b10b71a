import re
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.circuits import ripple_adder
from logic2neuron import compile, load, parse, save, simulate
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network, Neuron
from logic2neuron.core.signals import Stimulus
from logic2neuron.export.spice import runs
from logic2neuron.export.spice.design import Design
from logic2neuron.export.spice.options import DIALECTS, LEVELS, DeckOptions
from logic2neuron.export.spice.parts import read_comparator, read_models
from tests.export.samples import (
    BLINKER,
    FEED_FORWARD,
    FULL_ADDER,
    LATCH,
    RING,
    batch,
    chain,
    every_row,
)

MODELS = """My process
* a remark
  .MODEL Mine_N NMOS(level=1 ; inline
+ vto=0.4 kp=200u lambda=0.05)
.model mine_p pmos level=1 vto=-0.4 kp=100u lambda=0.05
.end
"""
COMPARATOR = """* Three inverters
.subckt inv a y vp vn
M1 y a vn vn own_n W=2u L=1u
M2 y a vp vp own_p W=4u L=1u
C1 y vn 10f
.ends
.subckt Compare in out outb vp vn
X1 in mid vp vn inv
X2 mid out vp vn inv
X3 out outb vp vn inv
.ends
.model own_n nmos level=1 vto=0.6 kp=100u lambda=0.05
.model own_p pmos level=1 vto=-0.6 kp=50u lambda=0.05
"""


@pytest.fixture
def measured(program, tmp_path):
    def export_and_run(network, **options):
        save(network, tmp_path / "deck.cir", **options)
        return batch(program("ngspice"), tmp_path / "deck.cir")

    return export_and_run


def checks(measures):
    return {name: value for name, value in measures.items() if re.search(r"_is[01]$", name)}


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("network", FEED_FORWARD.values(), ids=FEED_FORWARD)
def test_the_bench_runs_unedited_and_passes(measured, network, level):
    measures = measured(network, level=level, vdd=2)
    assert measures["wrong_bits"] == 0
    expected = every_row(network)[1].ravel()
    assert [int(name[-1]) for name in checks(measures)] == expected.tolist()
    assert list(checks(measures).values()) == pytest.approx(2 * expected, abs=0.05)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_is_portable_spice(measured, tmp_path, dialect, level):
    measures = checks(measured(FULL_ADDER, dialect=dialect, level=level, vdd=3))
    assert list(measures.values()) == pytest.approx(3 * every_row(FULL_ADDER)[1].ravel(), abs=0.05)
    deck = (tmp_path / "deck.cir").read_text()
    assert not re.search(r"(?m)^[ \t]|\.control|\.save|\.options|\bu\(|stp\(|\^|V=", deck)
    assert "wrong_bits" in deck and ("supply_charge" in deck) == (level == "cmos")
    assert (dialect == "xyce") == (".print tran V(o0_sum) V(o1_carry)" in deck)


@pytest.mark.parametrize("style", ["gates", "literal"])
def test_a_bench_of_256_rows(measured, style):
    measures = measured(compile(ripple_adder(4 if style == "gates" else 2), style=style))
    assert measures["wrong_bits"] == 0
    assert len(checks(measures)) == (256 * 5 if style == "gates" else 16 * 3)


def test_the_bench_can_fail(measured):
    assert measured(FULL_ADDER, activation="sigmoid", gain=2)["wrong_bits"] >= 8


def test_a_sample_says_that_it_is_one(measured, tmp_path):
    assert len(checks(measured(compile(ripple_adder(6)), rows=5))) == 5 * 7
    assert "a sample of 5 of the 2^12 rows" in (tmp_path / "deck.cir").read_text()


def test_a_stimulus_is_checked_where_it_holds_long_enough(measured):
    rows = np.array([[1, 0, 0], [1, 1, 0], [1, 1, 1]], np.uint8)
    measures = measured(FULL_ADDER, stimulus=Stimulus(np.array([0, 20, 21.0]), rows, 41))
    assert set(checks(measures)) == {
        "r0_o0_sum_is1",
        "r0_o1_carry_is0",
        "r2_o0_sum_is1",
        "r2_o1_carry_is1",
    }
    assert measures["wrong_bits"] == 0


def test_loops_run_from_their_initial_values(measured):
    assert measured(LATCH) == {"last_o0_q": pytest.approx(1, abs=0.01)}
    exact = simulate(RING, Stimulus(np.zeros(1), np.zeros((1, 0), np.uint8), 20.0))["x0"][-1]
    assert measured(RING)["last_o0_x0"] == pytest.approx(exact, abs=0.002)


@pytest.mark.parametrize("name", ["boolnet_cellcycle", "faure_cellcycle", "davidich_yeast"])
def test_gene_networks_run_to_the_end(measured, corpus, name):
    network = compile(load(corpus / "bnet" / f"{name}.bnet"))
    levels = list(measured(network).values())
    assert levels == pytest.approx([0.5] * len(network.latches), abs=0.51)


@pytest.mark.parametrize("activation", ["step", "sigmoid"])
def test_only_instant_steps_get_a_small_capacitor(tmp_path, activation):
    genes = compile(parse("a, a\nb, a & !b | a", format="bnet"))
    save(genes, tmp_path / "x.cir", dialect="xyce", activation=activation)
    assert ("C0 n0 0 1e-10\n" in (tmp_path / "x.cir").read_text()) == (activation == "step")


def test_a_deck_that_would_hang_xyce_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"'x' chatters.*--activation sigmoid"):
        save(BLINKER, tmp_path / "x.cir", dialect="xyce")
    save(BLINKER, tmp_path / "x.cir", dialect="xyce", activation="sigmoid")


def test_the_ports_of_a_subcircuit_are_limited(program, tmp_path):
    with pytest.raises(InputError, match=r"1,000 ports .* has 1,011"):
        save(wide_or(1010), tmp_path / "wide.lib")
    save(wide_or(999), tmp_path / "wide.lib")
    (tmp_path / "mine.cir").write_text(
        f"wide\n.include wide.lib\nV1 one 0 1\nX1 one {'0 ' * 998}y l2n_wide\n"
        ".tran 0.1u 20u uic\n.measure tran y_end find v(y) at=20u\n.end\n"
    )
    assert batch(program("ngspice"), tmp_path / "mine.cir") == pytest.approx({"y_end": 1})


@pytest.mark.parametrize("kind", ["inputs", "literal", "outputs", "cmos"])
def test_a_bench_has_any_number_of_ports(measured, kind):
    network = replace(wide_or(1010), literal=kind == "literal")
    if kind in ("outputs", "cmos"):
        network = Network.of("a", chain(1).neurons, {f"y{i}": 1 for i in range(1010)})
    level = "cmos" if kind == "cmos" else "behavioral"
    measures = measured(network, rows=1, level=level)
    assert (measures["wrong_bits"], len(checks(measures))) == (0, len(network.outputs))


def wide_or(width):
    neuron = Neuron("y", range(width), [1] * width, 1)
    return Network.of(map(str, range(width)), [neuron], {"y": width})


def test_the_transistor_deck_has_only_real_parts(measured, tmp_path):
    measures = measured(FULL_ADDER, level="cmos")
    lines = (tmp_path / "deck.cir").read_text().splitlines()[1:]
    assert {line[0] for line in lines} <= set("*.+RCMVX")
    assert all(float(line.split()[3]) > 0 for line in lines if line[0] == "R")
    assert measures["supply_charge"] < 0
    counts = Design.of(FULL_ADDER, DeckOptions(level="cmos")).device_counts()
    assert counts == {"MOSFETs": 12, "resistors": 7, "capacitors": 8}


@pytest.mark.parametrize("parts", ["behavioral", "cmos", "own"])
def test_two_subcircuits_share_a_deck(program, tmp_path, parts):
    options = {"vdd": 3.3, "level": "behavioral" if parts == "behavioral" else "cmos"}
    if parts == "own":
        options |= {"models": tmp_path / "m.txt", "comparator": tmp_path / "c.txt"}
        options["models"].write_text(MODELS)
        options["comparator"].write_text(COMPARATOR)
    save(FULL_ADDER, tmp_path / "adder.lib", **options)
    save(chain(1, -1), tmp_path / "other.cir", subcircuit=True, name="negate", **options)
    supply = "" if parts == "behavioral" else "high"
    (tmp_path / "mine.cir").write_text(
        "my design\n.include adder.lib\n.include other.cir\nV1 high 0 3.3\n"
        f"X1 high high 0 s k {supply} l2n_adder\nX2 s y {supply} negate\n.tran 0.1u 20u uic\n"
        + "".join(f".measure tran {n} FIND V({n}) AT=19u\n" for n in "sky")
        + ".end\n"
    )
    measures = batch(program("ngspice"), tmp_path / "mine.cir")
    assert measures == pytest.approx({"s": 0, "k": 3.3, "y": 3.3}, abs=0.05)


def test_the_users_models_are_the_ones_that_run(program, tmp_path):
    program("ngspice")
    path, (rows, expected) = tmp_path / "models.txt", every_row(FULL_ADDER)
    options = DeckOptions(level="cmos", vdd=1.2, models=path)
    path.write_bytes(MODELS.replace("\n", "\r\n").encode("utf-8-sig"))
    assert runs.settle_rows(FULL_ADDER, rows, options) == pytest.approx(expected, abs=0.02)
    path.write_text(MODELS.replace("vto=0.4", "vto=0.05"))
    assert np.abs(runs.settle_rows(FULL_ADDER, rows, options) - expected).max() > 0.5


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_models, ".model n nmos", r"`.model NAME pmos` is needed, and this file has none"),
        (read_models, ".model a nmos\n" + MODELS[11:], "several: a, mine_n"),
        (read_models, ".control\necho hello\n.endc", r"parts.txt:1:1: only \.model"),
        (read_models, ".model n nmos\n.include more.lib", "parts.txt:2:1: .* paste in"),
        (read_comparator, ".subckt c a b\n.ends", "in out outb vdd"),
        (read_comparator, ".subckt c a b c d", "lacks its .ends"),
        (read_comparator, ".ends", "closes no .subckt"),
        (read_comparator, "", "in out outb vdd"),
    ],
)
def test_bad_parts_are_refused(tmp_path, read, content, message):
    (tmp_path / "parts.txt").write_text(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "parts.txt")


def test_remarks_which_ngspice_would_execute_are_dropped(tmp_path):
    (tmp_path / "parts.txt").write_text("  *# echo hello\n" + MODELS)
    assert "echo" not in "".join(read_models(tmp_path / "parts.txt").lines)
