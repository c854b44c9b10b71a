"""Modules that use other modules, expanded into one netlist."""

from collections.abc import Mapping
from itertools import count
from typing import NamedTuple

from logic2neuron.core.errors import printable
from logic2neuron.readers import limits
from logic2neuron.readers.netlist import Netlist, suggestion
from logic2neuron.readers.operations import wire
from logic2neuron.readers.ordering import Loop, in_order
from logic2neuron.readers.text import Document, quoted


class Instance(NamedTuple):
    module: str
    label: str
    pins: dict[str, str]  # a port of the module: the net that it is joined to
    offset: int


class Module(Netlist):
    def __init__(self, document: Document, name: str) -> None:
        super().__init__(document, name)
        self.instances: list[Instance] = []


def expanded_sizes(modules: Mapping[str, Module], advice: str) -> dict[str, int]:
    """The nets and pins that each module would have, counted without expanding any."""
    for module in modules.values():
        for name, _, _, offset in module.instances:
            if name not in modules:
                hint = suggestion(name, modules) or f"; {advice}"
                raise module.document.error(f"unknown gate or module {quoted(name)}{hint}", offset)
    uses = {name: [part.module for part in module.instances] for name, module in modules.items()}
    try:
        order = in_order(modules, uses, ())
    except Loop as loop:
        module, path = modules[loop.members[0]], " -> ".join(loop.members + loop.members[:1])
        message = f"{quoted(module.name)} contains itself: {printable(path[:200])}"
        raise module.document.error(message, module.instances[0].offset) from None
    sizes: dict[str, int] = {}
    for name in order:
        module = modules[name]
        own = len(module.offsets) + len(module.outputs) + sum(map(len, module.reads.values()))
        sizes[name] = min(1 + own + sum(sizes[used] for used in uses[name]), limits.MOST_NETS + 1)
    return sizes


def expand(top: Module, modules: Mapping[str, Module], size: int) -> Netlist:
    """Copy every instance into `top`, whose `size` is from `expanded_sizes`."""
    if top.instances and size > limits.MOST_NETS:
        message = f"the hierarchy expands past the limit of {limits.MOST_NETS:,} nets and pins"
        raise top.document.error(message, top.instances[0].offset)
    pending = [("", instance) for instance in reversed(top.instances)]
    serials = count(1)
    while pending:
        outer, instance = pending.pop()
        module = modules[instance.module]
        # No net's own name holds a blank, so these names are new.
        inner = f"{instance.label[:40]} {next(serials)}/"
        _connect(top, module, instance, outer, inner)
        for net, operation in module.operations.items():
            operands = [inner + operand for operand in module.reads[net]]
            top.drive(inner + net, operation, operands, module.offsets[net])
        for latch, net in module.latches.items():
            offset = module.offsets[latch.name]
            top.add_latch(inner + latch.name, inner + net, latch.initial, offset)
        pending += ((inner, part) for part in reversed(module.instances))
    return top


def _connect(top: Module, module: Module, instance: Instance, outer: str, inner: str) -> None:
    inputs = set(module.inputs)
    for port in module.inputs:
        if port not in instance.pins:  # an error, at the instance, if anything reads it
            top.drive(inner + port, wire, [f"open pin {port} of {instance.label}"], instance.offset)
    for port, net in instance.pins.items():
        if port in inputs:
            top.drive(inner + port, wire, [outer + net], instance.offset)
        elif port in module.outputs:
            top.drive(outer + net, wire, [inner + port], instance.offset)
        else:
            hint = suggestion(port, [*module.inputs, *module.outputs])
            message = f"{quoted(module.name)} has no port {quoted(port)}{hint}"
            raise top.document.error(message, instance.offset)
