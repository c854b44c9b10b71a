"""A neuron as the line or the plane that parts the rows on which it fires from the others."""

from itertools import combinations, product
from typing import TYPE_CHECKING, cast

import numpy as np

from logic2neuron.core.arrays import Flags, Floats
from logic2neuron.core.errors import InputError, counted, printable
from logic2neuron.core.network import Network, Neuron
from logic2neuron.export.plots import BLUE, GREY, VERMILION, figure_file
from logic2neuron.runtime.files import PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PADDING = 0.3  # around the square
_LONGEST_NAME = 16
_NAMES_LISTED = 8


def save_boundary(network: Network, name: str, path: PathLike) -> None:
    """Draw the neuron of that name, or the one that drives the output of that name."""
    place = _find(network, name)
    neuron, point = network.neurons[place], float(network.switch_points[place])
    weights = np.array(neuron.weights)
    names = [_short(network.signals[source]) for source in neuron.sources]
    corners = _corners(len(weights))
    with figure_file(path, 4.2, 4.2) as figure:
        draw = _draw_line if len(weights) == 2 else _draw_plane
        axes = draw(figure, weights, point)
        axes.set(**{f"{axis}label": label for axis, label in zip("xyz", names, strict=False)})
        axes.set(**{f"{axis}ticks": [0, 1] for axis in "xyz"[: len(names)]})
        for one, other in _edges(corners):
            axes.plot(*np.column_stack([one, other]), color=GREY, linewidth=0.5)
        _mark(axes, corners, corners @ weights > point)
        figure.suptitle(f"{_short(name)} switches at {_equation(neuron, names, point)}")
        figure.legend(loc="outside lower center", ncols=2)


def _find(network: Network, name: str) -> int:
    outputs = zip(network.outputs, network.output_signals - len(network.inputs), strict=True)
    places = {output: int(place) for output, place in outputs if place >= 0}
    places |= {own: place for place, own in enumerate(network.names)}
    if name not in places:
        listed = ", ".join(map(repr, network.names[:_NAMES_LISTED])) or "none"
        more = ", ..." * (len(network.names) > _NAMES_LISTED)
        raise InputError(f"there is no neuron {name!r}; the network has {listed}{more}")
    neuron = network.neurons[places[name]]
    if len(neuron.sources) not in (2, 3):
        raise InputError(
            f"a line or a plane shows a neuron of 2 or 3 inputs, and {name!r} has "
            f"{counted(len(neuron.sources), 'input')}"
        )
    if neuron.product:
        raise InputError(
            f"{name!r} multiplies its inputs, so its boundary is curved; use --style threshold"
        )
    return places[name]


def _draw_line(figure: Figure, weights: Floats, point: float) -> Axes:
    axes, ends = figure.add_subplot(aspect="equal"), (-_PADDING, 1 + _PADDING)
    frame = _corners(2) * (1 + 2 * _PADDING) - _PADDING
    line = _section(frame, weights, point)
    firing = np.vstack([line, frame[frame @ weights > point]])
    if len(firing):
        axes.fill(*_in_turn(firing).T, color=BLUE, alpha=0.12, linewidth=0)
    axes.plot(*line.T, color=VERMILION)
    axes.set(xlim=ends, ylim=ends)
    return axes


def _draw_plane(figure: Figure, weights: Floats, point: float) -> Axes:
    from mpl_toolkits.mplot3d.art3d import Poly3DCollection

    axes = figure.add_subplot(projection="3d", computed_zorder=False)
    outline = _section(_corners(3), weights, point)
    if len(outline):
        plane = Poly3DCollection(
            [_in_turn(outline)], facecolor=(VERMILION, 0.25), edgecolor=VERMILION
        )
        axes.add_collection3d(plane)
    axes.view_init(*_viewpoint(weights))
    axes.set(xlim=(0, 1), ylim=(0, 1), zlim=(0, 1))
    axes.set_box_aspect((1, 1, 1), zoom=0.88)
    axes.grid(visible=False)
    for axis in axes.xaxis, axes.yaxis, axes.zaxis:
        axis.pane.set_visible(False)
    return cast("Axes", axes)


def _viewpoint(weights: Floats) -> tuple[float, float]:
    """An elevation and an azimuth that graze the plane, so that its two sides show apart."""
    elevation, azimuths = 16.0, np.array([-70.0, -60, -30, -20, 20, 30, 60, 70])
    up, around = np.radians(elevation), np.radians(azimuths)
    sights = np.cos(up) * (weights[0] * np.cos(around) + weights[1] * np.sin(around))
    facing = np.abs(sights + weights[2] * np.sin(up)) / (np.linalg.norm(weights) or 1)
    return elevation, float(azimuths[np.abs(facing - 0.15).argmin()])


def _mark(axes: Axes, corners: Floats, fires: Flags) -> None:
    for label, rows, fill in ("fires", fires, BLUE), ("silent", ~fires, "white"):
        axes.plot(*corners[rows].T, "o", color=BLUE, mfc=fill, ms=9, zorder=5, label=label)


def _corners(dimensions: int) -> Floats:
    return np.array(list(product((0.0, 1.0), repeat=dimensions)))


def _edges(corners: Floats) -> list[tuple[Floats, Floats]]:
    return [(one, other) for one, other in combinations(corners, 2) if (one != other).sum() == 1]


def _section(corners: Floats, weights: Floats, point: float) -> Floats:
    """Where the drive passes `point` on the edges of a box."""
    found = []
    for one, other in _edges(corners):
        here, there = one @ weights - point, other @ weights - point
        if (here > 0) != (there > 0):
            found.append(one + (other - one) * here / (here - there))
    return np.array(found).reshape(-1, len(weights))


def _in_turn(points: Floats) -> Floats:
    """The corners of a flat convex polygon, in order around it."""
    spokes = points - points.mean(axis=0)
    across, along = np.linalg.svd(spokes)[2][:2] @ spokes.T
    return np.asarray(points[np.arctan2(across, along).argsort()])


def _equation(neuron: Neuron, names: list[str], point: float) -> str:
    terms = (
        f"{'−' if weight < 0 else '+'} {f'{abs(weight):g} ' * (abs(weight) != 1)}{name}"
        for weight, name in zip(neuron.weights, names, strict=True)
    )
    sign, _, rest = " ".join(terms).partition(" ")
    return f"{sign.strip('+')}{rest} = " + f"{point:g}".replace("-", "−")


def _short(name: str) -> str:
    return printable(name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…")
