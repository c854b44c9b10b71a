"""The motif files: formulas under a header of `# key: value` lines. Light to import."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from logic2neuron.core.errors import InputError, Place
from logic2neuron.readers.text import quoted, read_text
from logic2neuron.runtime.files import PathLike

FAMILIES = ("all", "any", "most", "some", "odd")
LOOPS = ("two states", "ring", "one winner")
_RULES = ("function", "chain", *FAMILIES, *LOOPS)
_FIELD = re.compile(r"^[^\S\n]*#[^\S\n]*(\w+)[^\S\n]*:(.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Entry:
    """`text` is the whole file, a formula: the motif itself, or under another rule an example."""

    name: str
    description: str
    tags: tuple[str, ...]
    source: str
    text: str
    file: str
    rule: str
    header: Mapping[str, str]

    def listed(self, key: str) -> tuple[str, ...]:
        return _items(self.header.get(key, ""))


def entries(extra: Iterable[PathLike] = ()) -> list[Entry]:
    """The shipped motifs, and those in `extra` files or folders, which replace any namesake."""
    found = {}
    for place in map(Path, (Path(__file__).parent, *extra)):
        files = [place]
        if place.is_dir():
            files = sorted(file for file in place.iterdir() if file.suffix.lower() == ".logic")
        if not files:
            raise InputError("this folder holds no motif; they end in .logic", Place(str(place)))
        found.update({entry.name: entry for entry in map(_entry, files)})
    return list(found.values())


def _entry(file: Path) -> Entry:
    text = read_text(file)
    header = {key.lower(): value.strip() for key, value in reversed(_FIELD.findall(text))}
    rule = header.get("match", "function").lower()
    if rule not in _RULES:
        message = f"unknown match {quoted(rule)}; choose from {', '.join(_RULES)}"
        raise InputError(message, Place(str(file)))
    return Entry(
        name=header.get("name") or file.stem.replace("_", " "),
        description=header.get("description", ""),
        tags=_items(header.get("tags", "")),
        source=header.get("source", ""),
        text=text,
        file=str(file),
        rule=rule,
        header=header,
    )


def _items(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))
