"""Model: named quantities and one equation for each state, with includes already merged."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from math import inf
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from logic2neuron.core.errors import InputError, Place, printable
from logic2neuron.models.syntax import BUILT_IN_NAMES, Node, Statement, statements
from logic2neuron.readers.stimulus import name_finder
from logic2neuron.readers.text import Document, quoted

NOTATIONS = ("differential", "difference", "update")
type Settings = Mapping[str, object] | Iterable[str]  # values by name, or texts such as "I=10"

_MOST_QUANTITIES = 10_000
_NEXT_SETTING = re.compile(r",(?=\s*[\w.]+\s*=)")


class Quantity(NamedTuple):
    kind: str  # parameter, input, state or definition
    value: Node  # a state's is the initial one
    sizes: tuple[Node, ...] = ()
    unit: str = ""

    def scoped(self, prefix: str) -> Quantity:
        sizes = tuple(size.scoped(prefix) for size in self.sizes)
        return self._replace(value=self.value.scoped(prefix), sizes=sizes)


@dataclass(frozen=True, eq=False)
class Model:
    """`equations` give each state's rate, or in the other notations its value one `step` later."""

    name: str
    quantities: Mapping[str, Quantity] = field(repr=False)
    equations: Mapping[str, Node] = field(repr=False)
    notation: str = "differential"
    description: str = ""
    tags: tuple[str, ...] = ()
    source: str = ""
    time: str = ""  # the unit, as a label
    until: Node = field(default=Node("number", value=100.0), repr=False)
    step: float | None = None  # between samples, or between ticks
    files: tuple[str, ...] = ()  # its own first, then the included

    def with_values(self, settings: Settings) -> Self:
        """The model with other parameters, inputs or initial values."""
        if isinstance(settings, Mapping):
            pairs = [(name, _as_node(name, value)) for name, value in settings.items()]
        else:
            settings = [settings] if isinstance(settings, str) else settings
            pairs = [_setting(one) for text in settings for one in _NEXT_SETTING.split(text)]
        _check_distinct([name for name, _ in pairs])
        quantities = dict(self.quantities)
        for name, value in pairs:
            known = self.settable(name)
            quantities[known] = quantities[known]._replace(value=value)
        return replace(self, quantities=quantities)

    def settable(self, name: str) -> str:
        names = [known for known, own in self.quantities.items() if own.kind != "definition"]
        if name in self.quantities and name not in names:
            raise InputError(f"{quoted(name)} is worked out by the model, and cannot be set")
        # Letter case tells symbols apart here: n is a gate, and N a count.
        if name not in names and (alike := [n for n in names if n.lower() == name.lower()]):
            raise InputError(f"the model has no {quoted(name)}; did you mean {quoted(alike[0])}?")
        return names[name_finder(names, "a parameter, input or state")(name)]

    def in_notation(self, notation: str, step: float | None = None) -> Self:
        """The same system, by x[t+1] = x[t] + step * dx/dt."""
        if notation not in NOTATIONS:
            raise InputError(f"unknown notation {notation!r}; choose from {', '.join(NOTATIONS)}")
        step = self.step if step is None else positive(step, "the step")
        was_ticked, is_ticked = self.notation != "differential", notation != "differential"
        if is_ticked and step is None:
            raise InputError(f"the {notation} notation needs a time step; give one with --step")
        equations = dict(self.equations)
        if was_ticked != is_ticked or step != self.step:
            for name, node in equations.items():
                state = node.over("name", value=name)
                if was_ticked:
                    change = node.over("-", node, state)
                    node = node.over("/", change, node.over("number", value=self.step))
                if is_ticked:
                    change = node.over("*", node.over("number", value=step), node)
                    node = node.over("+", state, change)
                equations[name] = node
        return replace(self, equations=equations, notation=notation, step=step)

    def text(self) -> str:
        """A `.model` file that needs no other."""
        about = {key: getattr(self, key) for key in ("description", "source", "time", "step")}
        about |= {"until": self.until.text(), "tags": ", ".join(self.tags)}
        lines = [*(f"{key}: {value}" for key, value in about.items() if value), ""]
        for name, (kind, value, sizes, unit) in self.quantities.items():
            head = f"{kind} {name}".removeprefix("definition ")
            shape = "".join(f"[{size.text()}]" for size in sizes)
            lines.append(f"{head}{shape} = {value.text()}" + (f" : {unit}" if unit else ""))
        left = {"differential": "d{}/dt =", "difference": "{}[t+1] =", "update": "{} <-"}
        timed = frozenset(self.equations if self.notation == "difference" else ())
        lines.append("")
        for name, node in self.equations.items():
            lines.append(f"{left[self.notation].format(name)} {node.text(timed)}")
        return "".join(f"{printable(line)}\n" for line in lines)


def positive(value: float | str, what: str) -> float:
    try:
        if 0 < float(value) < inf:
            return float(value)
    except ValueError:
        pass
    raise InputError(f"{what} must be a positive number, not {quoted(str(value))}")


