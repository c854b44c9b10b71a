"""Tables that are drawn in text: with bars and rules, in Markdown, or in LaTeX."""

import re
from collections.abc import Iterator

from logic2neuron.readers.tables.columns import is_mostly_values
from logic2neuron.readers.tables.spreadsheet import SAMPLED_CHARACTERS, Row, read_rows

_BARS = str.maketrans(dict.fromkeys("│┃┆┊╎", "|") | {"║": "||"})
_BAR = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"\n(?:[-=~+:| \t\u2500-\u257f]+|[ \t]*```.*)(?![^\n])")
_VALUES = re.compile(r"(?:[\s|\d.*`$⊤⊥–-]|true|false|[xtfm])+", re.IGNORECASE)
_REMARK = re.compile(r"(?<=[-\dxX|])[ \t]+#.*")
_EMPHASIS = re.compile(r"(\*\*|__|[*`$])([^*`$]+)\1")
_TABULAR = re.compile(r"\\begin\{(tabular|array)\}(?:\[\w\])?\{(.*)\}")
_LATEX_RULE = re.compile(r"\\(hline|(top|mid|bottom)rule)\b|(?<!\\)%.*")
_LATEX_WORDS = {"backslash": "\\", "asciicircum": "^", "asciitilde": "~"}
_LATEX_WORDS |= {"less": "<", "greater": ">", "bar": "|"}
_LATEX_MARKUP = re.compile(
    rf"\\text({'|'.join(_LATEX_WORDS)})\{{\}}|\\([#$%&_{{}}])|\\(?:text|math)[a-z]*(?=\{{)|[{{}}$]"
)


def table_rows(text: str, file: str) -> list[Row]:
    """The rows of a table in any text layout. An empty cell stands where a divider does."""
    sample = text[:SAMPLED_CHARACTERS].translate(_BARS)
    lines = _REMARK.sub("", sample).splitlines() if "|" in sample else []
    for line in reversed(lines[:-1] if len(text) > SAMPLED_CHARACTERS else lines):
        if "|" in line and _VALUES.fullmatch(line) and _without_rules(line):
            return list(_barred_rows(text.translate(_BARS), _cells_between_bars(line)))
    if start := _TABULAR.search(text):
        return list(_latex_rows(text, start))
    return read_rows(_without_rules(text), file)


def _without_rules(text: str) -> str:
    return _RULE.sub("\n", f"\n{text}")[1:]


def _cells_between_bars(line: str) -> list[str]:
    cells = [cell.strip() for cell in (_BAR.split(line) if "\\" in line else line.split("|"))]
    return cells[not cells[0] : len(cells) - (not cells[-1])]


def _barred_rows(text: str, model: list[str]) -> Iterator[Row]:
    """`model` is a row of values, which shows whether a bar parts two cells or two groups."""
    sizes = [len(group.split()) for group in model]
    grouped = max(sizes) > 1 or len(sizes) == 2
    begun = False
    for number, line in enumerate(_without_rules(text).split("\n"), 1):
        remark = line.lstrip().startswith("#")
        if begun and "#" in line:
            before = line.partition("#")[0]
            words = before.replace("|", " ").split()
            line = before if words and is_mostly_values(words) else line
        if not line.strip() or (remark and begun):
            continue
        if "|" not in line and not (begun and is_mostly_values(line.split())):
            continue  # A title or a caption.
        groups = _cells_between_bars(line)
        if not begun and len(groups) > len(sizes) and line.count(" | ") == len(sizes) - 1:
            groups = line.split(" | ")  # A name holds a bar.
        if remark and len(groups) != len(sizes):
            continue
        cells = _ungrouped(groups, sizes) if grouped else groups
        if line.lstrip().startswith("|") and re.search(r"[\\*`$_]", line):
            cells = list(map(_without_markdown, cells))
        if any(cells):
            begun = begun or not remark
            yield Row(number, cells)


def _ungrouped(groups: list[str], sizes: list[int]) -> list[str]:
    cells: list[str] = []
    for group, size in zip(groups, sizes + [0] * len(groups), strict=False):
        words = group.split()
        if len(words) > size:  # Names may hold blanks.
            spaced = [group.strip()] if size == 1 else re.split(r"\s{2,}|\t", group.strip())
            words = spaced if len(spaced) == size and not _VALUES.fullmatch(group) else words
        cells += *words, ""
    return cells[:-1]


def _without_markdown(cell: str) -> str:
    if emphasis := _EMPHASIS.fullmatch(cell):
        cell = emphasis[2]
    return re.sub(r"\\([^\w\s]|_)", r"\1", cell)


def _latex_rows(text: str, start: re.Match[str]) -> Iterator[Row]:
    def plain(markup: re.Match[str]) -> str:
        return _LATEX_WORDS.get(markup[1]) or markup[2] or ""

    groups = re.sub(r"[^clr|]", "", start[2].partition("}")[0]).strip("|").split("|")
    divider = len(groups[0]) if len(groups) == 2 else None
    if groups.count("") == 1:
        divider = sum(map(len, groups[: groups.index("")]))
    body = text[start.start(2) :].partition("}")[2].partition(f"\\end{{{start[1]}}}")[0]
    number = 1 + text.count("\n", 0, start.start())
    for line in _LATEX_RULE.sub("", body).split("\\\\"):
        cells = [_LATEX_MARKUP.sub(plain, cell).strip() for cell in re.split(r"(?<!\\)&", line)]
        if divider:
            cells.insert(divider, "")
        if any(cells):
            yield Row(number + line.rstrip().count("\n"), cells)
        number += line.count("\n")
