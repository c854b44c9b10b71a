"""Long jobs on the command line: where they run, which rows they take, and their progress."""

import sys
import time
from collections.abc import Callable
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Self

import click

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 1.0
_LOG_SECONDS = 15.0
_LONGEST_SECONDS = timedelta.max.days * 86400


def row_count(text: str) -> int | str:
    if text.lower() == "all":
        return "all"
    if not text.isdecimal() or not int(text):
        raise click.BadParameter(f"{text!r} is neither 'all' nor a number of rows")
    return int(text)


def job_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --seed, --threads and --scheduler."""
    for option in (
        click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
        click.option(
            "--threads", type=click.IntRange(1), metavar="N", help="By default, all cores."
        ),
        click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="For samples."),
    ):
        command = option(command)
    return command


class ProgressDisplay:
    """Reports on stderr once a job proves long: a bar on a terminal, and rare lines in a log."""

    def __init__(self) -> None:
        self._label, self._first = "", 0
        self._started = self._due = 0.0
        self._bar: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._remove_bar()

    def __call__(self, label: str, done: int, total: int) -> None:
        now = time.monotonic()
        if done >= total:
            self._remove_bar()
        elif label != self._label or not self._first:
            # The pace is taken from the first chunk on, since that one may include compilation.
            self._label, self._first = label, done
            self._started, self._due = now, now + _QUIET_SECONDS
        elif now >= self._due:
            pace = (now - self._started) / (done - self._first)
            left = timedelta(seconds=round(min(pace * (total - done), _LONGEST_SECONDS)))
            text = f"{label}: {done:,} of {total:,}, about {left} left"
            if sys.stderr.isatty():
                self._draw(text, done / total)
            else:
                click.echo(text, err=True)
                self._due = now + _LOG_SECONDS

    def _draw(self, text: str, share: float) -> None:
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn

            columns = BarColumn(), TextColumn("{task.description}", markup=False)
            self._bar = Progress(
                *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._bar.add_task(text, total=1)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=share, description=text)

    def _remove_bar(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None
