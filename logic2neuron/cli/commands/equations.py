"""`logic2neuron equations`."""

import re
from collections.abc import Sequence

import click

from logic2neuron.cli.source import Source, activation_options, with_source
from logic2neuron.core.errors import InputError


@click.command("equations")
@with_source
@click.option(
    "--notation",
    type=click.Choice(["differential", "difference", "update"]),
    default="differential",
    show_default=True,
)
@click.option(
    "--format", "layout", type=click.Choice(["text", "latex"]), default="text", show_default=True
)
@click.option("--row", metavar="101|a=1,b=0", help="Also solve them in closed form for this row.")
@activation_options
def command(
    source: Source, notation: str, layout: str, row: str | None, activation: str, gain: float | None
) -> None:
    """Print the network's equations, and their closed forms for a row."""
    from logic2neuron.reports.equations import equations, solutions

    bits = None if row is None else _parse_row(row, source.logic.inputs)
    if bits is not None and activation != "step":
        raise InputError("sigmoid neurons have no closed form; `logic2neuron simulate` runs them")
    solved = "" if bits is None else "\n" + solutions(source.network, bits, layout)
    click.echo(equations(source.network, notation, layout, activation, gain) + solved, nl=False)


def _parse_row(text: str, inputs: Sequence[str]) -> list[int]:
    """One digit for each input in order, or name=digit for each in any order."""
    from logic2neuron.readers.stimulus import settings

    if "=" in text:
        given = settings([text], inputs, str)
        digits = [given.get(name, "") for name in inputs]
    else:
        digits = re.findall(r"[^\s,]", text)
    if len(digits) != len(inputs) or not set(digits) <= {"0", "1"}:
        names = ", ".join(map(repr, inputs[:12])) + (", ..." if len(inputs) > 12 else "")
        raise InputError(
            f"--row {text!r} must give 0 or 1 once for each of the {len(inputs)} inputs "
            f"({names}), as digits in that order or as name=value pairs"
        )
    return [int(digit) for digit in digits]
