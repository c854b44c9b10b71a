"""`logic2neuron explain`."""

from pathlib import Path
from typing import Any

import click

from logic2neuron.cli.source import Source, activation_options, protect, with_source


@click.command("explain", short_help="Say what a network computes, as logic and as motifs.")
@with_source
@click.option("-o", "--output", type=Path, metavar="back.logic", help="Save the logic here.")
@click.option("--diagram", type=Path, metavar="net.svg", help="Draw it with its motifs outlined.")
@click.option(
    "--motifs",
    type=click.Path(path_type=Path),
    multiple=True,
    envvar="LOGIC2NEURON_MOTIFS",
    metavar="PATH",
    help="A motif file of your own, or a folder of them.",
)
@activation_options
@click.option(
    "--centre",
    type=click.Choice(["threshold", "gap"]),
    help="Where a sigmoid gives 1/2; by default in the gap if all numbers are whole.",
)
@click.option("--seconds", type=click.FloatRange(0), default=60, help="Time limit of the proof.")
def command(source: Source, output: Path | None, diagram: Path | None, **options: Any) -> None:
    """Give readable logic for each output of SOURCE, and prove it equal.

    SOURCE is a network file, .npz weight matrices or a NIR graph; anything else is compiled
    first. The findings are comments, so the whole output is a formula file.
    """
    from logic2neuron.analysis.explain import explain
    from logic2neuron.analysis.motifs.library import entries
    from logic2neuron.export.diagram import check_path, save_outlined
    from logic2neuron.proof.outcomes import Proved
    from logic2neuron.reports.explanation import summary
    from logic2neuron.runtime.files import write_text

    for read in (source.argument, *(entry.file for entry in entries(options["motifs"]))):
        protect(read, output, diagram)
    if diagram:
        check_path(diagram)
    found = explain(source.network, **options)
    if output:
        write_text(output, summary(found, most=None))
    click.echo(summary(found, logic=not output), nl=False)
    if diagram:
        save_outlined(found.network, found.motifs, diagram)
    if not isinstance(found.proof, Proved):
        raise click.exceptions.Exit(3)
