"""What synthesis tells the checker. These are hints: the checker trusts none of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logic2neuron.core.circuit import Circuit

MOST_LEAVES = 16  # a local claim is checked on every assignment of its leaves


class Cell(NamedTuple):
    """Part of a wide gate: `outputs` stand for `inputs`, both literals of the narrow circuit.

    In an AND, OR or XOR, the one output is that function of the inputs. In a threshold gate the
    outputs count the inputs in binary, lowest bit first, and an empty cell halves all weights.
    """

    inputs: Sequence[int]
    outputs: Sequence[int]


@dataclass(frozen=True)
class Expansion:
    """Node n of a wide circuit equals the literal `image[n]` of `narrow`, by way of `cells[n]`."""

    narrow: Circuit
    image: Mapping[int, int]
    cells: Mapping[int, Sequence[Cell]]


@dataclass(frozen=True)
class Rewriting:
    """Local steps, each giving one node a new definition.

    Nodes are numbered as in the circuit; one buffer for each output follows, then spare nodes. A
    step is: node, bound, then the counts of terms, leaves and roots, then (literal, weight) for
    each term, the leaves, and the roots. With roots, it claims that they keep their function of
    the leaves. Without, it brings a spare node into use, or inlines the node's sources that
    have fewer than two terms.
    """

    node_count: int
    logs: Sequence[NDArray[np.int32]]


@dataclass(frozen=True)
class Duplicates:
    """The source becomes `reduced` when each node n gives way to the earlier literal `twins[n]`."""

    reduced: Circuit
    twins: Mapping[int, int]


@dataclass(frozen=True)
class Derivation:
    """source -duplicates-> -lowering-> narrow circuit -rewriting-> result <-merging- `merged`."""

    lowering: Expansion
    rewriting: Rewriting | None = None
    merged: tuple[Circuit, Expansion] | None = None
    duplicates: Duplicates | None = None
