"""Names in CSV files that a spreadsheet may open."""

from logic2neuron.readers.spreadsheet import NEEDS_APOSTROPHE


def text_cell(name: str) -> str:
    """The cell for `csv.writer` that is never run as a formula; `cell_name` undoes it."""
    return f"'{name}" if NEEDS_APOSTROPHE.match(name) else name
