"""Signals over time, from any back end, as arrays, files and plots."""

import logging
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, TextIO

from logic2neuron.backends.protocol import Trace
from logic2neuron.core.arrays import Floats
from logic2neuron.core.errors import InputError, counted, printable
from logic2neuron.core.signals import Waveforms, beside
from logic2neuron.core.units import format_time
from logic2neuron.export import plots, waveforms
from logic2neuron.network import Network
from logic2neuron.reports.base import Report, picture
from logic2neuron.reports.frames import data_frame
from logic2neuron.runtime.files import PathLike

if TYPE_CHECKING:
    from pandas import DataFrame

    from logic2neuron.models.spikes import SpikingRun

_MOST_LISTED = 16


class Recording(Report):
    """What `simulate` records. `recording["y"]` is the level of the signal y at each of `times`.

    Samples are worked out when they are first asked for. Iterating yields a long run in pieces of
    bounded size. A simulator's signals follow ours, under names such as "y (ngspice)".
    """

    def __init__(
        self,
        network: Network,
        trace: Trace,
        until: float,
        tau: float | None,
        overlay: Trace | None = None,
        simulator: str = "",
    ) -> None:
        self.network, self.until, self.tau = network, until, tau
        self._trace, self._overlay, self._simulator = trace, overlay, simulator

    @property
    def names(self) -> tuple[str, ...]:
        """The signals, in the order of the columns of `values`."""
        added = self._overlay.names if self._overlay else ()
        return (*self._trace.names, *(f"{name} ({self._simulator})" for name in added))

    @property
    def times(self) -> Floats:
        """When each sample was taken: in units of tau, or in ms for spiking neurons."""
        return self._whole.times

    @property
    def values(self) -> Floats:
        """Samples x signals: levels from 0 to 1, or membrane potentials in mV."""
        return self._whole.values

    @property
    def spikes(self) -> dict[str, Floats]:
        """For spiking neurons, the times of each signal's spikes."""
        return self._spiking.spikes

    @property
    def levels(self) -> Floats:
        """For spiking neurons, rows x signals: the truth table as the spikes tell it."""
        return self._spiking.levels

    def __getitem__(self, name: str) -> Floats:
        if name not in self.names:
            raise InputError(f"{name!r} was not recorded; ask for it with show=, or show='all'")
        return self._whole[name]

    def __iter__(self) -> Iterator[Waveforms]:
        return map(self._with_overlay, self._trace.pieces)

    def to_pandas(self) -> DataFrame:
        """A column for each signal, indexed by time."""
        return data_frame(self.values, self.names, self.times)

    def save(self, path: PathLike) -> None:
        """Write a .csv or .vcd file, or plot to .png, .svg or .pdf. Spikes plot as a raster."""
        trace, overlay = self._trace, self._overlay
        if waveforms.check_suffix(path) not in plots.SUFFIXES:
            waveforms.save_waveforms(self, path, tau=self.tau)
        elif trace.spiking:
            trace.spiking.save_raster(path, overlay.spiking if overlay else None)
        else:
            plots.check_lanes(len(trace.names))
            plots.save_lanes(
                plots.thinned(trace.pieces),
                path,
                tau=self.tau,
                inputs=trace.inputs,
                overlay=overlay.whole() if overlay else None,
                legend=("equations", self._simulator),
            )

    def write(self, stream: TextIO, saved: bool = False) -> None:
        if not saved:
            waveforms.write_csv(self, stream, self.tau)
        if remark := self._trace.remark(self.tau):
            logging.getLogger(__name__).info(remark)

    def __str__(self) -> str:
        names = ", ".join(self.names[:_MOST_LISTED]) + ", ..." * (len(self.names) > _MOST_LISTED)
        length = format_time(self.until, self.tau)
        return printable(f"{counted(len(self.names), 'signal')} over {length}: {names}")

    def _picture(self) -> str:
        fits = 0 < len(self._trace.names) <= plots.MOST_LANES
        return picture(self.save, "Waveforms") if fits else ""

    @cached_property
    def _whole(self) -> Waveforms:
        return self._with_overlay(self._trace.whole())

    @property
    def _spiking(self) -> SpikingRun:
        if self._trace.spiking is None:
            raise InputError("only spiking neurons have spikes; add neuron='hodgkin-huxley'")
        return self._trace.spiking

    def _with_overlay(self, piece: Waveforms) -> Waveforms:
        return beside(piece, self._overlay.whole(), self._simulator) if self._overlay else piece
