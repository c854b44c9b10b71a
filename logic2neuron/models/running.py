"""Running and exporting a model: the Python side of the `models` command."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

import numpy as np

from logic2neuron.core import units
from logic2neuron.core.arrays import Floats, Ints
from logic2neuron.core.errors import InputError, Place
from logic2neuron.core.signals import Waveforms
from logic2neuron.export import plots
from logic2neuron.export.spice import simulator, text
from logic2neuron.export.spice.options import DeckOptions
from logic2neuron.models import solving
from logic2neuron.models.catalog import ModelLike, load_model
from logic2neuron.models.lowering import lower
from logic2neuron.models.model import Model, Settings, positive
from logic2neuron.models.system import System
from logic2neuron.readers.stimulus import name_finder
from logic2neuron.runtime.files import PathLike, replacing, write_text

DECK_SUFFIXES = (".cir", ".sp", ".spice")
_SAMPLES, _SPICE_STEPS = 1000, 2000
_PLOTTED, _PRINTED = 24, 8


def run_model(
    model: ModelLike,
    values: Settings = (),
    *,
    until: float | str | None = None,
    step: float | None = None,
    notation: str | None = None,
    show: Iterable[str] | None = None,
    engine: str = "scipy",
    accuracy: float = solving.ACCURACY,
) -> Waveforms:
    """The states in `show`, by default all, every `step` of the model's own unit of time.

    Differential equations are integrated and the others iterated, after conversion to `notation`.
    """
    model = load_model(model).with_values(values)
    model = model.in_notation(notation or model.notation, step)
    system = lower(model)
    stop = _stop(model, system, until)
    kept = _chosen(system, show)
    if accuracy != solving.ACCURACY and (engine != "scipy" or model.notation != "differential"):
        raise InputError("an accuracy applies only to differential equations that SciPy solves")
    times = solving.sample_times(stop, model.step or stop / _SAMPLES, len(kept))
    if model.notation != "differential":
        if engine != "scipy":
            raise InputError("a circuit has no ticks; add --notation differential")
        times = times[: int(stop / (model.step or 1) + 1e-6) + 1]
        found = solving.iterate(system, times, kept)
    elif engine == "scipy":
        found = solving.integrate(system, times, kept, accuracy=accuracy)
    else:
        lines, nodes = _circuit(model, system, stop, engine)
        found = in_spice(lines, [nodes[i] for i in kept], times * _seconds(model), engine).values
    return Waveforms(tuple(system.names[i] for i in kept), times, found)


def export_model(
    model: ModelLike,
    path: PathLike,
    values: Settings = (),
    *,
    until: float | str | None = None,
    dialect: str = "ngspice",
) -> None:
    """Write the model's differential form as a SPICE deck."""
    check_deck_path(path)
    model = load_model(model).with_values(values).in_notation("differential")
    system = lower(model)
    lines, nodes = _circuit(
        model, system, _stop(model, system, until), DeckOptions(dialect).dialect
    )
    printed = [f"V({nodes[i]})" for i in _spread(len(nodes), _PRINTED)]
    notes = (model.description, model.source, "One volt stands for one unit of a state.")
    lines = [*map(text.comment, filter(None, notes)), *lines, " ".join([".print tran", *printed])]
    write_text(path, text.deck(model.name, lines))


def check_deck_path(path: PathLike) -> None:
    if Path(path).suffix.lower() not in DECK_SUFFIXES:
        message = f"this is written as a SPICE deck, ending in {', '.join(DECK_SUFFIXES)}"
        raise InputError(message, Place(str(path)))


def in_spice(
    lines: Sequence[str],
    nodes: Sequence[str],
    times: Floats,
    engine: str,
    timeout: float = DeckOptions.timeout,
) -> Waveforms:
    """The voltages of `nodes` at `times`, in seconds."""
    columns = [f"V({node})" for node in nodes]
    deck = text.deck("run", [*lines, text.saving(engine, list(dict.fromkeys(columns)))])
    raw = simulator.run(simulator.Deck(deck, columns, float(times[-1])), engine, timeout)
    values = [np.interp(times, raw.times, column) for column in raw.values.T]
    return Waveforms(tuple(nodes), times, np.column_stack(values))


def check_suffix(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", *plots.SUFFIXES):
        raise InputError(f"a run is saved as .csv, {', '.join(plots.SUFFIXES)}", Place(str(path)))
    return suffix


def save_run(run: Waveforms, path: PathLike, time_unit: str = "") -> None:
    """As CSV or as a plot, by suffix. A plot of many signals shows an even selection."""
    if check_suffix(path) == ".csv":
        with replacing(path) as scratch, open(scratch, "w", encoding="utf-8", newline="") as stream:
            write_run(run, stream)
        return
    shown = _spread(len(run.names), _PLOTTED)
    if len(shown) < len(run.names):
        note = "the plot shows %d of the %d states; choose others with --show"
        logging.getLogger(__name__).warning(note, len(shown), len(run.names))
    lanes = Waveforms(tuple(run.names[i] for i in shown), run.times, run.values[:, shown])
    label = f"t ({time_unit})" if time_unit else "t"
    plots.save_lanes(plots.thinned([lanes]), path, time_label=label)


def write_run(run: Waveforms, stream: TextIO) -> None:
    """The language's names start with a letter and hold no comma, so they need no quoting."""
    table, formats = np.column_stack([run.times, run.values]), ["%.7g"] * len(run.names)
    header = ",".join(["t", *run.names])
    np.savetxt(stream, table + 0.0, ["%.12g", *formats], ",", header=header, comments="")


def _stop(model: Model, system: System, until: float | str | None) -> float:
    if isinstance(until, str) and units.is_unit(model.time) and until.strip().endswith("s"):
        until = units.seconds(until) / _seconds(model)
    return system.until if until is None else positive(until, "the length of a run")


def _spread(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def _chosen(system: System, show: Iterable[str] | None) -> Ints:
    if show is None:
        return np.arange(len(system.names))
    find = name_finder(system.names, "a state")
    places = [
        system.places(name) if name in system.spans else [find(name)]
        for name in ([show] if isinstance(show, str) else show)
    ]
    if not places:
        raise InputError("name at least one state to show")
    return np.concatenate(places)


def _seconds(model: Model) -> float:
    """The model's unit of time; a second where its label is not a unit."""
    try:
        return units.seconds(f"1{model.time}") if units.is_unit(model.time) else 1.0
    except InputError:
        return 1.0


def _circuit(
    model: Model, system: System, stop: float, dialect: str
) -> tuple[list[str], list[str]]:
    from logic2neuron.models.netlist import analysis_lines, pacing_lines, state_lines

    nodes = [text.identifier(f"x{i}", name) for i, name in enumerate(system.names)]
    seconds, step = _seconds(model), min(model.step or stop, stop / _SPICE_STEPS)
    lines = state_lines(system, nodes, seconds) + pacing_lines(system, stop, seconds, dialect)
    return [*lines, *analysis_lines(dialect, step * seconds, stop * seconds)], nodes
