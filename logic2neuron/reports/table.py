"""The truth table that a network's equations settle to, streamed as text.

Every row of a format has the same length, so a chunk is one template with its digits filled in.
"""

import re
from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from logic2neuron.core.errors import InputError, UndecidedError, printable
from logic2neuron.core.network import Network
from logic2neuron.dynamics.bounds import check_activation
from logic2neuron.dynamics.rows import (
    BETWEEN,
    RowCount,
    Rows,
    chunk_size,
    final_levels,
    portable,
    read_levels,
)
from logic2neuron.export.cells import header_line
from logic2neuron.reports.equations import latex_text
from logic2neuron.runtime.jobs import Progress, Workers

MOST_INPUTS = 24
_CELL = "?"
_SYMBOLS = np.frombuffer(b"01?", np.uint8)

type Names = Sequence[str]


class _Layout(NamedTuple):
    head: str
    row: str  # with _CELL for each value
    foot: str = ""


def _csv(inputs: Names, outputs: Names) -> _Layout:
    names = [*inputs, *outputs]
    return _Layout(header_line(names), ",".join(_CELL * len(names)) + "\n")


def _markdown(inputs: Names, outputs: Names) -> _Layout:
    def escaped(name: str) -> str:
        return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(name))

    names = [escaped(name) for name in (*inputs, *outputs)]
    head = "".join(f"| {name} " for name in names) + "|\n" + "|:-:" * len(names) + "|\n"
    return _Layout(head, f"| {_CELL} " * len(names) + "|\n")


def _latex(inputs: Names, outputs: Names) -> _Layout:
    names, columns = [*inputs, *outputs], f"{'c' * len(inputs)}|{'c' * len(outputs)}"
    titles = " & ".join(map(latex_text, names))
    head = f"\\begin{{tabular}}{{{columns}}}\n{titles} \\\\\n\\hline\n"
    return _Layout(head, " & ".join(_CELL * len(names)) + " \\\\\n", "\\end{tabular}\n")


def _text(inputs: Names, outputs: Names) -> _Layout:
    from rich.cells import cell_len

    def line(cell: Callable[[str, int], str], gap: str, divider: str) -> str:
        sides = [[printable(name) or " " for name in side] for side in (inputs, outputs) if side]
        halves = (gap.join(cell(name, max(1, cell_len(name))) for name in side) for side in sides)
        return divider.join(halves).rstrip() + "\n"

    head = line(lambda name, _: name, "  ", " | ") + line(lambda _, n: "-" * n, "--", "-+-")
    return _Layout(head, line(lambda _, width: _CELL.center(width), "  ", " | "))


_LAYOUTS = {"text": _text, "csv": _csv, "markdown": _markdown, "latex": _latex}


def table(
    network: Network,
    format: str = "csv",
    *,
    activation: str = "step",
    gain: float | None = None,
    rows: RowCount = None,
    seed: int = 0,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Generator[str]:
    """The table in pieces. `rows` is "all" or the size of a seeded sample.

    An output that ends between the levels is shown as `?`, and UndecidedError follows the table.
    """
    if format not in _LAYOUTS:
        raise InputError(f"unknown table format {format!r}; choose from {', '.join(_LAYOUTS)}")
    network = network.with_delays()
    network.require_feed_forward("a truth table")
    check_activation(network, activation, gain)
    plan = plan_rows(len(network.inputs), rows, chunk_size(network, activation), seed)
    layout = _LAYOUTS[format](network.inputs, network.outputs)
    work = partial(_lines, portable(network), activation, gain, plan, layout.row)
    head, unsettled = layout.head, 0
    with Workers(scheduler, threads).map(work, plan.chunks) as chunks:
        for number, (lines, between) in enumerate(chunks, 1):
            yield head + lines
            head, unsettled = "", unsettled + between
            if progress:
                progress("rows", min(number * plan.chunk_size, plan.count), plan.count)
    yield layout.foot
    if unsettled:
        raise UndecidedError(
            f"on {unsettled:,} of {plan.count:,} rows an output, shown as ?, ends between 0 and 1; "
            "raise --gain, or leave it out to have it derived"
        )


def plan_rows(width: int, rows: RowCount, size: int = 1, seed: int = 0) -> Rows:
    if rows is None and width > MOST_INPUTS:
        raise InputError(
            f"a table of {width} inputs has 2^{width} rows; take a sample with --rows 100, "
            "insist with --rows all, or check every row unseen with `logic2neuron verify`"
        )
    return Rows.of(width, "all" if rows is None else rows, size, seed)


def _lines(
    network: Network, activation: str, gain: float | None, plan: Rows, template: str, number: int
) -> tuple[str, int]:
    """One chunk of the table, and the number of its rows with an output between the levels."""
    inputs = plan.chunk(number)
    outputs = read_levels(final_levels(network, activation, gain, inputs))
    blank = np.frombuffer(template.encode(), np.uint8)
    cells, lines = np.flatnonzero(blank == ord(_CELL)), np.tile(blank, (len(inputs), 1))
    lines[:, cells[: plan.width]] = inputs + _SYMBOLS[0]
    lines[:, cells[plan.width :]] = _SYMBOLS[outputs]
    return lines.tobytes().decode(), int((outputs == BETWEEN).any(axis=1).sum())
