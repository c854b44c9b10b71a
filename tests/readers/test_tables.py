"""PLA files and truth tables."""

import pytest

from logic2neuron.export.cells import text_cell
from logic2neuron.readers.formats import load, parse
from logic2neuron.readers.tables.spreadsheet import cell_name, read_rows
from tests.readers.support import columns, refusal

AND = "a,b,y\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n"


@pytest.mark.parametrize(
    ("kind", "table"),
    [
        ("", "10-00000"),
        ("f", "10000000"),
        ("fd", "10-00000"),
        ("r", "10111111"),
        ("dr", "10-11111"),
        ("fr", "10------"),
        ("fdr", "10------"),
    ],
)
def test_pla_types(kind, table):
    text = f".i 3\n.o 1\n{kind and '.type ' + kind}\n000 1\n001 0\n010 -\n011 ~\n"
    assert columns(parse(text, format="pla"), free=True) == {"z0": table}


@pytest.mark.parametrize(
    ("text", "tables"),
    [
        (".i 3\n.o 1\n.type fr\n101 1\n100 0\n", {"z0": "----01--"}),
        ("title\n.i 2\n.o 2\n1\n2|1\t2# note\n.e\nanything", {"z0": "0011", "z1": "00--"}),
        (".i 1\n.o 2\n.p 1\n.ilb a<0>\n.ob z1\n1 10", {"z1": "01", "z1_2": "00"}),
        (".i 2\n.o 1\n.type esop\n1- 1\n-1 1", {"z0": "0110"}),
        (".i 1\n.o 1\n", {"z0": "00"}),
        (".i 2\n.o 1\n#.phase 0\n0- 1\n-0 1\n.e\n", {"z0": "0001"}),
        (".i 2\n.o 2\n#.phase 10\n11 11\n00 --\n", {"z0": "-001", "z1": "-110"}),
        (".i 2\n.o 1\n.phase 0\n11 1\n", {"z0": "0001"}),
    ],
)
def test_pla_layouts(text, tables):
    assert columns(parse(text, format="pla"), free=True) == tables


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (".i 2\n.o 1\n.type fr\n1- 1\n00 0\n-1 0", "6:1: lines 4 and 6 contradict each other"),
        (".i 2\n.o 1\n11 1\n1 1\n10 1\n111 1", "4:1: a cube needs 2 + 1 symbols"),
        (".i 2\n.o 1\n11 1\n1", "4:1: a cube needs 2 + 1 symbols, and this one is cut short"),
        (".i 2\n.o 1\n.p 2\n11 1\n", "cut short: .p promises 2 cubes"),
        (".o 1\n1 1", "the number of inputs is missing"),
        (".i 2\n.o 1\n~1 1", "3:1: an input must be"),
        (".i 2\n.o 1\n#.phase 01\n11 1", "3:1: expected one #.phase line"),
        (".i 2\n.o 1\n11 1\n.e\n00 1\n", "5:1: the table goes on after .e"),
        (".i 2\n.o 1\n.type esop\n11 -", "4:1: an output of .type esop cannot be -"),
        (".i 1\n.o 1\n.ob y\n.olb z\n", "4:1: .ob is given twice"),
        ("111\n.i 2\n.o 1\n", "1:1: a cube must come after"),
        (".mv 3 2 4\n", "multiple-valued"),
        (".i 2\n.o 1\n.ilb a a", "3:1: expected 2 different names"),
    ],
)
def test_pla_refusals(text, message):
    assert message in refusal(text, "pla")


def test_one_function_in_three_files(corpus):
    names = "dekoder.pla", "dekoder.blif", "dekoder_fr.pla"
    pla, blif, minimised = (
        list(columns(load(corpus / "mcnc" / name), free=True).values()) for name in names
    )
    assert blif == pla
    assert {table[10:] for table in pla} == {"------"}
    assert [table[:10] for table in minimised] == [table[:10] for table in pla]


