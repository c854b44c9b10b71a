"""The symbolic engine's argument, written out for a reader as text, LaTeX or Markdown."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from functools import cached_property
from typing import NamedTuple

from logic2neuron.core.errors import UndecidedError, counted, printable
from logic2neuron.core.network import Network
from logic2neuron.dynamics.symbolic.induction import Induction
from logic2neuron.dynamics.symbolic.lemmas import Lemma
from logic2neuron.dynamics.symbolic.relaxation import GOAL, constant_solution, limit
from logic2neuron.reports.base import Report
from logic2neuron.reports.equations import LatexWriter, TextWriter, latex_text, written_sum
from logic2neuron.verification.verdicts import Result, Status

_MOST_TYPESET = 200  # equations; a notebook would stall on more
_WIDTH = 96
_SYMBOLS = {"h", "k", "z"}
_TRUTH = "false", "true"

type Line = tuple[str, str, str]  # the left side, the relation and the right side


class Step(NamedTuple):
    """A paragraph, and the mathematics under it. Only the first of a part has a title."""

    words: str
    lines: Sequence[Line] = ()
    title: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Argument(Report):
    """Why the network ends where it does on every row. Jupyter typesets it.

    `text` and `latex` hold the whole argument. The LaTeX needs the package amsmath.
    """

    _network: Network
    _activation: str
    _gain: float | None
    _result: Result

    @cached_property
    def text(self) -> str:
        parts = []
        for words, lines, title in self._steps(TextWriter()):
            parts += [title] * bool(title) + [textwrap.fill(printable(words), _WIDTH)]
            parts += ["\n".join(f"    {' '.join(line)}" for line in lines)] * bool(lines)
        return "\n\n".join(parts) + "\n"

    @cached_property
    def latex(self) -> str:
        writer, parts = LatexWriter(), []
        for words, lines, title in self._steps(writer):
            heading = f"\\paragraph{{{title}}}\n" * bool(title)
            mathematics = writer.document(lines) if lines else ""
            parts.append(f"{heading}{textwrap.fill(latex_text(words), _WIDTH)}\n{mathematics}")
        return "\n".join(parts)

    def __str__(self) -> str:
        return self.text.removesuffix("\n")

    def _repr_html_(self) -> None:
        """Jupyter would prefer any HTML to the mathematics."""

    def _repr_markdown_(self) -> str | None:
        writer, parts = LatexWriter(), []
        steps = list(self._steps(writer))
        for words, lines, title in steps:
            plain = re.sub(r"[\\`*_\[\]<>&$~|#!]", r"\\\g<0>", printable(words))
            parts.append(f"**{title}.** " * bool(title) + plain)
            parts += [f"$$\n{writer.document(lines)}$$"] if lines else []
        return "\n\n".join(parts) if sum(len(s.lines) for s in steps) <= _MOST_TYPESET else None

    def _steps(self, writer: TextWriter) -> Iterator[Step]:
        result = self._result
        try:
            induction = Induction(self._network, self._activation, self._gain)
        except UndecidedError as failure:
            words = f"The induction does not hold here: {failure}. So rows are solved one by one."
            yield Step(words, title="No argument covers all rows at once")
        else:
            yield from _one_equation(writer, self._activation)
            yield from _each_kind(writer, induction)
            yield _levels(writer, induction)
        opening = {
            Status.VERIFIED: "Compared with the logic, the outputs' limits are",
            Status.REFUTED: "The outputs' limits differ from the logic:",
            Status.UNDECIDED: "The question stays open:",
        }[result.status]
        yield Step(f"{opening} {result.detail}.", title="Conclusion")


def _one_equation(writer: TextWriter, activation: str) -> Iterator[Step]:
    left, right = writer.step if activation == "step" else writer.sigmoid
    argument = "z" if activation == "step" else f"k{writer.times}z"
    gain = "" if activation == "step" else " Its gain is k."
    yield Step(
        "Every neuron obeys this equation, where z is its drive less its switch point." + gain,
        [(writer.derivative("x"), "=", f"f({argument}) - x"), (left, "=", right)],
        "The equation",
    )
    yield Step(
        "While f keeps one value g, the equation is linear. Its solution forgets the start, "
        "whatever the time constant is.",
        [
            ("x(t)", "=", writer.expression(constant_solution())),
            ("x(t)", writer.tends, writer.expression(limit(GOAL))),
        ],
    )
    yield Step(
        "A larger f gives a larger x. So if f stays between two values from some time on, then x "
        "ends between them."
    )


def _each_kind(writer: TextWriter, induction: Induction) -> Iterator[Step]:
    network, members = induction.network, defaultdict[Lemma, list[int]](list)
    # A signal that is named like a symbol of the argument must not pass for it.
    names = [writer.name(name, taken=_SYMBOLS) for name in network.signals]
    for place, lemma in enumerate(induction.lemmas):
        members[lemma].append(place)
    yield Step(
        "A neuron's rule is the Boolean function of its weights and threshold. Neurons with the "
        f"same numbers are of one kind, and this network has {counted(len(members), 'kind')}. "
        "Suppose that the sources of a neuron end near 0 or 1, so that in the end z is within h "
        "of its value for exact zeros and ones.",
        title="Each kind of neuron",
    )
    for lemma, places in members.items():
        neuron = network.neurons[places[0]]
        z = written_sum(writer, neuron, names, float(lemma.kind.switch_point))
        others = f" (and {len(places) - 1:,} more of its kind)" * (len(places) > 1)
        false, true = (f"{writer.gap}{writer.words(f'if the rule is {x}')}" for x in _TRUTH)
        drive = written_sum(writer, neuron, names, 0)
        lines = [
            (f"{writer.words('rule: ')}{drive}", writer.at_least, writer.number(neuron.threshold)),
            ("z", "=", z),
            ("z", writer.at_most, writer.expression(lemma.below) + false),
            ("z", writer.at_least, writer.expression(lemma.above) + true),
        ]
        yield Step(f"Take {neuron.name}{others}. With its sources at exactly 0 or 1:", lines)
        name = names[len(network.inputs) + places[0]]
        is_step = induction.activation == "step"
        end, under, over = (
            (name, writer.tends, writer.tends)
            if is_step
            else (f"{writer.limit} {name}", writer.at_most, writer.at_least)
        )
        ends = [(end, under, writer.expression(lemma.low) + false)]
        ends.append((end, over, writer.expression(lemma.high) + true))
        yield Step(_reason(induction, lemma, places), ends)


def _reason(induction: Induction, lemma: Lemma, places: list[int]) -> str:
    if induction.activation != "step":
        gain = min(induction.gains[place] for place in places)
        return (
            f"The sigmoid rises with z, so these bounds hold. Here k is about {gain:.3g} or more."
        )
    if lemma.below == 0:
        return (
            f"Once h is under {lemma.above}, a true rule keeps f at 1. A false rule leaves no "
            "room, but each source is an input, or excites the neuron and is exactly 0 when "
            "false. So z never exceeds 0, and f is always 0. From rest, the neuron stays exactly 0."
        )
    room = min(-lemma.below, lemma.above)
    return f"Once h is under {room}, z keeps its sign, and so f keeps its value."


def _levels(writer: TextWriter, induction: Induction) -> Step:
    network, is_step = induction.network, induction.activation == "step"
    words = (
        "The inputs are exactly 0 or 1, so h is 0 on level 1. A neuron on a higher level reads "
        "only lower ones. "
    ) + (
        "They tend to their rules' values, so its h tends to 0, and it tends to its rule's value "
        f"too. That holds up to level {network.depth}, the last, and on every row."
        if is_step
        else "Its h is the sum of their errors, each times the size of its weight, and the bounds "
        "above then give its own error. On every row, the errors end within these bounds."
    )
    worst = [0.0] * (network.depth + 1)
    for level, error in zip(network.levels.tolist(), induction.errors, strict=True):
        worst[level] = max(worst[level], error)
    upwards = Context(prec=2, rounding=ROUND_CEILING).create_decimal_from_float
    lines = [
        (writer.words(f"error on level {level}"), writer.at_most, writer.number(float(upwards(e))))
        for level, e in enumerate(worst[1:], 1)
    ]
    return Step(words, [] if is_step else lines, "Induction over the levels")
