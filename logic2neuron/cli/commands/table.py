"""`logic2neuron table`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from logic2neuron.cli.progress import ProgressDisplay, job_options, row_count
from logic2neuron.cli.source import Source, activation_options, with_source
from logic2neuron.runtime.files import replacing

_BY_SUFFIX = {".md": "markdown", ".tex": "latex", ".txt": "text"}


@click.command("table")
@with_source
@click.option(
    "--format",
    "layout",
    type=click.Choice(["text", "csv", "markdown", "latex"]),
    help="By default text on a terminal, by suffix in a file, and otherwise csv.",
)
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write to this file.")
@click.option("--rows", type=row_count, metavar="N|all", help="A seeded sample, or every row.")
@activation_options
@job_options
def command(source: Source, layout: str | None, output: Path | None, **run: Any) -> None:
    """Print the truth table that the equations settle to."""
    from logic2neuron.cli.head_start import integrator_compiled_aside
    from logic2neuron.reports.table import plan_rows, table

    source.protect(output)
    plan = plan_rows(len(source.logic.inputs), run["rows"], seed=run["seed"])
    if not plan.is_complete:
        click.echo(f"note: this is {plan.describe()}", err=True)
    on_screen = output is None and sys.stdout.isatty()
    usual = _BY_SUFFIX.get(output.suffix.lower()) if output else "text" if on_screen else None
    with integrator_compiled_aside(run["activation"] == "step"), ProgressDisplay() as display:
        progress = None if on_screen else display
        pieces = table(source.network, layout or usual or "csv", progress=progress, **run)
        with closing(pieces):
            if output is None:
                sys.stdout.writelines(pieces)
                return
            with replacing(output) as path, path.open("w", encoding="utf-8", newline="") as file:
                file.writelines(pieces)
