"""Whatever a signal, a network or a file is called, the name stays text in every format."""

import base64
import csv
import io
import json
import re
import subprocess
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from vcd.reader import TokenKind, tokenize

from logic2neuron import Network, Neuron, equations, load, save, simulate, table, verify
from logic2neuron.core.errors import printable
from logic2neuron.core.signals import Stimulus
from logic2neuron.export import plots
from logic2neuron.export.formats import FORMATS
from logic2neuron.export.spice import runs
from logic2neuron.export.spice.options import DeckOptions
from logic2neuron.export.waveforms import save_waveforms
from logic2neuron.reports.verdict_page import write_report
from tests.export.samples import batch, every_row
from tests.support import truth_table

INPUTS = ["q", "Q", "gnd", "=1+1"]
NEURONS = [
    *("0", "time", "temper", "vdd", "a[3]", "é", "è", "n0", "module"),
    *("*# echo LEAK", "x\n*# echo LEAK", "y\r\n.end", "z\n.control\necho LEAK", "\x1b[31m\u2028"),
    *('say "hi', "it's {a", "<script>x</script>", "<b>", "&lt;&x;", "$\\frac{$", "\\N\\", "\\\\"),
    *('\\"', "*/ `x //", "-->]]>", "@a;b,c", "[/red]"),
]
TITLE = "*ng_script\n*# echo LEAK\n<script>\"'\\\\"
FILE = "=\"a'\n*# echo LEAK\n<script>"
NETWORK = Network.of(
    INPUTS,
    [Neuron(name, [i % 4, (i + 1) % 4], [1, -1], i // 4 % 2) for i, name in enumerate(NEURONS)],
    {name: signal for signal, name in enumerate(NEURONS, len(INPUTS))},
    name=TITLE,
)
ROWS, EXPECTED = every_row(NETWORK)


def assert_inert_svg(svg):
    root = ElementTree.fromstring(svg)
    assert not {element.tag.rpartition("}")[2] for element in root.iter()} & {"script", "b", "a"}
    return [text.text for text in root.iter("{http://www.w3.org/2000/svg}text")]


def check_deck(path, program):
    assert not re.search(r"(?m)^(?!\* |logic2neuron ).*LEAK", path.read_text())
    measures = batch(program("ngspice"), path.rename(path.with_name("deck.cir")))
    assert measures.pop("wrong_bits") == 0
    assert list(measures.values()) == pytest.approx(EXPECTED.ravel(), abs=0.02)


def check_subcircuit(path, program):
    name = re.search(r"(?m)^\.subckt (\w+) ", path.read_text())[1]
    path.rename(path.with_name("part.lib"))
    nodes = " ".join(f"y{i}" for i in range(len(NEURONS)))
    measures = "".join(f".measure tran m{y} FIND V({y}) AT=9u\n" for y in nodes.split())
    path.with_name("mine.cir").write_text(
        f"mine\n.include part.lib\nV1 h 0 1\nX1 h 0 0 0 {nodes} {name}\n"
        f".tran 1u 10u uic\n{measures}.end\n"
    )
    found = batch(program("ngspice"), path.with_name("mine.cir"))
    assert list(found.values()) == pytest.approx(EXPECTED[8], abs=0.02)


def check_json(path, _):
    content = json.loads(path.read_text())
    assert (content["inputs"], list(content["outputs"])) == (INPUTS, NEURONS)


def check_blif(path, program):
    path = path.rename(path.with_name("x.blif"))
    command = [program("berkeley-abc"), "-q", "read x.blif; strash; write_blif y.blif"]
    subprocess.run(command, cwd=path.parent, check=True, capture_output=True)
    assert truth_table(load(path.with_name("y.blif"))).tolist() == EXPECTED.tolist()


def check_verilog(path, program):
    path = path.rename(path.with_name("x.v"))
    subprocess.run([program("iverilog"), "-o", "x.out", "x.v"], cwd=path.parent, check=True)
    script = "read_verilog x.v; synth -flatten; write_blif y.blif"
    subprocess.run([program("yosys"), "-q", "-p", script], cwd=path.parent, check=True)
    assert truth_table(load(path.with_name("y.blif"))).tolist() == EXPECTED.tolist()


def check_nir(path, nir):
    metadata = nir.read(path).metadata
    names = [json.loads(metadata[key]) for key in ("name", "inputs", "outputs")]
    assert names == [TITLE, INPUTS, NEURONS]


def check_npz(path, _):
    with np.load(path, allow_pickle=False) as archive:
        assert (archive["inputs"].tolist(), archive["outputs"].tolist()) == (INPUTS, NEURONS)


def check_dot(path, program):
    path.write_bytes(subprocess.check_output([program("dot"), "-Tsvg"], input=path.read_bytes()))
    check_svg(path, program)


def check_svg(path, _):
    shown = {text.replace("\xa0", " ").strip() for text in assert_inert_svg(path.read_bytes())}
    assert shown >= {printable(name).strip() for name in INPUTS + NEURONS}


def check_picture(path, _):
    assert path.read_bytes()[1:4] == path.suffix[1:].upper().encode()


CHECKS = {
    **dict.fromkeys([".cir", ".sp", ".spice"], check_deck),
    **dict.fromkeys([".lib", ".sub"], check_subcircuit),
    **dict.fromkeys([".png", ".pdf"], check_picture),
    ".json": check_json,
    ".blif": check_blif,
    ".v": check_verilog,
    ".nir": check_nir,
    ".npz": check_npz,
    ".dot": check_dot,
    ".svg": check_svg,
}


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_export_format(program, tmp_path, suffix, request):
    program("dot")
    tool = request.getfixturevalue("nir") if suffix == ".nir" else program
    save(NETWORK, tmp_path / f"{FILE}{suffix}")
    CHECKS[suffix](tmp_path / f"{FILE}{suffix}", tool)


@pytest.mark.parametrize("level", ["behavioral", "cmos"])
def test_simulator_runs(program, level):
    program("ngspice")
    found = runs.settle_rows(NETWORK, ROWS, DeckOptions(level=level))
    assert found == pytest.approx(EXPECTED, abs=0.02)
    waves = runs.waveforms(NETWORK, Stimulus(np.zeros(1), ROWS[8:9], 6), DeckOptions(level=level))
    assert [waves[name][-1] for name in NEURONS] == pytest.approx(EXPECTED[8], abs=0.02)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            assert_inert_svg(base64.b64decode(dict(attributes)["src"].partition(",")[2]))

    def handle_data(self, data):
        self.text += data


def test_report_and_notebook(program, tmp_path):
    program("dot")
    wrong = replace(NETWORK, thresholds=NETWORK.thresholds + 1)
    verdict = verify(NETWORK, against=wrong, engines=["exact"])
    write_report(verdict, tmp_path / f"{FILE}.html")
    report = (tmp_path / f"{FILE}.html").read_text()
    for html in (
        report,
        verdict._repr_html_(),
        verdict.network._repr_html_(),
        table(NETWORK)._repr_html_(),
    ):
        assert "script" not in Page(html).tags
    assert all(printable(name) in Page(report).text for name in [TITLE, *INPUTS, *NEURONS])


def assert_inert_header(text, columns):
    header = next(csv.reader(io.StringIO(text, newline="")))
    assert len(set(header)) == columns
    assert not [cell for cell in header if cell.startswith(tuple("=+-@\t\r"))]


def test_tables_and_equations():
    assert_inert_header(table(NETWORK).text("csv"), len(NETWORK.signals))
    for format, extra in ("text", 2), ("markdown", 2), ("latex", 4):
        lines = table(NETWORK).text(format).splitlines()
        assert len(lines) == len(ROWS) + extra
        assert all(line.isprintable() for line in lines)
    assert not re.search(r"(?<!\\)<", table(NETWORK).text("markdown"))
    for format in "text", "latex":
        assert all(
            line.isprintable() for line in str(equations(NETWORK, format=format)).split("\n")
        )
    assert "\\frac{$" not in equations(NETWORK).latex + table(NETWORK).text("latex")


@pytest.mark.parametrize("suffix", [".csv", ".vcd", ".svg", ".png", ".pdf"])
def test_waveform_files(tmp_path, suffix):
    waves, path = simulate(NETWORK, {"q": 1}), tmp_path / f"{FILE}{suffix}"
    if suffix in plots.SUFFIXES:
        plots.save_lanes(waves, path)
    else:
        save_waveforms([waves], path)
    if suffix == ".svg":
        assert_inert_svg(path.read_bytes())
    elif suffix in plots.SUFFIXES:
        check_picture(path, None)
    elif suffix == ".csv":
        assert_inert_header(path.read_text(), 1 + len(NETWORK.signals))
    else:
        tokens = tokenize(io.BytesIO(path.read_bytes()))
        variables = [token.data for token in tokens if token.kind is TokenKind.VAR]
        assert len({(v.reference, v.bit_index) for v in variables}) == len(NETWORK.signals)


def test_a_lone_carriage_return_stays_out_of_every_line(program, tmp_path):
    network = Network.of(["a\r=1+1"], [], {"y\r.end": 0})
    save(network, tmp_path / "x.cir")
    assert b"\r" not in (tmp_path / "x.cir").read_bytes()
    assert batch(program("ngspice"), tmp_path / "x.cir")["wrong_bits"] == 0


def test_a_lone_carriage_return_starts_no_csv_row():
    assert_inert_header(table(Network.of(["a\r=1+1"], [], {"y": 0})).text("csv"), 2)
