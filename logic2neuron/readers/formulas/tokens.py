"""Between the formula's lexer and its parser: brackets, heads, and products without a sign."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise, product

from lark import Token

from logic2neuron.readers.formulas.lookalikes import (
    ENDS_OPERAND,
    STARTS_OPERAND,
    read_constants,
    read_dots,
    read_vees,
)
from logic2neuron.readers.formulas.products import Words, factor_tokens, without_bars
from logic2neuron.readers.formulas.spelling import MayBeProduct, name_of, part_of, touch
from logic2neuron.readers.grammar import Refusal
from logic2neuron.readers.text import quoted

_NAMES = ("NAME", "QUOTED")
_BRACKETS = {")": "(", "]": "[", "}": "{"}
_SIDE_BY_SIDE = frozenset(product(ENDS_OPERAND, STARTS_OPERAND))
_WATCHED = {
    *("_OPEN", "_OPEN_SUM", "_CLOSE", "_CLOSE_SUM", "_END"),
    *("COMPARISON", "EQUALS", "SUBSCRIPT", "FREE_ROWS"),
}


def prepare(stream: Iterable[Token], textbook: bool) -> list[Token]:
    """The tokens as the grammar expects them."""
    tokens: list[Token] = []
    introduced: set[str] = set()
    functions: dict[str, list[str]] = {}
    for statement in _statements(stream):
        _mark_names(statement, introduced, functions)
        tokens += statement
    if functions:
        tokens = list(_without_arguments(tokens, functions))
    kinds = {token.type for token in tokens}
    declared = "INPUTS" in kinds or bool(functions)

    def loose() -> dict[str, Token]:
        """Each name that nothing introduces, at its first use."""
        names: dict[str, Token] = {}
        for token in tokens:
            if token.type == "NAME" and token.value not in introduced:
                names.setdefault(token.value, token)
        return {text: names[text] for text in names if name_of(text) not in introduced}

    names = loose()
    if dotted := {name for name in names if "." in name}:
        has_and = "AND" in kinds
        tokens = _replaced(tokens, dotted, lambda t: read_dots(t, introduced, has_and, textbook))
        names, kinds = loose(), {token.type for token in tokens}
    for vee in sorted(names.keys() & {"v", "V"}):
        read_vees(tokens, vee, names)
        names = loose()

    barred = {name for name in names if without_bars(name) != name}
    marked = bool(barred or kinds & {"PRIME", "BAR"}) or kinds & {"PLUS", "_OPEN_SUM"} == {"PLUS"}
    adjacent = _adjacent(tokens)
    if not textbook:
        for index in adjacent:
            _check_product(tokens, index, marked and "AND" not in kinds)
    words = Words(names, introduced)
    joined = textbook or bool(adjacent) or not all(map(words.is_whole, barred))
    factors: dict[str, list[str]] = {}
    for name, token in names.items():
        if declared and (joined or name in barred or "AND" not in kinds):
            factors[name] = words.declared_factors(token) or [without_bars(name)]
        elif joined or name in barred:
            factors[name] = words.split(token, textbook)
        elif not declared and (marked or "AND" not in kinds):
            words.refuse_product(token, marked and not kinds & {"AND", "TIMES"})
    changed = {name for name, parts in factors.items() if parts != [name]}
    # A letter that is a factor of a word, or has a prime, is a variable.
    if constants := (names.keys() & {"T", "F"}) - {p for name in changed for p in factors[name]}:
        constants -= {str(a) for a, b in pairwise(tokens) if b.type == "PRIME"}
        others = {part for name in names for part in factors.get(name, [name])} - {"T", "F"}
        read_constants(tokens, others | constants, declared)
    if changed:
        tokens = _replaced(tokens, changed, lambda t: factor_tokens(t, factors[t]))
        adjacent = _adjacent(tokens)
    return list(_with_ands(tokens, set(adjacent))) if adjacent else tokens


def _statements(stream: Iterable[Token]) -> Iterator[list[Token]]:
    """Each with its end. Square brackets that compare nothing become round ones."""
    tokens: list[Token] = []
    opened: list[Token] = []
    comparing: set[int | None] = set()
    for token in stream:
        kind = token.type
        if kind not in _WATCHED:
            pass
        elif kind == "_END":
            if not opened:
                yield [*tokens, token]
                tokens = []
            if not opened or token == "\n":
                continue
        elif kind in ("_OPEN", "_OPEN_SUM"):
            opened.append(token)
        elif kind in ("_CLOSE", "_CLOSE_SUM"):
            if not opened or (opening := opened.pop())[-1] != _BRACKETS[token[-1]]:
                raise Refusal(f"this {quoted(token)} has no opening bracket to match it", token)
            if opening.start_pos not in comparing:
                opening.type, token.type = "_OPEN", "_CLOSE"
        elif kind == "SUBSCRIPT":
            if len(tokens) > 1 and tokens[-2].type == "NAME" and _is_marked_name(tokens):
                tokens[-2] = part_of(tokens[-2], "NAME", tokens[-2] + token)
                continue
        elif kind == "FREE_ROWS":
            signs = ("PLUS", "_COMMA", "OR", "TIMES", "AND")
            after_rows = len(tokens) > 1 and tokens[-2].type == "ROWS"
            if tokens and tokens[-1].type in (signs if after_rows else signs[:2]):
                tokens.pop()
        elif opened:
            comparing.add(opened[-1].start_pos)
        tokens.append(token)
    if opened:
        raise Refusal(f"this {quoted(opened[-1])} is never closed", opened[-1])
    yield tokens


def _is_marked_name(tokens: list[Token]) -> bool:
    r"""Whether they end in x' or \bar{x}, whose subscript may follow the mark."""
    return tokens[-1].type == "PRIME" or tokens[-3].type == "_OPEN"


