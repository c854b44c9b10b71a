"""The model library's list, a model's text, and a run of a model."""

import logging
from dataclasses import dataclass
from typing import TYPE_CHECKING, TextIO

import numpy as np

from logic2neuron.core.errors import counted
from logic2neuron.core.signals import Waveforms
from logic2neuron.export import plots
from logic2neuron.models.catalog import Entry
from logic2neuron.reports.base import Report, picture
from logic2neuron.reports.frames import data_frame
from logic2neuron.runtime.files import PathLike, suffix_of, writing_text

if TYPE_CHECKING:
    from pandas import DataFrame

_MOST_PLOTTED = 24
_log = logging.getLogger(__name__)


class Catalog(Report, list[Entry]):
    """A list of entries, each with a `name`, `kind`, `description`, `tags` and `source`."""

    def write(self, stream: TextIO, saved: bool = False) -> None:
        if self:
            print(self, file=stream)
        else:
            _log.info("no model or motif mentions all of these words")

    def __str__(self) -> str:
        width = max((len(entry.name) for entry in self), default=0)
        return "\n".join(
            f"{entry.name:<{width}}  {entry.kind}  {entry.description}"
            + f" [{', '.join(entry.tags)}]" * bool(entry.tags)
            for entry in self
        )


@dataclass(frozen=True, repr=False)
class ModelText(Report):
    """The `text` of a model or a motif, as a file would hold it."""

    text: str

    def __str__(self) -> str:
        return self.text.removesuffix("\n")


class ModelRun(Report, Waveforms):
    """A model's states over time. `run["V"]` is the state V at each of `times`.

    `values` is samples x states, in the order of `names`, and `unit` is the model's unit of time.
    """

    unit: str

    def to_pandas(self) -> DataFrame:
        """A column for each state, indexed by time."""
        return data_frame(self.values, self.names, self.times)

    def save(self, path: PathLike) -> None:
        """Write a .csv file, or plot to .png, .svg or .pdf. A plot shows up to 24 states."""
        if check_suffix(path) == ".csv":
            with writing_text(path) as stream:
                self.write(stream)
            return
        count = len(self.names)
        shown = np.linspace(0, count - 1, min(count, _MOST_PLOTTED)).round().astype(np.int64)
        if len(shown) < count:
            note = "the plot shows %d of the %d states; choose others with --show"
            _log.warning(note, len(shown), count)
        lanes = Waveforms(tuple(self.names[i] for i in shown), self.times, self.values[:, shown])
        label = f"t ({self.unit})" if self.unit else "t"
        plots.save_lanes(plots.thinned([lanes]), path, time_label=label)

    def write(self, stream: TextIO, saved: bool = False) -> None:
        if saved:
            return
        table, formats = np.column_stack([self.times, self.values]), ["%.7g"] * len(self.names)
        # The language's names start with a letter and hold no comma, so they need no quoting.
        header = ",".join(["t", *self.names])
        np.savetxt(stream, table + 0.0, ["%.12g", *formats], ",", header=header, comments="")

    def __str__(self) -> str:
        size = f"{counted(len(self.times), 'sample')} of {counted(len(self.names), 'state')}"
        return f"{size}, up to t = {self.times[-1]:g} {self.unit}".rstrip()

    def _picture(self) -> str:
        return picture(self.save, "The states over time")


def check_suffix(path: PathLike) -> str:
    return suffix_of(path, (".csv", *plots.SUFFIXES), "the file of a run")
