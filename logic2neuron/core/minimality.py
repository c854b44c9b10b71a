"""What exact synthesis finds out about a function, beside its network."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Minimality:
    """No network without loops has fewer neurons and the same truth table.

    `limits` is None if that holds for any weights. Otherwise it holds for neurons within this
    fan-in and this weight sum. With `fills_free_rows`, the source has don't-cares, and a table
    that fills them in another way may need fewer neurons.
    """

    limits: tuple[int, int] | None = None
    fills_free_rows: bool = False


@dataclass(frozen=True)
class Contradiction:
    """Why no single neuron over the inputs computes `output`.

    It must fire on the rows `firing`, and not on as many rows `silent`. A row may repeat. Each
    input is true equally often in both lists, so any weights give both the same total drive.
    """

    output: str
    firing: tuple[tuple[int, ...], ...]
    silent: tuple[tuple[int, ...], ...]
