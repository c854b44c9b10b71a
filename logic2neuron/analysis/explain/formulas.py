"""A circuit of AND, XOR and threshold gates in the formula language."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import count

from logic2neuron.core.circuit import Circuit, Gate, Kind
from logic2neuron.core.errors import printable
from logic2neuron.readers.names import distinct

_NAME = re.compile(r"[^\W\d]\w*(\[[0-9]+\])*")
_KEYWORD = re.compile(
    r"(not|n?and|x?n?or|implies|iff|true|false|inputs|outputs|next|init)\b", re.IGNORECASE
)
_MOST_INLINE_OPERANDS, _MOST_INLINE_DEPTH = 12, 4
_PORTS_IN_A_LINE = 16
_LARGEST_WHOLE_WEIGHT = 9999


class Writer:
    """`signals` gives the network's names for literals. Other gates are inlined or numbered."""

    def __init__(self, circuit: Circuit, signals: Iterable[tuple[str, int]]) -> None:
        self._circuit = circuit
        self._gates = {gate.node: gate for gate in circuit.cone()}
        self.names: dict[int, tuple[str, int]] = {}  # for each node, a name and its literal
        self._renamed: dict[str, str] = {}
        self._taken: set[str] = set()
        self._inputs = self._claim(circuit.inputs)
        self.names |= {node: (name, 2 * node) for node, name in enumerate(self._inputs, 1)}
        self._outputs = self._name_outputs()
        known = {lit >> 1: (name, lit) for name, lit in reversed(list(signals))}
        self._senses = {node: literal & 1 for node, (_, literal) in (known | self.names).items()}
        self._name_gates(known)

    def is_inverted(self, literal: int) -> bool:
        """Whether the network holds the opposite of `literal`."""
        return bool(literal & 1 ^ self._senses.get(literal >> 1, 0))

    def show(self, literal: int, within: str = "") -> str:
        """`literal` as an operand of the operator `within`."""
        if literal < 2:
            return str(literal)
        if literal >> 1 in self.names:
            name, own = self.names[literal >> 1]
            return "~" * (literal != own) + name
        text, operator = self._formula(literal)
        is_clear = not (operator and within) or operator == within or operator + within == "&|"
        return text if is_clear else f"({text})"

    def text(self) -> str:
        circuit, state = self._circuit, len(self._circuit.latches)
        lines = [f"# {new} stands for {printable(old)}" for new, old in self._renamed.items()]
        lines += _declared("inputs", self._inputs[: len(self._inputs) - state])
        lines += [*_declared("outputs", list(self._outputs)), ""]
        named = (self.names[node] for node in self._gates if node in self.names)
        lines += [f"{name} = {self._formula(literal)[0]}" for name, literal in named]
        lines += [f"{p} = {self.show(x)}" for p, x in self._outputs.items() if self.show(x) != p]
        for place, latch in enumerate(circuit.latches, -state):
            name = self._inputs[place]
            lines.append(f"next {name} = {self.show(int(circuit.output_literals[place]))}")
            if latch.initial != 0:
                lines.append(f"init {name} = 1" if latch.initial else f"# {name} starts unknown")
        return "\n".join(lines) + "\n"

    def _claim(self, names: Sequence[str]) -> list[str]:
        """Names that the formula reader takes. Those that need no change come first."""
        wanted = [_spelled(name) for name in names]
        order = sorted(range(len(names)), key=lambda index: wanted[index] != names[index])
        for index, name in zip(
            order, distinct((wanted[i] for i in order), self._taken), strict=True
        ):
            wanted[index] = name
        self._taken.update(wanted)
        self._renamed |= {new: old for new, old in zip(wanted, names, strict=True) if new != old}
        return wanted

    def _name_outputs(self) -> dict[str, int]:
        circuit = self._circuit
        plain = circuit.outputs[: len(circuit.outputs) - len(circuit.latches)]
        literals = dict(zip(plain, circuit.output_literals.tolist(), strict=False))
        inputs = {(old, 2 * n): self.names[n][0] for n, old in enumerate(circuit.inputs, 1)}
        fresh = iter(self._claim([port for port, x in literals.items() if (port, x) not in inputs]))
        outputs = {inputs.get((port, x)) or next(fresh): x for port, x in literals.items()}
        for name, literal in outputs.items():
            if literal > 1:
                self.names.setdefault(literal >> 1, (name, literal))
        return outputs

    def _name_gates(self, known: Mapping[int, tuple[str, int]]) -> None:
        """A gate keeps a name if it is read twice, or if writing it in place would be too long."""
        readers = Counter(x >> 1 for gate in self._gates.values() for x in gate.literals)
        readers.update((self._circuit.output_literals >> 1).tolist())
        sizes, depths, chosen = Counter[int](), Counter[int](), []
        for node, gate in self._gates.items():
            size = sum(sizes[x >> 1] or 1 for x in gate.literals)
            depth = 1 + max(depths[x >> 1] for x in gate.literals)
            is_long = size > _MOST_INLINE_OPERANDS or depth > _MOST_INLINE_DEPTH
            if node in self.names:
                continue
            if readers[node] > 1 or is_long or max(gate.weights) > 1:
                chosen.append(node)
            else:
                sizes[node], depths[node] = size, depth
        used = self._taken | {name for name, _ in known.values()}
        spare = (name for number in count(1) if (name := f"t{number}") not in used)
        pairs = [known.get(node) or (next(spare), 2 * node) for node in chosen]
        for name, (_, literal) in zip(self._claim([p[0] for p in pairs]), pairs, strict=True):
            self.names[literal >> 1] = name, literal

    def _formula(self, literal: int) -> tuple[str, str]:
        """The definition of a gate's literal, and its outermost infix operator."""
        gate, negated = self._gates[literal >> 1], literal & 1
        if gate.kind is Kind.XOR:
            plain = [x ^ self.is_inverted(x) for x in gate.literals]
            text = " ^ ".join(self.show(x, "^") for x in plain)
            return (f"~({text})", "") if (negated + sum(plain)) % 2 else (text, "^")
        operands = [x ^ negated for x in gate.literals]
        if gate.kind is Kind.AND:
            operator = "|" if negated else "&"
            return f" {operator} ".join(self.show(x, operator) for x in operands), operator
        bound = sum(gate.weights) - gate.bound + 1 if negated else gate.bound
        if max(gate.weights) > 1:
            return self._weighted(gate, operands, bound), ""
        opening = "maj(" if 2 * bound == len(operands) + 1 else f"atleast({bound}, "
        return f"{opening}{', '.join(map(self.show, operands))})", ""

    def _weighted(self, gate: Gate, operands: list[int], bound: int) -> str:
        largest = max(gate.weights)
        places = 0 if largest <= _LARGEST_WHOLE_WEIGHT else len(str(largest)) - 1
        terms = []
        for literal, weight in zip(operands, gate.weights, strict=True):
            flip = self.is_inverted(literal)
            bound -= weight * flip
            factor = "" if weight == 10**places else f"{_decimal(weight, places)}*"
            terms.append(f"{'-' if flip else '+'} {factor}{self.show(literal ^ flip, '*')}")
        drive = re.sub(r"^\+ |(?<=^-) ", "", " ".join(terms))
        return f"[{drive} >= {_decimal(bound, places)}]"


def _decimal(digits: int, places: int) -> str:
    text = f"{Decimal(f'{digits}e-{places}'):f}"
    return text.rstrip("0").rstrip(".") if places else text


def _spelled(name: str) -> str:
    name = unicodedata.normalize("NFC", name)
    if not _NAME.fullmatch(name):
        name = re.sub(r"^(?=\d|$)", "n", re.sub(r"\W", "_", name))
    return f"_{name}" if _KEYWORD.match(name) else name


def _declared(word: str, names: Sequence[str]) -> list[str]:
    starts = range(0, len(names), _PORTS_IN_A_LINE)
    return [" ".join([word, *names[start : start + _PORTS_IN_A_LINE]]) for start in starts]
