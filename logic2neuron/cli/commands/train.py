"""`logic2neuron train`."""

from pathlib import Path
from typing import Any

import click

from logic2neuron.cli.progress import ProgressDisplay
from logic2neuron.cli.source import Source, percentage, with_source
from logic2neuron.core.errors import InputError
from logic2neuron.core.options import CompileOptions


def _sizes(text: str) -> list[int]:
    parts = text.replace(",", " ").split()
    if not parts or not all(map(str.isdecimal, parts)):
        raise click.BadParameter(f"{text!r} is not a list of sizes such as 16,8")
    return [] if parts == ["0"] else list(map(int, parts))


@click.command("train", short_help="Learn a network by backpropagation, harden it, and check it.")
@with_source
@click.option("-o", "--output", type=Path, metavar="net.json", help="Save the network here.")
@click.option("--layers", type=_sizes, metavar="16,8", help="Hidden layers' sizes; 0 for none.")
@click.option("--seed", default=0, metavar="N", help="For the start, batches and held-out rows.")
@click.option("--restarts", default=5, show_default=True, help="Further attempts after a failure.")
@click.option("--steps", default=4000, show_default=True, help="Most steps of one attempt.")
@click.option(
    "--hold-out",
    type=percentage,
    metavar="20%",
    help="Rows kept for testing; by default 20% of a table that lacks rows.",
)
@click.option(
    "--accuracy",
    type=percentage,
    default="100%",
    metavar="100%",
    help="Training rows that must come out right.",
)
@click.option("--plot", type=Path, metavar="loss.svg", help="Plot the loss to this file.")
def command(source: Source, output: Path | None, plot: Path | None, **options: Any) -> None:
    """Learn SOURCE: a formula, a whole truth table, or a table of some examples.

    The result has whole weights. For a whole function it is proved equal; for examples it is
    scored on held-out rows. If training fails, nothing is saved and the exit status is 1.
    """
    from logic2neuron.export.formats import format_of, save
    from logic2neuron.export.plots import plot_suffix
    from logic2neuron.learning.training import train
    from logic2neuron.proof.outcomes import Unknown
    from logic2neuron.reports.training import training_summary, write_loss_plot

    if source.options != CompileOptions():
        raise InputError("training takes no compile options; set the shape with --layers")
    source.protect(output, plot)
    if output:
        format_of(output)
    if plot:
        plot_suffix(plot)
    with ProgressDisplay() as display:
        training = train(source.logic, progress=display, **options)
    click.echo(training_summary(training))
    if output and training.succeeded:
        save(training.network, output)
    if plot:
        write_loss_plot(training, plot)
    if not training.succeeded or isinstance(training.proof, Unknown):
        raise click.exceptions.Exit(3 if training.succeeded else 1)
