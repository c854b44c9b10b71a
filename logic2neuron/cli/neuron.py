"""`--neuron`: `verify`, `simulate` and `export` on biophysical neurons."""

import sys
from collections.abc import Callable
from dataclasses import asdict, fields, replace
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from logic2neuron.cli.source import Command, Source, protect
from logic2neuron.cli.stimulus import StimulusOptions
from logic2neuron.core.errors import InputError
from logic2neuron.core.options import CompileOptions
from logic2neuron.export.spice.options import DeckOptions

if TYPE_CHECKING:
    from logic2neuron.core.signals import Stimulus
    from logic2neuron.models.model import Model
    from logic2neuron.models.population import Population
    from logic2neuron.verification.verdicts import Verdict

_ALWAYS = {"neuron", "source", "format", "textbook", "outputs"}
_ALWAYS |= {field.name for field in fields(CompileOptions)}
_STIMULUS = {field.name for field in fields(StimulusOptions)}
_VERIFY = {"against", "against_from", "match", "engines", "rows", "seed", "as_json", "raster"}

neuron_option = click.option(
    "--neuron",
    metavar="MODEL",
    help="Build each unit from a spiking model: hodgkin-huxley, hodgkin-huxley-dendrite or a file.",
)
raster_option = click.option(
    "--raster", type=click.Path(path_type=Path), help="With --neuron: plot the rows' spikes."
)


def _loaded(neuron: str, understood: set[str], *written: Path | None) -> Model:
    """The model, once no option has been typed that spikes would ignore."""
    from logic2neuron.models.catalog import load_model

    context = click.get_current_context()
    for option in context.command.params:
        is_typed = context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE
        if is_typed and option.name not in understood | _ALWAYS:
            raise InputError(f"{option.opts[-1]} does not apply with --neuron; leave it out")
    model = load_model(neuron)
    for file in model.files:
        protect(file, *written)
    return model


def verifier(source: Source, neuron: str | None, raster: Path | None) -> Callable[..., Verdict]:
    """`verify`, or with a neuron its like for spikes, which takes the same arguments."""
    if neuron is None:
        from logic2neuron.verification.verify import verify

        if raster:
            raise InputError("only spikes make a raster; add --neuron hodgkin-huxley")
        return verify
    from logic2neuron.models.spiking import verify_spiking

    source.protect(raster)
    protect(click.get_current_context().params["against"] or source.argument, raster)
    model = _loaded(neuron, _VERIFY | {"deck_timeout"}, raster)

    def on_spikes(logic: object, **options: Any) -> Verdict:
        taken = _ALWAYS | _VERIFY | {"deck", "progress"}
        kept = {name: value for name, value in options.items() if name in taken}
        return verify_spiking(logic, model, raster=raster, **kept)

    return on_spikes


def _prepared(
    source: Source, neuron: str, typed: StimulusOptions, understood: set[str], *written: Path
) -> tuple[Population, Stimulus]:
    from logic2neuron.models.population import MILLISECOND
    from logic2neuron.models.spiking import populate

    source.protect(*written)
    typed.protect(*written)
    model = _loaded(neuron, understood | _STIMULUS, *written)
    population = populate(source.logic, model, **asdict(source.options))
    held = replace(typed, hold=typed.hold or f"{population.hold}ms")
    return population, held.build(population.network, MILLISECOND)


def _simulate(
    neuron: str,
    source: Source,
    files: tuple[Path, ...],
    stimulus: StimulusOptions,
    show: str | None,
    engine: str | None,
    deck: DeckOptions,
    **_: Any,
) -> None:
    from logic2neuron.dynamics.pieces import beside
    from logic2neuron.dynamics.simulation import signal_numbers
    from logic2neuron.export import plots, waveforms
    from logic2neuron.models.population import MILLISECOND
    from logic2neuron.models.spiking import simulate_spiking

    drawn = [file for file in files if waveforms.check_suffix(file) in plots.SUFFIXES]
    understood = {"files", "show", "engine", "deck_timeout"}
    population, course = _prepared(source, neuron, stimulus, understood, *files)
    named = [name.strip() for name in show.split(",")] if show else None
    signals = list(signal_numbers(population.network)) if show == "all" else named
    simulate = partial(simulate_spiking, population, stimulus=course, signals=signals)
    spice = simulate(engine=engine, timeout=deck.timeout) if engine else None
    run = simulate()
    columns = beside(run.potentials, spice.potentials, str(engine)) if spice else run.potentials
    if not files:
        waveforms.write_csv([columns], sys.stdout, MILLISECOND)
    for file in files:
        if file in drawn:
            run.save_raster(file, spice)
        else:
            waveforms.save_waveforms(columns, file, tau=MILLISECOND)


def _export(
    neuron: str,
    source: Source,
    output: Path,
    stimulus: StimulusOptions,
    deck: DeckOptions,
    **_: Any,
) -> None:
    from logic2neuron.models.running import check_deck_path
    from logic2neuron.models.spiking import export_spiking

    check_deck_path(output)
    population, course = _prepared(source, neuron, stimulus, {"output", "dialect"}, output)
    export_spiking(population, output, stimulus=course, dialect=deck.dialect)


def _diverting(on_spikes: Command) -> Callable[[Command], Command]:
    """A decorator, to stand last, that adds --neuron and then calls `on_spikes` instead."""

    def decorate(command: Command) -> Command:
        @neuron_option
        @wraps(command)
        def chosen(neuron: str | None, **rest: Any) -> Any:
            return command(**rest) if neuron is None else on_spikes(neuron, **rest)

        return chosen

    return decorate


simulating_spikes = _diverting(_simulate)
exporting_spikes = _diverting(_export)