def _check_distinct(names: list[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{quoted(name)} is set twice")


def _setting(text: str) -> tuple[str, Node]:
    found = list(statements(Document(text, "<setting>"))) if "=" in text else []
    if len(found) != 1 or found[0].kind != "definition":
        raise InputError(f"a setting reads NAME=VALUE, as in I=10, not {quoted(text)}")
    return found[0].subject.value, found[0].nodes[0]


def _as_node(name: str, value: object) -> Node:
    if isinstance(value, Node):
        return value
    return _setting(f"{name} = {value if isinstance(value, str) else _listed(value)}")[1]


def _listed(value: object) -> str:
    try:
        return str(np.asarray(value, np.float64).tolist())
    except TypeError, ValueError:
        raise InputError("a value must be a number, an array of numbers or an expression") from None


def assemble(document: Document, include: Callable[[str], Model]) -> Model:
    """The model of `document`. `include` finds another by name."""
    draft = _Draft(document)
    for statement in statements(document):
        try:
            if statement.kind == "include":
                draft.include(statement, include(statement.subject.value))
            else:
                draft.add(statement)
        except InputError as error:
            raise error if error.place else statement.subject.error(error.message) from None
    return draft.finish()


class _Draft:
    def __init__(self, document: Document) -> None:
        self.quantities: dict[str, Quantity] = {}
        self.equations: dict[str, Node] = {}
        self.model = Model(Path(document.file).stem, self.quantities, self.equations)
        self.files = [document.file]
        self.included: list[Model] = []
        self.stated: set[str] = set()

    def add(self, statement: Statement) -> None:
        kind, subject, nodes, label = statement
        if kind == "about":
            self._describe(subject.value, label, nodes)
        elif kind in NOTATIONS:
            self._equate(subject.value, nodes[0], kind)
        else:
            self._declare(subject.value, Quantity(kind, nodes[0], nodes[1:], label))

    def include(self, statement: Statement, other: Model) -> None:
        prefix, names, values = statement.label, statement.nodes[::2], statement.nodes[1::2]
        given = {other.settable(n.value): value for n, value in zip(names, values, strict=True)}
        _check_distinct([name.value for name in names])
        for name, quantity in other.quantities.items():
            scoped = quantity.scoped(prefix)
            self._declare(prefix + name, scoped._replace(value=given.get(name, scoped.value)))
        for name, node in other.equations.items():
            self._equate(prefix + name, node.scoped(prefix), other.notation)
        self.files += other.files
        self.included.append(replace(other, until=other.until.scoped(prefix)))

    def finish(self) -> Model:
        states = [name for name, own in self.quantities.items() if own.kind == "state"]
        if name := min(self.equations.keys() - set(states), default=None):
            raise self.equations[name].error(
                f"{quoted(name)} has an equation but is not a state; write 'state {name} = 0'"
            )
        if name := min(set(states) - self.equations.keys(), default=None):
            raise self.quantities[name].value.error(
                f"the state {quoted(name)} has no equation; write 'd{name}/dt = ...'"
            )
        model = self.model
        for key in {"time", "until", "step"} - self.stated if self.included else ():
            model = replace(model, **{key: getattr(self.included[0], key)})
        is_ticked = model.notation != "differential"
        model = replace(model, step=model.step or (1.0 if is_ticked else None))
        for other in self.included:
            if other.time not in ("", model.time) or (
                is_ticked and other.equations and other.step != model.step
            ):
                message = f"{other.name} has another unit of time or step than this model"
                raise InputError(printable(message), Place(self.files[0]))
        equations = {name: self.equations[name] for name in states}
        return replace(model, equations=equations, files=tuple(dict.fromkeys(self.files)))

    def _describe(self, key: str, text: str, nodes: tuple[Node, ...]) -> None:
        if key in self.stated:
            raise InputError(f"{quoted(key)} is given twice")
        self.stated.add(key)
        bare = printable(text.partition("#")[0].strip())
        value: Any = bare if key == "time" else printable(text)
        if key == "until":
            value = nodes[0]
        elif key == "step":
            value = positive(bare, "the step")
        elif key == "tags":
            value = tuple(filter(None, map(str.strip, bare.split(","))))
        self.model = replace(self.model, **{key: value})

    def _declare(self, name: str, quantity: Quantity) -> None:
        if name in BUILT_IN_NAMES:
            raise InputError(f"{quoted(name)} is built in; choose another name")
        if name in self.quantities:
            first = self.quantities[name].value
            raise InputError(
                f"{quoted(name)} is already defined, at {first.document.place(first.offset)}; "
                "an include takes 'with NAME = VALUE' to change a value, or 'as NAME' for a prefix"
            )
        if len(self.quantities) >= _MOST_QUANTITIES:
            raise InputError(f"a model may have {_MOST_QUANTITIES:,} names; use vectors")
        self.quantities[name] = quantity

    def _equate(self, name: str, node: Node, notation: str) -> None:
        if name in self.equations:
            raise InputError(f"{quoted(name)} already has an equation")
        if self.equations and (notation == "differential") != (
            self.model.notation == "differential"
        ):
            raise InputError(
                "differential equations cannot be mixed with ticks; "
                "convert one part with `models show --notation`"
            )
        self.equations[name] = node
        self.model = replace(self.model, notation=notation)
