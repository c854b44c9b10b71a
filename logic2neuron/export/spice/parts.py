"""The user's own MOS models and comparator, read from SPICE files and copied into the deck."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from logic2neuron.core.errors import InputError, Place, printable
from logic2neuron.readers.text import read_text
from logic2neuron.runtime.files import PathLike

_DEFINITIONS = (".model", ".subckt", ".ends", ".param", ".func")
_NAME = re.compile(r"[\w.-]+", re.ASCII)
_REMARK = re.compile(r"^\s*\*.*|;.*|(?:^|\s)\$(?:\s.*|$)")


class Models(NamedTuple):
    nmos: str
    pmos: str
    lines: list[str]


class Comparator(NamedTuple):
    name: str
    has_ground_pin: bool
    lines: list[str]


class _Card(NamedTuple):
    words: list[str]
    lines: list[str]
    depth: int  # how many subcircuits enclose it


def read_models(path: PathLike) -> Models:
    cards = _definitions(path)
    chosen = []
    for kind in "nmos", "pmos":
        # Binned cards such as nch.1 and nch.2 are one model.
        names = {
            re.sub(r"\.\d+$", "", card.words[1])
            for card in cards
            if not card.depth and card.words[0] == ".model" and card.words[2:3] == [kind]
        }
        if len(names) != 1:
            found = f"several: {printable(', '.join(sorted(names)))}" if names else "none"
            raise InputError(
                f"exactly one `.model NAME {kind}` is needed, and this file has {found}",
                Place(str(path)),
            )
        chosen.append(_checked(names.pop(), path))
    return Models(chosen[0], chosen[1], [line for card in cards for line in card.lines])


def read_comparator(path: PathLike) -> Comparator:
    """The file's outermost subcircuit: the one that no other in the file uses."""
    cards = _definitions(path)
    used = {_fixed_words(card)[-1] for card in cards if card.words[0].startswith("x")}
    heads = [_fixed_words(card) for card in cards if card.words[0] == ".subckt" and not card.depth]
    outermost = [head for head in heads if len(head) > 1 and head[1] not in used]
    if len(outermost) != 1 or len(outermost[0]) - 2 not in (4, 5):
        raise InputError(
            "a comparator is one `.subckt NAME in out outb vdd`, with ground as an optional fifth "
            "pin; any other subcircuit in the file must be a part of it",
            Place(str(path)),
        )
    _, name, *pins = outermost[0]
    lines = [line for card in cards for line in card.lines]
    return Comparator(_checked(name, path), len(pins) == 5, lines)


def _definitions(path: PathLike) -> list[_Card]:
    """Definitions only: a command or an analysis would run as a part of every deck."""
    cards: list[_Card] = []
    depth = 0
    for line, place in _statements(path):
        words = re.sub(r"\s*=\s*", "=", line.lower().removeprefix("+")).replace("(", " ").split()
        if line.startswith("+") and cards:
            cards[-1].words.extend(words)
            cards[-1].lines.append(line)
        elif words == [".end"]:
            break
        elif words and (words[0] in _DEFINITIONS or (depth > 0 and line[0].isalpha())):
            cards.append(_Card(words, [line], depth))
            depth += (words[0] == ".subckt") - (words[0] == ".ends")
            if depth < 0:
                raise InputError("this .ends closes no .subckt", place)
        elif cards or line.startswith("."):  # Text above the first card is a title.
            raise InputError(
                f"only {', '.join(_DEFINITIONS)} and a subcircuit's devices are copied into a "
                "deck; remove this line, or paste in what it includes",
                place,
            )
    if depth:
        raise InputError("a .subckt lacks its .ends", Place(str(path)))
    return cards


def _statements(path: PathLike) -> Iterator[tuple[str, Place]]:
    for number, line in enumerate(read_text(Path(path)).splitlines(), 1):
        # Xyce silently drops an indented line.
        if statement := printable(_REMARK.sub("", line)).strip():
            yield statement, Place(str(path), number, 1, statement)


def _fixed_words(card: _Card) -> list[str]:
    return [word for word in card.words if "=" not in word and word != "params:"] or [""]


def _checked(name: str, path: PathLike) -> str:
    if not _NAME.fullmatch(name):
        raise InputError(f"rename {name!r} with letters, digits and _ only", Place(str(path)))
    return name
