"""Network: McCulloch-Pitts neurons, the one type that every back end reads."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, chain
from typing import NamedTuple, Self

import numpy as np

from logic2neuron.core.arrays import Flags, Floats, Ints, freeze
from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import Circuit, Latch
from logic2neuron.core.errors import InputError
from logic2neuron.core.gaps import gap, on_grid
from logic2neuron.core.minimality import Contradiction, Minimality
from logic2neuron.core.ranges import LARGEST_LITERAL_SUM, RANGE, in_range, is_held


class Neuron(NamedTuple):
    """One neuron. It fires when the sum of its `weights` times its `sources` reaches `threshold`.

    A source is the number of a signal: the inputs come first, and then the neurons. A `product`
    neuron fires when all its sources do. `tau` is relative to the network's time constant, and
    `initial` is the level at time 0.
    """

    name: str
    sources: Sequence[int]
    weights: Sequence[float]
    threshold: float
    product: bool = False  # with unit weights and threshold
    tau: float = 1.0  # in units of the network's time constant; 0 makes it instant
    initial: float = 0.0


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Each neuron obeys tau dx/dt = f(drive - switch_point) - x, where f(z) = 1 if z > 0.

    Signals are numbered with the inputs first and then the neurons. Neuron j reads the distinct
    signals `sources[starts[j]:starts[j + 1]]` through the same slice of `weights`. A network
    without loops is in topological order. Latches are cut open as in a Circuit. An instant neuron
    equals its f at all times, and comes after every instant neuron that it reads.
    """

    inputs: tuple[str, ...]
    names: tuple[str, ...]
    starts: Ints
    sources: Ints
    weights: Floats
    thresholds: Floats
    products: Flags
    taus: Floats
    initial: Floats
    outputs: tuple[str, ...]
    output_signals: Ints
    literal: bool = False  # the published equations untouched: they switch at threshold - 1
    latches: tuple[Latch, ...] = ()
    name: str = "network"
    derivation: object = None  # untrusted hints from synthesis that shorten a proof; never saved
    # What exact synthesis has proved. Neither is saved, and `replace` drops both.
    minimality: Minimality | None = field(default=None, init=False)
    contradiction: Contradiction | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        freeze(self)

    @classmethod
    def of(
        cls,
        inputs: Iterable[str],
        neurons: Sequence[Neuron],
        outputs: Mapping[str, int],
        *,
        literal: bool = False,
        latches: Iterable[Latch] = (),
        name: str = "network",
    ) -> Self:
        """Refuses numbers that a double cannot hold, or that lie outside `core.ranges`."""
        _check_digits(neurons)
        network = cls(
            inputs=tuple(inputs),
            names=tuple(n.name for n in neurons),
            starts=np.fromiter(accumulate((len(n.sources) for n in neurons), initial=0), np.int64),
            sources=np.fromiter(chain.from_iterable(n.sources for n in neurons), np.int64),
            weights=np.fromiter(chain.from_iterable(n.weights for n in neurons), np.float64),
            thresholds=np.array([n.threshold for n in neurons], np.float64),
            products=np.array([n.product for n in neurons], np.bool_),
            taus=np.array([n.tau for n in neurons], np.float64),
            initial=np.array([n.initial for n in neurons], np.float64),
            outputs=tuple(outputs),
            output_signals=np.array(list(outputs.values()), np.int64),
            literal=literal,
            latches=tuple(latches),
            name=name,
        )
        _check_ranges(network)
        return network

    @cached_property
    def neurons(self) -> tuple[Neuron, ...]:
        columns = (self.thresholds, self.products, self.taus, self.initial)
        rest = (column.tolist() for column in columns)
        return tuple(
            map(Neuron, self.names, self._slices(self.sources), self._slices(self.weights), *rest)
        )

    @cached_property
    def signals(self) -> tuple[str, ...]:
        return self.inputs + self.names

    @cached_property
    def targets(self) -> Ints:
        """For each synapse, the neuron that it belongs to."""
        return np.repeat(np.arange(len(self.names)), np.diff(self.starts))

    @cached_property
    def weight_sums(self) -> Floats:
        """For each neuron, the sum of its weights' magnitudes."""
        return np.bincount(self.targets, np.abs(self.weights), len(self.names)).astype(np.float64)

    @cached_property
    def is_feed_forward(self) -> bool:
        """Whether it is plain logic. Instant neurons, like loops, make a network free-running."""
        return not self.has_loops and bool(self.taus.all())

    @cached_property
    def has_loops(self) -> bool:
        return bool((self.sources >= self.targets + len(self.inputs)).any())

    def with_findings(
        self, minimality: Minimality | None, contradiction: Contradiction | None
    ) -> Self:
        noted = replace(self)
        vars(noted).update(minimality=minimality, contradiction=contradiction)
        return noted

    def with_delays(self) -> Self:
        """Without loops, a network ends in the same place if its instant neurons take time too."""
        if self.has_loops or self.literal or self.taus.all():
            return self
        return replace(self, taus=np.where(self.taus > 0, self.taus, self.taus.max() or 1))

    @property
    def has_genes(self) -> bool:
        return any(latch.tau is not None for latch in self.latches)

    @property
    def is_machine(self) -> bool:
        """Whether it has latches that need a clock."""
        return bool(self.latches) and not self.has_genes

    @property
    def free_inputs(self) -> int:
        """How many inputs come before the latches' states."""
        return len(self.inputs) - len(self.latches)

    @property
    def free_outputs(self) -> int:
        """How many outputs come before the latches' next values."""
        return len(self.outputs) - len(self.latches)

    @cached_property
    def instant_layers(self) -> list[Ints]:
        """The instant neurons, in groups that read none of their own or a later one."""
        width, depths = len(self.inputs), np.zeros(len(self.signals), np.int64)
        for neuron in np.flatnonzero(self.taus == 0).tolist():
            read = self.sources[self.starts[neuron] : self.starts[neuron + 1]]
            depths[width + neuron] = 1 + depths[read].max(initial=0)
        order = np.argsort(depths[width:], kind="stable")
        return np.split(order, np.cumsum(np.bincount(depths[width:], minlength=1))[:-1])[1:]

    @cached_property
    def levels(self) -> Ints:
        """For each signal, the most neurons on a path that ends in it."""
        self.require_feed_forward("depth")
        levels = [0] * len(self.inputs)
        for sources in self._slices(self.sources):
            levels.append(1 + max(map(levels.__getitem__, sources), default=0))
        return np.array(levels, np.int64)

    @property
    def depth(self) -> int:
        return int(self.levels.max(initial=0))

    @property
    def switch_points(self) -> Floats:
        """For each neuron, the middle of the gap between its silent and its firing drives."""
        return self.thresholds - 1 if self.literal else self._gaps[0]

    @property
    def margins(self) -> Floats:
        """For each neuron, how far every Boolean drive stays from the switch point."""
        return np.zeros(len(self.names)) if self.literal else self._gaps[1]

    def require_feed_forward(self, purpose: str) -> None:
        if self.has_loops:
            raise InputError(
                f"{purpose} needs a network without loops, and this one has feedback, so its "
                "inputs alone do not decide where it ends; `simulate` and `attractors` show what "
                "it does"
            )
        if not self.taus.all():
            name = self.names[int(self.taus.argmin())]
            raise InputError(f"{purpose} needs a delay in every neuron, and {name!r} has tau 0")

    def require_margins(self) -> None:
        """Refuse the literal style where there is state."""
        if self.literal:
            raise InputError(
                "a literal network is only right from rest: a gate that has been on never returns "
                "to exactly 0, so it cannot have latches or loops; use the style gates or threshold"
            )

    def to_circuit(self) -> Circuit:
        """The Boolean function of the weights, in exact arithmetic."""
        return self.as_gates[0]

    @cached_property
    def as_gates(self) -> tuple[Circuit, list[int]]:
        """`to_circuit`, and the literal there of each signal."""
        self.with_delays().require_feed_forward("a truth table")
        builder = CircuitBuilder(self.inputs)
        image = list(builder.input_literals)
        for neuron in self.neurons:
            operands = [image[source] for source in neuron.sources]
            if neuron.product:
                image.append(builder.all_of(operands))
            else:
                weights, bound, _ = on_grid(tuple(neuron.weights), neuron.threshold)
                image.append(builder.at_least(bound, operands, weights))
        literals = [image[signal] for signal in self.output_signals.tolist()]
        outputs = dict(zip(self.outputs, literals, strict=True))
        return builder.finish(outputs, latches=self.latches, name=self.name), image

    def __repr__(self) -> str:
        return (
            f"<Network {self.name!r}: {len(self.inputs)} inputs, {len(self.outputs)} outputs, "
            f"{len(self.names)} neurons>"
        )

    @cached_property
    def _gaps(self) -> tuple[Floats, Floats]:
        shapes = list(zip(self._slices(self.weights), self.thresholds.tolist(), strict=True))
        found = {}
        for shape in set(shapes):
            silent, firing = gap(*shape)
            found[shape] = float((firing + silent) / 2), float((firing - silent) / 2)
        table = np.array([found[shape] for shape in shapes]).reshape(-1, 2)
        table[self.products] = 0.5
        return table[:, 0].copy(), table[:, 1].copy()

    def _slices(self, per_synapse: Ints | Floats) -> Iterator[tuple[int, ...]]:
        values, starts = tuple(per_synapse.tolist()), self.starts.tolist()
        return map(values.__getitem__, map(slice, starts, starts[1:]))


