"""A network's equations, and their closed forms for one row, as text or LaTeX."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from numpy.typing import ArrayLike

from logic2neuron import network as public
from logic2neuron.core.closing import close
from logic2neuron.core.errors import printable
from logic2neuron.core.network import Network, Neuron
from logic2neuron.dynamics import bounds
from logic2neuron.reports.base import Report

_MOST_TYPESET = 200  # neurons; a notebook would stall on more
_RESERVED = {"t", "f", "L", "tau", "exp", "log", "sqrt"}
_PLAIN_NAME = re.compile(r"[^\W\d]\w*")
_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
    | {"*": "{*}"}  # After a line break, a bare * or [ would be read as its option.
)


def latex_text(text: str) -> str:
    """`text` for LaTeX's text mode, where it prints as it stands."""
    return printable(text).translate(_LATEX_ESCAPES)


class TextWriter:
    equals, arrow, times, tau = "=", "<-", "*", "tau"
    tends, at_most, at_least, limit, gap = "->", "<=", ">=", "lim", "    "
    step = ("f(z)", "1 if z > 0, else 0")
    sigmoid = ("f(z)", "1/(1 + exp(-z))")
    rate = ("L", "dt/tau")

    def name(self, name: str, taken: Collection[str] = ()) -> str:
        plain = _PLAIN_NAME.fullmatch(name) and name not in _RESERVED and name not in taken
        return name if plain else json.dumps(name, ensure_ascii=not name.isprintable())

    def words(self, text: str) -> str:
        return text

    def number(self, value: float) -> str:
        return repr(float(value)).removesuffix(".0")

    def derivative(self, name: str) -> str:
        return f"{self.tau} * d({name})/dt"

    def expression(self, expression: object) -> str:
        return str(expression)

    def cases(self, pieces: Sequence[tuple[str, str]]) -> str:
        return "".join(f"\n    {value}    from t = {start}" for start, value in pieces)

    def document(self, lines: Iterable[tuple[str, str, str]]) -> str:
        return "".join(" ".join(line).replace(" \n", "\n") + "\n" for line in lines)


class LatexWriter(TextWriter):
    arrow, times, tau = r"\leftarrow", r"\,", r"\tau"
    tends, at_most, at_least, limit, gap = r"\to", r"\le", r"\ge", r"\lim", " && "
    step = ("f(z)", r"\begin{cases} 1 & z > 0 \\ 0 & z \le 0 \end{cases}")
    sigmoid = ("f(z)", r"\frac{1}{1 + e^{-z}}")
    rate = ("L", r"\Delta t / \tau")

    def name(self, name: str, taken: Collection[str] = ()) -> str:
        if name in _RESERVED or name in taken or not _PLAIN_NAME.fullmatch(name):
            return rf"x_{{\text{{{latex_text(name)}}}}}"
        return name if re.fullmatch("[A-Za-z]", name) else rf"\text{{{latex_text(name)}}}"

    def words(self, text: str) -> str:
        return rf"\text{{{latex_text(text)}}}"

    def number(self, value: float) -> str:
        return re.sub(r"e\+?(-?)0*(\d+)", r" \\cdot 10^{\1\2}", super().number(value))

    def derivative(self, name: str) -> str:
        return rf"\tau \frac{{d\,{name}}}{{dt}}"

    def expression(self, expression: object) -> str:
        import sympy

        return str(sympy.latex(expression, ln_notation=True))

    def cases(self, pieces: Sequence[tuple[str, str]]) -> str:
        rows = r" \\ ".join(rf"{value} & \text{{from }} t = {start}" for start, value in pieces)
        return rf"\begin{{cases}} {rows} \end{{cases}}"

    def document(self, lines: Iterable[tuple[str, str, str]]) -> str:
        body = " \\\\\n".join(f"  {left} &{relation} {right}" for left, relation, right in lines)
        return f"\\begin{{align*}}\n{body}\n\\end{{align*}}\n"


@dataclass(frozen=True, eq=False, repr=False)
class Equations(Report):
    """The equations of `network`, and their closed forms for `row` if one was given."""

    network: public.Network
    row: tuple[int, ...] | None = None
    notation: str = "differential"
    format: str = "text"
    activation: str = "step"
    gain: float | None = None

    @cached_property
    def text(self) -> str:
        """One equation for each neuron, then the outputs and the meaning of f."""
        return self._written(TextWriter())

    @cached_property
    def latex(self) -> str:
        """The same in LaTeX, as `align*` blocks."""
        return self._written(LatexWriter())

    def __str__(self) -> str:
        return (self.latex if self.format == "latex" else self.text).removesuffix("\n")

    def _repr_html_(self) -> None:
        """Jupyter would prefer any HTML to the mathematics."""

    def _repr_latex_(self) -> str | None:
        return self.latex if len(self.network.names) <= _MOST_TYPESET else None

    def _written(self, writer: TextWriter) -> str:
        system = _system(writer, close(self.network), self.notation, self.activation, self.gain)
        if self.row is None:
            return system
        return f"{system}\n{_solutions(writer, self.network, self.row)}"


