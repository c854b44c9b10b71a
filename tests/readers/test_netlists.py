"""BENCH, BLIF, eqn and AIGER."""

import subprocess

import pytest

from logic2neuron.core.circuit import Latch
from logic2neuron.readers.formats import load, parse
from tests.readers.support import columns, refusal

BENCH = "INPUT(a)\nINPUT(b)\nOUTPUT(y)\n"
BLIF = ".model m\n.inputs a b\n.outputs y\n"
EQN = "INORDER = a\n b;\nOUTORDER = y;\n"
FLIP_FLOP = ".model ff\n.inputs c d\n.outputs q\n.latch d q re c 0\n.end\n"
UNDEF = ".names $undef\n"
TWO_WIRES = ".model s\n.inputs p q\n.outputs r t\n.names p r\n0 1\n.names q t\n1 1\n.end\n"


@pytest.mark.parametrize(
    ("format", "text", "tables"),
    [
        ("bench", "INPUT(1)\nOUTPUT(1)\nOUTPUT(2)\n2 = NOT(1)", {"1": "01", "2": "10"}),
        ("bench", BENCH + "y = BUFF(t) # late\nt = nand(a, a,\n b)", {"y": "1110"}),
        ("bench", BENCH + "y = XOR(a, a, b)", {"y": "0101"}),
        ("bench", BENCH + "y = LUT 0x2 ( a, b )", {"y": "0010"}),
        ("bench", BENCH + "y = vdd", {"y": "1111"}),
        ("bench", BENCH + "OUTPUT(y)\ny = AND(a, b)", {"y": "0001"}),
        ("bench", BENCH + "y = AND(a, b)\ndead = NOT(nowhere)", {"y": "0001"}),
        ("bench", "INPUT(s)\n" + BENCH + "y = MUX(s, a, b)", {"y": "01010011"}),
        ("blif", BLIF + ".subckt $and A=a B=b Y=y\n.end", {"y": "0001"}),
        ("blif", BLIF + UNDEF + ".names $undef b a y\n1-0 1\n-11 1\n.end", {"y": "--01"}),
        ("blif", BLIF + UNDEF + ".names a $undef t\n11 1\n.names t b y\n00 0\n.end", {"y": "01-1"}),
        ("blif", BLIF + UNDEF + ".names a y\n1 1\n.end", {"y": "0011"}),
        ("blif", TWO_WIRES + BLIF + ".subckt s p=a q=b r=y\n.end", {"y": "1100"}),
        ("blif", BLIF + ".names a b y\n11 0\n.end", {"y": "1110"}),
        ("blif", BLIF + ".names y\n.end", {"y": "0000"}),
        ("blif", BLIF + ".wire_load_slope 0.00\n.names y\n 1\n.end", {"y": "1111"}),
        ("blif", BLIF + ".names a \\\n b y # or\n1- 1\n# more\n-1 1\n.end", {"y": "0111"}),
        ("blif", BLIF + ".names a a y\n10 1\n.names gone unread\n1 1\n.end", {"y": "0000"}),
        ("blif", ".inputs 1GAT(0)\n.outputs [10]\n.conn 1GAT(0) [10]\n.end", {"[10]": "01"}),
        ("blif", BLIF + ".subckt s p=a r=n q=n t=y\n.end\n" + TWO_WIRES, {"y": "1100"}),
        (
            "blif",
            BLIF + ".names a y\n1 1\n.exdc\n.inputs a b\n.outputs y\n.names a b y\n01 1\n.end",
            {"y": "0-11"},
        ),
        ("eqn", "# note\n" + EQN + "y = t + !a * !b; t = a * (b + 0);", {"y": "1001"}),
        ("aag", "aag 0 0 0 0 0\n", {}),
        ("aag", "aag 1 1 0 3 0\n2\n1\n2\n3\no1 !Q x\n", {"o0": "11", "!Q x": "01", "o2": "10"}),
        ("aag", "aag 9 2 0 1 2\n2\n4\n18\n18 13 2\n12 2 4\nc\n1 2 3\0", {"o0": "0010"}),
        (
            "aag",
            "aag 3 2 0 1 1 1 1 1 1\n2\n4\n6\n2\n3\n2\n4\n5\n2\n6 2 4\nb0 x\n",
            {
                "o0": "0001",
                "x": "0011",
                "c0": "1100",
                "j0[0]": "0101",
                "j0[1]": "1010",
                "f0": "0011",
            },
        ),
        ("aag", "aag 3 2 0 0 1 1\n2\n4\n6\n6 2 4\n", {"b0": "0001"}),
        ("aig", "aig 3 2 0 1 1\n7\n\x02\x02o0 y\nc\n\0", {"y": "1110"}),
    ],
)
def test_meaning(format, text, tables):
    assert columns(parse(text, format=format), free=True) == tables


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("bench", BENCH + "y = AND(a, c)", "4:12: 'c' is never defined"),
        ("bench", BENCH + "y = NOT(a)\ny = NOT(b)", "5:1: 'y' is defined twice, first on line 4"),
        ("bench", BENCH + "y = OR(a, z)\nz = NOT(y)", "4:1: 'y' depends on itself: y -> z -> y"),
        ("bench", BENCH + "y = FOO(a, b)", "4:5: unknown gate 'FOO'"),
        ("bench", BENCH + "y = NOT(a, b)", "unknown gate 'NOT' with 2 inputs"),
        ("bench", BENCH + "y = AND(a, ", "4:1: "),
        ("bench", BENCH, "3:8: 'y' is never defined"),
        (
            "blif",
            BLIF + ".names a bb y\n11 1\n.end",
            "4:10: 'bb' is never defined; did you mean 'b'?",
        ),
        ("blif", BLIF + ".names b a\n1 1", "4:10: 'a' is defined twice, first on line 2"),
        ("blif", BLIF + ".names a b y\n11 1\n00 0", "6:1: the rows of one .names must all"),
        ("blif", BLIF + ".names a b y\n11 1\n0", "6:1: expected 2 of 0, 1 or -"),
        ("blif", BLIF + ".gate nand2 A=a B=b O=y\n.end", "4:1: unknown gate or module 'nand2'"),
        ("blif", BLIF + ".subckt m a=a b=b y=y\n.end", "4:1: 'm' contains itself: m -> m"),
        ("blif", BLIF + ".subckt s z=a\n" + TWO_WIRES, "4:1: 's' has no port 'z'"),
        ("blif", BLIF + ".subckt s t=y\n" + TWO_WIRES, "4:1: 'open pin q of s' is never defined"),
        ("blif", BLIF + ".start_kiss", "4:1: unexpected '.start_kiss'"),
        ("blif", BLIF + ".names a b y\n01 1\n", "5:5: there is no .end"),
        ("blif", ".search part.blif", "1:1: .search names a second file"),
        (
            "blif",
            BLIF + ".subckt s r=y\n.end\n.model s\n.outputs r\n.blackbox\n.end",
            "is a .blackbox",
        ),
        ("blif", BLIF + UNDEF + ".latch $undef y 0\n.end", "$undef reaches the latch 'y'"),
        ("blif", BLIF + ".latch a y ah b 0\n.end", "4:12: the latch type 'ah'"),
        ("blif", BLIF + ".latch a y as NIL 0\n.end", "the latch type 'as'"),
        ("blif", BLIF + ".names a b g\n11 1\n.latch a y re g\n.end", "the clock 'g' is no input"),
        (
            "blif",
            BLIF + ".latch a q fe b\n.latch a y fe q\n.end",
            "ticks on the falling edge of 'q', and another on the falling edge of 'b'",
        ),
        ("blif", BLIF + ".latch a q re b\n.latch q y fe b\n.end", "another on the rising edge"),
        ("blif", BLIF + ".latch a q\n.latch q y re b\n.end", "the global clock"),
        ("blif", BLIF + ".names a b n\n11 1\n.latch n y re b\n.end", "'b' also feeds logic"),
        ("blif", BLIF + ".subckt ff d=a q=y\n.end\n" + FLIP_FLOP, "'open pin c of ff' is no input"),
        (
            "blif",
            BLIF + ".subckt ff c=a d=y q=t\n.subckt ff c=b d=t q=y\n.end\n" + FLIP_FLOP,
            "edge of 'b', and another on the rising edge of 'a'",
        ),
        ("aag", "aag 12 2 0 1 1\n2\n24\n4\n4 2 2", "may be cut short"),
        ("aag", "aag 1 0 1 0 0\n2 3", "may be cut short"),
        ("aag", "aag 1 1 0 0 0\n2\ni0 a\ni0 b\n", "4:1: i0 is named twice"),
        ("aig", "aig 1 1 0 0 0\ni0 ena", "cut short within this name"),
        ("eqn", EQN + "y = a * b", "4:10: the text is cut short"),
        ("aag", "aag 3 2 0 1 1\n2\n4\n6\n", "cut short"),
        ("aag", "aag 4 2 0 1 1\n2\n4\n6\n6 2 8\n", "5:5: '8' is never defined"),
        ("aag", "aag 3 2 0 1 1\n2\n4\n6\n6 2 7\n", "'6' depends on itself"),
        ("aag", "aag 1 1 0 1 0\n2\n4\n", "3:1: the literal 4 is beyond"),
        ("aag", "aag 3 2 0 1 0\n2\n4\n2\n6 2 4\n", "5:1: unexpected '6 2 4"),
        ("aig", "aig 3 2 0 1 1\n6\n\x02", "cut short"),
        ("aig", "aig 3 2 0 1 1\n6\n\x02\x7f", "gate 1 reads no earlier literal"),
    ],
)
def test_refusals(format, text, message):
    assert message in refusal(text, format)


