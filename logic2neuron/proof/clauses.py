"""Gates as clauses in a CaDiCaL solver."""

import signal
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import TracebackType
from typing import Self

import pysolvers
from pysat.solvers import Cadical195

from logic2neuron.core.circuit import Circuit, Gate, Kind

_MOST_DIAGRAM_NODES = 4096


@contextmanager
def hearing_ctrl_c() -> Iterator[None]:
    """PySAT takes Ctrl-C for itself and jumps out of its handler, which stays set and blocked."""
    try:
        yield
    except pysolvers.error:
        signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))
        if hasattr(signal, "pthread_sigmask"):
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        raise KeyboardInterrupt from None


class Encoder:
    """Encodes the cone of a literal when it is first asked for. Use it in a `with` block."""

    def __init__(self, input_count: int, gates: Mapping[int, Gate]) -> None:
        self.solver = Cadical195()
        self._gates = gates
        self._input_count = input_count
        self._last = input_count + 1
        self._encoded = {node: node + 1 for node in range(input_count + 1)}
        self._false = self._encoded[0]
        self.solver.add_clause([-self._false])

    @classmethod
    def of(cls, circuit: Circuit) -> Self:
        return cls(len(circuit.inputs), {gate.node: gate for gate in circuit.gates()})

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.solver.delete()

    @property
    def conflicts(self) -> int:
        """How many the solver has met so far."""
        return int(self.solver.accum_stats()["conflicts"])

    def encode(self, literal: int) -> int:
        """The solver's literal for a literal of the circuit."""
        encoded, pending = self._encoded, [literal >> 1]
        while pending:
            node = pending.pop()
            if node not in encoded:
                gate = self._gates[node]
                if missing := [lit >> 1 for lit in gate.literals if lit >> 1 not in encoded]:
                    pending += [node, *missing]
                else:
                    encoded[node] = self._gate(gate, [self._signed(x) for x in gate.literals])
        return self._signed(literal)

    def satisfiable(self, literals: Iterable[int], conflicts: int) -> bool | None:
        """Whether some row makes all `literals` true; None once `conflicts` are used up."""
        assumptions = [self.encode(literal) for literal in literals]
        self.solver.conf_budget(conflicts)
        with hearing_ctrl_c():
            answer: bool | None = self.solver.solve_limited(assumptions)
        return answer

    def differ(self, one: int, other: int, conflicts: int) -> bool | None:
        """Whether two literals differ on some row; None if the conflicts run out first."""
        if one == other:
            return False
        answer = self.satisfiable([one, other ^ 1], conflicts)
        return self.satisfiable([one ^ 1, other], conflicts) if answer is False else answer

    def row(self) -> tuple[int, ...]:
        """The inputs in the last solution."""
        values = [int(value > 0) for value in self.solver.get_model()[1 : self._input_count + 1]]
        return (*values, *[0] * (self._input_count - len(values)))

    def _signed(self, literal: int) -> int:
        return -self._encoded[literal >> 1] if literal & 1 else self._encoded[literal >> 1]

    def _fresh(self) -> int:
        self._last += 1
        return self._last

    def _gate(self, gate: Gate, operands: list[int]) -> int:
        if gate.kind is Kind.AND:
            return self._and(operands)
        if gate.kind is Kind.OR:
            return -self._and([-operand for operand in operands])
        if gate.kind is Kind.XOR:
            result = self._false
            for operand in operands:
                result = self._choose(operand, -result, result)
            return result
        terms = sorted(zip(gate.weights, operands, strict=True), reverse=True)
        small = len(terms) * gate.bound <= _MOST_DIAGRAM_NODES or len(terms) <= 12
        return (self._diagram if small else self._adders)(terms, gate.bound)

    def _and(self, operands: Sequence[int]) -> int:
        result = self._fresh()
        self.solver.append_formula([[-result, operand] for operand in operands])
        self.solver.add_clause([result, *(-operand for operand in operands)])
        return result

    def _choose(self, select: int, high: int, low: int, *, rising: bool = False) -> int:
        """select ? high : low, where `rising` promises that low implies high."""
        if high == low:
            return high
        if low == -high and abs(low) == self._false:
            return select if low == self._false else -select
        result = self._fresh()
        up, down = ([], []) if rising else ([select], [-select])
        clauses = [[-select, -high, result], [*down, high, -result]]
        self.solver.append_formula([*clauses, [*up, -low, result], [select, low, -result]])
        return result

    def _diagram(self, terms: list[tuple[int, int]], bound: int) -> int:
        """A decision diagram over what is still needed after each term; it propagates fully."""
        remaining, layers = sum(weight for weight, _ in terms), [{bound}]
        for weight, _ in terms:
            remaining -= weight
            needs = layers[-1] | {need - weight for need in layers[-1]}
            layers.append({need for need in needs if 0 < need <= remaining})
        below: dict[int, int] = {}

        def reaches(need: int) -> int:
            return -self._false if need <= 0 else below.get(need, self._false)

        for (weight, operand), layer in zip(terms[::-1], layers[-2::-1], strict=True):
            below = {
                need: self._choose(operand, reaches(need - weight), reaches(need), rising=True)
                for need in sorted(layer)
            }
        return below[bound]

    def _adders(self, terms: list[tuple[int, int]], bound: int) -> int:
        """Adds 2^top - bound to the terms, column by column; bit `top` is then the answer."""
        top = max(bound, sum(weight for weight, _ in terms)).bit_length()
        columns: dict[int, deque[int]] = defaultdict(deque)
        for weight, operand in [*terms, ((1 << top) - bound, -self._false)]:
            for place in range(weight.bit_length()):
                if weight >> place & 1:
                    columns[place].append(operand)
        for place in range(top + 1):
            column = columns[place]
            while len(column) > 1:
                a, b = column.popleft(), column.popleft()
                c = column.popleft() if column else self._false
                differ = self._choose(a, -b, b)
                column.append(self._choose(differ, -c, c))
                columns[place + 1].append(self._choose(differ, c, a))
        return columns[top][0] if columns[top] else self._false
