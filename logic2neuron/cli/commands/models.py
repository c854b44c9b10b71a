"""`logic2neuron models`: list, show, run and export models written as equations."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from logic2neuron.cli.source import protect
from logic2neuron.core.errors import printable
from logic2neuron.export.spice.options import DIALECTS, SIMULATORS

if TYPE_CHECKING:
    from logic2neuron.models.model import Model

_PATH = click.Path(path_type=Path)
_folders = click.option(
    "--folder",
    "folders",
    multiple=True,
    type=_PATH,
    help="A folder of your own models, besides those in LOGIC2NEURON_MODELS.",
)
_settings = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    help="A parameter, an input or an initial value; may be repeated.",
)
_notation = click.option(
    "--notation",
    type=click.Choice(["differential", "difference", "update"]),
    help="Convert the equations first.",
)
_until = click.option(
    "--until", metavar="TIME", help="When to stop: in the model's unit of time, or as in 2s."
)
_step = click.option("--step", type=float, help="The time between samples or ticks.")


@click.group("models")
def command() -> None:
    """List, show, run and export neural models written as equations.

    A NAME is a model of the library or of your folders, or the path of a .model file.
    """


@command.command("list")
@click.argument("query", nargs=-1)
@_folders
def list_entries(query: tuple[str, ...], folders: tuple[Path, ...]) -> None:
    """List the models and motifs, or those that mention every word of QUERY."""
    from logic2neuron.models.catalog import list_models

    entries = list_models(" ".join(query), folders)
    width = max((len(entry.name) for entry in entries), default=0)
    for entry in entries:
        tags = f" [{', '.join(entry.tags)}]" if entry.tags else ""
        click.echo(f"{entry.name:<{width}}  {entry.kind}  {entry.description}{tags}")
    if not entries:
        click.echo("note: no model or motif mentions all of these words", err=True)


@command.command()
@click.argument("name")
@_settings
@_notation
@_step
@_folders
def show(
    name: str,
    settings: tuple[str, ...],
    notation: str | None,
    step: float | None,
    folders: tuple[Path, ...],
) -> None:
    """Print a model as it is written, or with any option as one file that needs no other."""
    from logic2neuron.models.catalog import motif_text
    from logic2neuron.models.lowering import lower
    from logic2neuron.readers.text import read_text

    if motif := motif_text(name, folders):
        click.echo(motif, nl=False)
        return
    model = _loaded(name, folders).with_values(settings)
    if settings or notation or step is not None:
        lower(model)
        click.echo(model.in_notation(notation or model.notation, step).text(), nl=False)
    else:
        click.echo("\n".join(map(printable, read_text(model.files[0]).splitlines())))


@command.command()
@click.argument("name")
@click.option(
    "-o",
    "--output",
    "files",
    multiple=True,
    type=_PATH,
    help="A .csv, .png, .svg or .pdf file; may be repeated. By default, CSV on stdout.",
)
@_settings
@_until
@_step
@_notation
@click.option("--show", metavar="V,r[0]", help="The states to keep; by default all.")
@click.option(
    "--engine", type=click.Choice(["scipy", *SIMULATORS]), default="scipy", show_default=True
)
@click.option("--accuracy", default=1e-6, show_default=True, help="SciPy's relative tolerance.")
@_folders
def run(
    name: str,
    files: tuple[Path, ...],
    settings: tuple[str, ...],
    show: str | None,
    folders: tuple[Path, ...],
    **options: Any,
) -> None:
    """Run a model, and write or plot its states over time."""
    from logic2neuron.models import running

    for file in files:
        running.check_suffix(file)
    model = _loaded(name, folders, *files)
    shown = [state.strip() for state in show.split(",")] if show else None
    found = running.run_model(model, settings, show=shown, **options)
    if not files:
        running.write_run(found, sys.stdout)
    for file in files:
        running.save_run(found, file, model.time)


@command.command()
@click.argument("name")
@click.option("-o", "--output", required=True, type=_PATH, help="The .cir file to write.")
@_settings
@_until
@click.option("--dialect", type=click.Choice(DIALECTS), default="ngspice", show_default=True)
@_folders
def export(
    name: str, output: Path, settings: tuple[str, ...], folders: tuple[Path, ...], **options: Any
) -> None:
    """Write a model as a SPICE deck, with a capacitor and a source for each state."""
    from logic2neuron.models.running import export_model

    export_model(_loaded(name, folders, output), output, settings, **options)


def _loaded(name: str, folders: tuple[Path, ...], *written: Path) -> Model:
    from logic2neuron.models.catalog import load_model

    model = load_model(name, folders)
    for file in model.files:
        protect(file, *written)
    return model
