import random

import pytest

from logic2neuron.core.circuit import Latch
from logic2neuron.core.errors import InputError
from logic2neuron.readers.formats import parse
from tests.readers.support import columns, refusal

SPELLINGS = {
    "0001": r"& && * · ∧ and AND \land \wedge \cdot",
    "1110": "nand NaNd",
    "0110": r"^ ⊕ ⊻ xor \oplus",
    "1001": r"xnor <-> <=> ↔ ⇔ ≡ iff \iff \leftrightarrow",
    "0111": r"| || + ∨ or Or \lor \vee",
    "1000": "nor",
    "1101": r"-> => → ⇒ implies \to \implies",
}


def test_every_spelling():
    for table, spellings in SPELLINGS.items():
        for spelling in spellings.split():
            assert columns(parse(f"a {spelling} b")) == {"out": table}, spelling
            if spelling.isalpha():
                assert columns(parse(f"{spelling}(a, b)")) == {"out": table}, spelling
    for text in ["~a", "!a", "¬a", "NOT a", r"\neg a", r"\lnot a", "a'", "a’", "not(a)"]:
        assert columns(parse(text)) == {"out": "10"}
    for value, spellings in ("0", "0 False ⊥"), ("1", "1 TRUE ⊤"):
        assert {columns(parse(text))["out"] for text in spellings.split()} == {value}


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("a & b -> c", "11111101"),
        ("a -> b -> c", "11111101"),
        ("a or b and c", "00011111"),
        ("a ^ b & c", "00011110"),
        ("a | b ^ c", "01101111"),
        ("a <-> b -> c", "00101101"),
        ("a xnor b xor c", "10010110"),
        ("not not a", "01"),
        ("E & I", "0001"),
        ("q & ~Q", "0100"),
        ("a & (b or not b)", "0011"),
        ("a ^ a ^ b", "0101"),
        ("maj(a, b, c)", "00010111"),
        ("ite(a, b, c)", "01010011"),
        ("atleast(2, a, b, c)", "00010111"),
        ("atmost(1, a, b, c)", "11101000"),
        ("exactly(2, a, b, c)", "00010110"),
        ("atleast(2, a, a, b)", "0011"),
        ("[2*a + b - c >= 2]", "00001011"),
        ("[-a - 2b > -2]", "1010"),
        ("[0.1*a + 0.7*b >= 0.8]", "0001"),
        ("[a + ~b < 1]", "0100"),
        ("[a + (b | a) <= 1]", "1100"),
        ("[a + b = 1]", "0110"),
        ("(a &  # why\n b\n)\n", "0001"),
        ("out & a", "0001"),
        ("next and init", "0001"),
    ],
)
def test_meaning(text, table):
    circuit = parse(text)
    assert columns(circuit) == {"out": table}
    if "out" not in circuit.inputs:
        assert columns(parse("\n".join(circuit.reading))) == {"out": table}


def test_precedence_agrees_with_python():
    rng = random.Random(0)

    def formula(depth):
        if not depth:
            return rng.choice("abc")
        text = f"{formula(depth - 1)} {rng.choice('&|^')} {formula(rng.randrange(depth))}"
        return rng.choice([text, text, f"({text})", f"~({text})"])

    for _ in range(100):
        text = formula(4)
        expected = eval(text, {"a": 0b00001111, "b": 0b00110011, "c": 0b01010101}) & 255
        assert columns(parse(f"inputs a b c; {text}")) == {"out": f"{expected:08b}"}


def test_ports():
    assert columns(parse("y = 0; w = b")) == {"y": "00", "w": "01"}
    names = parse('x10 | x2 | B | a | lambda | x[10] | x[9] | ρ | नमस्ते | "T" | v | order').inputs
    assert " ".join(names) == "a B lambda order T v x2 x10 x[9] x[10] ρ नमस्ते"
    declared = parse("inputs b, a unused\noutputs y a\ny = t & b\nt = ~a")
    assert (declared.inputs, declared.outputs) == (("b", "a", "unused"), ("y", "a"))