@pytest.mark.parametrize(
    ("format", "text", "initial"),
    [
        ("aag", "aag 2 1 1 0 0\n2\n4 2\nl0 q", 0),
        ("aag", "aag 2 1 1 0 0\n2\n4 2 1\nl0 q", 1),
        ("aag", "aag 2 1 1 0 0\n2\n4 2 4\nl0 q", None),
        ("aig", "aig 2 1 1 0 0\n2 1\nl0 q\n", 1),
        ("bench", "INPUT(d)\nq = DFF(d)", None),
        ("bench", "INPUT(d)\nq = DFF1(d)", 1),
        ("blif", ".inputs d\n.latch d q 1\n.end", 1),
        ("blif", ".inputs d\n.latch d q\n.end", None),
        ("blif", ".inputs d\n.latch d q re clock 0\n.end", 0),
        ("blif", ".inputs d\n.latch d q fe NIL 2\n.end", None),
        ("blif", ".inputs d\n.clock c\n.subckt $_DFF_P_ C=c D=d Q=q\n.end", None),
    ],
)
def test_latches(format, text, initial, caplog):
    circuit = parse(text, format=format)
    assert circuit.latches == (Latch("q", initial),)
    assert circuit.inputs[-1] == "q"
    assert columns(circuit) == {"next q": "0011"}
    assert ("no initial value" in caplog.text) == (initial is None)


