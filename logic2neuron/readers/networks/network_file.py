"""Reading the network file."""

import json
import re
from collections import Counter
from collections.abc import Collection
from decimal import Decimal, InvalidOperation
from functools import cache
from itertools import chain
from typing import Any

from logic2neuron.core.circuit import Latch
from logic2neuron.core.errors import InputError, Place
from logic2neuron.core.network import Network, Neuron
from logic2neuron.core.ranges import LARGEST, RANGE, SMALLEST, is_held
from logic2neuron.readers.netlist import suggestion
from logic2neuron.readers.networks.assembly import instant_loop
from logic2neuron.readers.ordering import Loop, neuron_order
from logic2neuron.readers.text import Document, quoted

FORMAT = "logic2neuron-network"
VERSION = 1
_KINDS = {dict: "an object", list: "a list", str: "a string", bool: "true or false"}
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[][{},]|[^][{},:"\s]+')
_SURROGATE = re.compile("[\ud800-\udfff]")

type Path = tuple[str | int, ...]  # the keys and indices that lead to a value


class _Fault(Exception):
    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message)
        self.path = path


class _Repeating(dict[str, Any]):
    """An object in which `key` stands twice."""

    key: str


class _Rounded(float):
    """A number that a double cannot hold as it was written."""


def parse(document: Document) -> Network:
    read = cache(_decimal)  # Weights repeat, and shared ones keep a large file in less memory.
    try:
        return _network(
            json.loads(document.text, object_pairs_hook=_object, parse_int=read, parse_float=read)
        )
    except InputError as error:
        raise InputError(error.message, Place(document.file)) from None
    except json.JSONDecodeError as error:
        raise document.error(f"not valid JSON: {error.msg}", error.pos) from None
    except RecursionError:
        raise document.error("nested too deeply to be a network file", 0) from None
    except _Fault as fault:
        raise _located(document, fault) from None


def _decimal(text: str) -> float:
    number = float(text)
    try:
        return number if repr(number) == text or is_held(Decimal(text)) else _Rounded(number)
    except InvalidOperation:  # an exponent beyond even a Decimal's
        return _Rounded(number)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    plain = dict(pairs)
    if len(plain) == len(pairs):
        return plain
    repeating = _Repeating(plain)
    repeating.key = Counter(key for key, _ in pairs).most_common(1)[0][0]
    return repeating


def _located(document: Document, fault: _Fault) -> InputError:
    """`json` keeps no positions, so walk the text to the last value at the fault's path."""
    path: list[str | int | None] = []
    wanted, offset = list(fault.path), 0
    for match in _TOKEN.finditer(document.text):
        token = match[0]
        if token in "]}":
            path.pop()
        elif token == ",":
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else None
        elif path and path[-1] is None:
            path[-1] = json.loads(token)
        else:
            offset = match.start() if path == wanted else offset
            if token in "[{":
                path.append(0 if token == "[" else None)
    return document.error(str(fault), offset)


def _typed[Value](value: Any, kind: type[Value], path: Path) -> Value:
    if not isinstance(value, kind):
        raise _Fault(f"expected {_KINDS[kind]} here", path)
    if isinstance(value, _Repeating):
        raise _Fault(f"the key {quoted(value.key)} is given twice", (*path, value.key))
    return value


def _fields(value: Any, path: Path, required: list[str], optional: list[str]) -> dict[str, Any]:
    fields = _typed(value, dict, path)
    for key in fields:
        if key not in required and key not in optional:
            known = required + optional
            advice = suggestion(key, known) or f"; the fields here are {', '.join(known)}"
            raise _Fault(f"unknown field {quoted(key)}{advice}", (*path, key))
    for key in required:
        if key not in fields:
            raise _Fault(f"the field {key!r} is missing", path)
    return fields


def _name(value: Any, path: Path) -> str:
    if not _typed(value, str, path) or _SURROGATE.search(value):
        raise _Fault("a name needs one or more whole characters", path)
    return str(value)


def _number(value: Any, path: Path, low: float, high: float) -> float:
    if not isinstance(value, float) or not low <= value <= high:
        raise _Fault(f"expected a number from {low:g} to {high:g} here", path)
    return float(value)


def _weight(value: Any, path: Path) -> float:
    """A weight or a threshold, whose last digit can decide a row."""
    if not (isinstance(value, float) and SMALLEST <= abs(value) <= LARGEST) and not _is_zero(value):
        raise _Fault(f"expected a number here that is {RANGE}", path)
    if isinstance(value, _Rounded):
        raise _Fault(f"a double cannot hold this number; the nearest is {value!r}", path)
    return float(value)


def _is_zero(value: Any) -> bool:
    return type(value) is float and value == 0


def _signal(value: Any, path: Path, signals: Collection[str]) -> str:
    if _typed(value, str, path) not in signals:
        raise _Fault(f"{quoted(value)} is no input or neuron{suggestion(value, signals)}", path)
    return str(value)


