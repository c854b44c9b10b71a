"""A NIR graph of Threshold nodes, with linear nodes between them."""

import io
import json
import logging
from collections.abc import Iterable, Mapping
from decimal import MAX_PREC, Decimal, localcontext
from fractions import Fraction
from math import floor, inf, nextafter
from pathlib import Path
from typing import Any

import numpy as np

from logic2neuron.core.arrays import Floats
from logic2neuron.core.errors import InputError, Place, printable
from logic2neuron.core.gaps import MOST_SEARCHED_WEIGHTS, exact, gap, on_grid
from logic2neuron.core.network import Network, Neuron
from logic2neuron.readers import limits
from logic2neuron.readers.names import distinct, natural_order
from logic2neuron.readers.networks.assembly import assemble, numbered, reals
from logic2neuron.readers.networks.nir_package import h5py, nir
from logic2neuron.readers.ordering import Loop, in_order
from logic2neuron.readers.text import quoted

_KINDS = ("Input", "Output", "Threshold", "Linear", "Affine", "Scale", "LI", "Delay", "Flatten")

_CONSTANT = -1  # stands for a signal that is always 1
_log = logging.getLogger(__name__)

type Sum = dict[int, Decimal]  # the weight of each signal, with no rounding


def parse(data: bytes, file: str) -> Network:
    try:
        with h5py.File(io.BytesIO(data)) as archive:
            _check_storage(archive)
        return from_nir(nir.read(io.BytesIO(data)), printable(Path(file).stem))
    except InputError as error:
        raise InputError(error.message, Place(file)) from None
    except (OSError, KeyError, ValueError, TypeError, AssertionError, AttributeError) as error:
        message = f"not a valid NIR graph ({printable(str(error))[:200]})"
        raise InputError(message, Place(file)) from None


def _check_storage(archive: Any) -> None:
    """HDF5 can point into other files, and can declare far more data than it holds."""
    paths: list[str] = []
    archive.visit_links(paths.append)
    size = 0
    for path in paths:
        is_inside = isinstance(archive.get(path, getlink=True), h5py.HardLink)
        if is_inside and isinstance(item := archive[path], h5py.Dataset):
            is_inside, size = not (item.external or item.is_virtual), size + item.nbytes
        if not is_inside:
            raise InputError(f"{quoted(path)} is a link; save the graph with nir.write")
    if size > limits.MOST_BYTES:
        raise InputError(f"the contents are larger than the limit of {limits.MOST_BYTES >> 20} MiB")


def from_nir(graph: Any, name: str = "network") -> Network:
    """The network of a `nir.NIRGraph`. LI and Delay nodes count with their values at rest."""
    with localcontext(prec=MAX_PREC):
        return _network(_Reader(graph), name)


def _network(reader: _Reader, name: str) -> Network:
    inputs = [label for key in reader.keys("Input") for label in reader.ports(key, "inputs")]
    neurons = [neuron for key in reader.keys("Threshold") for neuron in reader.neurons(key)]
    ports: list[tuple[str, int]] = []
    for key in reader.keys("Output"):
        labels, rows = reader.ports(key, "outputs"), reader.drive(key)
        if all(list(row.values()) == [1] and _CONSTANT not in row for row in rows):
            ports += zip(labels, map(min, rows), strict=True)
            continue
        _log.warning("%s is a sum; it is true when above 0", quoted(key))
        ports += [(label, len(inputs) + len(neurons) + i) for i, label in enumerate(labels)]
        neurons += [_neuron(label, row, 0.0) for label, row in zip(labels, rows, strict=True)]
    unique = distinct([*inputs, *(neuron.name for neuron in neurons)])
    neurons = [n._replace(name=new) for n, new in zip(neurons, unique[len(inputs) :], strict=True)]
    outputs = dict(zip(distinct(p for p, _ in ports), (s for _, s in ports), strict=True))
    called = str(json.loads(reader.metadata["name"])) if reader.is_ours else name
    network = assemble(unique[: len(inputs)], neurons, outputs, name=called)
    if not reader.is_ours:
        reader.check_timing(network)
    return network


