"""Truth tables in the files of Excel and LibreOffice."""

import io
from collections.abc import Sequence

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from logic2neuron.core.circuit import Circuit
from logic2neuron.core.errors import InputError, Place
from logic2neuron.readers.tables.layout import holds_values, read_table
from logic2neuron.readers.tables.spreadsheet import Row
from logic2neuron.readers.tables.truth_table import circuit_of
from logic2neuron.readers.text import quoted

_MOST_CELLS = 10_000_000


def parse(data: bytes, file: str, outputs: Sequence[str] | None = None) -> Circuit:
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            shown = (s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible)
            sheets = {
                name: _rows(book.get_sheet_by_name(name, load_merged_cells=False), file)
                for name in shown
            }
    except CalamineError as error:
        raise InputError(f"cannot read this workbook ({error})", Place(file)) from None
    tables = [name for name, rows in sheets.items() if holds_values(rows)]
    if len(tables) > 1:
        names = " and ".join(map(quoted, tables[:2]))
        message = f"the sheets {names} both hold tables; hide all but one, or save it as CSV"
        raise InputError(message, Place(file))
    rows = sheets[tables[0]] if tables else next(filter(None, sheets.values()), [])
    return circuit_of(read_table(rows, file), outputs)


def _rows(sheet: CalamineSheet, file: str) -> list[Row]:
    if sheet.height * sheet.width > _MOST_CELLS:
        message = f"the sheet {quoted(sheet.name)} spans more than {_MOST_CELLS:,} cells"
        raise InputError(f"{message}; save the table as CSV", Place(file))
    top = 1 + (sheet.start or (0, 0))[0]
    rows = (Row(line, list(map(_text, cells))) for line, cells in enumerate(sheet.to_python(), top))
    return [row for row in rows if any(row.cells)]


def _text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()