def _mark_names(
    statement: list[Token], introduced: set[str], functions: dict[str, list[str]]
) -> None:
    """Mark the names that are declared or defined, and so are meant as they are spelled."""
    if len(statement) < 2:
        return
    first, second = statement[:2]
    head, ports = None, []
    if first.type in ("INPUTS", "OUTPUTS"):
        ports = [token for token in statement if token.type in _NAMES]
    elif first.type in ("NEXT", "INIT"):
        head = second
    elif second.type == "EQUALS":
        head = first
    elif (ports := _arguments(statement, 0)) and statement[2 * len(ports) + 2 :][:1] == ["="]:
        head = first
        functions[name_of(first)] = list(map(name_of, ports))
    else:
        return
    for port in ports:
        port.type = "PORT"
        introduced.add(name_of(port))
    if head and head.type in _NAMES:
        head.type = "HEAD"
        introduced.add(name_of(head))


def _arguments(tokens: list[Token], index: int) -> list[Token]:
    """The names in F(A, B), if that is what starts at `index`."""
    end = index + 1
    if end == len(tokens) or tokens[index].type not in _NAMES or tokens[end].type != "_OPEN":
        return []
    while tokens[end + 1].type in _NAMES and tokens[end + 2].type in ("_COMMA", "_CLOSE"):
        end += 2
        if tokens[end].type == "_CLOSE":
            return tokens[index + 2 : end : 2]
    return []


def _without_arguments(tokens: list[Token], functions: dict[str, list[str]]) -> Iterator[Token]:
    """Where a formula uses F(A, B), that is F, and no product."""
    resume = 0
    for index, token in enumerate(tokens):
        if index < resume:
            continue
        yield token
        if (arguments := _arguments(tokens, index)) and (own := functions.get(name_of(token))):
            if list(map(name_of, arguments)) != own:
                raise Refusal(f"{quoted(token)} takes only the arguments of its definition", token)
            resume = index + 2 * len(arguments) + 2


def _replaced(
    tokens: list[Token], names: set[str], parts: Callable[[Token], Iterable[Token]]
) -> list[Token]:
    groups = (parts(t) if t.type == "NAME" and t.value in names else [t] for t in tokens)
    return [token for group in groups for token in group]


def _adjacent(tokens: list[Token]) -> list[int]:
    """The operands that follow another with no operator between, except after a weight."""
    kinds = [token.type for token in tokens]
    if _SIDE_BY_SIDE.isdisjoint(pairwise(kinds)):
        return []
    found, sums = [], 0
    for index, pair in enumerate(pairwise(kinds), 1):
        sums += (pair[0] == "_OPEN_SUM") - (pair[0] == "_CLOSE_SUM")
        if pair in _SIDE_BY_SIDE and not (sums and pair[0] == "NUMBER"):
            found.append(index)
    return found


def _check_product(tokens: list[Token], index: int, marked: bool) -> None:
    """Refuse two operands side by side that may be a call, or may have lost their operator."""
    previous, token = tokens[index - 1 : index + 1]
    if previous.type == "NAME" and token.type == "_OPEN":
        after = [following.type for following in tokens[index + 1 : index + 3]]
        if after[1:] in (["_COMMA"], ["_CLOSE"]) or (len(previous) > 2 and not marked):
            raise (Refusal if after[0] == "NUMBER" else MayBeProduct)(
                f"{quoted(previous)} is not a function such as maj, ite, atleast, atmost or "
                "exactly; for a product write & before the bracket",
                previous,
            )
    if "NUMBER" in (previous.type, token.type) or not (marked or touch(previous, token)):
        message = f"no operator joins {quoted(previous)} and {quoted(token)}"
        raise MayBeProduct(f"{message}; for a product write & between them", token)


def _with_ands(tokens: list[Token], adjacent: set[int]) -> Iterator[Token]:
    for index, token in enumerate(tokens):
        if index in adjacent:
            yield part_of(token, "AND", "&")
        yield token
