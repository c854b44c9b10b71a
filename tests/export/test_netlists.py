"""Exported BLIF and Verilog, judged by ABC and Icarus."""

import random
import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from logic2neuron import compile
from logic2neuron.core.circuit import Latch
from logic2neuron.core.evaluation import evaluate
from logic2neuron.core.network import Network, Neuron
from logic2neuron.export import blif, verilog
from logic2neuron.readers.formats import load, parse
from tests.readers.support import columns, icarus, simulated
from tests.support import random_circuit, truth_table

WRITERS = {"blif": blif, "verilog": verilog}
READ_BY_ABC = """
    iscas85/c17.bench iscas85/c432.bench iscas85/c2670.bench mcnc/C17.blif
    mcnc/alu2.blif epfl/ctrl.blif epfl/ctrl.v epfl/router.aig epfl/cavlc.aig eqn/hd01.eqn
    mcnc/rd53.pla mcnc/con1.pla mcnc/bw.pla mcnc/inc.pla mcnc/tms.pla mcnc/sqrt8.pla
"""
SHOULD_AGREE = {
    "iscas85/c17.bench": "iscas85/c17.v mcnc/C17.blif eqn/c17.eqn",
    "iscas85/c432.bench": "iscas85/c432.v mcnc/C432.blif eqn/c432.eqn",
    "iscas85/c880.bench": "iscas85/c880.v",
    "iscas85/c499.bench": "iscas85/c1355.bench",
    "epfl/ctrl.blif": "epfl/ctrl.aig epfl/ctrl.v",
    "epfl/int2float.aig": "epfl/int2float.blif epfl/int2float.v",
    "epfl/adder.aig": "epfl/adder.blif epfl/adder.v",
}


@pytest.fixture
def equivalent(program, tmp_path):
    """Whether ABC's cec finds a network's BLIF equal to a file, matching ports by position."""

    def check(network, path):
        (tmp_path / "ours.blif").write_text(blif.render(network))
        (tmp_path / f"theirs{path.suffix}").write_bytes(path.read_bytes())
        command = [program("berkeley-abc"), "-q", f"cec -n theirs{path.suffix} ours.blif"]
        said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert "Networks are" in said.stdout, said.stdout
        return "Networks are equivalent" in said.stdout

    return check


def compiled(path):
    """With no don't-cares, since ABC would not know which values were chosen for them."""
    circuit = load(path)
    return compile(replace(circuit, dont_cares=np.zeros_like(circuit.dont_cares)), effort=0)


def one_neuron(weights, threshold):
    neuron = Neuron("y", range(len(weights)), weights, threshold)
    return Network.of([f"x{i}" for i in range(len(weights))], [neuron], {"y": len(weights)})


@pytest.mark.parametrize(
    ("source", "reference"),
    [(name, name) for name in READ_BY_ABC.split()]
    + [(name, other) for other, names in SHOULD_AGREE.items() for name in names.split()],
)
def test_abc_finds_compiled_files_equivalent(source, reference, corpus, equivalent):
    assert equivalent(compiled(corpus / source), corpus / reference)


@pytest.mark.parametrize("name", ["dekoder.blif", "inc.blif"])
def test_an_exdc_leaves_the_logic_alone(name, corpus, equivalent, tmp_path):
    path = tmp_path / name  # ABC's cec gives no verdict on these files whole.
    path.write_text((corpus / "mcnc" / name).read_text().partition(".exdc")[0] + ".end\n")
    assert equivalent(compiled(corpus / "mcnc" / name), path)


@pytest.mark.parametrize("name", ["in4.pla", "exep.pla", "test3.pla", "newxcpla1.pla"])
def test_untidy_pla_files_match_tidy_copies(name, corpus, equivalent, tmp_path):
    text = (corpus / "mcnc" / name).read_text()
    inputs, outputs = (int(re.search(rf"\.{key} +(\d+)", text)[1]) for key in "io")
    symbols = re.sub(r"^[.t].*|#.*|[\s|]", "", text, flags=re.M)
    cubes = re.findall(f"(.{{{inputs}}})(.{{{outputs}}})", symbols.replace("2", "-"))
    path = tmp_path / name
    path.write_text("\n".join([f".i {inputs}", f".o {outputs}", *map(" ".join, cubes), ".e\n"]))
    assert equivalent(compiled(corpus / "mcnc" / name), path)


