"""Telling the product AB from the name AB, and reading the bars over its letters."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import pairwise

from lark import Token

from logic2neuron.readers.formulas.spelling import (
    MayBeProduct,
    brief,
    in_quotes,
    name_of,
    part_of,
)
from logic2neuron.readers.grammar import Refusal
from logic2neuron.readers.text import quoted

_MACRON, _OVERLINE = "\u0304", "\u0305"
_BARS = re.compile(f"[{_MACRON}{_OVERLINE}]")
# Short names of signals, whose letters alone would pass for a product.
_SIGNALS = """ack bin bout ce ci cin clk clr co cout cs en go hi in io ld lo no oe ok on out
    rd req rst rw rx sel set tx up we wr"""
SIGNALS = frozenset(_SIGNALS.split())
_CAPITALIZED = "|".join(word.title() for word in sorted(SIGNALS) if len(word) > 2 or word == "en")
_LETTER = re.compile(
    rf"(?:(?:{_CAPITALIZED})(?![a-z])|.)(?:_\{{\w+\}}|_[^\W\d_]\w*|[\d_₀-₉]*)(?:\[\d+\])*"
)
# The variables of a formula are seldom further apart than this in the alphabet.
_NEAR = 3
_MOST_LETTERS = 64


def without_bars(word: str) -> str:
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", _BARS.sub("", unicodedata.normalize("NFD", word)))


def letters_of(word: str) -> list[str]:
    """Each letter with its digits or subscript. A name such as Cin counts as one."""
    return _LETTER.findall(word)


class Words:
    """The names of a formula that nothing introduces, judged by the company that they keep."""

    def __init__(self, words: Iterable[str], introduced: Collection[str]) -> None:
        self._words, self._introduced = words, introduced

    @cached_property
    def _letters(self) -> dict[str, list[str]]:
        return {word: letters_of(word) for word in map(without_bars, self._words)}

    @cached_property
    def _alone(self) -> set[str]:
        return {word for word, letters in self._letters.items() if len(letters) == 1}

    @cached_property
    def _users(self) -> dict[int, set[str]]:
        """For each place in the alphabet, the words with that letter that may be products."""
        users: dict[int, set[str]] = {}
        for word, letters in self._letters.items():
            if word.lower() not in SIGNALS and (len(letters) < 3 or letters == sorted(letters)):
                for letter in letters:
                    users.setdefault(_place(letter), set()).add(word)
        return users

    def is_whole(self, word: str) -> bool:
        word = without_bars(word)
        return word in self._introduced or len(self._letters[word]) == 1

    def refuse_product(self, token: Token, suspicious: bool) -> None:
        """Nothing else in the formula stands side by side, so a likely product has two readings."""
        word = without_bars(token)
        if self._is_run(word) or (suspicious and self._may_be_product(word)):
            raise self._two_readings(token, word)

    def split(self, token: Token, textbook: bool) -> list[str]:
        """The factors of a word, in a formula where factors do stand side by side."""
        word = without_bars(token)
        if self.is_whole(word):
            return [word]
        if self._is_wordy(word) or not (textbook or self._is_product(word)):
            raise self._two_readings(token, word)
        return self._letters[word]

    def declared_factors(self, token: Token) -> list[str] | None:
        """The introduced names that make up a word, if there are such."""
        letters = self._letters[without_bars(token)]
        if len(letters) > _MOST_LETTERS:
            return None
        ways: list[list[list[str]]] = [[[]]]  # up to two for each length
        for end in range(1, len(letters) + 1):
            lasts = ((start, "".join(letters[start:end])) for start in range(end))
            known = [(start, last) for start, last in lasts if name_of(last) in self._introduced]
            ways.append([[*way, last] for start, last in known for way in ways[start]][:2])
        if len(ways[-1]) > 1:
            first, second = (brief(" & ".join(way)) for way in ways[-1])
            raise Refusal(f"{quoted(token)} has two readings; write {first} or {second}", token)
        return ways[-1][0] if ways[-1] else None

    def _two_readings(self, token: Token, word: str) -> Refusal:
        product, name = brief(" & ".join(self._letters[word])), brief(in_quotes(word))
        message = f"{quoted(token)} may be the product {product} or one name"
        return MayBeProduct(f"{message}; write the product with &, or the name as {name}", token)

    def _is_run(self, word: str) -> bool:
        """Whether it reads like AB or x1x2, or its letters are all variables on their own."""
        letters = self._letters[word]
        if not 1 < len(letters) == len(set(letters)) or word.endswith("_"):
            return False
        return self._alone.issuperset(letters) or (
            (word.isupper() or word.islower())
            and len({len(letter) > 1 for letter in letters}) == 1
            and all(0 <= _place(b) - _place(a) < _NEAR for a, b in pairwise(letters))
            and not self._is_wordy(word)
        )

    def _is_product(self, word: str) -> bool:
        letters = self._letters[word]
        in_order = len(letters) == 2 or letters == sorted(letters) or word.isupper()
        return self._is_run(word) or (in_order and not self._strangers(word))

    def _may_be_product(self, word: str) -> bool:
        letters = self._letters[word]
        if not 1 < len(letters) == len(set(letters)) or self._is_wordy(word):
            return False
        return self._is_product(word) or (word.isupper() and len(letters) < 4)

    def _is_wordy(self, word: str) -> bool:
        letters = self._letters[word]
        if self._alone.issuperset(letters):
            return False
        if word.rstrip("0123456789").lower() in SIGNALS:
            return not all(self._has_neighbour(letter, word) for letter in letters)
        initials = "".join(letter[0] for letter in letters)
        if re.search(r"_[^\W\d_]", word) or len(letters) > max(3, len(set(letters))):
            return True
        if not (initials.isupper() or initials.islower()):
            return self._strangers(word) > 0
        return len(letters) > 2 and self._strangers(word) > 1

    def _strangers(self, word: str) -> int:
        """How many of its letters are far in the alphabet from all others of the formula."""
        letters = self._letters[word]
        places = sorted(map(_place, letters))
        paired = {
            place for pair in pairwise(places) if pair[1] - pair[0] <= _NEAR for place in pair
        }
        return sum(_place(x) not in paired and not self._has_neighbour(x, word) for x in letters)

    def _has_neighbour(self, letter: str, word: str) -> bool:
        places = range(_place(letter) - _NEAR, _place(letter) + _NEAR + 1)
        return any(user != word for place in places for user in self._users.get(place, ()))


def _place(letter: str) -> int:
    return ord(letter[0].lower()[0])


def factor_tokens(token: Token, factors: list[str]) -> list[Token]:
    """The tokens of a word's factors, with a NOT for each bar."""
    characters = re.findall(f".{_BARS.pattern}*", token)
    tokens, start, shift, overlined = [], 0, 0, ""
    for factor in factors:
        own = characters[start : start + len(factor)]
        bars = [_BARS.findall(unicodedata.normalize("NFD", character)) for character in own]
        if overlined and _OVERLINE in bars[0]:
            one, two = brief(overlined), brief(factor)
            message = f"these bars may be one or two; write ~({one} & {two}) or ~{one} & ~{two}"
            raise Refusal(message, token)
        tokens += [part_of(token, "BAR", "~", shift)] * max(map(len, bars))
        tokens.append(part_of(token, "NAME", factor, shift))
        overlined = factor if any(_OVERLINE in marks for marks in bars) else ""
        start, shift = start + len(factor), shift + len("".join(own))
    return tokens
