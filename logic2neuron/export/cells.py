"""Names in CSV files that a spreadsheet may open."""

import csv
import io
from collections.abc import Iterable

from logic2neuron.readers.tables.spreadsheet import NEEDS_APOSTROPHE


def header_line(names: Iterable[str]) -> str:
    """A CSV row of names. `csv` quotes only the line ends that it writes, so it is told of both."""
    line = io.StringIO()
    csv.writer(line, lineterminator="\r\n").writerow(map(text_cell, names))
    return line.getvalue().removesuffix("\r\n") + "\n"


def text_cell(name: str) -> str:
    """The cell for `csv.writer` that is never run as a formula; `cell_name` undoes it."""
    return f"'{name}" if NEEDS_APOSTROPHE.match(name) else name
