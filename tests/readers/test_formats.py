import bz2
import csv
import gzip
import io
import lzma
import random
import tracemalloc
from contextlib import suppress

import pytest

from logic2neuron.core.errors import InputError
from logic2neuron.core.evaluation import evaluate
from logic2neuron.readers import limits
from logic2neuron.readers.formats import load, parse, read_source, reading_options
from tests.readers.support import columns, refusal
from tests.readers.writers import WRITERS, random_graph, written

TEXT_FORMATS = [format for format in WRITERS if format != "aig"]


@pytest.mark.parametrize("format", WRITERS)
def test_random_circuits_read_back(format):
    for seed in range(25):
        graph = random_graph(seed, inputs=2 + seed % 4, gates=5 + 4 * seed)
        outputs = graph.output_names if format == "csv" else None
        circuit = parse(written(graph, format), format=format, outputs=outputs)
        rows, values = zip(*graph.rows(), strict=True)
        width = 1 if format == "cnf" else 3
        assert evaluate(circuit, rows).tolist() == [list(row[:width]) for row in values]
        assert not evaluate(circuit, rows, circuit.dont_cares).any()


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_line_ends_and_a_byte_order_mark_change_nothing(format):
    data = written(random_graph(1), format)
    expected = columns(parse(data, format=format))
    variants = [data.replace(b"\n", end) for end in (b"\r\n", b"\r", b" \n\n")]
    if format != "aag":  # There only the line's end shows that the last number is whole.
        variants.append(data.rstrip())
    for variant in [*variants, b"\xef\xbb\xbf" + data, b"\n" + data]:
        assert columns(parse(variant, format=format)) == expected


def mutations(data, count=250):
    rng = random.Random(0)
    strays = [*(bytes([code]) for code in b"\0\n\t -()[]{}=.,;#\\'\"x09\xff"), b"9" * 5000]
    for _ in range(count):
        start = rng.randrange(len(data))
        other = rng.randrange(len(data))
        insert = rng.choice([b"", rng.choice(strays), data[other : other + rng.randrange(20)]])
        yield data[:start]
        yield data[:start] + insert + data[start + rng.randrange(4) :]


RICH_SOURCES = [
    ("logic", b"inputs a b\nnext q = [2*a - b >= 1]'\ninit q = 1\ny = ite(q, atmost(1, a, b), 0)"),
    ("aag", b"aag 3 1 1 1 1 1 1 1 1\n2\n4 6 4\n7\n2\n3\n1\n4\n5\n6 2 4\ni0 a\nl0 q\nb0 b\nc\nhi"),
    ("bench", b"INPUT(a)\nOUTPUT(y)\nq = DFF(y)\nv = vdd\ny = LUT 0x6a (a, q, v)\n"),
    ("pla", b"t\n.i 2\n.o 2\n.ilb a b\n.ob y z\n.type fdr\n1- 1~\n00|0-\n.e\n"),
    ("csv", b"Title\nI;I;;O\na;b;;y\n0;x;;T\n1;0;;-\n1;1;;F\n"),
    (
        "blif",
        b".model t\n.inputs a\n.outputs y\n.subckt s p=a q=y\n.exdc\n.names a y\n1 1\n.end\n"
        b".model s\n.inputs p\n.outputs q\n.clock c\n.latch p q re c 1\n.end\n",
    ),
    (
        "verilog",
        b"module s(input [1:0] p, output q); xor g(q, p[0], p[1]); endmodule\n"
        b"module t(a, y); input a; output [2:0] y; s u(.p({2{a}}), .q(y[2]));\n"
        b"assign y[1:0] = a == 1'b1 ? 2'h2 : ~&{a, y[2]}; endmodule\n",
    ),
    (
        "network",
        b'{"format":"logic2neuron-network","version":1,"inputs":["a"],"latches":[{"name":"q",'
        b'"next":"n"}],"neurons":[{"name":"n","weights":{"a":1},"threshold":1}],"outputs":{"y":"n"}}',
    ),
]


