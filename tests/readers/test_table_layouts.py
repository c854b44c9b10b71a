"""Truth tables as simulators, documents and spreadsheets lay them out."""

import io
import zipfile

import pytest

from logic2neuron import table
from logic2neuron.core.errors import InputError
from logic2neuron.readers.formats import load, parse
from tests.readers.support import columns, refusal
from tests.readers.test_formats import mutations

ROWS = ["001", "011", "100", "111"]


def laid_out(head, row, foot=""):
    lines = (row.format(*bits, n=n, next=n + 1) for n, bits in enumerate(ROWS))
    return "\n".join([head, *lines, foot])


def read(text, **options):
    circuit = parse(text, format="csv", **options)
    return " ".join(circuit.inputs), columns(circuit, free=True)


@pytest.mark.parametrize(
    "text",
    [
        laid_out("| a | b | y |\n|:-|:-:|-:|", "| {} | {} | {} |"),
        laid_out("a | b | y\n-|-|-", "{} | {} | {}"),
        laid_out(
            "# Lab 1\n\nIf a, then b.\n\n|`a`|$b$|**y**|\n|-|-|-|", "|{}|{}|**{}**|", "\nDone."
        ),
        laid_out(
            "```\n+---+---+---+\n| a | b | y |\n+===+===+===+", "| {} | {} | {} |", "+---+\n```"
        ),
        laid_out(
            "┌───┬───╥───┐\n│ a │ b ║ y │\n├───┼───╫───┤", "│ {} │ {} ║ {} │", "└───┴───╨───┘"
        ),
        laid_out("# a, b | c, d\n\na b | y\n~~~~~~~", "{} {} | {}  # row {n}", "# 1 1 | 0"),
        laid_out("a  b  y\n-  -  -", "{}  {}  {}"),
        laid_out("Inputs | Output\na b | y", "{} {} | {}"),
        laid_out("# | a b | y", "{n} | {} {} | {}"),
        laid_out("Row,a,b,y", "{n},{},{},{}"),
        laid_out("#,a,b,y", "{next},{},{},{}"),
        laid_out("a,b,y,Row", "{},{},{},{n}"),
        laid_out("a,b,y,Remarks", "{},{},{},checked"),
        laid_out("Row;a;b;y", "{n}.0;{},00;{}.000e+00;{}E+00"),
        laid_out("Decimal,a,b,y", "{n},{},{},{}"),
        laid_out("a,b,term,y", "{},{},m{n},{}"),
        laid_out("a,b,y\n# checked, twice, today", "{},{},{}", "Table 1"),
        laid_out(
            r"\begin{array}{|c|c||c|}\hline $a$ & b & y \\", r"{} & {} & {} \\", r"\end{array}"
        ),
    ],
)
def test_layouts(text):
    assert read(text) == ("a b", {"y": "1101"})


@pytest.mark.parametrize("above", ["Input 1,Input 2,Output", "Lab 3,Part 2,Monday"])
def test_names_that_look_like_values_under_a_heading(above):
    assert read(laid_out(f"{above}\nx,y,F", "{},{},{}")) == ("x y", {"F": "1101"})


def test_logisim_buses():
    text = "# Truth table\n\nA[1..0] en | Y[1..0] z\n~~~~~~~~\n"
    text += " -- 0 | 00 0\n 00 1 | 01 1\n 01 1 | 10 x\n 1- 1 | 11 -\n"
    expected = {"Y[1]": "00010101", "Y[0]": "01000101", "z": "010-0-0-"}
    assert read(text) == ("A[1] A[0] en", expected)


@pytest.mark.parametrize(
    "text",
    [
        "A[2],Y[2]\n00,01\n01,10\n10,11\n11,00",
        "A[2],Y[2]\n0,1\n1,10\n10,11\n11,0",
        "A,Y\n00,01\n01,10\n10,11\n11,00",
        "A[1:0] | Y[1:0]\n0 | 1\n1 | 2\n2 | 3\n3 | 0",
        '"A[1..0]",,|,"Y[1..0]",\n0,0,|,0,1\n0,1,|,1,0\n1,0,|,1,1\n1,1,|,0,0',
    ],
)
def test_bus_columns(text):
    expected = "A[1] A[0]", {"Y[1]": "0110", "Y[0]": "1010"}
    assert read(text) == read(text, outputs=["Y"]) == expected


def test_hexadecimal_cells():
    found = read("a | Y[7..0]\n0 | Cx\n1 | 10")[1]
    assert " ".join(found.values()) == "10 10 00 01 -0 -0 -0 -0"


@pytest.mark.parametrize("header", ["a,b,c,y", "x1,x2,x3,y", "a,b,cin,y"])
def test_a_column_that_may_be_an_input_of_a_partial_table(header):
    text = f"{header}\n0,0,0,0\n0,1,1,0\n1,0,1,0\n1,1,1,1"
    assert "or --outputs 'y'" in refusal(text, "csv")
    assert read(text, outputs=["y"])[1] == {"y": "0--0-0-1"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("digit,a,b\n0,1,1\n1,0,1\n2,1,1\n3,1,1", "4: '2' under 'digit' is no truth value"),
        (
            "A[1..0] | y\n00 | 1\n101 | 0",
            "3: '101' under 'A[1..0]' is no truth value; write 2 bits",
        ),
        ("a b | y\n0 0 | 1\n0 1 ! 1\n1 0 | 1", "3: "),
        ("a b | y\n0 | 1\n1 0 | 1", "2: this row is cut short"),
        ("a,y\n0,1\n#N/A,1\n1,0", "3: '#N/A' under 'a' is no truth value"),
        ("a,y\n0,1,1\n1,0", "2: the header gives column 3 no name"),
        ("a,b,y\nT,Y,F\nT,F,F\nF,T,F\nF,F,T", "2: 'Y' under 'b' is no truth value"),
    ],
)
def test_refusals(text, message):
    assert refusal(text, "csv").startswith(message)


