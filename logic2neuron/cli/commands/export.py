"""`logic2neuron export`."""

from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from logic2neuron.cli.deck import deck_options, for_deck
from logic2neuron.cli.neuron import exporting_spikes
from logic2neuron.cli.progress import row_count
from logic2neuron.cli.source import Source, activation_options, protect, with_source
from logic2neuron.cli.stimulus import StimulusOptions, stimulus_options
from logic2neuron.core.errors import InputError
from logic2neuron.export.spice.options import DeckOptions

if TYPE_CHECKING:
    from logic2neuron.core.network import Network
    from logic2neuron.core.signals import Stimulus


@click.command("export", short_help="Write a netlist, a diagram or a file for another tool.")
@with_source
@click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path), help="The file to write."
)
@deck_options
@activation_options
@click.option("--subcircuit", is_flag=True, help="Leave out the test bench, as .lib does.")
@click.option("--name", help="The subcircuit's name; by default l2n_ and the file's.")
@click.option("--rows", type=row_count, metavar="N|all", help="The rows of the test bench.")
@click.option("--seed", default=0, help="For a sample of rows.")
@stimulus_options
@click.option(
    "--measure/--no-measure",
    default=None,
    help="Run a CMOS deck for its delay and energy; by default if that is quick.",
)
@click.option("--clocked", is_flag=True, help="For NIR: one layer to a tick, with paths balanced.")
@exporting_spikes
def command(
    source: Source,
    output: Path,
    deck: DeckOptions,
    stimulus: StimulusOptions,
    measure: bool | None,
    **options: Any,
) -> None:
    """Write the network of SOURCE in the format that the output's suffix names.

    \b
    .cir .sp .spice      SPICE, with a test bench that checks itself
    .lib .sub            the SPICE subcircuit alone
    .json .blif .v       network file, BLIF, Verilog
    .nir .npz            NIR graph, weight matrices
    .dot .svg .png .pdf  diagram
    """
    from logic2neuron.export.formats import format_of, save

    format_of(output)
    source.protect(output)
    stimulus.protect(output)
    for part in filter(None, (deck.models, deck.comparator)):
        protect(Path(part), output)
    if measure and not deck.is_cmos:
        raise InputError("delay and energy belong to transistors; add --level cmos")
    network = for_deck(source, deck).network
    course = _stimulus(stimulus, network, deck, options["seed"])
    save(network, output, deck=deck, stimulus=course, **options)
    if deck.is_cmos:
        from logic2neuron.export.spice import state, summary
        from logic2neuron.export.spice.design import Design

        design = Design.of(network, deck)
        click.echo(summary.devices(state.closed(design)))
        if summary.is_quick_to_measure(design) if measure is None else measure:
            click.echo(summary.performance(design, options["seed"]))


def _stimulus(
    typed: StimulusOptions, network: Network, deck: DeckOptions, seed: int
) -> Stimulus | None:
    from logic2neuron.export.spice.state import paced

    if not any(astuple(typed)) and typed.cycles is None:
        return None
    tau = deck.tau if click.get_current_context().params["tau"] else None
    _, hold, _ = paced(network, deck)
    return typed.build(network, tau, deck.activation, deck.gain, hold=hold, seed=seed)
