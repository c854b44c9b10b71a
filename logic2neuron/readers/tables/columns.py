"""What the cells of one column mean: a bit, the bits of a bus, or a row's number."""

import re
from collections.abc import Sequence

from logic2neuron.readers.tables.cubes import FREE, OFF, ON

# What a spreadsheet or numpy may print after a whole number.
_DECIMALS = ["", *(point + "0" * places for point in ".," for places in range(1, 19))]
_TAILS = [decimals + exponent for decimals in _DECIMALS for exponent in ("", "e+00")]
VALUES = (
    dict.fromkeys(("f", "false", "⊥", *(f"0{tail}" for tail in _TAILS)), OFF)
    | dict.fromkeys(("t", "true", "⊤", *(f"1{tail}" for tail in _TAILS)), ON)
    | dict.fromkeys(("x", "-", "–", "—", "−", "*", "×"), FREE)
)
_BITS = re.compile(r"[01x-]+", re.IGNORECASE)
_RANGE = re.compile(r"(.+)\[([0-9]{1,3})(\.\.|:)([0-9]{1,3})\]")
_SIZED = re.compile(r"(.+)\[([0-9]{1,3})\]")
_COUNTER = re.compile(r"#|(row|line|case|index|no|nr|minterm)\.?( ?(#|no\.?|number))?|", re.I)
_ROW_NUMBER = re.compile(r"[mM]?_?[0-9]{1,9}(\.0+)?([eE]\+0[0-9])?")
_PROSE = re.compile(r"(remark|note|comment|description|meaning)s?", re.IGNORECASE)


def is_value(cell: str) -> bool:
    return cell.lower() in VALUES or bool(_BITS.fullmatch(cell)) or cell.isdecimal()


def is_mostly_values(cells: list[str]) -> bool:
    return 2 * sum(map(is_value, cells)) >= len(cells)


def declared_bits(title: str) -> list[str]:
    """The names under a title such as A[1..0], from left to right; none under another title."""
    if not (bus := _RANGE.fullmatch(title)):
        return []
    first, last = int(bus[2]), int(bus[4])
    step = 1 if first < last else -1
    return [f"{bus[1]}[{index}]" for index in range(first, last + step, step)]


def read_column(title: str, cells: set[str]) -> tuple[list[str], dict[str, str]]:
    """The names of a column's bits, and each valid cell's marks, one character to a bit."""
    names = declared_bits(title) or _undeclared_bits(title, cells)
    marks = {cell: chr(VALUES[cell.lower()]) for cell in cells if cell.lower() in VALUES}
    width = len(names)
    if width == 1:
        return names, marks
    marks = {cell: mark * width for cell, mark in marks.items() if mark == chr(FREE)}
    # Logisim takes hexadecimal, and a spreadsheet drops the leading zeros of binary.
    digits = -(-width // 4)
    hexadecimal = (width <= 4 or ".." in title) and all(
        len(cell) in (digits, width) for cell in cells - marks.keys()
    )
    shortened = any(len(cell) == width for cell in cells)
    for cell in cells - marks.keys():
        bits = cell
        if len(cell) < width and hexadecimal:
            bits = _from_hexadecimal(cell, width)
        elif shortened and cell.isdecimal():
            bits = cell.zfill(width)
        if len(bits) == width and _BITS.fullmatch(bits):
            marks[cell] = "".join(chr(VALUES[bit]) for bit in bits.lower())
    return names, marks


def _undeclared_bits(title: str, cells: set[str]) -> list[str]:
    """A[2] over two digits is a bus, and so is any name over bit strings of one length."""
    width = max(map(len, filter(_BITS.fullmatch, cells)), default=1)
    if width == 1 or not any(map(str.isdecimal, cells)):
        return [title]
    if sized := _SIZED.fullmatch(title):
        return declared_bits(f"{sized[1]}[{width - 1}:0]") if int(sized[2]) == width else [title]
    same_length = all(len(cell) == width for cell in cells)
    return (same_length and declared_bits(f"{title}[{width - 1}:0]")) or [title]


def _from_hexadecimal(cell: str, width: int) -> str:
    if not re.fullmatch(r"[0-9a-fx-]+", cell := cell.lower()):
        return ""
    bits = "".join("xxxx" if digit in "x-" else f"{int(digit, 16):04b}" for digit in cell)
    return "" if "1" in bits[:-width] else bits[-width:]


def holds_remarks(title: str, cells: Sequence[str]) -> bool:
    return bool(_PROSE.fullmatch(title)) and not all(map(is_value, cells))


def numbers_the_rows(title: str, cells: Sequence[str], beside: Sequence[Sequence[str]]) -> bool:
    """Whether a column only counts the rows, or repeats in decimal the bits `beside` it."""
    if len(set(cells)) < len(cells) or _RANGE.fullmatch(title):
        return False
    if not all(map(_ROW_NUMBER.fullmatch, cells)):
        return False
    if not title or all(cell[0] in "mM" for cell in cells):
        return True
    if all(map(_BITS.fullmatch, cells)):
        return bool(_COUNTER.fullmatch(title)) and len(cells) == 2 and len(beside) > 1
    if _COUNTER.fullmatch(title):
        return True
    numbers, counted = [float(cell.lstrip("mM_")) for cell in cells], [0] * len(cells)
    for column in beside:
        counted = [
            2 * n + (VALUES.get(x.lower()) == ON) for n, x in zip(counted, column, strict=True)
        ]
        if {a - b for a, b in zip(numbers, counted, strict=True)} in ({0}, {1}):
            return True
    return False