def test_one_clock_through_a_hierarchy():
    text = BLIF + ".conn b k\n.subckt ff c=b d=a q=t\n.subckt ff c=k d=t q=y\n.end\n" + FLIP_FLOP
    tables = list(columns(parse(text, format="blif")).values())
    assert tables == ["01" * 8, "0" * 8 + "1" * 8, "0011" * 4]


def test_the_top_model_can_be_chosen():
    text = BLIF + ".names a y\n1 1\n.end\n" + TWO_WIRES
    assert parse(text, format="blif").name == "m"
    assert columns(parse(text, format="blif", top="s")) == {"r": "1100", "t": "0101"}


@pytest.mark.parametrize(
    ("name", "text", "written"),
    [
        ("x.blif", BLIF + ".latch a q 1\n.names b q y\n11 1\n.end\n", "write_aiger -s y.aig"),
        ("x.blif", TWO_WIRES + BLIF + ".subckt s p=a q=b r=y\n.end\n", "write_blif y.blif"),
        ("x.bench", "INPUT(s)\n" + BENCH + "y = MUX(s, a, b)\n", "write_blif y.blif"),
        ("x.bench", BENCH + "q = DFF1(a)\ny = XNOR(b, q)\n", "write_blif y.blif"),
        (
            "x.eqn",
            "INORDER = a b c d;\nOUTORDER = y;\ny = a + !b * !(c + d);\n",
            "write_blif y.blif",
        ),
    ],
    ids=range(5),
)
def test_abc_reads_and_writes_the_same_meaning(name, text, written, program, tmp_path):
    (tmp_path / name).write_text(text)
    command = [program("berkeley-abc"), "-q", f"read {name}; strash; {written}"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=60)
    ours, theirs = load(tmp_path / name), load(tmp_path / written.split()[-1])
    assert (columns(ours), ours.latches) == (columns(theirs), theirs.latches)


def doubling(levels):
    models = [
        f".model m{i}\n.inputs a\n.outputs y\n.subckt m{i + 1} a=a y=t\n.subckt m{i + 1} a=t y=y\n"
        for i in range(levels)
    ]
    return "".join(models) + f".model m{levels}\n.inputs a\n.outputs y\n.names a y\n0 1\n.end"


def test_hierarchies_expand_up_to_a_limit():
    assert columns(parse(doubling(8), format="blif")) == {"y": "01"}
    assert "expands past the limit" in refusal(doubling(60), "blif")


def test_ascii_aiger_in_the_corpus(corpus):
    tables = {"or": ["0111"], "inverter": ["10"], "halfadder": ["0110", "0001"], "true": ["1"]}
    for name, expected in tables.items():
        assert list(columns(load(corpus / f"aiger/{name}.aag")).values()) == expected