@pytest.mark.parametrize(
    "text",
    [
        AND,
        AND.replace(",", ";"),
        AND.replace(",", "\t"),
        AND.replace(",", " "),
        AND.replace(",", ",\t"),
        AND.replace("\n", ",,\n,,,,\n"),
        AND.replace("0", "F").replace("1", "t"),
        AND.replace("0", "FALSE").replace("1", "True"),
        "\ufeffMy AND gate,,\n\n" + AND,
        "Lab 3, part 2, the AND gate\n" + AND,
        "sep=;\n" + AND.replace(",", ";"),
        "Inputs,,Output\n" + AND,
        "a,b,y\n1,1,1\n0,1,0\n1,0,0\n0,0,0\n1,1,1",
        "a,b,y\n0,x,0\n1,0,0\n1,1,1",
        ",a,b,y\n0,0,0,0\n1,0,1,0\n2,1,0,0\n3,1,1,1",
        "| a | b | y |\n|---|---|---|\n| 0 | - | 0 |\n| 1 | 0 | 0 |\n| 1 | 1 | 1 |",
        "O,I,I\ny,a,b\n0,0,0\n0,0,1\n0,1,0\n1,1,1",
    ],
)
def test_table_layouts(text):
    circuit = parse(text, format="csv")
    assert (circuit.inputs, columns(circuit, free=True)) == (("a", "b"), {"y": "0001"})


@pytest.mark.parametrize(
    ("text", "outputs", "tables"),
    [
        ("x,F\n0,1\n1,0", None, {"F": "10"}),
        ("i,o\n0,1\n1,0", None, {"o": "10"}),
        ("a,a,'=y\n0,0,X\n1,1,1", None, {"a": "01", "=y": "-1"}),
        ("out\n1", ["out"], {"out": "1"}),
        ("a,b,,y\n0,0,,1\n1,1,,0", None, {"y": "1--0"}),
        ("y,a,b\n1,0,0\n0,1,1", ["y"], {"y": "1--0"}),
        ("a,b,y\n1,-,1\n-,1,1", ["y"], {"y": "-111"}),
    ],
)
def test_table_meaning(text, outputs, tables):
    assert columns(parse(text, format="csv", outputs=outputs), free=True) == tables


@pytest.mark.parametrize(
    ("text", "outputs", "message"),
    [
        (AND + "0,1,1", ["y"], "6: lines 3 and 6 contradict each other: they set 'y'"),
        (AND + "0,1,1", None, "lines 3 and 6 contradict each other"),
        (AND + "x,1,1", ["y"], "lines 3 and 6 contradict each other"),
        ("a,b,y\n0,0,0\n0,1,0\n1,1,1", None, "name the output columns with --outputs"),
        ("a,b\n0,0\n0,1\n1,0\n1,1", None, "name the output columns with --outputs"),
        (AND, ["Y"], "1: no column is called 'Y'; did you mean 'y'?"),
        (AND.replace("0,0,0", "0,0,2"), None, "2: '2' under 'y' is no truth value"),
        (AND.replace("0,0,0", "0,0"), None, "2: this row is cut short"),
        (AND.replace("0,0,0", "0,,0"), None, "2: '' under 'b' is no truth value"),
        (AND[6:], None, "1: a row that names the columns must come first"),
        (AND.replace("b", "a"), None, "two columns are called 'a'"),
    ],
)
def test_table_refusals(text, outputs, message):
    assert message in refusal(text, "csv", outputs=outputs)


def test_tables_in_the_corpus(corpus):
    assert columns(load(corpus / "csv/and3.csv")) == {"Q": "00000001"}
    assert load(corpus / "csv/mux2.csv").outputs == ("Y",)


@pytest.mark.parametrize("source", ["outputs a y z; y = a ^ b; z = 1", "x & F", "1"])
def test_what_the_table_command_writes_reads_back(source, cli):
    circuit = parse(cli("table", source, "--format", "csv").stdout, format="csv")
    assert (circuit.inputs, columns(circuit)) == (parse(source).inputs, columns(parse(source)))


def test_a_decimal_comma_is_no_separator():
    assert read_rows("t;a\n\n0,5; 1\n", "f") == [(1, ["t", "a"]), (3, ["0,5", "1"])]


@pytest.mark.parametrize("name", ["a", "=1+1", "-x", "@a", "'=a", "'a", " =a"])
def test_cells_keep_names_as_text(name):
    assert text_cell(name)[0] not in "=+-@ "
    assert cell_name(text_cell(name)) == name


@pytest.mark.parametrize(("kind", "table"), [("fd", "00"), ("r", "11"), ("fr", "--")])
def test_a_pla_without_cubes(kind, table):
    found = columns(parse(f".i 1\n.o 2\n.type {kind}\n", format="pla"), free=True)
    assert found == {"z0": table, "z1": table}