@pytest.mark.parametrize(
    ("format", "suffix"), [("text", "txt"), ("markdown", "md"), ("latex", "tex"), ("csv", "csv")]
)
@pytest.mark.parametrize(
    "source",
    [
        "y = a ^ b",
        "F = x & ~y",
        "y = ~a",
        "1",
        "sum = a ^ b ^ c; carry = maj(a, b, c)",
        '"p & q" = "door open" & x[1] | _n; "a|b" = "50%" ^ "~x"',
    ],
)
def test_what_table_writes_reads_back(source, format, suffix, tmp_path):
    circuit, path = parse(source), tmp_path / f"table.{suffix}"
    written = table(circuit).text(format).splitlines(keepends=True)
    start = {"text": 2, "markdown": 2, "latex": 3, "csv": 1}[format]
    end = start + (1 << len(circuit.inputs))
    letters = [row.translate(str.maketrans("01", "FT")) for row in reversed(written[start:end])]
    for lines in written, [*written[:start], *letters, *written[end:]]:
        path.write_text("".join(lines), "utf-8")
        assert (load(path).inputs, columns(load(path))) == (circuit.inputs, columns(circuit))


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def xlsx(*sheets):
    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c t="{"b" if isinstance(value, bool) else "n"}"><v>{int(value)}</v></c>'

    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    files, listed, links = {}, "", ""
    for n, rows in enumerate(sheets, 1):
        data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        files[f"xl/worksheets/{n}.xml"] = f"<worksheet><sheetData>{data}</sheetData></worksheet>"
        listed += f'<sheet name="Sheet{n}" sheetId="{n}" r:id="r{n}"/>'
        links += f'<Relationship Id="r{n}" Type="{office}/worksheet" Target="worksheets/{n}.xml"/>'
    root = f'<Relationship Id="r" Type="{office}/officeDocument" Target="xl/workbook.xml"/>'
    files["_rels/.rels"] = f"<Relationships>{root}</Relationships>"
    files["xl/_rels/workbook.xml.rels"] = f"<Relationships>{links}</Relationships>"
    files["xl/workbook.xml"] = f'<workbook xmlns:r="{office}"><sheets>{listed}</sheets></workbook>'
    return zipped(files)


def ods(rows):
    def cell(value):
        kind = "string" if isinstance(value, str) else "float"
        given = "string-value" if isinstance(value, str) else "value"
        return f'<table:table-cell office:value-type="{kind}" office:{given}="{value}"/>'

    data = "".join(f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in rows)
    sheet = f'<table:table table:name="Sheet1">{data}</table:table>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content>{sheet}</office:document-content>",
        }
    )


SHEET = [["Implication"], ["a", "b", "y"], *([int(bit) for bit in row] for row in ROWS)]


def test_workbooks(tmp_path):
    booleans = [*SHEET[:2], *([bool(bit) for bit in row] for row in SHEET[2:])]
    books = {"a.xlsx": xlsx(SHEET), "b.xlsx": xlsx([["Notes"]], booleans), "c.ods": ods(SHEET)}
    for name, data in books.items():
        (tmp_path / name).write_bytes(data)
        circuit = load(tmp_path / name)
        assert (circuit.inputs, columns(circuit)) == (("a", "b"), {"y": "1101"})


def test_workbooks_that_are_refused():
    assert "'Sheet1' and 'Sheet2' both hold tables" in refusal(xlsx(SHEET, SHEET), "xlsx")
    assert "cannot read this workbook" in refusal(xlsx(SHEET)[:-40], "xlsx")
    with pytest.raises(InputError, match=r":7: '2' under 'y' is no truth value"):
        parse(xlsx([*SHEET, [1, 1, 2]]), format="xlsx")


@pytest.mark.parametrize(
    ("format", "data"),
    [
        ("csv", b"# t\nA[1..0] e | Y[7..0]\n~~~\n-- 0 | Cx # c\n0- 1 | 01\n1- 1 | -\n"),
        ("csv", b"| # | a | `y` |\n|:-|-|-:|\n| 0 | 0 | 1 |\n| 1 | 1 | 0 |\nEnd\n"),
        ("csv", b"\\begin{array}{c|c}\na & y \\\\\n\\hline\n0 & 1 \\\\\n1 & 0\n\\end{array}"),
        ("csv", b"Row,A[2],y,Notes\n0,0,1,a\n1,1,0,\n2,10,1,b\n3,11,1,\n"),
        ("xlsx", xlsx(SHEET)),
    ],
    ids=["logisim", "markdown", "latex", "csv", "xlsx"],
)
def test_damaged_tables_give_a_result_or_an_input_error(format, data):
    parse(data, format=format)
    refused = 0
    for mutant in mutations(data):
        try:
            parse(mutant, format=format)
        except InputError:
            refused += 1
    assert 0 < refused < 500