class _Reader:
    def __init__(self, graph: Any) -> None:
        self._nodes, self.metadata = graph.nodes, graph.metadata
        self.is_ours = graph.metadata.get("layout") == "logic2neuron-nir-1"
        for key, node in graph.nodes.items():
            if type(node).__name__ not in _KINDS:
                raise InputError(
                    f"{quoted(key)} is a {type(node).__name__} node, which has no Boolean level; "
                    f"the nodes that can be read are {', '.join(_KINDS)}"
                )
        self._reads: dict[str, list[str]] = {key: [] for key in graph.nodes}
        self._feeds: dict[str, list[str]] = {key: [] for key in graph.nodes}
        for source, target in graph.edges:
            if isinstance(graph.nodes[target], nir.Input):
                raise InputError(f"an edge leads into the input {quoted(target)}")
            self._reads[target].append(source)
            self._feeds[source].append(target)
        # The node that all of a Threshold's readers read it through.
        self._states = {
            k: self._feeds[k][0] for k in self.keys("Threshold") if len(self._feeds[k]) == 1
        }
        taus = [reals(self._nodes[key].tau, key).min(initial=inf) for key in self.keys("LI")]
        self._tau = float(self.metadata["tau"] if self.is_ours else min(taus, default=1))
        if min([self._tau, *taus]) <= 0:
            raise InputError("the tau of an LI node must be above 0")
        sizes = {key: self._size(key) for key in self.keys("Input") + self.keys("Threshold")}
        first, one = 0, Decimal(1)
        self._sums: dict[str, list[Sum]] = {}
        for key, size in sizes.items():
            self._sums[key] = [{signal: one} for signal in range(first, first + size)]
            first += size
        try:
            for key in in_order(self._reads, self._reads, sizes):
                self._sums[key] = self._through(key)
        except Loop as loop:
            raise InputError(f"{quoted(loop.members[0])} is in a loop with no Threshold") from None

    def keys(self, kind: str) -> list[str]:
        return natural_order(k for k, node in self._nodes.items() if type(node).__name__ == kind)

    def ports(self, key: str, side: str) -> list[str]:
        return self._labels(self.metadata, [side], key)

    def drive(self, key: str) -> list[Sum]:
        if not self._reads[key]:
            raise InputError(f"nothing leads to {quoted(key)}")
        arriving = [self._sums[source] for source in self._reads[key]]
        if len(arriving) == 1:
            return arriving[0]
        return [_total((1.0, row) for row in rows) for rows in zip(*arriving, strict=True)]

    def neurons(self, key: str) -> list[Neuron]:
        size, state = self._size(key), self._nodes.get(self._states.get(key))
        metadata = getattr(state, "metadata", {})
        names = self._labels(metadata, ["neurons", "relays"], key)
        initial = _each(metadata.get("initial", 0) if self.is_ours else 0, size, key)
        taus = [0.0 if self.is_ours and isinstance(state, nir.Scale) else 1.0] * size
        if isinstance(state, nir.LI):
            taus = [float(f"{tau / self._tau:.13g}") for tau in _each(state.tau, size, key)]
        points = _each(self._nodes[key].threshold, size, key)
        columns = zip(names, self.drive(key), points, taus, initial, strict=True)
        return [
            _neuron(name, row, point)._replace(tau=tau, initial=start)
            for name, row, point, tau, start in columns
        ]

    def check_timing(self, network: Network) -> None:
        """Without loops the levels at rest decide the outputs. With loops the timing does too."""
        filters, delays = self.keys("LI"), self.keys("Delay")
        states = {self._states.get(key) for key in self.keys("Threshold")}
        ticks = {tick for key in delays for tick in reals(self._nodes[key].delay, key).flat}
        is_regular = states == {*filters, *delays} and not (filters and delays) and len(ticks) < 2
        if not network.is_feed_forward and (not is_regular or 0 in ticks):
            raise InputError(
                "this graph has a loop, and its timing cannot be kept: each Threshold must lead to "
                "an LI node alone, or each to a Delay of one length, and there may be no others"
            )
        if delays or (filters and not is_regular):
            _log.warning(
                "the graph's LI and Delay nodes count at rest, so the waveforms differ"
                if network.is_feed_forward
                else "the graph's loops run through Delay nodes, which `--mode clocked` follows"
            )

    def _labels(self, metadata: Mapping[str, Any], fields: list[str], key: str) -> list[str]:
        lists = [json.loads(metadata.get(field, "[]")) for field in fields if self.is_ours]
        names = [str(name) for names in lists for name in names]
        if names and len(names) != self._size(key):
            raise InputError(f"the metadata's {fields[0]} do not fit the size of {quoted(key)}")
        return names or numbered(f"{key}_", self._size(key))

    def _size(self, key: str) -> int:
        size = int(np.prod(self._nodes[key].output_type["output"]))
        if size > limits.MOST_PORTS:
            raise InputError(f"{quoted(key)} is wider than the limit of {limits.MOST_PORTS:,}")
        return size

    def _through(self, key: str) -> list[Sum]:
        node, rows = self._nodes[key], self.drive(key)
        if isinstance(node, nir.Linear | nir.Affine):
            matrix = reals(node.weight, key)
            if matrix.shape[1:] != (len(rows),):
                raise InputError(f"the weight of {quoted(key)} must have {len(rows)} columns in 2D")
            rows = [_weighted(weights, rows) for weights in matrix]
        elif isinstance(node, nir.Scale | nir.LI):
            scales = _each(node.scale if isinstance(node, nir.Scale) else node.r, len(rows), key)
            rows = [_total([term]) for term in zip(scales, rows, strict=True)]
        if isinstance(node, nir.Affine | nir.LI):
            added = _each(
                node.bias if isinstance(node, nir.Affine) else node.v_leak, len(rows), key
            )
            rows = [
                _total([(1.0, row), (bias, {_CONSTANT: Decimal(1)})])
                for row, bias in zip(rows, added, strict=True)
            ]
        return rows


