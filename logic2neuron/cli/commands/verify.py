"""`logic2neuron verify`."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from logic2neuron.cli.deck import deck_options
from logic2neuron.cli.neuron import neuron_option, raster_option, verifier
from logic2neuron.cli.progress import ProgressDisplay, job_options, row_count
from logic2neuron.cli.source import Source, activation_options, protect, with_source
from logic2neuron.core.errors import InputError


@click.command("verify")
@with_source
@click.option("--against", metavar="OTHER", help="Compare with this source instead of its own.")
@click.option("--against-from", metavar="FORMAT", help="The format of OTHER, such as blif.")
@click.option(
    "--match",
    type=click.Choice(["name", "position"]),
    default="name",
    show_default=True,
    help="How the ports of OTHER are paired with the source's.",
)
@click.option(
    "--engine",
    "engines",
    multiple=True,
    metavar="NAME",
    help="proof, exact, cycles, symbolic, scipy, ngspice or xyce; may be repeated. "
    "By default proof, exact, cycles if there is state, and symbolic if it is small.",
)
@click.option("--rows", type=row_count, metavar="N|all", help="A seeded sample, or every row.")
@click.option("--cycles", type=int, metavar="N", help="How long a state machine runs.")
@click.option(
    "--timeout", default=60.0, metavar="SECONDS", show_default=True, help="For the proof."
)
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as JSON.")
@click.option("--report", type=click.Path(path_type=Path), help="Also write an HTML report.")
@activation_options
@job_options
@deck_options
@neuron_option
@raster_option
def command(
    source: Source,
    against: str | None,
    against_from: str | None,
    as_json: bool,
    report: Path | None,
    neuron: str | None,
    raster: Path | None,
    **run: Any,
) -> None:
    """Check that the equations settle to the logic on every row."""
    from logic2neuron.cli.head_start import integrator_compiled_aside
    from logic2neuron.reports.verdict import summary
    from logic2neuron.runtime.jobs import Interrupted

    verify = verifier(source, neuron, raster)
    source.protect(report)
    logic, other = source.logic, None
    if against is not None:
        if against == source.argument == "-":
            raise InputError("only one of the two sources can come from standard input")
        protect(against, report)
        other = replace(source, argument=against, format=against_from).logic
    engines = [name.lower() for name in run["engines"] or ["exact"]]
    runs_exact = "exact" in engines and run["activation"] == "step" and neuron is None
    try:
        with integrator_compiled_aside(runs_exact), ProgressDisplay() as display:
            verdict = verify(
                logic, against=other, progress=display, **run, **asdict(source.options)
            )
    except Interrupted as stop:
        verdict = stop.partial
    click.echo(json.dumps(verdict.as_dict(), indent=2) if as_json else summary(verdict))
    if verdict.interrupted:
        raise KeyboardInterrupt
    if report:
        from logic2neuron.reports.verdict_page import write_report

        write_report(verdict, report)
    raise click.exceptions.Exit(verdict.exit_status)
