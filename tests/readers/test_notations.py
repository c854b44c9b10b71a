"""Formulas as textbooks, slides and other tools print them."""

import random
import re

import pytest
import sympy

from logic2neuron.core.errors import InputError
from logic2neuron.readers.formats import parse, read_source
from tests.readers.support import columns, refusal

MACRON, OVERLINE = "\u0304", "\u0305"


def ports_and_table(circuit):
    return " ".join(circuit.inputs), *columns(circuit, free=True).values()


@pytest.mark.parametrize("textbook", [False, True])
@pytest.mark.parametrize(
    ("text", "inputs", "table"),
    [
        ("p v ~q", "p q", "1011"),
        ("(P)V(Q) V R", "P Q R", "01111111"),
        ("u & v", "u v", "0001"),
        ("\u0100", "A", "10"),
        (f"A{MACRON}", "A", "10"),
        (f"A{OVERLINE}", "A", "10"),
        ("ĀB + A", "A B", "0111"),
        (f"ĀB{MACRON}", "A B", "1000"),
        (f"x{OVERLINE}1x2", "x1 x2", "0100"),
        (f"inputs CS; C{OVERLINE}S{OVERLINE}", "CS", "10"),
        ("inputs Ā; Ā", "Ā", "01"),
        ("p & T", "p", "01"),
        ("p v F", "p", "01"),
        ("E & F", "E F", "0001"),
        ("TQ' + T'Q", "Q T", "0110"),
        ("inputs p T; p & T", "p T", "0001"),
        ("A ^ B ^ Cin", "A B Cin", "01101001"),
        ("A0 ^ B0", "A0 B0", "0110"),
        ("Cin(A ^ B) + AB", "A B Cin", "00010111"),
        ("A'B + AB'", "A B", "0110"),
        ("S'I0 + SI1", "I0 I1 S", "00011011"),
        ("(A + B)(A + C)", "A B C", "00011111"),
        ("[(A + B)' + C]'", "A B C", "00101010"),
        ("F(A,B) = A + B", "A B", "0111"),
        ("F(B, A, C) = AB'", "B A C", "00110000"),
        ("F(A, B, Cin) = AB + ACin", "A B Cin", "00000111"),
        ("outputs G; F(A) = A'; G = F(A)", "A", "10"),
        ("F(A,B,C) = Σm(1,3,5) + d(7)", "A B C", "0101010-"),
        ("F(x, y) = ΠM(0) · ΠD(1)", "x y", "0-11"),
        ("F(A, B) = AB + d(0)", "A B", "-001"),
        ("inputs p q; sum m(1-2)", "p q", "0110"),
        ("ΠM(0,2)", "A B", "0101"),
        (r"\overline{A}B", "A B", "0100"),
        (r"$\bar{x}_1 x_{2} + x'_3$", "x_1 x_2 x_3", "10111010"),
        (r"\left(A \lor B\right)", "A B", "0111"),
        ("A.B", "A B", "0001"),
        ("A.B' + C", "A B C", "01011101"),
        ("s ? a : b", "a b s", "00100111"),
        ("a ? b : c ? 0 : 1", "a b c", "10100011"),
        ("Equivalent(a, b)", "a b", "1001"),
        ("Equivalent(a, b, c)", "a b c", "10000001"),
        ("door.open & ~alarm.armed", "alarm.armed door.open", "0100"),
        ("inputs a.b c; a.b | c", "a.b c", "0111"),
        ('"AB" + "T"', "AB T", "0111"),
        ("“r/w” & x", "r/w x", "0001"),
    ],
)
def test_one_reading_needs_no_flag(text, inputs, table, textbook):
    circuit = read_source(text, textbook=textbook)
    assert ports_and_table(circuit) == (inputs, table)


@pytest.mark.parametrize(
    "text",
    [
        "CLK & EN",
        "CLK' + EN",
        "RST | EN",
        "CE | OE",
        "Cin + sel",
        "rain + wet",
        "Ā & reset",
        "l2n_ | a",
    ],
)
def test_ordinary_names_stay_whole(text):
    assert len(parse(text).inputs) == 2


