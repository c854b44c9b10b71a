"""The verbs that write down what a network does: its truth table and its equations."""

import logging
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Unpack

from logic2neuron.api import values
from logic2neuron.api.options import Engine, Equating, Sweeping
from logic2neuron.api.values import Output, Source
from logic2neuron.api.verbs import verb
from logic2neuron.core.errors import InputError
from logic2neuron.core.options import RowCount
from logic2neuron.runtime import jobs

if TYPE_CHECKING:
    from logic2neuron.network import Network
    from logic2neuron.reports.equations import Equations
    from logic2neuron.reports.table import Table

type Row = str | Mapping[str, int] | Collection[int]
type Notation = Literal["differential", "difference", "update"]

_MOST_INPUTS_UNASKED = 24


@verb
def table(
    source: Source,
    format: Literal["text", "csv", "markdown", "latex"] | None = None,
    *,
    output: Output | None = None,
    rows: RowCount = None,
    seed: int = 0,
    neurons: bool = False,
    symbols: Literal["01", "TF"] = "01",
    engine: Engine = "ode",
    **options: Unpack[Sweeping],
) -> Table:
    """Give the truth table that the network settles to.

    Args:
        source: A formula, a file, a sympy expression, a Circuit or a Network.
        format: By default text on a screen, the suffix's format in a file, and CSV in a pipe.
        output: Write the table to this file.
        rows: The size of a sample of rows, or all. Up to 24 inputs, the default is all.
        seed: The seed of a sample.
        neurons: Add a column for each hidden neuron.
        symbols: With TF, print T and F, and begin with the true rows as logic courses do.
        engine: Integrate the equations, or run their deck in a circuit simulator.
    """
    from logic2neuron.api.realising import Setup
    from logic2neuron.api.sources import compiled, read
    from logic2neuron.dynamics.rows import Rows
    from logic2neuron.reports.table import Table

    backend, logic = Setup(options).backends([engine])[engine], read(source, options)
    if rows is None and (width := len(logic.inputs)) > _MOST_INPUTS_UNASKED:
        raise InputError(
            f"a table of {width} inputs has 2^{width} rows; take a sample with --rows 100, "
            "insist with --rows all, or check every row unseen with `logic2neuron verify`"
        )
    plan = Rows.of(len(logic.inputs), "all" if rows is None else rows, 1, seed)
    if not plan.is_complete:
        logging.getLogger(__name__).warning("this is %s", plan.describe())
    network = compiled(logic, options, [backend.tighten]).with_delays()
    network.require_feed_forward("a truth table")
    network = network.adopt(backend.built(network))
    plan = replace(plan, chunk_size=backend.reach(network).chunk_size)
    shown = _showing_neurons(network) if neurons else network
    found = Table(shown, plan, backend, jobs.current(), format, symbols)
    if output:
        found.save(output)
    return found


@verb
def equations(
    source: Source,
    notation: Notation = "differential",
    format: Literal["text", "latex"] = "text",
    *,
    row: Row | None = None,
    **options: Unpack[Equating],
) -> Equations:
    """Give the network's equations, and their closed forms for a row.

    Args:
        source: A formula, a file, a sympy expression, a Circuit or a Network.
        notation: Write an ODE, a difference equation or an update rule for each neuron.
        format: Plain text or LaTeX.
        row: Also solve the equations for these inputs, given as 101 or as a=1,b=0,c=1.
    """
    from logic2neuron.api.sources import compiled, read
    from logic2neuron.dynamics.bounds import check_activation
    from logic2neuron.reports.equations import Equations

    logic, activation = read(source, options), options.get("activation", "step")
    bits = None if row is None else _bits(row, logic.inputs)
    if bits is not None and activation != "step":
        raise InputError("sigmoid neurons have no closed form; `logic2neuron simulate` runs them")
    network = compiled(logic, options)
    if bits is not None and network.has_genes:
        raise InputError("genes may switch for ever, and have no closed form; `simulate` runs them")
    check_activation(network, activation, options.get("gain"))
    return Equations(network, bits, notation, format, activation, options.get("gain"))


def _showing_neurons(network: Network) -> Network:
    import numpy as np

    hidden = np.setdiff1d(range(len(network.inputs), len(network.signals)), network.output_signals)
    names = (network.signals[signal] for signal in hidden.tolist())
    ports = set(network.outputs)
    return replace(
        network,
        outputs=(*(name + " (neuron)" * (name in ports) for name in names), *network.outputs),
        output_signals=np.append(hidden, network.output_signals).astype(np.int64),
    )


def _bits(row: Row, inputs: Sequence[str]) -> tuple[int, ...]:
    """One digit for each input in order, or name=digit for each in any order."""
    if isinstance(row, Mapping) or (isinstance(row, str) and "=" in row):
        given = values.settings(row, inputs, str)
        digits = [given.get(name, "") for name in inputs]
    else:
        digits = re.findall(r"[^\s,]", row) if isinstance(row, str) else [f"{x:d}" for x in row]
    if len(digits) != len(inputs) or not set(digits) <= {"0", "1"}:
        names = ", ".join(map(repr, inputs[:12])) + (", ..." if len(inputs) > 12 else "")
        raise InputError(
            f"--row {row!r} must give 0 or 1 once for each of the {len(inputs)} inputs "
            f"({names}), as digits in that order or as name=value pairs"
        )
    return tuple(map(int, digits))
