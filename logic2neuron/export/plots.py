"""Figures for papers: waveforms in lanes, and the one way in which any figure is saved."""

import logging
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from logic2neuron.core.arrays import Floats
from logic2neuron.core.errors import InputError, printable
from logic2neuron.core.signals import Waveforms, joined
from logic2neuron.core.units import fitting_unit
from logic2neuron.runtime.files import PathLike, suffix_of, writing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg", ".pdf")
MOST_LANES = 200
# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, VERMILION, GREEN, ORANGE, GREY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#555555"

_STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "savefig.dpi": 200,
    "svg.hashsalt": "logic2neuron",  # With no date either, the same figure gives the same file.
    "text.parse_math": False,  # Names are text, even with dollar signs in them.
    "text.usetex": False,
}
_NO_DATE = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
_LANE_HEIGHT = 0.72
_COLUMNS = 5000
_LONGEST_LABEL = 32


def plot_suffix(path: PathLike) -> str:
    """Callers may ask early, to hear of a wrong suffix before a long run and not after it."""
    return suffix_of(path, SUFFIXES, "a plot's name")


@contextmanager
def figure_file(path: PathLike, width: float = 6.5, height: float = 3.6) -> Iterator[Figure]:
    """Yield a figure in the house style, sized in inches, and save it when the block ends."""
    suffix = plot_suffix(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(_STYLE), warnings.catch_warnings(record=True) as caught:
        figure = Figure((width, height), layout="constrained")
        yield figure
        _label_log_axes(figure)
        with writing(path) as stream:
            figure.savefig(stream, format=suffix[1:], metadata=_NO_DATE.get(suffix))
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        logging.getLogger(__name__).warning(printable(message))


def _label_log_axes(figure: Figure) -> None:
    """Matplotlib writes powers of ten as math, which the house style would show unparsed."""
    from matplotlib.ticker import LogFormatter

    class Plain(LogFormatter):
        def __call__(self, x: float, pos: int | None = None) -> str:
            return super().__call__(x, pos) and f"{x:g}"

    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if axis.get_scale() in ("log", "symlog"):
            axis.set_major_formatter(Plain())
            axis.set_minor_formatter(Plain())


def save_lanes(
    waveforms: Waveforms,
    path: PathLike,
    *,
    tau: float | None = None,
    time_label: str | None = None,
    inputs: Sequence[str] = (),
    overlay: Waveforms | None = None,
    legend: tuple[str, str] = ("equations", "simulator"),
) -> None:
    """Plot one lane for each signal, with `inputs` in grey and `overlay` dashed on top.

    Times are shown in units of tau, in seconds if `tau` is given, or as they are under a
    `time_label`. A signal that leaves [0, 1] is fitted to its lane, beside its range.
    """
    count = len(waveforms.names)
    check_lanes(count)
    scale, label = 1.0, time_label or "time (τ)"
    if tau is not None:
        unit, size = fitting_unit(float(waveforms.times[-1]) * tau / 10)
        scale, label = tau / size, f"time ({unit.replace('u', 'µ')})"
    pitch = float(np.clip(8 / count, 0.17, 0.55))
    with figure_file(path, height=0.6 + pitch * count + 0.25 * (overlay is not None)) as figure:
        axes = figure.add_subplot()
        for lane, name in enumerate(waveforms.names):
            colour = GREY if name in inputs else BLUE
            _draw_lane(axes, waveforms, overlay, lane, scale, colour, 1.2 if count < 20 else 0.8)
        _frame_lanes(axes, waveforms.names, label)
        axes.set_xlim(waveforms.times[0] * scale, waveforms.times[-1] * scale or 1)
        if overlay is not None:
            handles = [*axes.plot([], color=BLUE), *axes.plot([], "--", color=VERMILION)]
            figure.legend(handles, legend, loc="outside upper right", ncols=2)


def check_lanes(count: int) -> None:
    if not 0 < count <= MOST_LANES:
        raise InputError(
            f"a plot holds 1 to {MOST_LANES} signals, not {count:,}; choose some with --show"
        )


def thinned(pieces: Iterable[Waveforms]) -> Waveforms:
    """The pieces joined, with no more samples than a page can show and every extreme kept."""
    kept: list[Waveforms] = []
    for piece in pieces:
        kept.append(piece)
        if sum(len(part.times) for part in kept) > 8 * _COLUMNS:
            kept = [_envelope(joined(kept))]
    return joined(kept)


def _envelope(waveforms: Waveforms) -> Waveforms:
    """The first, least, greatest and last value in each column of the page."""
    times, values = waveforms.times, waveforms.values
    # Columns a power of two wide nest, so that thinning again moves nothing further.
    width = 2 ** np.ceil(np.log2((times[-1] - times[0]) / _COLUMNS))
    firsts = np.flatnonzero(np.diff(np.floor(times / width), prepend=-np.inf))
    lasts = np.append(firsts[1:], len(times)) - 1
    extremes = (extreme.reduceat(values, firsts) for extreme in (np.minimum, np.maximum))
    corners = np.stack([values[firsts], *extremes, values[lasts]], axis=1)
    moments = times[np.stack([firsts, firsts, lasts, lasts], axis=1)].ravel()
    return Waveforms(waveforms.names, moments, corners.reshape(len(moments), -1))


def _draw_lane(
    axes: Axes,
    waveforms: Waveforms,
    overlay: Waveforms | None,
    lane: int,
    scale: float,
    colour: str,
    width: float,
) -> None:
    values, name, base = waveforms.values[:, lane], waveforms.names[lane], -float(lane)
    low, high = float(values.min()), float(values.max())
    if low > -0.1 and high < 1.1:
        low, high = 0.0, 1.0
    else:
        side = axes.get_yaxis_transform()
        limits = f"{low:.3g} to {high:.3g}"
        axes.text(1.01, base + _LANE_HEIGHT / 2, limits, transform=side, va="center", size=7)

    def placed(levels: Floats) -> Floats:
        return base + _LANE_HEIGHT * (levels - low) / (high - low or 1)

    jumps = bool(((values == 0) | (values == 1)).all())
    times, heights = waveforms.times * scale, placed(values)
    axes.axhspan(base, base + _LANE_HEIGHT, color="#F3F3F3", linewidth=0, zorder=0)
    axes.fill_between(
        times, base, heights, step="post" if jumps else None, color=colour, alpha=0.16, linewidth=0
    )
    style = "steps-post" if jumps else "default"
    axes.plot(times, heights, color=colour, linewidth=width, drawstyle=style)
    if overlay is not None and name in overlay.names:
        axes.plot(overlay.times * scale, placed(overlay[name]), "--", color=VERMILION, lw=width)


def _frame_lanes(axes: Axes, names: Sequence[str], time_label: str) -> None:
    labels = [printable(n if len(n) <= _LONGEST_LABEL else f"{n[:15]}…{n[-16:]}") for n in names]
    axes.set_yticks(_LANE_HEIGHT / 2 - np.arange(len(names)), labels)
    axes.tick_params(axis="y", length=0, labelsize=9 if len(names) < 20 else 7.5)
    axes.set_ylim(0.8 - len(names), _LANE_HEIGHT + 0.1)
    axes.spines["left"].set_visible(False)
    axes.set_xlabel(time_label)
    axes.grid(axis="x", color="#DDDDDD", linewidth=0.4)
    axes.set_axisbelow(True)