def test_the_reading_is_bracketed():
    assert parse("y = a or b and not c -> d'").reading == ("y = (a | (b & ~c)) -> ~d",)


def test_wide_and_deep_formulas():
    assert len(parse(" | ".join(f"x{i}" for i in range(5000))).kinds) == 1
    assert columns(parse("(" * 5000 + "a" + ")" * 5000)) == {"out": "01"}
    assert columns(parse("~(b ^ " * 5000 + "a" + ")" * 5000)) == {"out": "0011"}
    chain = "".join(f"n{i} = n{i + 1} ^ b\n" for i in range(5000))
    assert columns(parse(f"outputs n0\n{chain}n5000 = a")) == {"n0": "0011"}


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("A'B + AB'", "out = (~A & B) | (A & ~B)"),
        ("A + AB", "out = A | (A & B)"),
        ("x1x2(y + z)'", "out = x1 & x2 & ~(y | z)"),
        ("sum = carry C; carry = AB", "sum = carry & C"),
        ("inputs A Cin; A Cin or not A", "out = (A & Cin) | ~A"),
    ],
)
def test_textbook_notation(text, reading):
    assert parse(text, textbook=True).reading[0] == reading


@pytest.mark.parametrize("text", ["a b", "A + AB", "AB + BC + AC", "AB + ABC", "ab | cd", "AB'"])
def test_products_without_the_flag_name_it(text):
    assert "--textbook" in refusal(text)


@pytest.mark.parametrize("text", ["AB & CD", "a + carry", "x1 + x10", "inputs A AB; A + AB"])
def test_long_names_stay_whole(text):
    assert len(parse(text).inputs) == 2


def test_state():
    circuit = parse("next q = q ^ t\ninit q = 1\nnext r = q\noutputs r")
    assert circuit.latches == (Latch("q", 1), Latch("r", 0))
    assert circuit.inputs == ("t", "q", "r")
    assert columns(circuit) == {"r": "01010101", "next q": "00111100", "next r": "00110011"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a <-> b <-> c", "write (a <-> b) <-> c or a <-> (b <-> c)"),
        ("a nand b nand c", "write (a nand b) nand c or a nand (b nand c)"),
        ("a | b nor c", "write (a | b) nor c or a | (b nor c)"),
        ("a <= b", "1:3: unexpected '<='; for 'a if b' write b -> a"),
        ("a >> b", "for implication write ->"),
        ("a == b", "for equivalence write <->"),
        ("a != b", "for exclusive or write ^"),
        ("a & (b", "1:5: this '(' is never closed"),
        ("a)", "1:2: this ')' has no opening bracket"),
        ("a &\nb", "1:4: an operand is missing"),
        ("a & 2", "1:5: '2' is neither 0 nor 1"),
        ("mux(a, b)", "'mux' is not a function"),
        ("maj(a, b)", "a majority of 2 can tie"),
        ("ite(a, b)", "ite takes 3 arguments, not 2"),
        ("# nothing", "there is no formula here"),
        ("a; b", "1:4: there is already a result called out"),
        ("y = a\ny = b", "2:1: 'y' is defined twice, first on line 1"),
        ("q = ~qbar\nqbar = ~q", "1:1: 'q' depends on itself: q -> qbar -> q"),
        ("outputs z\ny = a", "1:9: 'z' is never defined"),
        ("init q = 1; y = q", "'q' holds no state"),
        ("next q = q; init q = a", "'q' needs one initial value"),
    ],
)
def test_refusals(text, message):
    assert message in refusal(text)


def test_an_error_shows_its_place():
    with pytest.raises(InputError) as caught:
        parse("inputs a cin\ny = a & cn")
    assert str(caught.value) == (
        "formula:2:9: 'cn' is never defined; did you mean 'cin'?\n  y = a & cn\n          ^"
    )