@pytest.mark.parametrize(
    ("text", "inputs", "table"),
    [
        ("AB + CD", "A B C D", "0001000100011111"),
        ("AB'", "A B", "0010"),
        ("AB + ACin + BCin", "A B Cin", "00010111"),
        ("x1x2 ^ x3", "x1 x2 x3", "01010110"),
        ("AZ + B", "A B Z", "00110111"),
    ],
)
def test_a_likely_product_shows_both_readings(text, inputs, table):
    circuit = parse(text, textbook=True)
    assert ports_and_table(circuit) == (inputs, table)
    assert re.search(r'the name as "\w+"', refusal(text))
    assert refusal(text).endswith(f"With --textbook it is read as {circuit.reading[0]}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("P & T", 'write 1 for the constant, or "T" for the input'),
        ("p v q + r", "may mean or, or be a variable"),
        ("u v w", "may mean or, or be a variable"),
        ("p ^ q v r", "'^' may mean and or exclusive or"),
        (f"A{OVERLINE}B{OVERLINE}", "write ~(A & B) or ~A & ~B"),
        (f"A{OVERLINE}+{OVERLINE}B{OVERLINE}", "a bar stands over one letter"),
        ("A'B + CLK", "'CLK' may be the product C & L & K or one name"),
        ("door.open | x", 'write door & open or "door.open"'),
        ("inputs A B AB C BC; ABC", "'ABC' has two readings"),
        ("A(0) & A(1)", "'A' is not a function"),
        ("mux(a, b)", "'mux' is not a function"),
        ("F(A, B) = A + C", "'C' is never defined"),
        ("F(A, B) = A; G = F(B, A)", "takes only the arguments of its definition"),
        ("F(A, B) = Σm(4)", "there is no row 4"),
        ("F(A, A) = Σm(1)", "name each variable of this list once"),
        ("F = Σm(1); G = a", "name each variable of this list once"),
        ("Σm(1, 2) + d(2)", "row 2 is in both lists"),
        ("Σm(001, 010)", "'001' is neither a row's decimal number"),
        ("Σm(0-99999999999)", "at most 65,536 rows"),
        ("F(A) = m(0) + d(1); G = ~F", "'F' has don't-cares"),
        ("F(A, B) = Σm(1); d(A, B) = Σm(2)", "may be the don't-cares of the list before it"),
        ("(a | b)'_1", "only a name can have a subscript"),
        ('a & "b', "a quoted name is not empty, and ends on its line"),
    ],
)
def test_refusals_that_the_flag_would_not_mend(text, message):
    assert message in refusal(text)
    assert "--textbook" not in refusal(text)


@pytest.mark.parametrize("text", ["a ^ b ^ cin", "rain + wet", "A + ENABLE", "A ^ B ^ Ci"])
def test_the_flag_does_not_spell_out_words(text):
    assert "or one name" in refusal(text, textbook=True)


@pytest.mark.parametrize("name", ["and", "2x", "a b", 'say "hi"', "#1;", "Ā", "T", "v", "\\a{"])
def test_any_name_can_be_quoted(name):
    written = '"' + name.replace('"', '""') + '"'
    for text in f"~{written}", f"inputs {written}; outputs out; out = ~{written}":
        circuit = parse("\n".join(parse(text).reading))
        assert ports_and_table(circuit) == (name, "10")
    assert parse(f"{written} = a").outputs == (name,)


def test_the_reading_of_each_notation():
    for text, reading in {
        "F(A,B,C) = sum m(5,1,3) + d(7)": "F(A, B, C) = Σm(1, 3, 5), d(7)",
        "M(0,2)": "out(A, B) = ΠM(0, 2)",
        "ĀB + A": "out = (~A & B) | A",
        "p v T": "out = p | 1",
        "s ? a : b": "out = ite(s, a, b)",
        "door.open & x": 'out = "door.open" & x',
    }.items():
        assert parse(text).reading == (reading,)


def test_junk_is_read_or_refused_and_the_flag_is_advised_only_where_it_works():
    pieces = r"""A B AB p v T Cin ' + & . ( ) [ ] { } , = ; ? : 1 _1 Ā "x" \bar m(1) d(0) F(A)"""
    rng, advised = random.Random(0), 0
    for _ in range(3000):
        text = "".join(p + rng.choice(["", " "]) for p in rng.choices(pieces.split(), k=4))
        try:
            parse(text)
        except InputError as error:
            if "--textbook" in error.message:
                parse(text, textbook=True)
                advised += 1
    assert advised > 20


