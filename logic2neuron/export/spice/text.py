"""Lines of a deck, for any circuit. Only constructs that every dialect shares are used.

ngspice executes some lines as commands, so text from a user enters a deck only through `title`,
`comment` and `identifier`.
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from logic2neuron.core.arrays import Floats
from logic2neuron.core.errors import printable

RAW_FILE = "result.raw"

_WORDS_ON_A_LINE = 8
_LONGEST_COMMENT = 200
_LONGEST_IDENTIFIER = 24
_NOT_A_WORD = re.compile(r"[^a-z0-9]+")


def title(text: str) -> str:
    return f"logic2neuron {_inert(text)}".rstrip()


def comment(text: str) -> str:
    return f"* {_inert(text)}".rstrip()


def identifier(prefix: str, text: str) -> str:
    """A name that hints at `text`. It is the `prefix` that makes it unique and unreserved."""
    hint = _NOT_A_WORD.sub("_", text.lower())[:_LONGEST_IDENTIFIER].strip("_")
    return f"{prefix}_{hint}" if hint else prefix


def number(value: float) -> str:
    """Without a scale suffix, as SPICE reads 1M as a thousandth."""
    return f"{value:.12g}"


def wrapped(words: Sequence[str], separator: str = " ") -> str:
    """One statement over continuation lines."""
    if len(words) <= _WORDS_ON_A_LINE:
        return separator.join(words)
    starts = range(0, len(words), _WORDS_ON_A_LINE)
    return "\n+ ".join(separator.join(words[start : start + _WORDS_ON_A_LINE]) for start in starts)


def stepped(times: Floats, values: Floats, edge: float) -> str:
    """The value of a source that holds `values[k]` from `times[k]` on.

    Each change is a ramp of `edge` seconds, centred on its time and shorter than any hold.
    """
    changes = np.flatnonzero(np.diff(values)) + 1
    if not len(changes):
        return number(values[0])
    corners = [f"PWL(0 {number(values[0])}"]
    for time, before, after in zip(
        times[changes].tolist(), values[changes - 1].tolist(), values[changes].tolist(), strict=True
    ):
        corners.append(f"{time - edge / 2:.15g} {number(before)}")
        corners.append(f"{time + edge / 2:.15g} {number(after)}")
    return wrapped(corners) + ")"


def transient(dialect: str, step: float, stop: float) -> str:
    """Always with `uic`: an operating point is not the state of rest, and deep logic has none."""
    # The first argument bounds the step in ngspice alone; the others need the fourth.
    bound = "" if dialect == "ngspice" else f" 0 {number(step)}"
    return f".tran {number(step)} {number(stop)}{bound} uic"


def saving(dialect: str, columns: Sequence[str]) -> str:
    """The statement that keeps only `columns`, such as V(y), in the raw file."""
    if dialect == "xyce":
        return wrapped([f".print tran format=raw file={RAW_FILE}", *columns])
    return wrapped([".save", *columns])


def deck(heading: str, lines: Iterable[str]) -> str:
    return "\n".join([title(heading), *lines, ".end\n"])


def _inert(text: str) -> str:
    # ngspice joins the next line to one that ends in two backslashes.
    return printable(text[:_LONGEST_COMMENT]).rstrip("\\ ")
