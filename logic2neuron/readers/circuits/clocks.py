"""Checking that the latches of a netlist tick together, as those of a Circuit do."""

import logging

from logic2neuron.core.circuit import Circuit
from logic2neuron.readers.circuits.hierarchy import Clock, Module
from logic2neuron.readers.operations import wire
from logic2neuron.readers.text import quoted

_RULE = "all latches must tick on one edge of one clock, which is an input"


def check_clocks(top: Module, circuit: Circuit) -> None:
    """`top` is expanded, and `circuit` is what it resolves to."""
    sources = {net: _source(top, net) for net in {clock.net for clock in top.clocks.values()}}
    clocks: dict[Clock, int] = {}  # each with the offset of its first latch
    for latch, (net, edge) in top.clocks.items():
        clocks.setdefault(Clock(sources[net], edge), top.offsets[latch])
    if len(clocks) > 1:
        first, second, *_ = clocks
        message = f"this latch ticks on {_shown(second)}, and another on {_shown(first)}; {_RULE}"
        raise top.document.error(message, clocks[second])
    for clock, offset in clocks.items():
        if not clock.net:
            return
        if clock.net in top.inputs:
            if _is_read(circuit, top.literals[clock.net] >> 1):
                message = f"the clock {quoted(clock.net)} also feeds logic; it may only be a clock"
                raise top.document.error(message, offset)
        elif clock.net in top.offsets or " " in clock.net:  # an inner net, or an open pin
            message = f"the clock {quoted(clock.net)} is no input; {_RULE}, so use an enable"
            raise top.document.error(message, offset)
        logging.getLogger(__name__).info(
            "%s: one tick stands for %s, whose level plays no part",
            top.document.file,
            _shown(clock),
        )


def _source(top: Module, net: str) -> str:
    """The net that `net` is a second name of."""
    seen = set()
    while top.operations.get(net) is wire and net not in seen:
        seen.add(net)
        net = top.reads[net][0]
    return net


def _is_read(circuit: Circuit, node: int) -> bool:
    shown = circuit.output_literals.tolist() + circuit.dont_cares.tolist()
    read = shown + [literal for gate in circuit.cone(shown) for literal in gate.literals]
    return any(literal >> 1 == node for literal in read)


def _shown(clock: Clock) -> str:
    return f"the {clock.edge} edge of {quoted(clock.net) if clock.net else 'the global clock'}"
