"""Modules that use other modules, expanded into one netlist."""

import logging
from collections.abc import Mapping
from itertools import count
from typing import NamedTuple

from logic2neuron.core.errors import printable
from logic2neuron.readers import limits
from logic2neuron.readers.netlist import Netlist, suggestion
from logic2neuron.readers.operations import wire
from logic2neuron.readers.ordering import Loop, Missing, in_order
from logic2neuron.readers.text import Document, quoted


class Instance(NamedTuple):
    module: str
    label: str
    pins: dict[str, str]  # a port of the module: the net that it is joined to
    offset: int


class Clock(NamedTuple):
    net: str  # empty for the global clock
    edge: str


class Module(Netlist):
    def __init__(self, document: Document, name: str) -> None:
        super().__init__(document, name)
        self.instances: list[Instance] = []
        self.clocks: dict[str, Clock] = {}  # of each latch
        self.global_clocks: set[str] = set()  # which need no port


def choose_top(modules: Mapping[str, Module], asked: str | None, customary: str) -> Module:
    """The module that no other uses. Among several, only the `customary` one needs no asking."""
    first = next(iter(modules.values()))
    if asked is not None:
        if asked not in modules:
            hint = suggestion(asked, modules) or f"; it has {_listed(list(modules))}"
            raise first.document.error(f"the file has no module {quoted(asked)}{hint}", 0)
        return modules[asked]
    used = {instance.module for module in modules.values() for instance in module.instances}
    roots = [name for name in modules if name not in used] or [first.name]
    if len(roots) == 1:
        return modules[roots[0]]
    if customary not in roots:
        message = f"{_listed(roots)} could each be the top module; choose one with --top"
        raise first.document.error(message, first.document.find(roots[1]))
    logging.getLogger(__name__).warning(
        "%s has %d top modules; reading %s, and --top chooses another",
        first.document.file,
        len(roots),
        quoted(customary),
    )
    return modules[customary]


def _listed(names: list[str]) -> str:
    return ", ".join(map(quoted, names[:10])) + ", ..." * (len(names) > 10)


def expanded_sizes(top: Module, modules: Mapping[str, Module], advice: str) -> dict[str, int]:
    """The nets and pins of `top` and of each module within it, counted without expanding any."""
    uses = {name: [part.module for part in module.instances] for name, module in modules.items()}
    try:
        order = in_order([top.name], uses, ())
    except Missing as missing:
        *users, name = missing.path
        hint = suggestion(name, (other for other in modules if other not in users))
        offset = next(part.offset for part in modules[users[-1]].instances if part.module == name)
        message = f"unknown gate or module {quoted(name)}{hint or f'; {advice}'}"
        raise top.document.error(message, offset) from None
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


def expand(top: Module, modules: Mapping[str, Module], size: int) -> Module:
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
        for name, (net, edge) in module.clocks.items():
            is_global = not net or (net in module.global_clocks and net not in module.offsets)
            top.clocks[inner + name] = Clock(net if is_global else inner + net, edge)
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
