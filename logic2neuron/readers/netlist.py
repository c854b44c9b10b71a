"""Named nets in any order, checked and resolved into a Circuit."""

import logging
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from itertools import chain, islice

from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import FALSE, Circuit, Latch
from logic2neuron.core.errors import InputError, printable
from logic2neuron.readers.operations import Expression, Operation, flatten, wire
from logic2neuron.readers.ordering import Loop, Missing, in_order
from logic2neuron.readers.text import Document, quoted
from logic2neuron.readers.unknowns import MOST_UNKNOWN_PINS, Levels, possible_levels, unknown

_MOST_NAMES_COMPARED = 20_000
_MOST_MEMBERS_SHOWN = 20
_SET_UNKNOWNS = "give it a value, as `setundef -zero` does in Yosys"


def suggestion(name: str, known: Iterable[str]) -> str:
    """The tail of a message that offers the nearest known name, if one is near."""
    folded = {other[:80].casefold(): other for other in islice(known, _MOST_NAMES_COMPARED)}
    nearest = get_close_matches(name[:80].casefold(), folded, n=1)
    return f"; did you mean {quoted(folded[nearest[0]])}?" if nearest else ""


class Netlist:
    """Each declaration carries its offset in the document, for errors."""

    def __init__(self, document: Document, name: str = "circuit") -> None:
        self.document = document
        self.name = name
        self.inputs: list[str] = []
        self.outputs: dict[str, tuple[str, int]] = {}  # port: its net and offset
        self.latches: dict[Latch, str] = {}  # each with the net of its next value
        self.dont_cares: dict[str, str] = {}  # port: the net that is true where it is free
        self.operations: dict[str, Operation] = {}
        self.reads: dict[str, Sequence[str]] = {}
        self.offsets: dict[str, int] = {}  # of whatever drives each net
        self.reading: list[str] = []
        self.literals: dict[str, int] = {}  # of each net, once resolved

    def add_input(self, net: str, offset: int) -> None:
        self._claim(net, offset)
        self.inputs.append(net)

    def add_output(self, port: str, offset: int, net: str | None = None) -> None:
        if port in self.outputs:
            raise self._error(f"the output {quoted(port)} is listed twice", port, offset)
        self.outputs[port] = net or port, offset

    def add_latch(self, net: str, next_net: str, initial: int | None, offset: int) -> None:
        self._claim(net, offset)
        self.latches[Latch(net, initial)] = next_net

    def drive(self, net: str, operation: Operation, operands: Sequence[str], offset: int) -> None:
        self._claim(net, offset)
        self.operations[net] = operation
        self.reads[net] = operands

    def assign(self, net: str, expression: Expression, offset: int) -> None:
        self.drive(net, *flatten(expression), offset)

    def resolve(self, *, spare_unread: bool = False) -> Circuit:
        """With `spare_unread`, a gate that no port depends on may read an undefined net."""
        given = self.inputs + [latch.name for latch in self.latches]
        ports = self.outputs | {
            latch.next: (net, self.offsets[latch.name]) for latch, net in self.latches.items()
        }
        builder = CircuitBuilder(given)
        literals = self.literals = dict(zip(given, builder.input_literals, strict=True))
        operations, reads, literal_of = self.operations, self.reads, literals.__getitem__
        order = self._order(given, list(ports.values()), spare_unread)
        for net in order:
            literals[net] = operations[net](builder, list(map(literal_of, reads[net])))
        free = {port: literals[net] for port, net in self.dont_cares.items()}
        for port, literal in self._unknown_rows(builder, order, ports).items():
            free[port] = builder.any_of([free.get(port, FALSE), literal])
        return builder.finish(
            {port: literals[net] for port, (net, _) in ports.items()},
            dont_cares=free,
            latches=self.latches,
            name=self.name,
            reading=self.reading,
        )

    def _unknown_rows(
        self, builder: CircuitBuilder, order: list[str], ports: dict[str, tuple[str, int]]
    ) -> dict[str, int]:
        """For each output that an unknown value reaches, the literal of the rows where it does."""
        levels: dict[str, Levels] = {}
        for net in order if unknown in self.operations.values() else ():
            count = sum(pin in levels for pin in self.reads[net])
            if count > MOST_UNKNOWN_PINS:
                message = f"$undef reaches more than {MOST_UNKNOWN_PINS} pins of {quoted(net)}"
                raise self._error(f"{message}; {_SET_UNKNOWNS}", net, self.offsets[net])
            if count or self.operations[net] is unknown:
                pins = [levels.get(pin, self.literals[pin]) for pin in self.reads[net]]
                levels[net] = possible_levels(builder, self.operations[net], pins)
        rows = {p: builder.all_of(levels[net]) for p, (net, _) in ports.items() if net in levels}
        for latch in self.latches:
            if rows.get(latch.next):
                message = f"$undef reaches the latch {quoted(latch.name)}; {_SET_UNKNOWNS}"
                raise self._error(message, latch.name, self.offsets[latch.name])
        return rows

    def _order(self, given: list[str], ports: list[tuple[str, int]], spare: bool) -> list[str]:
        # Synthesis tools leave second names for nets that they removed; unread, they are no fault.
        gates = (net for net, operation in self.operations.items() if operation is not wire)
        needed = [*(net for net, _ in ports), *self.dont_cares.values()]
        try:
            try:
                return in_order(chain(gates, needed), self.reads, given)
            except Missing as missing:
                if not spare:
                    raise
                order = in_order(needed, self.reads, given)
                logging.getLogger(__name__).warning(
                    "%s: %s is never defined, but no output depends on it",
                    self.document.file,
                    quoted(missing.path[-1]),
                )
                return order
        except Missing as missing:
            *readers, net = missing.path
            offset = self.offsets[readers[-1]] if readers else dict(ports)[net]
            others = (name for name in self.offsets if name not in readers)
            advice = suggestion(net, others) or "; define it, or list it as an input"
            raise self._error(f"{quoted(net)} is never defined{advice}", net, offset) from None
        except Loop as loop:
            first, shown = loop.members[0], loop.members[:_MOST_MEMBERS_SHOWN]
            if len(shown) < len(loop.members):
                shown.append(f"({len(loop.members) - len(shown):,} more)")
            message = f"{quoted(first)} depends on itself: {' -> '.join([*shown, first])}"
            raise self._error(printable(message), first, self.offsets[first]) from None

    def _claim(self, net: str, offset: int) -> None:
        if net in self.offsets:
            first, second = sorted((self.offsets[net], offset))
            earlier = f"first on line {self.document.line(first)}"
            raise self._error(f"{quoted(net)} is defined twice, {earlier}", net, second)
        self.offsets[net] = offset

    def _error(self, message: str, net: str, offset: int) -> InputError:
        return self.document.error(message, self.document.find(net, offset))
