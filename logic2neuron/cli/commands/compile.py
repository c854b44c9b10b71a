from pathlib import Path

import click

from logic2neuron.cli.source import Source, activation_options, with_source


@click.command("compile", short_help="Compile a source to a network that is proved equal to it.")
@with_source
@activation_options
@click.option("-o", "--output", type=Path, metavar="net.json", help="Save the network here.")
def command(source: Source, activation: str, gain: float | None, output: Path | None) -> None:
    """Compile SOURCE, prove the result, and report its size and speed."""
    from logic2neuron.analysis.summary import summarize
    from logic2neuron.export.formats import save

    source.protect(output)
    summary = summarize(source.logic, source.network, activation, gain)
    if output:
        save(source.network, output)
    click.echo(summary)
