"""The progress of long jobs, on stderr."""

import sys
import time
from datetime import timedelta
from typing import TYPE_CHECKING, Self

from logic2neuron.cli import streams

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 1.0
_LOG_SECONDS = 15.0
_LONGEST_SECONDS = timedelta.max.days * 86400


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
                streams.tell(text)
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
