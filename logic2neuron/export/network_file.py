"""Writing the network file, one neuron to a line."""

import json
from typing import Any

from logic2neuron.core.network import Network, Neuron
from logic2neuron.readers.networks.network_file import FORMAT, VERSION

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def render(network: Network) -> str:
    drivers = [network.signals[signal] for signal in network.output_signals.tolist()]
    outputs = dict(zip(network.outputs, drivers, strict=True))
    latches = [
        {"name": latch.name, "next": outputs.pop(latch.next), "initial": latch.initial}
        | ({} if latch.tau is None else {"tau": _plain(float(latch.tau))})
        for latch in network.latches
    ]
    fields = {
        "format": _encode(FORMAT),
        "version": _encode(VERSION),
        "name": _encode(network.name),
        "literal": "true" if network.literal else None,
        "inputs": _encode(network.inputs[: network.free_inputs]),
        "latches": _listing(latches) if latches else None,
        "neurons": _listing([_record(neuron, network.signals) for neuron in network.neurons]),
        "outputs": _encode(outputs),
    }
    return (
        "{\n" + ",\n".join(f'  "{key}": {text}' for key, text in fields.items() if text) + "\n}\n"
    )


def _listing(records: list[dict[str, Any]]) -> str:
    return "[" + ",".join(f"\n    {_encode(record)}" for record in records) + "\n  ]"


def _record(neuron: Neuron, signals: tuple[str, ...]) -> dict[str, Any]:
    synapses = zip(neuron.sources, neuron.weights, strict=True)
    record = {
        "name": neuron.name,
        "weights": {signals[source]: _plain(weight) for source, weight in synapses},
        "threshold": _plain(neuron.threshold),
    }
    if neuron.product:
        record["combine"] = "product"
    if neuron.tau != 1:
        record["tau"] = _plain(neuron.tau)
    if neuron.initial:
        record["initial"] = _plain(neuron.initial)
    return record


def _plain(number: float) -> float:
    return int(number) if number.is_integer() and abs(number) < 1e15 else number
