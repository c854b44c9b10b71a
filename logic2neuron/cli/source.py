"""The SOURCE argument, with the options for reading and compiling it."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from logic2neuron.core.errors import InputError, Place
from logic2neuron.core.options import (
    ACTIVATIONS,
    AIMS,
    MOST_EFFORT,
    STYLES,
    CompileOptions,
    Tighten,
)

if TYPE_CHECKING:
    from logic2neuron.core.circuit import Circuit
    from logic2neuron.core.network import Network

type Command = Callable[..., Any]


def percentage(text: str) -> float:
    """`5%` or `0.05` as a fraction."""
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a percentage such as 5%") from None


@dataclass(frozen=True)
class Source:
    """A SOURCE as it was typed. Use `dataclasses.replace` for a second one or other options."""

    argument: str
    format: str | None
    textbook: bool
    outputs: tuple[str, ...] | None
    options: CompileOptions
    fix: tuple[str, ...] = ()
    initial: tuple[str, ...] = ()
    gene_taus: tuple[str, ...] = ()
    tighten: Tighten | None = None

    @cached_property
    def logic(self) -> Circuit | Network:
        from logic2neuron.readers.formats import read_source

        logic = read_source(
            self.argument, format=self.format, textbook=self.textbook, outputs=self.outputs
        )
        return self._overridden(logic) if self.fix or self.initial or self.gene_taus else logic

    @cached_property
    def network(self) -> Network:
        from logic2neuron.compiler import compile_with

        return compile_with(self.logic, self.options, self.tighten)

    def protect(self, *written: str | Path | None) -> None:
        """Refuse to write over the source's own file."""
        protect(self.argument, *written)

    def _overridden(self, logic: Circuit | Network) -> Circuit | Network:
        from logic2neuron.core.overrides import override, state_names
        from logic2neuron.core.units import in_taus
        from logic2neuron.readers.stimulus import level, settings

        names, what = state_names(logic), "a gene, a latch or a neuron of a network with loops"
        changes: dict[str, Any] = {
            "fix": settings(self.fix, names, level, what),
            "initial": settings(self.initial, names, level, what),
            "taus": settings(self.gene_taus, names, lambda text: in_taus(text, None), what),
        }
        return override(logic, **changes)


def protect(read: str | Path, *written: str | Path | None) -> None:
    """Refuse an output path that leads to the input file `read`."""
    for path in filter(None, written):
        try:
            same = Path(path).samefile(read)
        except OSError, ValueError:
            continue
        if same:
            raise InputError("this is also an input; choose another output", Place(str(path)))


def _stacked(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


_DEFAULT = CompileOptions()
_source_options = _stacked(
    click.argument("source"),
    click.option("--from", "format", metavar="FORMAT", help="The source's format, such as blif."),
    click.option("--textbook", is_flag=True, help="Read AB' as A and not B."),
    click.option("--outputs", metavar="A,B", help="The output columns of a truth table."),
    click.option("--fix", multiple=True, metavar="GENE=0", help="Hold a gene or a latch."),
    click.option(
        "--init", multiple=True, metavar="GENE=1", help="Start a gene or a latch at this."
    ),
    click.option("--gene-tau", multiple=True, metavar="GENE=2", help="A gene's own time constant."),
    click.option("--style", type=click.Choice(STYLES), default=_DEFAULT.style, show_default=True),
    click.option("--max-fan-in", type=int, metavar="K", help="Most inputs to a neuron."),
    click.option(
        "--max-weight-sum",
        type=int,
        metavar="W",
        default=_DEFAULT.max_weight_sum,
        show_default=True,
        help="Largest sum of a neuron's weight magnitudes.",
    ),
    click.option(
        "--optimize", type=click.Choice(AIMS), default=_DEFAULT.optimize, show_default=True
    ),
    click.option(
        "--effort",
        type=int,
        metavar=f"0..{MOST_EFFORT}",
        default=_DEFAULT.effort,
        show_default=True,
        help="Each step about doubles the search for a smaller network.",
    ),
    click.option(
        "--tolerance", type=percentage, metavar="5%", help="Weight error that must be survived."
    ),
)

activation_options = _stacked(
    click.option("--activation", type=click.Choice(ACTIVATIONS), default="step", show_default=True),
    click.option("--gain", type=float, help="The sigmoid's gain; by default derived per neuron."),
)


def with_source(command: Command) -> Command:
    """Add SOURCE and its options to a command, which receives them as `source: Source`."""

    @_source_options
    @wraps(command)
    def gathered(
        source: str, format: str | None, textbook: bool, outputs: str | None, **rest: Any
    ) -> Any:
        options = CompileOptions(**{f.name: rest.pop(f.name) for f in fields(CompileOptions)})
        columns = tuple(name.strip() for name in outputs.split(",")) if outputs else None
        state = rest.pop("fix"), rest.pop("init"), rest.pop("gene_tau")
        return command(source=Source(source, format, textbook, columns, options, *state), **rest)

    return gathered
