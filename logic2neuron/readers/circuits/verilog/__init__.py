"""Structural Verilog."""

import logging
import re
import shlex
from dataclasses import replace
from functools import partial
from pathlib import Path

from logic2neuron.core.circuit import Circuit
from logic2neuron.core.errors import printable
from logic2neuron.readers.circuits.hierarchy import (
    Instance,
    Module,
    choose_top,
    expand,
    expanded_sizes,
)
from logic2neuron.readers.circuits.verilog.bits import Allowance, Scope
from logic2neuron.readers.circuits.verilog.rules import (
    Assignment,
    Definition,
    Range,
    Term,
    Use,
    VerilogRules,
)
from logic2neuron.readers.grammar import Grammar
from logic2neuron.readers.operations import GATES, Expression, gate
from logic2neuron.readers.text import Document, quoted

_GRAMMAR = Grammar("verilog", VerilogRules(), "every module needs its endmodule")
_SUPPLIES = {"supply0": GATES["false"], "supply1": GATES["true"]}
_BEHAVIOURAL = re.compile(
    r"[-+*%<>#@`]|/(?!\*)|(always\w*|initial|reg|integer|function|task|generate|genvar|"
    r"parameter|localparam|signed|inout|specify)\b"
)

type Ports = dict[str, tuple[str, list[str]]]  # each with its direction and its bits, lowest first


def parse(document: Document, top: str | None = None) -> Circuit:
    definitions: list[Definition] = _GRAMMAR.parse(document, explain=partial(_explain, document))
    allowance = Allowance()
    scopes: dict[str, Scope] = {}
    ports: dict[str, Ports] = {}
    for definition in definitions:
        name = definition.name
        if name in scopes:
            raise document.error(f"the module {quoted(name)} is defined twice", definition.offset)
        scopes[name] = Scope(Module(document, name), _spans(document, definition), allowance)
        ports[name] = _declare(scopes[name], definition)
    for definition in definitions:
        scope = scopes[definition.name]
        for statement in definition.statements:
            if isinstance(statement, Assignment):
                nets = scope.targets(statement.target)
                _drive(scope, nets, scope.bits(statement.value, len(nets)), statement.target.offset)
            elif statement.is_primitive:
                _primitive(scope, statement)
            else:
                _instance(scope, statement, ports.get(statement.kind))
    modules = {name: scope.module for name, scope in scopes.items()}
    chosen = choose_top(modules, top, customary=Path(document.file).name.partition(".")[0])
    sizes = expanded_sizes(chosen, modules, "add its module to this file")
    if not chosen.outputs:
        message = f"the module {quoted(chosen.name)} has no output"
        raise document.error(message, document.find(chosen.name))
    circuit = expand(chosen, modules, sizes[chosen.name]).resolve(spare_unread=True)
    return _with_written_names(document, circuit)


def _with_written_names(document: Document, circuit: Circuit) -> Circuit:
    """Without the blank that keeps an escaped name apart from a vector's bit."""
    ports = {*circuit.inputs, *circuit.outputs}
    for port in circuit.inputs + circuit.outputs:
        if port != (name := port.rstrip()) and name in ports:
            message = f"the port {quoted(name)} is named like a bit of another port; rename one"
            raise document.error(message, document.find(f"\\{name}"))
    inputs, outputs = (tuple(map(str.rstrip, side)) for side in (circuit.inputs, circuit.outputs))
    return replace(circuit, inputs=inputs, outputs=outputs)


def _explain(document: Document, culprit: str, offset: int) -> str | None:
    if not culprit:
        return None
    source = document.file if document.file.endswith((".v", ".sv")) else "design.v"
    source = f"./{source}" if source.startswith("-") else source
    script = "synth -flatten -auto-top; async2sync; dffunmap"
    command = shlex.join(["yosys", "-p", script, "-o", f"{source.rpartition('.')[0]}.blif", source])
    if _BEHAVIOURAL.match(culprit):
        problem = f"{quoted(culprit)} is not structural Verilog; turn the file into BLIF"
    else:
        problem = f"unexpected {quoted(culprit)}; if this is valid Verilog, turn it into BLIF"
    return f"{problem} with: {printable(command)}"


