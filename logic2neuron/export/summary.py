"""A network's size and speed in a few lines."""

from logic2neuron.core.closing import close
from logic2neuron.core.errors import printable
from logic2neuron.core.network import Network
from logic2neuron.dynamics.bounds import certify
from logic2neuron.dynamics.stimuli import clock_for

_MOST_LISTED = 12
_LONGEST_LINE = 200


def summary(network: Network) -> str:
    """The neurons of a small network, and its figures with step neurons."""
    rows = []
    if len(network.names) <= _MOST_LISTED:
        rows += [("neuron", line) for line in _definitions(network)]
    rows += [
        ("inputs", str(network.free_inputs)),
        ("outputs", str(network.free_outputs)),
        *_state(network),
        ("neurons", str(len(network.names))),
        ("synapses", str(len(network.sources))),
        *_speed(network),
    ]
    return "\n".join(f"{label:<14} {_shortened(text)}" for label, text in rows)


def _state(network: Network) -> list[tuple[str, str]]:
    if not network.latches:
        return []
    if network.has_genes:
        return [("genes", f"{len(network.latches)}, each one ODE; the neurons below take no time")]
    added = len(close(network).names) - len(network.names)
    return [("latches", f"{len(network.latches)}, which add {added} neurons to those below")]


def _speed(network: Network) -> list[tuple[str, str]]:
    if not network.is_feed_forward:
        return [("depth", f"none: it has {'loops' if network.has_loops else 'instant neurons'}")]
    if network.has_genes:
        return []
    certificate = certify(network)
    settling = f"{certificate.settling_time:.3g} tau, to within 1%"
    rows = [
        ("depth", str(network.depth)),
        ("margin", f"{certificate.margin:.3g}"),
        ("settling time", settling if certificate.holds else f"unknown: {certificate.reason}"),
    ]
    if network.latches and certificate.holds:
        rows.append(("clock period", f"{clock_for(network).period:g} tau"))
    return rows


def _definitions(network: Network) -> list[str]:
    lines = []
    for neuron in network.neurons:
        names = [network.signals[source] for source in neuron.sources]
        terms = [
            f"{'-' if weight < 0 else '+'} {'' if abs(weight) == 1 else f'{abs(weight):g}*'}{name}"
            for name, weight in zip(names, neuron.weights, strict=True)
        ]
        drive = " * ".join(names) if neuron.product else " ".join(terms).removeprefix("+ ")
        lines.append(f"{neuron.name} = [{drive or 0} >= {neuron.threshold:g}]")
    return lines


def _shortened(text: str) -> str:
    return printable(text[:_LONGEST_LINE]) + (" ..." if len(text) > _LONGEST_LINE else "")