def test_abc_judges_a_wide_neuron(equivalent, tmp_path):
    lines = [f".inputs {' '.join(f'x{i}' for i in range(32))}", ".outputs c32_16"]
    lines += [".names c0_0\n1", *(f".names c0_{k}" for k in range(1, 17))]
    for i in range(32):  # c{i}_{k}: at least k of the first i inputs are on
        lines.append(f".names c{i + 1}_0\n1")
        lines += (
            f".names x{i} c{i}_{k - 1} c{i}_{k} c{i + 1}_{k}\n11- 1\n--1 1" for k in range(1, 17)
        )
    path = tmp_path / "counter.blif"
    path.write_text("\n".join([".model counter", *lines, ".end\n"]))
    assert equivalent(one_neuron([1] * 32, 16), path)
    assert not equivalent(one_neuron([1] * 32, 17), path)


@pytest.mark.parametrize("format", WRITERS)
@pytest.mark.parametrize("width", [0, 1, 5, 12, 48])
def test_real_weights_stay_small_and_exact(format, width):
    rng = random.Random(width)
    weights = [round(rng.gauss(0, 1), 6) for _ in range(width)]
    network = one_neuron(weights, round(sum(weights) / 2, 6))
    text = WRITERS[format].render(network)
    assert len(text) < 5000 * (width + 1)
    rows = np.random.default_rng(0).integers(0, 2, (4000, width))
    assert (
        evaluate(parse(text, format=format), rows) == evaluate(network.to_circuit(), rows)
    ).all()


@pytest.mark.parametrize("style", ["threshold", "gates", "literal"])
def test_icarus_and_our_readers_find_the_right_table(style, program, tmp_path):
    for seed in range(4):
        circuit = random_circuit(seed)
        network, expected = compile(circuit, style=style, effort=0), truth_table(circuit).tolist()
        (tmp_path / "n.v").write_text(verilog.render(network))
        assert simulated(program, tmp_path / "n.v", network.name, [1] * 5, [1] * 3) == expected
        for format, writer in WRITERS.items():
            again = parse(writer.render(network), format=format)
            assert (again.inputs, again.outputs) == (circuit.inputs, circuit.outputs)
            assert truth_table(again).tolist() == expected


def test_any_name_stays_a_name(program, tmp_path, caplog):
    inputs = ["a b", "a_b", "wire", "x\n.end #\\", '`define "/*(*', "α"]
    neurons = [Neuron("t1", range(6), [1, 2, 3, -1, -2, 2], 3), Neuron("y", [6], [-1], 0)]
    network = Network.of(inputs, neurons, {"y": 6, "wire": 2, "a_b": 7, "1": 7}, name="n")
    expected = truth_table(network.to_circuit()).tolist()
    (tmp_path / "n.v").write_text(verilog.render(network))
    assert simulated(program, tmp_path / "n.v", "n", [1] * 6, [1] * 4) == expected
    for format, writer in WRITERS.items():
        again = parse(writer.render(network), format=format)
        assert (again.inputs[1:3], again.outputs[::3]) == (("a_b", "wire"), ("y", "1"))
        assert truth_table(again).tolist() == expected
    assert "had to change" in caplog.text


def test_latches_are_written(program, tmp_path):
    flip = Neuron("flip", [0], [-1], 0)
    network = Network.of(["q"], [flip], {"q": 0, "next q": 1}, latches=[Latch("q", 1)], name="n")
    again = parse(blif.render(network), format="blif")
    assert (again.latches, columns(again)) == (network.latches, columns(network))
    (tmp_path / "n.v").write_text(verilog.render(network))
    bench = """reg clock = 0; wire q; n tested(clock, q);
        initial repeat (3) begin #1 $display("%b", q); clock = 1; #1 clock = 0; end"""
    assert icarus(program, tmp_path / "n.v", bench) == ["1", "0", "1"]
