"""A network as a SPICE subcircuit, at either level."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Self

from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.export.spice import behavioral, cmos
from logic2neuron.export.spice.body import SUPPLY, Body, Nodes, Values, quickest_tau
from logic2neuron.export.spice.options import DeckOptions
from logic2neuron.export.spice.text import comment, number, wrapped

MOST_PORTS = 1000  # ngspice 39 takes no more on a subcircuit

_DEVICES = {
    "M": "MOSFETs",
    "R": "resistors",
    "C": "capacitors",
    "B": "behavioural sources",
    "G": "linear sources",
    "X": "comparators",
}


@dataclass(frozen=True, eq=False)
class Design:
    network: Network  # as it is built, which at the CMOS level may not be as it was given
    options: DeckOptions
    name: str = "l2n"
    values: Values | None = None  # those of a Monte Carlo sample

    @classmethod
    def of(cls, network: Network, options: DeckOptions, name: str = "l2n") -> Self:
        if not network.outputs:
            raise InputError("a deck needs a network with at least one output")
        if options.is_cmos:
            return cls(cmos.bearable(network), options, name)
        behavioral.check(network, options)
        return cls(network, options, name)

    @cached_property
    def nodes(self) -> Nodes:
        return Nodes.of(self.network)

    @property
    def ports(self) -> list[str]:
        return self.nodes.inputs + self.nodes.outputs + [SUPPLY] * self.options.is_cmos

    @cached_property
    def body(self) -> Body:
        values = self.values or Values.nominal(self.network)
        if self.options.is_cmos:
            return cmos.body(self.network, self.nodes, values, self.options, self.name)
        return behavioral.body(self.network, self.nodes, values, self.options)

    @cached_property
    def hold(self) -> int:
        """Whole tau after which the outputs have settled, whatever came before."""
        settling_time = cmos.settling_time if self.options.is_cmos else behavioral.settling_time
        # A simulator takes steps of up to `pace`, and can see each switch half a step late.
        lateness = (self.network.depth + 1) * self.pace / 2
        return ceil(settling_time(self.network, self.options) + lateness)

    @property
    def pace(self) -> float:
        """The time scale of the quickest neuron, in tau."""
        stage = cmos.stage_time(self.options) if self.options.is_cmos else 0
        return quickest_tau(self.network) + stage

    def legend(self) -> list[str]:
        network, options = self.network, self.options
        kind = "CMOS" if options.is_cmos else f"behavioural {options.activation}"
        ports = zip(self.ports, network.inputs + network.outputs, strict=False)
        return [
            comment(f"{len(network.names):,} {kind} neurons, written for {options.dialect}"),
            comment(f"Logic 0 is 0 V and 1 is {options.swing:g} V; tau = {number(options.tau)} s"),
            *(
                comment(f"{'input' if port[0] == 'i' else 'output'} {port}: {name}")
                for port, name in ports
            ),
        ]

    def subcircuit(self) -> list[str]:
        head = wrapped([f".subckt {self.name}", *self.ports])
        return [*self.body.shared, head, *self.body.devices, f".ends {self.name}"]

    def flat(self) -> list[str]:
        """The devices for the top level of a deck, where every node can be saved."""
        return [*self.body.shared, *self.body.devices]

    def instance(self, label: str, nodes: list[str]) -> str:
        return wrapped([f"X{label}", *nodes, self.name])

    def placed(self) -> list[str]:
        """One copy, whose ports are the nodes of the same names."""
        if len(self.ports) > MOST_PORTS:
            return self.flat()
        return [*self.subcircuit(), self.instance("1", self.ports)]

    def device_counts(self) -> dict[str, int]:
        """By kind. The insides of a user's comparator are not counted."""
        counts: Counter[str] = Counter()
        depth = 0
        for line in "\n".join(self.body.devices).splitlines():
            depth += line.lower().startswith(".subckt") - line.lower().startswith(".ends")
            counts[line[0]] += not depth
        return {kind: counts[letter] for letter, kind in _DEVICES.items() if counts[letter]}
