"""Running and exporting a model: the Python side of the `models` command."""

from collections.abc import Iterable, Sequence

import numpy as np

from logic2neuron.core import units
from logic2neuron.core.arrays import Floats, Ints
from logic2neuron.core.errors import InputError
from logic2neuron.core.signals import Waveforms
from logic2neuron.export.spice import simulator, text
from logic2neuron.export.spice.options import DeckOptions
from logic2neuron.models import solving
from logic2neuron.models.catalog import ModelLike, load_model
from logic2neuron.models.lowering import lower
from logic2neuron.models.model import Model, Settings, positive
from logic2neuron.models.system import System
from logic2neuron.readers.stimulus import name_finder
from logic2neuron.runtime.files import PathLike, suffix_of, write

DECK_SUFFIXES = (".cir", ".sp", ".spice")
_SAMPLES, _SPICE_STEPS = 1000, 2000
_PRINTED = 8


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
    write(path, text.deck(model.name, lines))


def check_deck_path(path: PathLike) -> None:
    suffix_of(path, DECK_SUFFIXES, "this is written as a SPICE deck, so its name")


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
    from logic2neuron.models.netlist import analysis_lines, state_lines

    nodes = [text.identifier(f"x{i}", name) for i, name in enumerate(system.names)]
    seconds, step = _seconds(model), min(model.step or stop, stop / _SPICE_STEPS)
    lines = state_lines(system, nodes, seconds)
    return [*lines, *analysis_lines(dialect, step * seconds, stop * seconds)], nodes