# Each notation's not, and, or, and brackets.
NOTATIONS = {
    "C": ("!{}", "{} && {}", "{} || {}", "({})"),
    "words": ("NOT {}", "{} AND {}", "{} OR {}", "({})"),
    "symbols": ("¬{}", "{} ∧ {}", "{} ∨ {}", "({})"),
    "vee": ("~{}", "{} & {}", "{} v {}", "({})"),
    "slashes": ("~{}", r"{} /\ {}", r"{} \/ {}", "[{}]"),
    "primes": ("{}'", "{}{}", "{} + {}", "({})"),
    "dots": ("{}'", "{}.{}", "{} + {}", "({})"),
    "macrons": ("{}" + MACRON, "{}{}", "{} + {}", "({})"),
    "LaTeX": (r"\overline{{{}}}", "{} {}", "{} + {}", r"\left({}\right)"),
    "bar": (r"\bar {}", r"{} \cdot {}", r"{} \lor {}", "{{{}}}"),
}
COLUMNS = {"A": 0x00FF, "B": 0x0F0F, "C": 0x3333, "D": 0x5555}


def random_formula(rng, notation, depth):
    """Its text, whether that is a sum, and its column as a number."""
    negation, conjunction, disjunction, brackets = NOTATIONS[notation]
    if not depth:
        name = rng.choice("ABCD")
        if rng.random() < 0.5:
            return name, False, COLUMNS[name]
        return negation.format(name), False, COLUMNS[name] ^ 0xFFFF
    parts = [random_formula(rng, notation, rng.randrange(depth)) for _ in range(2)]
    if is_sum := rng.random() < 0.5:
        text, value = disjunction.format(parts[0][0], parts[1][0]), parts[0][2] | parts[1][2]
    else:
        factors = (brackets.format(text) if loose else text for text, loose, _ in parts)
        text, value = conjunction.format(*factors), parts[0][2] & parts[1][2]
    if notation != "macrons" and rng.random() < 0.3:
        return negation.format(brackets.format(text)), False, value ^ 0xFFFF
    return text, is_sum, value


@pytest.mark.parametrize("notation", NOTATIONS)
def test_random_formulas_keep_their_tables(notation):
    rng, unaided = random.Random(notation), 0
    for _ in range(60):
        text, _, value = random_formula(rng, notation, 4)
        expected = {"F": f"{value:016b}"}
        circuit = parse(f"F(A,B,C,D) = {text}", textbook=True)
        assert columns(circuit) == expected, text
        assert columns(parse(circuit.reading[0])) == expected, text
        # With nothing declared and no flag, it is read alike or refused, never misread.
        try:
            reading = parse(f"F = {text}").reading[0]
        except InputError:
            continue
        assert columns(parse(f"inputs A B C D; {reading}")) == expected, text
        unaided += 1
    assert unaided >= 45


def test_what_sympy_prints_keeps_its_table():
    rng = random.Random(0)
    arities = {sympy.And: 2, sympy.Or: 3, sympy.Xor: 2, sympy.Not: 1, sympy.Implies: 2}
    arities |= {sympy.Equivalent: 3, sympy.ITE: 3}
    symbols = sympy.symbols("a b c")

    def expression(depth):
        if not depth:
            return rng.choice(symbols)
        kind = rng.choice(list(arities))
        return kind(*(expression(rng.randrange(depth)) for _ in range(arities[kind])))

    for _ in range(40):
        formula = expression(3)
        rows = ({s: bool(row >> (2 - i) & 1) for i, s in enumerate(symbols)} for row in range(8))
        expected = "".join(str(int(bool(formula.subs(row)))) for row in rows)
        assert columns(parse(f"inputs a b c; {formula}")) == {"out": expected}, formula


@pytest.mark.parametrize(
    ("form", "listed"),
    [
        ("Σm({}) + d({})", "1"),
        ("∑({}) + Σd({})", "1"),
        (r"\sum m\left({}\right) + \sum d({})", "1"),
        ("minterms({}), dc({})", "1"),
        ("ΠM({}) · d({})", "0"),
        ("prod M({}) * D({})", "0"),
        ("Maxterms({}) d({})", "0"),
    ],
)
def test_random_row_lists_keep_their_tables(form, listed):
    rng = random.Random(form)
    for _ in range(20):
        table = "".join(rng.choices("01-", k=16))
        rows = (",".join(str(i) for i, x in enumerate(table) if x == m) for m in (listed, "-"))
        circuit = parse(f"F(w,x,y,z) = {form.format(*rows)}")
        assert columns(circuit, free=True) == {"F": table}
        assert columns(parse(circuit.reading[0]), free=True) == {"F": table}
