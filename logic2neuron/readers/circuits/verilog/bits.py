"""Verilog's vectors and expressions as single bits, by the standard's rules for widths."""

from collections.abc import Iterator
from itertools import count

from logic2neuron.core.errors import InputError
from logic2neuron.readers import limits
from logic2neuron.readers.circuits.hierarchy import Module
from logic2neuron.readers.circuits.verilog.rules import Range, Term
from logic2neuron.readers.operations import Expression, gate
from logic2neuron.readers.text import quoted

_GATES = {"&": "and", "|": "or", "^": "xor", "~^": "xnor", "^~": "xnor", "~&": "nand", "~|": "nor"}
_LOGICAL = {"&&": "and", "||": "or", "!": "nor"}
# Nothing drives the net of an unknown bit, so it is an error exactly when something uses it.
_DIGITS: dict[str, Expression] = {"0": gate("false"), "1": gate("true"), "x": "an x or z bit"}


class Allowance:
    """The bits that a whole file may expand to, since a short line can name very many."""

    def __init__(self) -> None:
        self.left = limits.MOST_NETS


class Scope:
    """The nets of one module. Lists of bits start at the least significant."""

    def __init__(self, module: Module, spans: dict[str, Range], allowance: Allowance) -> None:
        self.module, self._spans, self._allowance = module, spans, allowance
        self._serials = count(1)

    def nets(self, name: str, offset: int, select: tuple[int, ...] = ()) -> list[str]:
        if name not in self._spans:
            if select:
                raise self.error(f"{quoted(name)} is not declared as a vector", offset)
            # The escaped name \a[0] is not bit 0 of a vector a.
            return [f"{name} " if name.rpartition("[")[0] in self._spans else name]
        left, right = self._spans[name]
        step = 1 if left >= right else -1
        high, low = (select[0], select[-1]) if select else (left, right)
        if not right * step <= low * step <= high * step <= left * step:
            raise self.error(f"this select does not fit {quoted(name)} [{left}:{right}]", offset)
        self._spend(abs(high - low) + 1, offset)
        return [f"{name}[{index}]" for index in range(low, high + step, step)]

    def targets(self, term: Term) -> list[str]:
        nets, pending = [], [term]
        while pending:
            part = pending.pop()
            if part.kind not in ("net", "join"):
                raise self.error("only nets can be driven, and this is an expression", part.offset)
            pending += part.parts
            if part.kind == "net":
                nets += self.nets(part.text, part.offset, part.numbers)
        return nets

    def bits(self, term: Term, width: int) -> list[Expression]:
        """The value of `term`, cut or extended to `width` bits."""
        self.measure(term)
        steps, pending = [], [(term, width)]
        while pending:
            steps.append(step := pending.pop())
            if step[1] > 1:
                self._spend(step[1], step[0].offset)
            pending += zip(step[0].parts, _operand_widths(*step), strict=False)
        values: list[list[Expression]] = []
        for part, wanted in reversed(steps):
            start = len(values) - len(part.parts)
            bits = self._apply(part, values[start:])[:wanted]
            values[start:] = [bits + [_DIGITS["0"]] * (wanted - len(bits))]
        return values[0]

    def measure(self, term: Term) -> int:
        """Give every part its own width, before any context widens it."""
        parts = [] if term.width else [term]
        for part in parts:
            parts += part.parts
        for part in reversed(parts):
            part.width = self._own_width(part)
            if part.width > limits.MOST_VECTOR_BITS:
                message = f"this is wider than the limit of {limits.MOST_VECTOR_BITS:,} bits"
                raise self.error(message, part.offset)
        return term.width

    def named(self, bit: Expression, offset: int) -> str:
        """A net that carries `bit`, so that using it many times copies nothing."""
        if isinstance(bit, str):
            return bit
        net = f"expression {next(self._serials)}"
        self.module.assign(net, bit, offset)
        return net

    def error(self, message: str, offset: int) -> InputError:
        return self.module.document.error(message, offset)

    def _own_width(self, term: Term) -> int:
        widths = [part.width for part in term.parts]
        match term.kind:
            case "net":
                return len(self.nets(term.text, term.offset, term.numbers))
            case "number":
                return term.numbers[0]
            case "join":
                return sum(widths)
            case "repeat":
                return term.numbers[0] * widths[0]
            case "choice":
                return max(widths[1:])
        return max(widths) if _is_bitwise(term) else 1

    def _apply(self, term: Term, operands: list[list[Expression]]) -> list[Expression]:
        match term.kind:
            case "net":
                return list(self.nets(term.text, term.offset, term.numbers))
            case "number":
                digits = term.text.ljust(term.width, "x") if term.text[-1] == "x" else term.text
                return [_DIGITS[digit] for digit in digits]
            case "join":
                return [bit for operand in reversed(operands) for bit in operand]
            case "repeat":
                nets = [self.named(bit, term.offset) for bit in operands[0]]
                return list(nets * term.numbers[0])
            case "choice":
                select = self.named(gate("or", *operands[0]), term.offset)
                return [gate("ite", select, *pair) for pair in zip(*operands[1:], strict=True)]
            case "==" | "!=":
                differences = (gate("xor", *pair) for pair in zip(*operands, strict=True))
                return [gate("nor" if term.kind == "==" else "or", *differences)]
            case "&&" | "||" | "!":
                return [gate(_LOGICAL[term.kind], *(gate("or", *bits) for bits in operands))]
        name = _GATES.get(term.kind, "not")
        if _is_bitwise(term):
            return [gate(name, *column) for column in zip(*operands, strict=True)]
        return [gate(name, *operands[0])]

    def _spend(self, bits: int, offset: int) -> None:
        self._allowance.left -= bits
        if self._allowance.left < 0:
            raise self.error(f"vectors expand past the limit of {limits.MOST_NETS:,} bits", offset)


def _is_bitwise(term: Term) -> bool:
    return term.kind == "~" or (term.kind in _GATES and len(term.parts) > 1)


def _operand_widths(term: Term, width: int) -> Iterator[int]:
    """Bitwise operators pass their context's width down; most others leave it to each operand."""
    for index, part in enumerate(term.parts):
        if _is_bitwise(term) or (term.kind == "choice" and index):
            yield width
        elif term.kind in ("==", "!="):
            yield max(side.width for side in term.parts)
        else:
            yield part.width
