"""`logic2neuron attractors`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from logic2neuron.cli.source import Source, with_source


@click.command("attractors", short_help="Find the fixed points and cycles of a network with state.")
@with_source
@click.option("--set", "held", multiple=True, metavar="A=1,B=0", help="Hold inputs.")
@click.option("--limit", default=100, show_default=True, help="How many of each kind to list.")
@click.option("--seed", default=0, help="For the starts, where states are too many to follow.")
@click.option("--timeout", default=60.0, metavar="SECONDS", show_default=True, help="For SAT.")
@click.option("--json", "as_json", is_flag=True, help="Print the attractors as JSON.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="Draw the state graph to a .svg, .png, .pdf or .dot file.",
)
def command(
    source: Source, held: tuple[str, ...], as_json: bool, output: Path | None, **search: Any
) -> None:
    """List the fixed points and cycles of the clocked network, and say which the ODE keeps."""
    from logic2neuron.analysis.attractors import attractors
    from logic2neuron.export import diagram, state_graph
    from logic2neuron.readers.stimulus import level, settings
    from logic2neuron.reports.attractors import summary

    source.protect(output)
    logic = source.logic
    free = logic.inputs[: len(logic.inputs) - len(logic.latches)]
    if output:
        diagram.check_path(output)
    if held and not free:
        raise click.UsageError("this source has no inputs; hold a gene with --fix")
    inputs = settings(held, free, level)
    found = attractors(logic, inputs=inputs, **search, **asdict(source.options))
    click.echo(json.dumps(found.as_dict(), indent=2) if as_json else summary(found))
    if output:
        state_graph.save(found.variables, found.successors, output)
    raise click.exceptions.Exit(3 if found.timed_out else 0)
