"""The fenced blocks of a page, and how shown output is compared with real output."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

GAP = "..."
_FENCE = re.compile(r"^ *```(\w*)(?: file=(\S+))?\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    language: str
    file: str | None  # where the page's later examples find its text
    text: str
    start: int  # the index of its first line in the page


class Example(NamedTuple):
    source: str
    start: int  # the index in the page of the first line of its output
    shown: list[str]
    real: list[str]


def blocks(page):
    found = [
        Block(*match.groups(), page.count("\n", 0, match.start(3)))
        for match in _FENCE.finditer(page)
    ]
    fences = re.findall(r"^[ >]*(?:```|~~~\w*$)", page, re.MULTILINE)
    assert len(fences) == 2 * len(found), "a fence is not closed, or has a form that is not run"
    return found


def prose(page):
    return _FENCE.sub("", page)


def matches(shown, real):
    """A line of three dots stands for any lines, and three dots within a line for any text."""
    pattern = "".join(
        r"(?:.*\n)*" if line == GAP else ".*".join(map(re.escape, line.split(GAP))) + r"\n"
        for line in shown
    )
    return re.fullmatch(pattern, "".join(f"{line}\n" for line in real)) is not None


def refreshed(shown, real):
    """The real output, with gaps as near as can be to those that were shown."""
    kept, cursor, skipping = [], 0, False
    for line in shown:
        if line == GAP:
            skipping = True
        elif cursor < len(real):
            place = max(range(cursor, len(real)), key=lambda n: _likeness(line, real[n]))
            if not skipping and _likeness(line, real[place]) < 0.6:
                continue
            kept += [GAP] if skipping else real[cursor:place]
            kept.append(line if matches([line], [real[place]]) else real[place])
            cursor, skipping = place + 1, False
    return kept + ([GAP] if skipping else real[cursor:])


def _likeness(line, real):
    return 2 if matches([line], [real]) else SequenceMatcher(None, line, real).ratio()