def _check_version(top: Any) -> None:
    if not isinstance(top, dict) or top.get("format") != FORMAT:
        raise _Fault(f'not a network file, which starts {{"format": "{FORMAT}", ...', ("format",))
    version = top.get("version")
    if isinstance(version, float) and version > VERSION:
        raise _Fault(f"version {version:g} needs a newer logic2neuron; upgrade it", ("version",))
    if not isinstance(version, float) or version != VERSION:
        raise _Fault(f'expected "version": {VERSION}', ("version",))


def _records(top: dict[str, Any], key: str, *known: list[str]) -> list[tuple[dict[str, Any], Path]]:
    values = _typed(top.get(key, []), list, (key,))
    return [(_fields(value, (key, i), *known), (key, i)) for i, value in enumerate(values)]


def _network(top: Any) -> Network:
    _check_version(top)
    required = ["format", "version", "inputs", "neurons", "outputs"]
    _fields(top, (), required, ["name", "literal", "latches"])
    latches = _records(top, "latches", ["name", "next"], ["initial", "tau"])
    neurons = _records(
        top, "neurons", ["name", "weights", "threshold"], ["combine", "tau", "initial"]
    )
    listed = _typed(top["inputs"], list, ("inputs",))
    named = chain[tuple[Any, Path]](
        ((name, ("inputs", i)) for i, name in enumerate(listed)),
        ((fields["name"], (*path, "name")) for fields, path in chain(latches, neurons)),
    )
    signals: dict[str, int] = {}
    for name, path in named:
        if _name(name, path) in signals:
            raise _Fault(f"the name {quoted(name)} is taken; every signal needs its own", path)
        signals[name] = len(signals)
    inputs = list(signals)[: len(listed) + len(latches)]
    built = [_neuron(*record, signals) for record in neurons]
    if any(max(n.sources, default=-1) >= own for own, n in enumerate(built, len(inputs))):
        records = {record[0]["name"]: record for record in neurons}
        if (order := _order(records, inputs)) != list(records):
            signals.update((name, len(inputs) + index) for index, name in enumerate(order))
            built = [_neuron(*records[name], signals) for name in order]
    outputs = {
        _name(port, ("outputs", port)): signals[_signal(name, ("outputs", port), signals)]
        for port, name in _typed(top["outputs"], dict, ("outputs",)).items()
    }
    state = [_latch(fields, path) for fields, path in latches]
    for latch, (fields, path) in zip(state, latches, strict=True):
        if (latch.tau is None) != (state[0].tau is None):
            raise _Fault("give every latch a tau, which makes them genes, or give none", path)
        if latch.next in outputs:
            raise _Fault("a latch needs this name; choose another", ("outputs", latch.next))
        outputs[latch.next] = signals[_signal(fields["next"], (*path, "next"), signals)]
    network = Network.of(
        inputs,
        built,
        outputs,
        literal=_typed(top.get("literal", False), bool, ("literal",)),
        latches=state,
        name=_name(top.get("name", "network"), ("name",)),
    )
    if state and not network.is_feed_forward:
        raise _Fault("the logic between latches can have no loop and no tau of 0", ("latches",))
    return network


def _order(records: dict[str, tuple[dict[str, Any], Path]], inputs: list[str]) -> list[str]:
    reads = {name: fields["weights"] for name, (fields, _) in records.items()}
    instant = {name for name, (fields, _) in records.items() if _is_zero(fields.get("tau"))}
    try:
        return neuron_order(reads, inputs, instant)
    except Loop as loop:
        raise _Fault(instant_loop(loop), (*records[loop.members[0]][1], "tau")) from None


def _latch(fields: dict[str, Any], path: Path) -> Latch:
    initial = fields.get("initial", 0)
    if initial not in (0, 1, None):
        raise _Fault("a latch starts at 0, 1 or null (unknown)", (*path, "initial"))
    tau = _tau(fields["tau"], (*path, "tau")) if "tau" in fields else None
    return Latch(fields["name"], None if initial is None else int(initial), tau)


def _tau(value: Any, path: Path) -> float:
    return _number(value, path, SMALLEST, LARGEST)


def _neuron(fields: dict[str, Any], path: Path, signals: dict[str, int]) -> Neuron:
    read = _typed(fields["weights"], dict, (*path, "weights"))
    sources = tuple([signals[_signal(name, (*path, "weights", name), signals)] for name in read])
    weights = tuple([_weight(w, (*path, "weights", name)) for name, w in read.items()])
    threshold = _weight(fields["threshold"], (*path, "threshold"))
    combine = fields.get("combine", "sum")
    if combine not in ("sum", "product"):
        raise _Fault('"combine" is "sum" or "product"', (*path, "combine"))
    if combine == "product" and {*weights, threshold} != {1}:
        raise _Fault("a product's weights and threshold must all be 1", (*path, "combine"))
    return Neuron(
        fields["name"],
        sources,
        weights,
        threshold,
        product=combine == "product",
        tau=0.0 if _is_zero(fields.get("tau")) else _tau(fields.get("tau", 1.0), (*path, "tau")),
        initial=_number(fields.get("initial", 0.0), (*path, "initial"), 0, 1),
    )
