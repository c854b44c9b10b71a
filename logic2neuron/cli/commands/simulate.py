"""`logic2neuron simulate`: waveforms under inputs that change."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from logic2neuron.cli.deck import deck_options, for_deck
from logic2neuron.cli.neuron import simulating_spikes
from logic2neuron.cli.source import Source, activation_options, protect, with_source
from logic2neuron.cli.stimulus import StimulusOptions, stimulus_options
from logic2neuron.core.errors import InputError
from logic2neuron.core.options import MODES
from logic2neuron.core.units import format_time, in_taus
from logic2neuron.export.spice.options import SIMULATORS, DeckOptions

if TYPE_CHECKING:
    from logic2neuron.core.signals import Waveforms
    from logic2neuron.dynamics.simulation import Simulation


@click.command("simulate")
@with_source
@click.option(
    "-o",
    "--output",
    "files",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A .csv, .vcd, .png, .svg or .pdf file; may be repeated. By default, CSV on stdout.",
)
@stimulus_options
@activation_options
@click.option("--show", metavar="A,B|all", help="The signals; by default inputs and outputs.")
@click.option("--step", metavar="TIME", help="The time between samples; by default tau/20.")
@click.option("--dt", metavar="TIME", help="Run the difference equation with L = dt/tau.")
@click.option(
    "--accuracy", default=1e-4, show_default=True, help="The error allowed to numeric integration."
)
@click.option(
    "--mode",
    type=click.Choice(MODES),
    default="ode",
    show_default=True,
    help="Integrate, update all neurons at each tick, or update one at a time.",
)
@click.option("--seed", type=click.IntRange(0), default=0, help="For random inputs and orders.")
@click.option("--engine", type=click.Choice(SIMULATORS), help="Run SPICE too, and overlay it.")
@deck_options
@simulating_spikes
def command(
    source: Source,
    files: tuple[Path, ...],
    stimulus: StimulusOptions,
    activation: str,
    gain: float | None,
    show: str | None,
    step: str | None,
    dt: str | None,
    accuracy: float,
    mode: str,
    seed: int,
    engine: str | None,
    deck: DeckOptions,
) -> None:
    """Write or plot waveforms under inputs that change."""
    from logic2neuron.dynamics.pieces import beside
    from logic2neuron.dynamics.simulation import Simulation, port_names
    from logic2neuron.export import plots, waveforms
    from logic2neuron.export.spice.state import paced

    drawn = [file for file in files if waveforms.check_suffix(file) in plots.SUFFIXES]
    source.protect(*files)
    stimulus.protect(*files)
    for read in filter(None, (deck.models, deck.comparator)):
        protect(Path(read), *files)
    if deck.is_cmos and not engine:
        raise InputError("transistors need a circuit simulator; add --engine ngspice")
    tau = deck.tau if click.get_current_context().params["tau"] else None
    network, hold, clock = for_deck(source, deck).network, None, None
    if deck.is_cmos or (engine and network.is_machine):
        network, hold, clock = paced(network, deck)
    named = [name.strip() for name in show.split(",")] if show else port_names(network)
    run = Simulation(
        network,
        stimulus.build(network, tau, activation, gain, hold=hold, seed=seed),
        activation=activation,
        gain=gain,
        signals=None if show == "all" else named,
        step=in_taus(step, tau) if step else None,
        accuracy=accuracy,
        dt=in_taus(dt, tau) if dt else None,
        mode=mode,
        seed=seed,
        clock=clock,
    )
    if drawn:
        plots.check_lanes(len(run.names))
    spice = _in_spice(run, deck, engine) if engine else None

    def columns() -> Iterable[Waveforms]:
        return run if spice is None else (beside(piece, spice, str(engine)) for piece in run)

    if not files:
        waveforms.write_csv(columns(), sys.stdout, tau)
    for file in files:
        if file in drawn:
            lanes, legend = plots.thinned(run), ("equations", str(engine))
            plots.save_lanes(
                lanes, file, tau=tau, inputs=run.network.inputs, overlay=spice, legend=legend
            )
        else:
            waveforms.save_waveforms(columns(), file, tau=tau)
    if run.clock:
        click.echo(f"note: the clock's period is {format_time(run.clock.period, tau)}", err=True)
    elif ending := run.ending(tau):
        click.echo(f"note: left to run, the network ends up {ending}", err=True)


def _in_spice(run: Simulation, deck: DeckOptions, simulator: str) -> Waveforms:
    """The simulator's waveforms of the outputs and neurons that `run` shows."""
    from logic2neuron.core.signals import Waveforms
    from logic2neuron.dynamics.simulation import signal_numbers
    from logic2neuron.export.spice import runs

    found = runs.waveforms(run.network, run.stimulus, deck, simulator)
    numbers, inputs = signal_numbers(run.network), set(run.network.inputs)
    names = tuple(name for name in run.names if name in numbers and name not in inputs)
    return Waveforms(names, found.times, found.values[:, [numbers[name] for name in names]])