def _each(values: Any, size: int, key: str) -> list[float]:
    """A number for each unit. A single one holds for all."""
    numbers = reals(values, key).ravel()
    if len(numbers) not in (1, size):
        raise InputError(f"{quoted(key)} has {size} units, and a parameter for {len(numbers)}")
    return list(np.broadcast_to(numbers, size).tolist())


def _weighted(weights: Floats, rows: list[Sum]) -> Sum:
    read = np.flatnonzero(weights).tolist()
    return _total(zip(weights[read].tolist(), map(rows.__getitem__, read), strict=True))


def _total(terms: Iterable[tuple[float, Sum]]) -> Sum:
    total: Sum = {}
    for factor, row in terms:
        scale = Decimal(repr(factor))
        for signal, weight in row.items():
            total[signal] = total.get(signal, 0) + scale * weight
    return {signal: weight for signal, weight in total.items() if weight}


def _neuron(name: str, row: Sum, point: float) -> Neuron:
    """NIR fires above `point`, and a Neuron from its threshold on."""
    sources = sorted(row.keys() - {_CONSTANT})
    above = exact(point) - Fraction(row.get(_CONSTANT, 0))
    *listed, threshold = reals([*(float(row[s]) for s in sources), float(above)], name).tolist()
    weights = tuple(listed)
    unit = on_grid(weights, threshold)[2]
    least = (floor(above / unit) + 1) * unit  # the first sum on the grid that fires
    if unit.denominator == 1:
        threshold = float(floor(above) + 1)
    elif above % unit == 0:
        threshold = float(above + unit / 2)
    if exact(threshold) <= least - unit:
        threshold = nextafter(threshold, inf)
    error = sum(abs(row[s] - Decimal(repr(w))) for s, w in zip(sources, weights, strict=True))
    if error or exact(threshold) > least:
        _check_rounding(name, weights, threshold, above, Fraction(error))
    return Neuron(name, sources, weights, threshold)


def _check_rounding(
    name: str, weights: tuple[float, ...], threshold: float, above: Fraction, error: Fraction
) -> None:
    """The rounded neuron must fire on the rows where the true sum, within `error`, is `above`."""
    if len(weights) > MOST_SEARCHED_WEIGHTS:
        return
    silent, firing = gap(weights, threshold)
    lowest, highest = (sum(exact(w) for w in weights if w * sign > 0) for sign in (-1, 1))
    if (lowest <= silent and silent + error > above) or (
        firing <= highest and firing - error <= above
    ):
        raise InputError(f"{quoted(name)} depends on more digits than a double holds; round them")
