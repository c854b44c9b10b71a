"""Errors that reach the user as a message rather than a traceback."""

from dataclasses import dataclass

_EXCERPT_WIDTH = 100


@dataclass(frozen=True)
class Place:
    """Where in a source something stands. Lines and columns count from 1."""

    file: str
    line: int | None = None
    column: int | None = None
    line_text: str | None = None

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)

    def excerpt(self) -> str:
        """The line, cut to a readable width, over a caret; empty when the text is not known."""
        if self.line_text is None or self.column is None:
            return ""
        start = max(0, self.column - 1 - _EXCERPT_WIDTH // 2)
        shown = printable(self.line_text[start : start + _EXCERPT_WIDTH])
        return f"\n  {shown}\n  {' ' * (self.column - 1 - start)}^"


def printable(text: str) -> str:
    """`text` on one line: control characters, which can drive a terminal, become blanks."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


class Logic2NeuronError(Exception):
    """The base class of every error that logic2neuron raises on purpose."""

    exit_status = 2


class InputError(Logic2NeuronError, ValueError):
    """The input or an option is wrong. The message says where, and how to mend it."""

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message, place)
        self.message = message
        self.place = place

    def __str__(self) -> str:
        if self.place is None:
            return self.message
        return f"{self.place}: {self.message}{self.place.excerpt()}"


class ToolError(Logic2NeuronError):
    """An outside program, optional package or scheduler is missing or has failed."""


class UndecidedError(Logic2NeuronError):
    """The input is valid, but no trustworthy result could be reached."""

    exit_status = 3


class FaultError(Logic2NeuronError):
    """A fault in logic2neuron itself, which one of its own checks has caught."""

    exit_status = 70
