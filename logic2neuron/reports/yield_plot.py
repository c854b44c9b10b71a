"""Yield against spread, as a figure."""

import numpy as np

from logic2neuron.analysis.tolerance import CONFIDENCE, Study
from logic2neuron.core.errors import InputError
from logic2neuron.export.plots import BLUE, GREEN, figure_file
from logic2neuron.reports.tolerance import percent_below
from logic2neuron.runtime.files import PathLike

_AXIS = {"uniform": "half-width of uniform errors", "normal": "standard deviation of normal errors"}


def write_plot(study: Study, path: PathLike) -> None:
    if not study.yields:
        raise InputError("there are no yields to plot; ask for at least one sample")
    points = [(point.spread, point.share, point.low, point.high) for point in study.yields]
    spreads, shares, lows, highs = 100 * np.array(points).T
    proved, samples = study.proved.error, study.yields[0].samples
    with figure_file(path, width=5, height=3.3) as figure:
        axes = figure.add_subplot()
        bound = f"proved: every error under {percent_below(proved)}"
        if proved and study.bound_applies:
            axes.axvspan(0, 100 * proved, color=GREEN, alpha=0.14, linewidth=0, label=bound)
        axes.errorbar(
            spreads,
            shares,
            (shares - lows, highs - shares),
            color=BLUE,
            marker="o",
            markersize=3.5,
            capsize=2.5,
            elinewidth=0.8,
            label=f"{samples:,} devices, {CONFIDENCE:.0%} interval",
        )
        axes.set_xlim(0, 1.05 * spreads[-1] or 1)
        axes.set_ylim(-2, 103)
        axes.set(xlabel=f"spread: {_AXIS[study.distribution]} (%)", ylabel="yield (%)")
        axes.grid(color="#DDDDDD", linewidth=0.4)
        axes.set_axisbelow(True)
        figure.legend(loc="outside upper center", ncols=2)
