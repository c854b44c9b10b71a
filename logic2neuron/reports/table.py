"""The truth table that a network settles to, streamed chunk by chunk."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import numpy as np

from logic2neuron.backends.protocol import Backend
from logic2neuron.core import network as core
from logic2neuron.core.arrays import Bits
from logic2neuron.core.errors import InputError, UndecidedError
from logic2neuron.dynamics.rows import BETWEEN, Rows, portable, read_levels
from logic2neuron.export import notebook
from logic2neuron.export.html import Html
from logic2neuron.network import Network
from logic2neuron.reports.base import Report
from logic2neuron.reports.frames import data_frame
from logic2neuron.reports.table_layouts import BY_SUFFIX, LAYOUTS, filled
from logic2neuron.runtime.files import PathLike, writing_text
from logic2neuron.runtime.jobs import Job

if TYPE_CHECKING:
    from pandas import DataFrame

_ROWS_DISPLAYED = 64


@dataclass(frozen=True, eq=False, repr=False)
class Table(Report):
    """The truth table that `table` gives. Its rows are worked out when they are asked for.

    `inputs` and `outputs` name the columns of `rows` and of `values`.
    """

    network: Network
    _plan: Rows
    _backend: Backend
    _job: Job
    _format: str | None
    _symbols: str

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.network.inputs

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.network.outputs

    @property
    def rows(self) -> Bits:
        """Rows x inputs, as 0 and 1."""
        return self._cells[:, : len(self.inputs)]

    @property
    def values(self) -> Bits:
        """Rows x outputs, as 0 and 1. Raises UndecidedError if an output ends in between."""
        return self._cells[:, len(self.inputs) :]

    def __len__(self) -> int:
        return self._plan.count

    def to_pandas(self) -> DataFrame:
        """A column for each input and each output."""
        return data_frame(self._cells, self.inputs + self.outputs)

    def text(self, format: str = "text") -> str:
        """The table as "text", "csv", "markdown" or "latex". A ? lies between 0 and 1."""
        if format not in LAYOUTS:
            raise InputError(f"unknown format {format!r}; choose from {', '.join(LAYOUTS)}")
        return "".join(piece for piece, _ in self._pieces(format))

    def save(self, path: PathLike) -> None:
        """Write the table in the format that was asked for, or else by the file's suffix."""
        format = self._format or BY_SUFFIX.get(Path(path).suffix.lower(), "csv")
        with writing_text(path) as stream:
            replace(self, _format=format).write(stream)

    def write(self, stream: TextIO, saved: bool = False) -> None:
        if saved:
            return
        # On a screen, the rows themselves show the progress.
        table = replace(self, _job=replace(self._job, progress=None)) if stream.isatty() else self
        unsettled = 0
        for piece, count in table._pieces(self._format or ("text" if stream.isatty() else "csv")):
            stream.write(piece)
            unsettled += count
        self._require_settled(unsettled)

    def __str__(self) -> str:
        return self.text(self._format or "text").removesuffix("\n")

    def __repr__(self) -> str:
        return self._beginning("text") + self._rest()

    def _repr_html_(self) -> str:
        return notebook.notebook_block(Html(self._beginning("html") + self._rest()))

    def _beginning(self, format: str) -> str:
        layout = LAYOUTS[format](self.inputs, self.outputs)
        rows = _inputs(self._plan, self._symbols, 0)[:_ROWS_DISPLAYED]
        cells = self._job.run(_settled, self._backend, self.network, rows)
        return (layout.head + filled(layout, self._symbols, cells) + layout.foot).rstrip("\n")

    def _rest(self) -> str:
        rest = len(self) - min(_ROWS_DISPLAYED, self._plan.chunk_size)
        return f"\n... and {rest:,} more rows" if rest > 0 else ""

    @cached_property
    def _cells(self) -> Bits:
        chunks = list(self._chunks(np.asarray))
        self._require_settled(sum(count for _, count in chunks))
        return np.vstack([cells for cells, _ in chunks])

    def _pieces(self, format: str) -> Iterator[tuple[str, int]]:
        layout = LAYOUTS[format](self.inputs, self.outputs)
        head = layout.head  # It waits for the first rows, so that a failure prints nothing.
        for lines, unsettled in self._chunks(partial(filled, layout, self._symbols)):
            yield head + lines, unsettled
            head = ""
        yield layout.foot, 0

    def _chunks[Form](self, form: Callable[[Bits], Form]) -> Iterator[tuple[Form, int]]:
        plan, threaded = self._plan, self._backend.reach(self.network).threaded
        work = partial(_chunk, self._backend, portable(self.network), plan, self._symbols, form)
        with self._job.map(work, plan.chunks, portable=True, threaded=threaded) as chunks:
            for number, chunk in enumerate(chunks, 1):
                yield chunk
                self._job.report("rows", min(number * plan.chunk_size, plan.count), plan.count)

    def _require_settled(self, unsettled: int) -> None:
        if unsettled:
            remedy = "; raise --gain, or leave it out to have it derived"
            raise UndecidedError(
                f"on {unsettled:,} of {len(self):,} rows an output, shown as ?, ends between "
                f"0 and 1{remedy * self._backend.is_ideal}"
            )


def _inputs(plan: Rows, symbols: str, number: int) -> Bits:
    """Logic courses write T and F, and begin with the row that is all true."""
    rows = plan.chunk(number)
    return rows ^ np.uint8(1) if symbols == "TF" and plan.is_complete else rows


def _settled(backend: Backend, network: core.Network, rows: Bits) -> Bits:
    return np.hstack([rows, read_levels(backend.settle(network, rows))])


def _chunk[Form](
    backend: Backend,
    network: core.Network,
    plan: Rows,
    symbols: str,
    form: Callable[[Bits], Form],
    number: int,
) -> tuple[Form, int]:
    """One chunk in some form, and the number of its rows with an output between the levels."""
    cells = _settled(backend, network, _inputs(plan, symbols, number))
    return form(cells), int((cells[:, plan.width :] == BETWEEN).any(axis=1).sum())
