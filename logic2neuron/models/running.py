"""Running and exporting a model: the Python side of the `models` command."""

from collections.abc import Iterable, Sequence

import numpy as np

from logic2neuron.core import units
from logic2neuron.core.arrays import Floats, Ints
from logic2neuron.core.errors import InputError
from logic2neuron.core.options import MODEL_ACCURACY
from logic2neuron.core.signals import Waveforms
from logic2neuron.export.spice import simulator, text
from logic2neuron.export.spice.options import SIMULATORS, DeckOptions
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
    accuracy: float = MODEL_ACCURACY,
    deck_timeout: float = DeckOptions.timeout,
) -> Waveforms:
    """The states in `show`, by default all, every `step` of the model's own unit of time.

    Differential equations are integrated and the others iterated, after conversion to `notation`.
    `accuracy` is SciPy's relative tolerance, and `deck_timeout` a simulator's limit in seconds.
    """
    written = load_model(model).with_values(values)
    model = written.in_notation(notation or written.notation, step)
    _check_engine(engine, model.notation, accuracy, deck_timeout)
    system = lower(model)
    stop = _stop(model, system, until)
    kept = _chosen(system, show)
    times = solving.sample_times(stop, model.step or stop / _SAMPLES, len(kept))
    if model.notation != "differential":
        times = times[: int(stop / (model.step or 1) + 1e-6) + 1]
        found = solving.iterate(system, times, kept)
    elif engine == "scipy":
        found = solving.integrate(system, times, kept, accuracy=accuracy)
    else:
        lines, nodes = _circuit(written, system, stop, engine)
        probes, seconds = [nodes[i] for i in kept], times * _seconds(model)
        found = in_spice(lines, probes, seconds, engine, deck_timeout).values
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


def _check_engine(engine: str, notation: str, accuracy: float, deck_timeout: float) -> None:
    if engine not in ("scipy", *SIMULATORS):
        raise InputError(f"unknown engine {engine!r}; choose from scipy, {', '.join(SIMULATORS)}")
    in_circuit, ticks = engine != "scipy", notation != "differential"
    if in_circuit and ticks:
        raise InputError("a circuit has no ticks; add --notation differential")
    if accuracy != MODEL_ACCURACY and (in_circuit or ticks):
        other = f"{engine} does" if in_circuit else "ticks do"
        raise InputError(f"--accuracy is for SciPy's solver, which {other} not use; leave it out")
    if DeckOptions(timeout=deck_timeout) != DeckOptions() and not in_circuit:
        raise InputError("--deck-timeout is for a circuit simulator; add --engine ngspice")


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
    from logic2neuron.models import netlist

    nodes = [text.identifier(f"x{i}", name) for i, name in enumerate(system.names)]
    # Neither a longer run nor sparser samples may lengthen the model's own steps.
    seconds = _seconds(model)
    step = min(model.step or system.until / _SPICE_STEPS, stop / _SPICE_STEPS)
    tolerance = netlist.tolerance_for(system, seconds)
    return [
        *netlist.state_lines(system, nodes, seconds),
        *netlist.breakpoint_lines(system, seconds, stop),
        *netlist.analysis_lines(dialect, step * seconds, stop * seconds, tolerance),
    ], nodes