def _spans(document: Document, definition: Definition) -> dict[str, Range]:
    spans: dict[str, Range] = {}
    for name, _, span, offset in definition.declarations:
        if span and spans.setdefault(name, span) != span:
            raise document.error(f"{quoted(name)} is declared with two ranges", offset)
    return spans


def _declare(scope: Scope, definition: Definition) -> Ports:
    directions: dict[str, tuple[str, int]] = {}
    listed = set(definition.ports)
    for name, words, _, offset in definition.declarations:
        if words[0] in ("input", "output"):
            if name in directions or name not in listed:
                message = f"{quoted(name)} must be in the port list, and have one direction"
                raise scope.error(message, offset)
            directions[name] = words[0], offset
        if words[-1] in _SUPPLIES:
            for net in scope.nets(name, offset):
                scope.module.drive(net, _SUPPLIES[words[-1]], (), offset)
    ports: Ports = {}
    for name in definition.ports:
        if name not in directions:
            message = f"the port {quoted(name)} is declared as neither input nor output"
            raise scope.error(message, scope.module.document.find(name, definition.offset))
        direction, offset = directions[name]
        ports[name] = direction, scope.nets(name, offset)
        for net in reversed(ports[name][1]):
            (scope.module.add_input if direction == "input" else scope.module.add_output)(
                net, offset
            )
    return ports


def _drive(scope: Scope, nets: list[str], bits: list[Expression], offset: int) -> None:
    for net, bit in zip(nets, bits, strict=True):
        scope.module.assign(net, bit, offset)


def _primitive(scope: Scope, use: Use) -> None:
    terms = [term for key, term in use.pins if term and isinstance(key, int)]
    if len(terms) < max(2, len(use.pins)):
        raise scope.error(f"{use.kind} takes its output and then its inputs, in order", use.offset)
    for term in terms:
        if scope.measure(term) > 1 and term.kind != "number":
            raise scope.error("a gate's pin takes one bit, and this is a vector", term.offset)
    split = -1 if use.kind in ("buf", "not") else 1
    operands = [scope.named(scope.bits(term, 1)[0], term.offset) for term in terms[split:]]
    for term in terms[:split]:
        scope.module.drive(scope.targets(term)[0], GATES[use.kind], operands, use.offset)


def _instance(scope: Scope, use: Use, ports: Ports | None) -> None:
    pins: dict[str, str] = {}
    scope.module.instances.append(Instance(use.kind, use.label, pins, use.offset))
    if ports is None:
        return  # The hierarchy reports an unknown module.
    names = list(ports)
    for key, term in use.pins:
        name = names[key] if isinstance(key, int) and key < len(names) else key
        if term is None:
            continue
        if not isinstance(name, str) or name not in ports:
            shown = quoted(name) if isinstance(name, str) else f"number {name + 1}"
            raise scope.error(f"{quoted(use.kind)} has no port {shown}", term.offset)
        direction, formals = ports[name]
        if formals[0] in pins:
            raise scope.error(f"the port {quoted(name)} is connected twice", term.offset)
        if (width := scope.measure(term)) != len(formals) and term.kind != "number":
            logging.getLogger(__name__).warning(
                "%s: the port %s has %d bit(s) and is joined to %d; "
                "high bits are dropped or filled with 0",
                scope.module.document.place(term.offset),
                quoted(name),
                len(formals),
                width,
            )
        pins.update(zip(formals, _actuals(scope, term, direction, len(formals)), strict=False))


def _actuals(scope: Scope, term: Term, direction: str, width: int) -> list[str]:
    """The nets outside a port. The receiving side is filled with zeros."""
    if direction == "input":
        # Unlike an assignment, a port does not widen the operands in Icarus or in Yosys.
        bits = scope.bits(term, min(width, scope.measure(term)))
        bits += [gate("false")] * (width - len(bits))
        return [scope.named(bit, term.offset) for bit in bits]
    nets = scope.targets(term)
    _drive(scope, nets[width:], [gate("false")] * len(nets[width:]), term.offset)
    return nets
