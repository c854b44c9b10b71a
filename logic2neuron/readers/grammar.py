"""Running a Lark grammar, with its failures turned into InputErrors."""

from collections.abc import Callable, Iterable
from functools import cached_property
from importlib.resources import files
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken

from logic2neuron.readers.text import Document, quoted

Rules = Transformer[Token, Any]


class Tokens(Rules):
    """The rules of a format that is a plain run of statements, each one a terminal."""

    def start(self, tokens: list[Token]) -> list[Token]:
        return tokens


class Refusal(Exception):
    """Raised by rules, which see tokens but not the document."""

    def __init__(self, message: str, token: Token) -> None:
        super().__init__(message)
        self.offset = offset_of(token)


def offset_of(token: Token) -> int:
    return token.start_pos or 0


class Grammar:
    """An LALR parser, built on first use, that applies stateless `rules` as it goes."""

    def __init__(self, name: str, rules: Rules, advice: str, lexer: str = "contextual") -> None:
        self._name, self._rules, self._advice, self._lexer = name, rules, advice, lexer

    @cached_property
    def _lark(self) -> Lark:
        text = (files("logic2neuron.grammars") / f"{self._name}.lark").read_text("utf-8")
        return Lark(text, parser="lalr", lexer=self._lexer, transformer=self._rules)

    def parse(
        self,
        document: Document,
        rewrite: Callable[[Iterable[Token]], Iterable[Token]] | None = None,
        explain: Callable[[str, int], str | None] | None = None,
        text: str | None = None,
    ) -> Any:
        """Parse the document, or a `text` in which everything keeps its offset.

        `rewrite` edits the tokens. `explain` may word the error for a culprit at an offset.
        """
        text = document.text if text is None else text
        try:
            if rewrite is None:
                return self._lark.parse(text)
            parser: Any = self._lark.parse_interactive(text)
            for token in rewrite(parser.lexer_thread.lex(parser.parser_state)):
                parser.feed_token(token)
            return parser.feed_eof()
        except Refusal as refusal:
            raise document.error(str(refusal), refusal.offset) from None
        except UnexpectedCharacters as error:
            offset = error.pos_in_stream or 0
            culprit = (document.text[offset : offset + 80].split() or [error.char])[0]
        except UnexpectedToken as error:
            culprit = str(error.token)
            offset = offset_of(error.token) if culprit else document.end
        message = explain(culprit, offset) if explain else None
        raise document.error(message or f"{_unexpected(culprit)}; {self._advice}", offset)


def _unexpected(culprit: str) -> str:
    if not culprit:
        return "the text is cut short"
    if culprit.startswith("\n"):
        return "the line ends too soon"
    return f"unexpected {quoted(culprit.splitlines()[0] or culprit)}"
