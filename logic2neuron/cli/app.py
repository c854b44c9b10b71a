"""The `logic2neuron` command: finds the subcommands and turns errors into exit statuses."""

import logging
import os
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from logic2neuron.cli import commands
from logic2neuron.core.errors import Logic2NeuronError

INTERRUPTED = 130
PIPE_CLOSED = 141


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(f"note: {record.getMessage()}", err=True)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _errors_as_statuses():  # --help and --version print from here.
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _errors_as_statuses():
            return super().invoke(ctx)


@contextmanager
def _errors_as_statuses() -> Iterator[None]:
    """Click's own status for these is 1, which here means "refuted"."""
    try:
        try:
            yield
            return
        finally:
            sys.stdout.flush()
    except Logic2NeuronError as error:
        message, status = str(error), error.exit_status
    except MemoryError:
        message, status = "out of memory", 3
    except KeyboardInterrupt:
        message, status = "interrupted", INTERRUPTED
    except BrokenPipeError:
        _abandon_output()
        raise click.exceptions.Exit(PIPE_CLOSED) from None
    except OSError as error:
        _abandon_output()
        message, status = str(error), 2
    click.echo(f"error: {message}", err=True)
    raise click.exceptions.Exit(status)


def _abandon_output() -> None:
    """Keep the interpreter's last flush from failing again on a closed pipe or a full disk."""
    if sys.__stdout__ and sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.__stdout__.fileno())


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="logic2neuron")
def main() -> None:
    """Compile Boolean logic to neural circuits, verify them, and export them.

    A SOURCE is a formula such as "a & b | c", a circuit or network file, or - for standard input.

    Exit status: 0 done or verified, 1 refuted, 2 bad input or usage, 3 undecided.
    """
    notes = logging.getLogger("logic2neuron")
    notes.handlers = [_Notes()]
    notes.setLevel(logging.INFO)
