"""A network's size and speed in a few lines."""

from collections import Counter
from itertools import compress, zip_longest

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
        *_minimality(network),
        *_contradiction(network),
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


def _minimality(network: Network) -> list[tuple[str, str]]:
    if not (proved := network.minimality) or not network.names:
        return []
    scope = "whatever its weights"
    if proved.limits:
        scope = "within a fan-in of {} and a weight sum of {}".format(*proved.limits)
    rows = [("smallest", f"proved: no network has fewer neurons, {scope}")]
    if proved.fills_free_rows:
        rows.append(("", "unless it fills the don't-cares in another way"))
    return rows


def _contradiction(network: Network) -> list[tuple[str, str]]:
    """The inequalities of a few rows, whose sum is false."""
    if not (found := network.contradiction):
        return []
    lines = [f"{found.output} is no single neuron of the inputs, with weights w and threshold T:"]
    for rows, value, relation in (found.firing, 1, ">="), (found.silent, 0, "<"):
        for row, count in Counter(rows).items():
            values = " ".join(map("{}={}".format, network.inputs, row))
            drive = " + ".join(f"w({name})" for name in compress(network.inputs, row)) or "0"
            times = f", taken {count} times" if count > 1 else ""
            lines.append(f"{values} gives {value}, so {drive} {relation} T{times}")
    total = f"{len(found.firing)}T"
    lines.append(f"added up, the same sum of weights would be both >= {total} and < {total}")
    return list(zip_longest(["why not one"], lines, fillvalue=""))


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
