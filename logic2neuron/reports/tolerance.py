"""A tolerance study as text, as plain values and as a plot."""

from dataclasses import asdict
from math import floor, log10

import numpy as np

from logic2neuron.analysis import tolerance
from logic2neuron.analysis.tolerance import CONFIDENCE, Yield
from logic2neuron.analysis.tolerance.bound import Bound
from logic2neuron.core.errors import InputError, printable
from logic2neuron.export.plots import BLUE, GREEN, figure_file
from logic2neuron.reports.base import Json, Report, picture
from logic2neuron.runtime.files import PathLike

_AXIS = {"uniform": "half-width of uniform errors", "normal": "standard deviation of normal errors"}


class Study(Report, tolerance.Study):
    """What `tolerance` finds. `proved.error` is the relative error that is proved harmless.

    Each of `yields` has a `spread`, and the `share` of devices that were right at it, with the
    ends `low` and `high` of its 95% confidence interval.
    """

    def as_dict(self) -> Json:
        """Plain values, ready for JSON."""
        return {
            "proved": asdict(self.proved),
            "bound_applies": self.bound_applies,
            "method": self.method,
            "confidence": CONFIDENCE,
            "yields": [{**asdict(point), "yield": point.share} for point in self.yields],
        }

    def save_plot(self, path: PathLike) -> None:
        """Plot yield against spread to a .png, .svg or .pdf file."""
        if not self.yields:
            raise InputError("there are no yields to plot; ask for at least one sample")
        points = [(point.spread, point.share, point.low, point.high) for point in self.yields]
        spreads, shares, lows, highs = 100 * np.array(points).T
        proved, samples = self.proved.error, self.yields[0].samples
        with figure_file(path, width=5, height=3.3) as figure:
            axes = figure.add_subplot()
            bound = f"proved: every error under {_percent_below(proved)}"
            if proved and self.bound_applies:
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
            axes.set(xlabel=f"spread: {_AXIS[self.distribution]} (%)", ylabel="yield (%)")
            axes.grid(color="#DDDDDD", linewidth=0.4)
            axes.set_axisbelow(True)
            figure.legend(loc="outside upper center", ncols=2)

    def __str__(self) -> str:
        lines, interval = _bound_lines(self.proved), f"{CONFIDENCE:.0%} interval"
        if self.yields:
            lines += [
                "",
                f"Monte Carlo: {self.method}",
                f"{'spread':>7}  {'passed':>13}  {'yield':>6}  {interval:>15}  slowest",
                *map(_yield_line, self.yields),
            ]
            if not self.bound_applies:
                lines.append("The proof covers no normal errors, deadlines, transistors or spikes.")
        return "\n".join(map(printable, lines))

    def _picture(self) -> str:
        return picture(self.save_plot, "Yield against spread") if self.yields else ""


def _percent_below(share: float) -> str:
    """Four digits, rounded down, since a bound that is rounded up is no longer proved."""
    if share <= 0:
        return "0%"
    scale = 10 ** (3 - floor(log10(100 * share)))
    return f"{floor(100 * share * scale) / scale:g}%"


def _bound_lines(bound: Bound) -> list[str]:
    if bound.neuron is None:
        return ["proved   no neurons, so there is nothing to err"]
    claim = f"any error under {_percent_below(bound.error)} in all weights and thresholds at once"
    lines = [
        f"proved   {claim if bound.error else 'nothing: the gain leaves no room for error'}",
        f"weakest  {bound.neuron}" + (f", when {_pairs(bound.pattern)}" if bound.pattern else ""),
    ]
    if bound.row:
        lines.append(f"row      {_pairs(bound.row)}")
    elif bound.unreachable:
        lines.append("row      none brings that about, so the true tolerance may be higher")
    return lines


def _pairs(values: dict[str, int]) -> str:
    return " ".join(f"{name}={value}" for name, value in values.items())


def _yield_line(point: Yield) -> str:
    slowest = "-" if point.slowest is None else f"{point.slowest:.2f} tau"
    return (
        f"{100 * point.spread:>6g}%  {f'{point.passed}/{point.samples}':>13}  {point.share:>6.1%}  "
        f"{point.low:>6.1%} - {point.high:>6.1%}  {slowest}"
    )
