"""Spikes in sampled membrane potentials, the logical values that they stand for, and rasters."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logic2neuron.core.arrays import Floats
from logic2neuron.core.errors import printable
from logic2neuron.core.signals import Waveforms
from logic2neuron.export import plots
from logic2neuron.runtime.files import PathLike

SPIKE_LEVEL = -10.0  # mV
SAMPLE_STEP = 0.1  # ms
ACCURACY = 1e-4
UNCLEAR = 0.5
_MOST_LABELLED_ROWS = 64


def spike_times(times: Floats, potential: Floats) -> Floats:
    """When `potential` rises through SPIKE_LEVEL."""
    before = np.flatnonzero((potential[:-1] < SPIKE_LEVEL) & (potential[1:] >= SPIKE_LEVEL))
    share = (SPIKE_LEVEL - potential[before]) / (potential[before + 1] - potential[before])
    found: Floats = times[before] + share * (times[before + 1] - times[before])
    return found


class Window(NamedTuple):
    start: float
    end: float

    def gaps(self, spikes: Floats) -> Floats:
        """The stretches without a spike, those at both ends included."""
        first, last = spikes.searchsorted(self)
        return np.diff(spikes[first:last], prepend=self.start, append=self.end)

    def level(self, spikes: Floats, longest_gap: float) -> float:
        """0 for silence, 1 for firing throughout, and UNCLEAR for anything else."""
        gaps = self.gaps(spikes)
        if self.end - self.start < 2 * longest_gap:
            return UNCLEAR
        return 0.0 if len(gaps) == 1 else 1.0 if gaps.max() <= longest_gap else UNCLEAR


@dataclass(frozen=True, eq=False)
class SpikingRun:
    """Membrane potentials in mV over ms, with the window in which each row is read."""

    potentials: Waveforms
    windows: tuple[Window, ...]
    longest_gap: float
    inputs: tuple[str, ...] = ()

    @cached_property
    def spikes(self) -> dict[str, Floats]:
        run = self.potentials
        return {name: spike_times(run.times, run[name]) for name in run.names}

    @cached_property
    def levels(self) -> Floats:
        """The truth table, rows x signals, as the spikes tell it."""
        trains = self.spikes.values()
        return np.array([[w.level(s, self.longest_gap) for s in trains] for w in self.windows])

    def save_raster(self, path: PathLike, overlay: SpikingRun | None = None) -> None:
        """A tick for each spike, under the value that was read in each shaded window."""
        names, rows = self.potentials.names, len(self.windows)
        plots.check_lanes(len(names))
        width = float(np.clip(0.5 * rows, 6.5, 20))
        with plots.figure_file(path, width, 0.7 + 0.4 * len(names)) as figure:
            axes = figure.add_subplot()
            for lane, name in enumerate(names):
                colour = plots.GREY if name in self.inputs else plots.BLUE
                axes.vlines(self.spikes[name], lane, lane + 0.45, colour, linewidth=0.7)
                if overlay is not None:
                    ticks = overlay.spikes[name]
                    axes.vlines(ticks, lane + 0.3, lane + 0.55, plots.VERMILION, linewidth=0.7)
            for window, levels in zip(self.windows, self.levels, strict=True):
                axes.axvspan(*window, color="#EEEEEE", linewidth=0, zorder=0)
                for lane, level in enumerate(levels if rows <= _MOST_LABELLED_ROWS else ()):
                    label = "?" if level == UNCLEAR else f"{level:.0f}"
                    axes.text(sum(window) / 2, lane - 0.04, label, ha="center", size=8)
            axes.set_yticks(np.arange(len(names)) + 0.2, [printable(n[:32]) for n in names])
            axes.tick_params(axis="y", length=0)
            axes.spines["left"].set_visible(False)
            axes.set(xlabel="time (ms)", xlim=(0, self.potentials.times[-1]))
            axes.set_ylim(len(names) - 0.3, -0.45)