@pytest.mark.parametrize(
    ("format", "data"),
    [(format, written(random_graph(2, inputs=3, gates=5), format)) for format in WRITERS]
    + RICH_SOURCES,
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_files_give_a_result_or_an_input_error(format, data):
    parse(data, format=format)
    read = 0
    for mutant in mutations(data):
        with suppress(InputError):
            logic = parse(mutant, format=format)
            circuit = logic.to_circuit() if format == "network" else logic
            assert evaluate(circuit, [[0] * len(logic.inputs)]).shape == (1, len(logic.outputs))
            read += 1
    assert 0 < read < 500


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_compressed_files(packer, tmp_path):
    data = written(random_graph(3), "aig")
    path = tmp_path / f"Tiny.AIG.{ {gzip: 'gz', bz2: 'bz2', lzma: 'xz'}[packer] }"
    path.write_bytes(packer.compress(data))
    assert columns(load(path)) == columns(parse(data, format="aig"))
    assert load(path).name == "Tiny"
    path.write_bytes(packer.compress(data)[:-9])
    with pytest.raises(InputError, match="damaged or cut short"):
        load(path)


def test_decompression_stops_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 1 << 20)
    (tmp_path / "big.cnf.gz").write_bytes(gzip.compress(b" " * (4 << 20)))
    with pytest.raises(InputError, match="larger than the limit of 1 MiB"):
        load(tmp_path / "big.cnf.gz")


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("aig", "aig 2000000000 2000000000 0 0 0\n"),
        ("aig", "aig 9000000 0 0 0 9000000\n"),
        ("aag", "aag 4000000 4000000 0 0 0\n2\n"),
        ("cnf", "p cnf 2000000000 1\n1 0\n"),
        ("cnf", "2000000000 0\n"),
        ("pla", ".i 2000000000\n.o 1\n"),
        ("verilog", "module m(input [999999999:0] a, output y); endmodule"),
        ("verilog", "module m(input a, output y); assign y = {999999999{a}}; endmodule"),
    ],
)
def test_a_huge_claim_allocates_nothing(format, text):
    parse(written(random_graph(0), format), format=format)
    tracemalloc.start()
    message = refusal(text, format)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert any(word in message for word in ("limit", "cut short", "at most", "beyond"))
    assert peak < 1 << 20


def test_a_source_is_a_file_a_formula_or_standard_input(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").mkdir()
    (tmp_path / "clauses").write_text("1 2 0")
    assert read_source("a").inputs == ("a",)
    assert len(read_source(" | ".join(f"x{i}" for i in range(2000))).inputs) == 2000
    assert columns(read_source("clauses", format="DIMACS")) == {"out": "0111"}
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"-1 0"))))
    assert columns(read_source("-", format="cnf")) == {"out": "10"}
    for argument, message in [
        ("clauses", "suffix names no format"),
        ("-", "needs its format"),
        ("lost.blif.gz", "lost.blif.gz: cannot read"),
        ("folder/lost", "cannot read"),
    ]:
        with pytest.raises(InputError, match=message):
            read_source(argument)


def test_an_option_is_refused_where_it_cannot_apply():
    assert "--top does not apply to this format; it is for blif, verilog" in refusal("a", top="m")
    for option, value in ("textbook", True), ("outputs", ["y"]), ("units", "relu"):
        assert f"--{option} does not apply" in refusal("1 0", "cnf", **{option: value})
    assert reading_options("a & b") == ("textbook",)
    assert reading_options("x.v.gz") == reading_options("-", "blif") == ("top",)


def test_other_encodings_pass_only_in_comments():
    assert columns(parse(b"c J\xf6rg\n1 0", format="cnf")) == {"out": "01"}
    assert "save it as UTF-8" in refusal(b"\xe4,y\n0,1\n1,0", "csv")
    assert "save it as UTF-8" in refusal("a & b".encode("utf-16"))


def test_the_corpus_has_the_ports_of_its_manifest(corpus):
    with open(corpus / "MANIFEST.csv") as manifest:
        entries = [entry for entry in csv.DictReader(manifest) if entry["format"] != "bnet"]
    # The literals of AIGER's properties, where the manifest leaves them out.
    properties = {
        "cnt1.aag": 1,
        "cnt1e.aag": 1,
        "s2cfair.aig": 7,
        "intervention_inputs_model.aag": 1,
    }
    for entry in entries:
        path = corpus / entry["file"]
        if path.name == "i3.blif":  # It was published without its .end.
            circuit = parse(path.read_text() + ".end\n", format="blif")
        else:
            circuit = load(path)
        state = len(circuit.latches)
        outputs = int(entry["outputs"]) + properties.get(path.name, 0)
        found = len(circuit.inputs) - state, len(circuit.outputs) - state, state
        assert found == (int(entry["inputs"]), outputs, int(entry["latches"])), entry["file"]
    assert len(entries) > 100
