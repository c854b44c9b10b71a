"""Closing the loops that latches leave open, so that the network runs by itself."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from logic2neuron.core.memory import collector_paused
from logic2neuron.core.network import Network, Neuron

type Namer = Callable[[str], str]


@collector_paused()
def close(network: Network, *, show_state: bool = False) -> Network:
    """The free-running form of a gene network or a state machine; any other network as it is.

    Each latch becomes a neuron of its name. These are outputs too if there are no others, or with
    `show_state`. A machine gains a clock as its last input, and changes state when that rises.
    """
    if not network.latches:
        return network
    network.require_margins()
    closed = _close_genes(network) if network.has_genes else _close_machine(network)
    if closed.outputs and not show_state:
        return closed
    shown = set(closed.outputs)
    added = [latch.name for latch in network.latches if latch.name not in shown]
    numbers = {name: number for number, name in enumerate(closed.signals)}
    signals = np.array([*closed.output_signals, *map(numbers.__getitem__, added)], np.int64)
    return replace(closed, outputs=(*closed.outputs, *added), output_signals=signals)


def open_stage() -> Network:
    """Half a latch with its loop cut, which bounds the time and the error that a latch bears."""
    neurons = _stage(["set", "reset", "held"], first=3, data=0, clock=1, opens_on=1, initial=0)
    return Network.of(
        ["data", "clock", "before"], _moved(neurons, [0, 1, 2, 3, 4, 2]), {"held": 5}, name="latch"
    )


def open_logic(network: Network) -> Network:
    """A machine's logic as it is once closed, when it reads its state from inexact neurons."""
    free, width = network.free_inputs, len(network.inputs)
    states = [Neuron(f"state {s}", [s], [1], 1) for s in range(free, width)]
    image = [*range(free), *range(width, len(network.signals) + len(states))]
    outputs = dict(zip(network.outputs, (image[s] for s in network.output_signals), strict=True))
    return Network.of(network.inputs, [*states, *_moved(network.neurons, image)], outputs)


def _close_machine(network: Network) -> Network:
    """Signals: inputs, the clock, the logic, and then six neurons for each latch."""
    fresh, clock = _namer(network), network.free_inputs
    inputs = [*network.inputs[:clock], fresh("clock")]
    first = len(inputs) + len(network.names)
    states = range(first + 5, first + 6 * len(network.latches), 6)
    image = [*range(clock), *states, *range(len(inputs), first)]
    neurons = _moved(network.neurons, image)
    for latch, signal, state in zip(network.latches, _next(network), states, strict=True):
        parts = "master set", "master reset", "master", "set", "reset"
        names, start = [*(fresh(f"{latch.name} {part}") for part in parts), latch.name], latch.start
        neurons += _stage(names[:3], state - 5, image[signal], clock, opens_on=0, initial=start)
        neurons += _stage(names[3:], state - 2, state - 3, clock, opens_on=1, initial=start)
    return Network.of(inputs, neurons, _outputs(network, image), name=network.name)


def _stage(
    names: Sequence[str], first: int, data: int, clock: int, opens_on: int, initial: int
) -> list[Neuron]:
    """A neuron that holds, and two gates that flip it while the clock is `opens_on`.

    A gate fires only while the data differs from what is held, so an idle latch never switches.
    One that is fading repeats what is held, so no edge glitches.
    """
    gate, read = 1 if opens_on else -1, [data, first + 2, clock]
    return [
        Neuron(names[0], read, [1, -1, gate], opens_on + 1),
        Neuron(names[1], read, [-1, 1, gate], opens_on + 1),
        Neuron(names[2], [first, first + 1, first + 2], [1, -1, 1], 1, initial=initial),
    ]


def _close_genes(network: Network) -> Network:
    """Signals: inputs, whether each gene is above 1/2, the rules, and then the genes.

    Only the genes have a delay, and the rules see exact bits. So the ODE is the same whichever
    neurons compute them.
    """
    fresh, free, count = _namer(network), network.free_inputs, len(network.signals)
    genes, rules = network.latches, np.zeros(len(network.names))
    places, ones = np.arange(count, count + len(genes)), np.ones(len(genes), np.int64)
    outputs = _outputs(network, [*range(free), *places, *range(len(network.inputs), count)])
    return Network(
        inputs=network.inputs[:free],
        names=(*(fresh(f"{g.name}_on") for g in genes), *network.names, *(g.name for g in genes)),
        starts=np.concatenate([[0], ones, np.diff(network.starts), ones]).cumsum(),
        sources=np.concatenate([places, network.sources, _next(network)]),
        weights=np.concatenate([ones, network.weights, ones]),
        thresholds=np.concatenate([ones, network.thresholds, ones]),
        products=np.pad(network.products, len(genes)),
        taus=np.concatenate([0 * ones, rules, [gene.tau or 1 for gene in genes]]),
        initial=np.concatenate([0 * ones, rules, [gene.start for gene in genes]]),
        outputs=tuple(outputs),
        output_signals=np.array(list(outputs.values()), np.int64),
        name=network.name,
    )


def _next(network: Network) -> list[int]:
    signals: list[int] = network.output_signals[network.free_outputs :].tolist()
    return signals


def _outputs(network: Network, image: Sequence[int]) -> dict[str, int]:
    ports = zip(network.outputs[: network.free_outputs], network.output_signals, strict=False)
    return {port: image[signal] for port, signal in ports}


def _moved(neurons: Iterable[Neuron], image: Sequence[int]) -> list[Neuron]:
    return [neuron._replace(sources=[image[s] for s in neuron.sources]) for neuron in neurons]


def _namer(network: Network) -> Namer:
    taken = {*network.signals, *network.outputs}

    def fresh(name: str) -> str:
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    return fresh
