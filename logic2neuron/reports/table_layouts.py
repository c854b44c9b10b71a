"""The forms in which a truth table is printed.

Every row of a format has the same length, so a chunk is one template with its digits filled in.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from logic2neuron.core.arrays import Bits
from logic2neuron.core.errors import printable
from logic2neuron.dynamics.rows import BETWEEN
from logic2neuron.export.cells import header_line
from logic2neuron.export.html import Html, html
from logic2neuron.reports.equations import latex_text

BY_SUFFIX = {".md": "markdown", ".tex": "latex", ".txt": "text"}
_CELL = "?"
_SYMBOLS = {"01": b"01", "TF": b"FT"}  # for false and for true

type Names = Sequence[str]


class Layout(NamedTuple):
    head: str
    row: str  # with _CELL for each value
    foot: str = ""


def _csv(inputs: Names, outputs: Names) -> Layout:
    names = [*inputs, *outputs]
    return Layout(header_line(names), ",".join(_CELL * len(names)) + "\n")


def _markdown(inputs: Names, outputs: Names) -> Layout:
    def escaped(name: str) -> str:
        return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(name))

    names = [escaped(name) for name in (*inputs, *outputs)]
    head = "".join(f"| {name} " for name in names) + "|\n" + "|:-:" * len(names) + "|\n"
    return Layout(head, f"| {_CELL} " * len(names) + "|\n")


def _latex(inputs: Names, outputs: Names) -> Layout:
    names, columns = [*inputs, *outputs], f"{'c' * len(inputs)}|{'c' * len(outputs)}"
    titles = " & ".join(map(latex_text, names))
    head = f"\\begin{{tabular}}{{{columns}}}\n{titles} \\\\\n\\hline\n"
    return Layout(head, " & ".join(_CELL * len(names)) + " \\\\\n", "\\end{tabular}\n")


def _text(inputs: Names, outputs: Names) -> Layout:
    from rich.cells import cell_len

    def line(cell: Callable[[str, int], str], gap: str, divider: str) -> str:
        sides = [[printable(name) or " " for name in side] for side in (inputs, outputs) if side]
        halves = (gap.join(cell(name, max(1, cell_len(name))) for name in side) for side in sides)
        return divider.join(halves).rstrip() + "\n"

    head = line(lambda name, _: name, "  ", " | ") + line(lambda _, n: "-" * n, "--", "-+-")
    return Layout(head, line(lambda _, width: _CELL.center(width), "  ", " | "))


def _html(inputs: Names, outputs: Names) -> Layout:
    def line(tag: str, cells: Sequence[str]) -> Html:
        rules = ["border-left:1px solid" * (place == len(inputs)) for place in range(len(cells))]
        parts = [
            html(t'<{tag} style="text-align:center;padding:.2em .7em;{rule}">{cell}</{tag}>')
            for rule, cell in zip(rules, cells, strict=True)
        ]
        return html(t"<tr>{parts}</tr>\n")

    names = [*inputs, *outputs]
    head = f'<table style="border-collapse:collapse">{line("th", names)}'
    return Layout(head, line("td", _CELL * len(names)), "</table>")


LAYOUTS = {"text": _text, "csv": _csv, "markdown": _markdown, "latex": _latex, "html": _html}


def filled(layout: Layout, symbols: str, cells: Bits) -> str:
    """A line for each row of `cells`."""
    blank = np.frombuffer(layout.row.encode(), np.uint8)
    lines = np.tile(blank, (len(cells), 1))
    false, true = _SYMBOLS[symbols]
    shown = cells * np.uint8(true - false) + np.uint8(false)
    shown[cells == BETWEEN] = ord(_CELL)
    lines[:, np.flatnonzero(blank == ord(_CELL))] = shown
    return str(lines.data, "utf-8")