def _system(
    writer: TextWriter, network: Network, notation: str, activation: str, gain: float | None
) -> str:
    names = [writer.name(name) for name in network.signals]
    read = [f"{name}[t]" for name in names] if notation == "difference" else names
    lines = [
        _equation(writer, notation, writer.name(neuron.name), neuron.tau, response)
        for neuron, response in zip(
            network.neurons, _responses(writer, network, read, activation, gain), strict=True
        )
    ]
    definitions = [
        (f"{writer.name(n.name)}{'[0]' if notation == 'difference' else '(0)'}", f"{n.initial:g}")
        for n in network.neurons
        if n.initial
    ]
    definitions += _aliases(writer, network)
    definitions.append(writer.step if activation == "step" else writer.sigmoid)
    definitions += [] if notation == "differential" else [writer.rate]
    return writer.document([*lines, *((left, "=", right) for left, right in definitions)])


def _solutions(writer: TextWriter, network: Network, row: ArrayLike) -> str:
    """Every signal in closed form, from rest under one row of inputs, for step neurons.

    A state machine's row holds its state too, and the solution is that of its logic in one cycle.
    """
    import sympy

    from logic2neuron.dynamics.symbolic import TIME, Solver

    solver, tau = Solver(network), sympy.Symbol("tau", positive=True)
    lines = []
    for name, solution in zip(network.signals, solver.solve(row), strict=True):
        pieces = [
            (writer.expression(start * tau), writer.expression(value.xreplace({TIME: TIME / tau})))
            for start, value in solver.in_time(solution)
        ]
        form = pieces[0][1] if len(pieces) == 1 else writer.cases(pieces)
        lines.append((f"{writer.name(name)}(t)", "=", form))
    lines += [(f"{output}(t)", "=", f"{name}(t)") for output, name in _aliases(writer, network)]
    return writer.document(lines)


def _aliases(writer: TextWriter, network: Network) -> list[tuple[str, str]]:
    """The outputs that go by another name than their signal."""
    signals = (network.signals[signal] for signal in network.output_signals.tolist())
    pairs = zip(network.outputs, signals, strict=True)
    return [(writer.name(output), writer.name(name)) for output, name in pairs if output != name]


def _responses(
    writer: TextWriter, network: Network, names: Sequence[str], activation: str, gain: float | None
) -> Iterator[str]:
    gains = None if activation == "step" else bounds.gains(network, gain)
    for index, neuron in enumerate(network.neurons):
        argument = written_sum(writer, neuron, names, network.switch_points[index])
        if gains is not None:
            argument = f"{writer.number(float(f'{gains[index]:.6g}'))}{writer.times}({argument})"
        yield f"f({argument})"


def written_sum(
    writer: TextWriter, neuron: Neuron, names: Sequence[str], switch_point: float
) -> str:
    """The drive less the switch point, with a positive term first where there is one."""
    sources = [names[source] for source in neuron.sources]
    if neuron.product:
        terms = [(1.0, writer.times.join(sources))]
    else:
        terms = list(zip(neuron.weights, sources, strict=True))
    terms = [(weight, name) for weight, name in [*terms, (-switch_point, "")] if weight]
    terms.sort(key=lambda term: term[0] < 0)
    text = ""
    for weight, name in terms:
        factors = [writer.number(abs(weight))] if abs(weight) != 1 or not name else []
        text += (" - " if weight < 0 else " + ") + writer.times.join(filter(None, [*factors, name]))
    return ("-" if text.startswith(" -") else "") + text[3:] or "0"


def _equation(
    writer: TextWriter, notation: str, name: str, tau: float, response: str
) -> tuple[str, str, str]:
    times = writer.times
    if not tau:
        return f"{name}[t]" if notation == "difference" else name, "=", response
    if notation == "differential":
        scale = "" if tau == 1 else writer.number(tau) + times
        return scale + writer.derivative(name), "=", f"{response} - {name}"
    rate = "L" if tau == 1 else f"(L/{writer.number(tau)})"
    old = f"{name}[t]" if notation == "difference" else name
    new = f"(1 - {rate}){times}{old} + {rate}{times}{response}"
    return (f"{name}[t+1]", "=", new) if notation == "difference" else (name, writer.arrow, new)
