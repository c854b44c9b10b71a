"""The `logic2neuron` command: lists the subcommands, and turns every ending into an exit status."""

import gc
import logging
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import click

from logic2neuron import __version__
from logic2neuron.cli import streams
from logic2neuron.cli.commands import COMMANDS
from logic2neuron.core.errors import FaultError, Logic2NeuronError, printable

_SIGNALLED = 128  # Shells add a signal's number to this.
_PIPE_CLOSED = 141
_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # Imports make many objects, and no garbage.


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        streams.tell("note: " * (not hasattr(record, "is_labelled")) + record.getMessage())


class _Commands(click.Group):
    """The commands of the table that begin with `prefix`."""

    prefix = ""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (
            name.removeprefix(self.prefix) for name in COMMANDS if name.startswith(self.prefix)
        )
        return list(dict.fromkeys(name.split()[0] for name in names))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if self.prefix + cmd_name not in COMMANDS:
            return super().get_command(ctx, cmd_name)
        from logic2neuron.cli.building import VerbCommand

        return VerbCommand(self.prefix + cmd_name)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples"):
            for name in [name for name in COMMANDS if name.startswith(self.prefix)][:3]:
                formatter.write(f"  logic2neuron {name} {COMMANDS[name].examples[0]}".rstrip())
                formatter.write("\n")


class _Models(_Commands):
    prefix = "models "


class _Main(_Commands):
    def main(self, *arguments: Any, **keywords: Any) -> Any:
        streams.prepare()
        if sys.stderr is not sys.__stderr__:  # Another program is running the command.
            return super().main(*arguments, **keywords)
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        try:
            return super().main(*arguments, **keywords)
        except SystemExit as stop:
            _leave_abandoned_work(stop)
            gc.freeze()  # Python would search all that was imported once more, as it exits.
            raise

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _endings_as_statuses():  # --help and --version print from here.
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _signals_as_interrupts(), _endings_as_statuses():
            return super().invoke(ctx)


@contextmanager
def _endings_as_statuses() -> Iterator[None]:
    """The status that click or Python would give is 1, which here means "refuted"."""
    try:
        try:
            yield
            return
        finally:
            sys.stdout.flush()
    except click.exceptions.Exit:
        raise
    except click.ClickException as error:
        try:
            error.show()
        except OSError:
            streams.abandon(sys.stderr)
        raise click.exceptions.Exit(2) from None
    except Logic2NeuronError as error:
        message, status = str(error), error.exit_status
    except MemoryError:
        message, status = "out of memory", 3
    except KeyboardInterrupt:
        message, status = "interrupted", _SIGNALLED + signal.SIGINT
    except BrokenPipeError:
        message, status = "", _PIPE_CLOSED
    except OSError as error:
        message, status = str(error), 2
    except Exception as error:
        message, status = _fault(error), FaultError.exit_status
    streams.abandon(sys.stdout)
    if message:
        streams.tell(f"error: {message}")
    raise click.exceptions.Exit(status)


def _fault(error: Exception) -> str:
    package = Path(__file__).parent.parent
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if Path(frame.filename).is_relative_to(package)][-1]
    return printable(
        f"this is a fault in logic2neuron {__version__}; please report it with your command and "
        f"this line: {error!r:.200} at {Path(ours.filename).relative_to(package)}:{ours.lineno}"
    )


@contextmanager
def _signals_as_interrupts() -> Iterator[None]:
    """Being asked to end cleans up as Ctrl-C does."""
    received = []

    def interrupt(number: int, _: object) -> NoReturn:
        received.append(number)
        raise KeyboardInterrupt

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    usual = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    caught = usual if threading.current_thread() is threading.main_thread() else []
    for number in caught:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)
        if received:
            raise click.exceptions.Exit(_SIGNALLED + received[0])


def _leave_abandoned_work(stop: SystemExit) -> None:
    """Python would wait for the threads of work that ran out of time."""
    jobs = sys.modules.get("logic2neuron.runtime.jobs")
    is_running = jobs and any(each.name == jobs.WORKER_NAME for each in threading.enumerate())
    if is_running:
        os._exit(int(stop.code or 0))


@click.group(cls=_Main, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Compile Boolean logic to neural circuits, verify them, and export them.

    A SOURCE is a formula such as "a & b | c", a circuit or network file, or - for standard input.

    The exit status is 0 for done or verified, 1 for refuted, 2 for bad input or usage, 3 for
    undecided, and 70 for a fault in logic2neuron.
    """
    notes = logging.getLogger("logic2neuron")
    notes.handlers = [_Notes()]
    notes.setLevel(logging.INFO)


@main.group(cls=_Models)
def models() -> None:
    """List, show, run and export models written as equations."""
