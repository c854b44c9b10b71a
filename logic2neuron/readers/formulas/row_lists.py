"""Lists of minterms, maxterms and don't-cares, such as Σm(1, 3) + d(7)."""

import re
from typing import NamedTuple

from lark import Token

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.readers.grammar import Refusal, offset_of
from logic2neuron.readers.limits import MOST_DIGITS
from logic2neuron.readers.text import quoted

_MOST_ROWS = 1 << 16
_NUMBER = rf"([0-9]{{1,{MOST_DIGITS}}})"
_ITEM = re.compile(rf"{_NUMBER}(?:-{_NUMBER})?")
_MAXTERMS = re.compile(r"[Π∏]|\\?(?i:p|max)|M(?![iI])")


class RowList(NamedTuple):
    symbol: str  # Σm, ΠM or d
    rows: list[int]
    offset: int

    def __str__(self) -> str:
        return f"{self.symbol}({', '.join(map(str, self.rows))})"

    def build(self, builder: CircuitBuilder, variables: list[int]) -> int:
        """The first variable is the most significant bit of a row's number."""
        places = list(enumerate(reversed(variables)))
        terms = [
            builder.all_of([literal ^ (~row >> place & 1) for place, literal in places])
            for row in self.rows
        ]
        return builder.any_of(terms) ^ (self.symbol == "ΠM")


def row_list(token: Token) -> RowList:
    numbers = re.sub(r"\s*[-–]\s*", "-", " ".join(token.partition("(")[2].split()))
    rows: set[int] = set()
    for text in numbers.removesuffix(")").removesuffix("\\right").replace(",", " ").split():
        item = _ITEM.fullmatch(text)
        span = range(int(item[1]), int(item[2] or item[1]) + 1) if item else range(0)
        if not span or re.match("0[0-9]", text):
            message = f"{quoted(text)} is neither a row's decimal number nor a range such as 4-7"
            raise Refusal(message, token)
        rows.update(span[: _MOST_ROWS + 1])
        if len(rows) > _MOST_ROWS:
            raise Refusal(f"a list may have at most {_MOST_ROWS:,} rows", token)
    symbol = "d" if token.type == "FREE_ROWS" else "ΠM" if _MAXTERMS.match(token) else "Σm"
    return RowList(symbol, sorted(rows), offset_of(token))
