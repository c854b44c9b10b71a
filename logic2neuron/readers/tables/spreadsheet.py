"""Rows of cells, however a spreadsheet or a person has separated them."""

import csv
import io
import re
from typing import NamedTuple

from logic2neuron.core.errors import InputError, Place

# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
NEEDS_APOSTROPHE = re.compile(r"'*[-=+@\s]")
SAMPLED_CHARACTERS = 1 << 16


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_rows(text: str, file: str) -> list[Row]:
    """The rows that hold anything, with blanks stripped from each cell."""
    text = text.removeprefix("\ufeff")
    if declared := re.match(r"sep=([,;\t|])(?=[\r\n])", text):
        delimiter, text = declared[1], text[declared.end() :]
    else:
        delimiter = _delimiter(text)
    reader = csv.reader(io.StringIO(text, None), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = (Row(reader.line_num, list(map(str.strip, cells))) for cells in reader)
        return [row for row in rows if any(row.cells)]
    except csv.Error as error:
        message = f"cannot split this row into cells ({error}); is a quote left open?"
        raise InputError(message, Place(file, reader.line_num)) from None


def cell_name(cell: str) -> str:
    """The name in a header cell, without the apostrophe that kept it from being run."""
    return cell[1:] if cell.startswith("'") and NEEDS_APOSTROPHE.match(cell) else cell


def _delimiter(text: str) -> str:
    """The separator on most lines. A comma loses ties, since it may be a decimal mark."""
    sample = re.sub(r'"[^"\n]*"', '""', text[:SAMPLED_CHARACTERS])
    lines = [line.strip() for line in sample.splitlines()]
    counts = {mark: sum(mark in line for line in lines) for mark in ";\t,|"}
    if sum(bool(re.search(r"[,;|]\t|\t[,;|]", line)) for line in lines) >= counts["\t"]:
        counts["\t"] = 0  # These tabs only pad another separator.
    best = max(counts, key=counts.__getitem__)
    spaced = sum(" " in line for line in lines)
    return " " if 2 * counts[best] < spaced and 2 * spaced > sum(map(bool, lines)) else best
