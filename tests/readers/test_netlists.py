"""BENCH, BLIF, eqn and AIGER."""

import pytest

from logic2neuron.core.circuit import Latch
from logic2neuron.readers.formats import load, parse
from tests.readers.support import columns, refusal

BENCH = "INPUT(a)\nINPUT(b)\nOUTPUT(y)\n"
BLIF = ".model m\n.inputs a b\n.outputs y\n"
EQN = "INORDER = a\n b;\nOUTORDER = y;\n"
TWO_WIRES = ".model s\n.inputs p q\n.outputs r t\n.names p r\n0 1\n.names q t\n1 1\n.end\n"


@pytest.mark.parametrize(
    ("format", "text", "tables"),
    [
        ("bench", "INPUT(1)\nOUTPUT(1)\nOUTPUT(2)\n2 = NOT(1)", {"1": "01", "2": "10"}),
        ("bench", BENCH + "y = BUFF(t) # late\nt = nand(a, a,\n b)", {"y": "1110"}),
        ("bench", BENCH + "y = XOR(a, a, b)", {"y": "0101"}),
        ("bench", BENCH + "y = LUT 0x2 ( a, b )", {"y": "0010"}),
        ("bench", BENCH + "y = vdd", {"y": "1111"}),
        ("blif", BLIF + ".names a b y\n11 0\n", {"y": "1110"}),
        ("blif", BLIF + ".names y\n.end", {"y": "0000"}),
        ("blif", BLIF + ".wire_load_slope 0.00\n.names y\n 1\n.end", {"y": "1111"}),
        ("blif", BLIF + ".names a \\\n b y # or\n1- 1\n# more\n-1 1", {"y": "0111"}),
        ("blif", BLIF + ".names a a y\n10 1\n.names gone unread\n1 1", {"y": "0000"}),
        ("blif", ".inputs 1GAT(0)\n.outputs [10]\n.conn 1GAT(0) [10]", {"[10]": "01"}),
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
        ("aag", "aag 3 2 0 1 1 1 1 1 1\n2\n4\n6\n2\n3\n2\n4\n5\n2\n6 2 4\nb0 x\n", {"o0": "0001"}),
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
        ("blif", BLIF + ".names a bb y\n11 1", "4:10: 'bb' is never defined; did you mean 'b'?"),
        ("blif", BLIF + ".names b a\n1 1", "4:10: 'a' is defined twice, first on line 2"),
        ("blif", BLIF + ".names a b y\n11 1\n00 0", "6:1: the rows of one .names must all"),
        ("blif", BLIF + ".names a b y\n11 1\n0", "6:1: expected 2 of 0, 1 or -"),
        ("blif", BLIF + ".gate nand2 A=a B=b O=y", "4:1: unknown gate or module 'nand2'"),
        ("blif", BLIF + ".subckt m a=a b=b y=y", "4:1: 'm' contains itself: m -> m"),
        ("blif", BLIF + ".subckt s z=a\n" + TWO_WIRES, "4:1: 's' has no port 'z'"),
        ("blif", BLIF + ".subckt s t=y\n" + TWO_WIRES, "4:1: 'open pin p of s' is never defined"),
        ("blif", BLIF + ".start_kiss", "4:1: unexpected '.start_kiss'"),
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
        ("aig", "aig 2 1 1 0 0\n2 1\nl0 q", 1),
        ("bench", "INPUT(d)\nq = DFF(d)", None),
        ("blif", ".inputs d\n.latch d q 1", 1),
        ("blif", ".inputs d\n.latch d q", None),
        ("blif", ".inputs d\n.latch d q re clock 0", 0),
        ("blif", ".inputs d\n.latch d q re clock 2", None),
    ],
)
def test_latches(format, text, initial, caplog):
    circuit = parse(text, format=format)
    assert circuit.latches == (Latch("q", initial),)
    assert circuit.inputs[-1] == "q"
    assert columns(circuit) == {"next q": "0011"}
    assert ("no initial value" in caplog.text) == (initial is None)


def doubling(levels):
    models = [
        f".model m{i}\n.inputs a\n.outputs y\n.subckt m{i + 1} a=a y=t\n.subckt m{i + 1} a=t y=y\n"
        for i in range(levels)
    ]
    return "".join(models) + f".model m{levels}\n.inputs a\n.outputs y\n.names a y\n0 1\n.end"


def test_hierarchies_expand_up_to_a_limit():
    assert columns(parse(doubling(8), format="blif")) == {"y": "01"}
    assert "expands past the limit" in refusal(doubling(60), "blif")


def test_properties_are_left_aside_with_a_note(corpus, caplog):
    load(corpus / "aiger/s2cfair.aig")
    assert "constraints (1), justice properties (2), fairness constraints (2)" in caplog.text


def test_ascii_aiger_in_the_corpus(corpus):
    tables = {"or": ["0111"], "inverter": ["10"], "halfadder": ["0110", "0001"], "true": ["1"]}
    for name, expected in tables.items():
        assert list(columns(load(corpus / f"aiger/{name}.aag")).values()) == expected
