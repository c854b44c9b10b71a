"""`logic2neuron tolerance`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from logic2neuron.cli.deck import deck_options
from logic2neuron.cli.progress import ProgressDisplay, job_options, row_count
from logic2neuron.cli.source import Source, activation_options, percentage, with_source


def _percentages(text: str) -> list[float]:
    return [percentage(part) for part in text.replace(",", " ").split()]


@click.command("tolerance")
@with_source
@click.option(
    "--spread",
    "spreads",
    type=_percentages,
    multiple=True,
    metavar="5%,10%",
    help="The errors to try; by default up to about four times the proved one.",
)
@click.option(
    "--samples",
    type=click.IntRange(0),
    metavar="N",
    help="Devices for each spread: 500, or 20 in SPICE; 0 for the proof alone.",
)
@click.option(
    "--distribution",
    type=click.Choice(["uniform", "normal"]),
    default="uniform",
    show_default=True,
    help="A spread is the half-width of the one, and the standard deviation of the other.",
)
@click.option("--tau-spread", type=percentage, metavar="20%", help="By default, the same spread.")
@click.option("--deadline", type=float, metavar="TAUS", help="Fail a device that settles later.")
@click.option(
    "--engine", type=click.Choice(["ode", "ngspice", "xyce"]), default="ode", show_default=True
)
@click.option("--rows", type=row_count, metavar="N|all", help="For each device; by default 256.")
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
@click.option(
    "-o", "--plot", type=click.Path(path_type=Path), help="Plot yield against spread to this file."
)
@activation_options
@job_options
@deck_options
def command(
    source: Source, spreads: tuple[list[float], ...], as_json: bool, plot: Path | None, **run: Any
) -> None:
    """Prove how much weight error is survived, and estimate the yield beyond it."""
    from logic2neuron.analysis.tolerance import Study, tolerance
    from logic2neuron.export.plots import plot_suffix
    from logic2neuron.reports.tolerance import as_dict, summary
    from logic2neuron.reports.yield_plot import write_plot
    from logic2neuron.runtime.jobs import Interrupted

    source.protect(plot)
    if plot:
        plot_suffix(plot)
    run["spreads"] = [spread for group in spreads for spread in group] if spreads else None

    def show(study: Study) -> None:
        click.echo(json.dumps(as_dict(study), indent=2) if as_json else summary(study))

    try:
        with ProgressDisplay() as display:
            study = tolerance(source.logic, progress=display, **run, **asdict(source.options))
    except Interrupted as stop:
        show(stop.partial)
        raise
    show(study)
    if plot:
        write_plot(study, plot)