def _check_digits(neurons: Sequence[Neuron]) -> None:
    # Each type apart, since a whole number can equal a double that prints as another.
    numbers = [*chain.from_iterable(n.weights for n in neurons), *(n.threshold for n in neurons)]
    for kind in set(map(type, numbers)) - {float}:
        for number in {number for number in numbers if type(number) is kind}:
            if not is_held(number):
                name = next(n.name for n in neurons if number in (*n.weights, n.threshold))
                raise InputError(f"{name[:60]!r} has a number that a double cannot hold; round it")


def _check_ranges(network: Network) -> None:
    everyone, taus, initial = np.arange(len(network.names)), network.taus, network.initial
    sums = [
        ("a weight", network.weights, network.targets),
        ("the threshold", network.thresholds, everyone),
    ]
    checks = [(*part, in_range(part[1]), RANGE) for part in sums] + [
        ("the tau", taus, everyone, in_range(taus) & (taus >= 0), f"{RANGE}, and not negative"),
        ("the initial value", initial, everyone, (initial >= 0) & (initial <= 1), "from 0 to 1"),
    ]
    if network.literal:
        small = network.weight_sums + np.abs(network.thresholds) <= LARGEST_LITERAL_SUM
        rule = (
            "smaller in a literal network, where the magnitudes of a neuron's weights and "
            f"threshold add up to {LARGEST_LITERAL_SUM:g} at most"
        )
        checks += [(what, values, owners, small[owners], rule) for what, values, owners in sums]
    for what, values, owners, is_right, rule in checks:
        for place in np.flatnonzero(~is_right)[:1].tolist():
            name = network.names[owners[place]][:60]
            raise InputError(f"{what} of {name!r} is {values[place]}, and must be {rule}")
