"""Finding the header and the values of a truth table among a spreadsheet's rows."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from logic2neuron.core.arrays import Bits
from logic2neuron.core.errors import InputError, Place
from logic2neuron.readers.tables.columns import (
    VALUES,
    declared_bits,
    holds_remarks,
    is_mostly_values,
    is_value,
    numbers_the_rows,
    read_column,
)
from logic2neuron.readers.tables.spreadsheet import Row, cell_name
from logic2neuron.readers.text import quoted

_ROLE = re.compile(r"(?:(i|in|inputs?)|o|out|outputs?)(?: ?[0-9]+)?", re.IGNORECASE)
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]?")
_SPACERS = {"", "|"}
_NEVER_NAMES = {"0", "1", "true", "false"}


class Table(NamedTuple):
    names: list[str]
    marks: Bits  # rows x names
    lines: list[int]
    header: Place
    outputs: list[int]  # the columns that the layout itself marks as outputs, if any


def holds_values(rows: list[Row]) -> bool:
    return any(sum(map(is_value, row.cells)) > 1 for row in rows)


def read_table(rows: list[Row], file: str) -> Table:
    top = _header_index(rows, file)
    body = _body(rows[top + 1 :])
    place = Place(file, rows[top].line)
    if not body:
        raise InputError("no rows follow the header", place)
    titles = _titles(rows[top].cells, body[0].cells)
    columns = [index for index, title in enumerate(titles) if title not in _SPACERS]
    cells = _by_column(body, columns[-1] + 1, file)
    asides = {
        index
        for index, title in enumerate(titles[: len(cells)])
        if holds_remarks(title, cells[index])
        or (
            not (index and VALUES.keys() >= {cells[index][0], cells[index][-1]})
            and numbers_the_rows(title, cells[index], [cells[c] for c in columns if c > index])
        )
    }
    for index, texts in enumerate(cells):
        if index not in asides and index not in columns and not _SPACERS.issuperset(texts):
            line = next(row.line for row, x in zip(body, texts, strict=True) if x not in _SPACERS)
            raise InputError(f"the header gives column {index + 1} no name", Place(file, line))
    if not (columns := [column for column in columns if column not in asides]):
        raise InputError("no column holds truth values", place)
    marked = _marked_outputs(rows[top - 1], columns) if top else []
    marked = marked or _after_gap(columns, asides)
    names: list[str] = []
    outputs: list[int] = []
    blocks = []
    for column in columns:
        bits, marks = _marks(titles[column], cells[column], body, file)
        if column in marked:
            outputs += range(len(names), len(names) + len(bits))
        names += bits
        blocks.append(marks)
    return Table(names, np.hstack(blocks), [row.line for row in body], place, outputs)


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell not in _SPACERS]


def _is_remark(row: Row) -> bool:
    return row.cells[0][:1] == "#" and not _SPREADSHEET_ERROR.fullmatch(row.cells[0])


def _body(rows: list[Row]) -> list[Row]:
    """Without remarks, or a caption at the end."""
    body = [row for row in rows if not _is_remark(row)]
    while body and not any(map(is_value, body[-1].cells)) and len(_filled(body[-1])) == 1:
        body.pop()
    return body


def _header_index(rows: list[Row], file: str) -> int:
    """The last full row of names above the values. Names like x and F may look like values."""
    valued = (row for row in reversed(rows) if not _is_remark(row))
    last = next((_filled(row) for row in valued if any(map(is_value, row.cells))), [])
    width = sum(map(is_value, last))
    header = None
    for index, row in enumerate(rows if width else ()):
        cells = _filled(row)
        full = sum(len(declared_bits(cell)) or 1 for cell in cells) + (not row.cells[0]) >= width
        if header is None:
            if full and all(map(is_value, cells)) and _NEVER_NAMES & {*map(str.lower, cells)}:
                message = "a row that names the columns must come first"
                raise InputError(message, Place(file, row.line))
        elif _is_remark(row) and not _is_remark(rows[header]) and row.cells[0] != "#":
            continue
        elif (
            cells and is_mostly_values(cells) and not _are_names(cells, _filled(rows[header]), last)
        ):
            if full or _NEVER_NAMES & set(cells):
                break
            continue
        if full and cells:
            header = index
    if header is None:
        raise InputError("there is no truth table here: names, then rows of 0 and 1", Place(file))
    return header


def _are_names(cells: list[str], above: list[str], last: list[str]) -> bool:
    """Whether a row such as x, y, F is the header, and the row `above` it a heading."""
    lowered = {cell.lower() for cell in cells}
    if cells == last or lowered & _NEVER_NAMES or not all(cell[0].isalpha() for cell in cells):
        return False
    unlike_values = bool(lowered - VALUES.keys())
    if all(map(_ROLE.fullmatch, above)) and (unlike_values or len(set(above)) < len(above)):
        return True
    over_digits = any(map(str.isdecimal, last)) and not {"t", "f"} & {*map(str.lower, last)}
    return unlike_values and over_digits and len(set(cells)) == len(cells)


def _titles(header: list[str], first: list[str]) -> list[str]:
    """The title of a bus may span one column for each bit, as in Logisim's CSV files."""
    titles = list(map(cell_name, header)) + [""] * (len(first) - len(header))
    for index, title in enumerate(titles):
        span = slice(index, index + len(bits := declared_bits(title)))
        spanned = [cell.lower() in VALUES for cell in first[span]]
        if bits and not any(titles[span][1:]) and sum(spanned) == len(bits):
            titles[span] = bits
    return titles


def _by_column(body: list[Row], width: int, file: str) -> list[list[str]]:
    for line, cells in body:
        if len(cells) < width:
            message = f"this row is cut short: it has {len(cells)} of {width} cells"
            raise InputError(message, Place(file, line))
        if len(cells) > width and not _SPACERS.issuperset(cells[width:]):
            extra = next(i for i in range(width, len(cells)) if cells[i] not in _SPACERS)
            raise InputError(f"the header gives column {extra + 1} no name", Place(file, line))
    flat = list(chain.from_iterable(cells[:width] for _, cells in body))
    return [flat[column::width] for column in range(width)]


def _marks(title: str, cells: Sequence[str], body: list[Row], file: str) -> tuple[list[str], Bits]:
    names, meanings = read_column(title, set(cells))
    try:
        marks = "".join(map(meanings.__getitem__, cells)).encode()
    except KeyError as error:
        (cell,) = error.args
        advice = "0 or 1, F or T, false or true" if len(names) == 1 else f"{len(names)} bits"
        raise InputError(
            f"{quoted(cell)} under {quoted(title)} is no truth value; "
            f"write {advice}, and x or - for a don't-care",
            Place(file, body[cells.index(cell)].line),
        ) from None
    return names, np.frombuffer(marks, np.uint8).reshape(len(cells), -1)


def _marked_outputs(above: Row, columns: list[int]) -> list[int]:
    """From a row of I and O marks. An empty cell continues a merged heading."""
    outputs, is_output = [], None
    for column in columns:
        if column < len(above.cells) and above.cells[column]:
            if not (role := _ROLE.fullmatch(above.cells[column])):
                return []
            is_output = not role[1]
        if is_output is None:
            return []
        if is_output:
            outputs.append(column)
    return outputs if len(outputs) < len(columns) else []


def _after_gap(columns: list[int], asides: set[int]) -> list[int]:
    """One empty column, or a column of bars, parts the inputs from the outputs."""
    gaps = [i for i in range(1, len(columns)) if {*range(columns[i - 1] + 1, columns[i])} - asides]
    return columns[gaps[0] :] if len(gaps) == 1 else []
