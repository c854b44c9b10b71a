"""Standard streams that lose nothing in silence, whatever state they were handed over in."""

import os
import sys
from contextlib import suppress
from typing import TextIO

import click

_closed: set[int] = set()


def prepare() -> None:
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            # It stays unusable, but no file that we open can now take its number.
            os.dup2(os.open(os.devnull, os.O_RDONLY if number else os.O_WRONLY), number)
            _closed.add(number)
            setattr(sys, name, open(number, "w" if number else "r", closefd=False))  # noqa: SIM115
    if sys.stdout is sys.__stdout__:
        # Data is UTF-8 wherever it goes. Without a buffer, a short write would go unnoticed.
        sys.stdout = open(1, "w", -1, "utf-8", "backslashreplace", closefd=False)  # noqa: SIM115


def is_output_closed() -> bool:
    return 1 in _closed


def tell(message: str) -> None:
    """Print on stderr. If that fails, the exit status still says what happened."""
    try:
        click.echo(message, err=True)
    except OSError:
        abandon(sys.stderr)


def abandon(stream: TextIO) -> None:
    """Keep the interpreter's last flush from failing again on a closed pipe or a full disk."""
    with suppress(OSError, ValueError):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
