"""The options of every command that writes or runs a SPICE deck."""

from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from logic2neuron.cli.source import Command, Source
from logic2neuron.core.units import seconds
from logic2neuron.export.spice.options import DIALECTS, LEVELS, DeckOptions

_DEFAULT = DeckOptions()
_FILE = click.Path(path_type=Path)
_OPTIONS = (
    click.option(
        "--dialect", type=click.Choice(DIALECTS), default=_DEFAULT.dialect, show_default=True
    ),
    click.option("--level", type=click.Choice(LEVELS), default=_DEFAULT.level, show_default=True),
    click.option("--vdd", type=float, metavar="VOLTS", help="A logical 1; 1 V, or 3.3 V for cmos."),
    click.option("--tau", metavar="TIME", help="The time constant, such as 10ns; in SPICE 1us."),
    click.option("--models", type=_FILE, help="Your own NMOS and PMOS .model cards."),
    click.option("--comparator", type=_FILE, help="Your own .subckt of pins in, out, outb, vdd."),
    click.option(
        "--deck-timeout",
        type=float,
        metavar="SECONDS",
        default=_DEFAULT.timeout,
        show_default=True,
        help="How long a simulator may spend on one deck.",
    ),
)


def deck_options(command: Command) -> Command:
    """Add the SPICE options to a command, which receives them as `deck: DeckOptions`.

    Where the command has `activation_options`, `deck` carries them too, and the command still
    receives `activation` and `gain`.
    """

    @wraps(command)
    def gathered(tau: str | None, deck_timeout: float, **rest: Any) -> Any:
        own = ("dialect", "level", "vdd", "models", "comparator")
        settings = {name: rest.pop(name) for name in own}
        settings |= {name: rest[name] for name in ("activation", "gain") if name in rest}
        if tau is not None:
            settings["tau"] = seconds(tau)
        return command(deck=DeckOptions(timeout=deck_timeout, **settings), **rest)

    for option in reversed(_OPTIONS):
        gathered = option(gathered)
    return gathered


def for_deck(source: Source, deck: DeckOptions) -> Source:
    """`source`, compiled within the limits of the deck's level. Call it before reading it."""
    return replace(source, tighten=deck.tighten)
