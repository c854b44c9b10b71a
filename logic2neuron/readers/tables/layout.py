"""Finding the header and the values of a truth table among a spreadsheet's rows."""

import re
from itertools import chain
from typing import NamedTuple

import numpy as np

from logic2neuron.core.arrays import Bits
from logic2neuron.core.errors import InputError, Place
from logic2neuron.readers.tables.cubes import FREE, INVALID, OFF, ON
from logic2neuron.readers.tables.spreadsheet import Row, cell_name, read_rows
from logic2neuron.readers.text import Document, quoted

_VALUES = (
    dict.fromkeys(("0", "f", "false", "0.0"), OFF)
    | dict.fromkeys(("1", "t", "true", "1.0"), ON)
    | dict.fromkeys(("x", "-", "–", "*"), FREE)
)
_ROLE = re.compile(r"(i|in|inputs?)|o|out|outputs?", re.IGNORECASE)
_RULE = re.compile(r":?-{2,}:?")  # under the header of a Markdown table
_SPACERS = {"", "|"}


class Table(NamedTuple):
    names: list[str]
    marks: Bits  # rows x names
    lines: list[int]
    header: Place
    outputs: list[int]  # the columns that the layout itself marks as outputs, if any


def read_table(document: Document) -> Table:
    rows = read_rows(document.text, document.file)
    top = _header_index(rows, document.file)
    header, body = rows[top], rows[top + 1 :]
    if body and all(_RULE.fullmatch(cell) for cell in _filled(body[0])):
        del body[0]
    if not body:
        raise InputError("no rows follow the header", Place(document.file, header.line))
    columns = [index for index, cell in enumerate(header.cells) if cell not in _SPACERS]
    _check_unnamed(header, body, set(columns), document.file)
    names = [cell_name(header.cells[column]) for column in columns]
    return Table(
        names,
        _marks(body, columns, names, document.file),
        [row.line for row in body],
        Place(document.file, header.line),
        (_marked_outputs(rows[top - 1], columns) if top else []) or _after_gap(columns),
    )


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell not in _SPACERS]


def _values_in(cells: list[str]) -> int:
    return sum(cell.lower() in _VALUES for cell in cells)


def _header_index(rows: list[Row], file: str) -> int:
    """The last full row of names above the values. Names like x and F may look like values."""
    width = next(filter(None, (_values_in(row.cells) for row in reversed(rows))), 0)
    header = None
    for index, row in enumerate(rows):
        cells = _filled(row)
        if len(cells) < width or all(map(_RULE.fullmatch, cells)):
            continue
        values = _values_in(cells)
        if header is None:
            if values == len(cells) and {"0", "1", "true", "false"} & {*map(str.lower, cells)}:
                raise InputError(
                    "a row that names the columns must come first", Place(file, row.line)
                )
        elif 2 * values >= len(cells) and not _are_roles(_filled(rows[header]), cells):
            break
        header = index
    if header is None or not width:
        raise InputError("there is no truth table here: names, then rows of 0 and 1", Place(file))
    return header


def _are_roles(above: list[str], cells: list[str]) -> bool:
    """Whether `above` marks inputs and outputs over names, instead of being the names."""
    repeats = len(set(above)) < len(above)
    return repeats and all(map(_ROLE.fullmatch, above)) and not {"0", "1"} & set(cells)


def _check_unnamed(header: Row, body: list[Row], named: set[int], file: str) -> None:
    """A column without a name may only be empty, or number the rows."""
    if len(named) == len(header.cells) and max(len(row.cells) for row in body) <= len(named):
        return
    for number, (line, cells) in enumerate(body):
        for column, cell in enumerate(cells):
            counts = column == 0 and cell in (str(number), str(number + 1))
            if column not in named and cell not in _SPACERS and not counts:
                raise InputError(f"the header gives column {column + 1} no name", Place(file, line))


def _marks(body: list[Row], columns: list[int], names: list[str], file: str) -> Bits:
    for line, cells in body:
        if len(cells) <= columns[-1]:
            message = f"this row is cut short: it has {len(cells)} of {columns[-1] + 1} cells"
            raise InputError(message, Place(file, line))
    flat = list(chain.from_iterable(map(cells.__getitem__, columns) for _, cells in body))
    meanings = {cell: _VALUES.get(cell.lower(), INVALID) for cell in set(flat)}
    marks = bytes(map(meanings.__getitem__, flat))
    if (wrong := marks.find(INVALID)) >= 0:
        row, column = divmod(wrong, len(columns))
        raise InputError(
            f"{quoted(flat[wrong])} under {quoted(names[column])} is no truth value; "
            "write 0 or 1, F or T, false or true, and x or - for a don't-care",
            Place(file, body[row].line),
        )
    return np.frombuffer(marks, np.uint8).reshape(-1, len(columns))


def _marked_outputs(above: Row, columns: list[int]) -> list[int]:
    """From a row of I and O marks. An empty cell continues a merged heading."""
    outputs, is_output = [], None
    for index, column in enumerate(columns):
        if column < len(above.cells) and above.cells[column]:
            if not (role := _ROLE.fullmatch(above.cells[column])):
                return []
            is_output = not role[1]
        if is_output is None:
            return []
        if is_output:
            outputs.append(index)
    return outputs if len(outputs) < len(columns) else []


def _after_gap(columns: list[int]) -> list[int]:
    """One empty column, or a column of bars, parts the inputs from the outputs."""
    gaps = [index for index in range(1, len(columns)) if columns[index] > columns[index - 1] + 1]
    return list(range(gaps[0], len(columns))) if len(gaps) == 1 else []
