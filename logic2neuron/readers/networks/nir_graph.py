"""A NIR graph of Threshold nodes, with linear nodes between them."""

import io
import json
import logging
from collections.abc import Mapping
from math import floor, inf, nextafter
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from logic2neuron.core.errors import InputError, Place, ToolError, printable
from logic2neuron.core.gaps import exact, on_grid
from logic2neuron.core.network import Network, Neuron
from logic2neuron.readers import limits
from logic2neuron.readers.names import distinct, natural_order
from logic2neuron.readers.networks.assembly import assemble, numbered, reals
from logic2neuron.readers.ordering import Loop, in_order
from logic2neuron.readers.text import quoted

try:
    import h5py
    import nir
except ImportError:
    raise ToolError("NIR files need the nir package: pip install nir") from None

_KINDS = ("Input", "Output", "Threshold", "Linear", "Affine", "Scale", "LI", "Delay", "Flatten")

type Form = Any  # a sparse matrix of a node's values x the signals, and a last column for constants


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
    reader = _Reader(graph)
    inputs = [label for key in reader.keys("Input") for label in reader.ports(key, "inputs")]
    neurons = [neuron for key in reader.keys("Threshold") for neuron in reader.neurons(key)]
    ports: list[tuple[str, int]] = []
    for key in reader.keys("Output"):
        labels, rows = reader.ports(key, "outputs"), reader.drive(key)
        if (np.diff(rows.indptr) == 1).all() and (rows.data == 1).all() and not rows[:, [-1]].nnz:
            ports += zip(labels, rows.indices.tolist(), strict=True)
            continue
        logging.getLogger(__name__).warning("%s is a sum; it is true when above 0", quoted(key))
        ports += [(label, len(inputs) + len(neurons) + i) for i, label in enumerate(labels)]
        neurons += [_neuron(label, rows, row, 0.0) for row, label in enumerate(labels)]
    unique = distinct([*inputs, *(neuron.name for neuron in neurons)])
    neurons = [n._replace(name=new) for n, new in zip(neurons, unique[len(inputs) :], strict=True)]
    outputs = dict(zip(distinct(p for p, _ in ports), (s for _, s in ports), strict=True))
    called = str(json.loads(graph.metadata["name"])) if reader.is_ours else name
    return assemble(unique[: len(inputs)], neurons, outputs, name=called)


class _Reader:
    def __init__(self, graph: Any) -> None:
        self._nodes, self._metadata = graph.nodes, graph.metadata
        self.is_ours = graph.metadata.get("layout") == "logic2neuron-nir-1"
        for key, node in graph.nodes.items():
            if type(node).__name__ not in _KINDS:
                raise InputError(
                    f"{quoted(key)} is a {type(node).__name__} node, which has no Boolean level; "
                    f"the nodes that can be read are {', '.join(_KINDS)}"
                )
        self._reads: dict[str, list[str]] = {key: [] for key in graph.nodes}
        self._next: dict[str, Any] = {}
        for source, target in graph.edges:
            self._reads[target].append(source)
            self._next[source] = graph.nodes[target]
        sizes = {key: self._size(key) for key in self.keys("Input") + self.keys("Threshold")}
        self._width, first = sum(sizes.values()) + 1, 0
        self._forms: dict[str, Form] = {}
        for key, size in sizes.items():
            self._forms[key] = sparse.eye_array(size, self._width, k=first, format="csr")
            first += size
        try:
            for key in in_order(self._reads, self._reads, sizes):
                self._forms[key] = self._through(key)
        except Loop as loop:
            raise InputError(f"{quoted(loop.members[0])} is in a loop with no Threshold") from None

    def keys(self, kind: str) -> list[str]:
        return natural_order(k for k, node in self._nodes.items() if type(node).__name__ == kind)

    def ports(self, key: str, side: str) -> list[str]:
        return self._labels(self._metadata, [side], key)

    def drive(self, key: str) -> Form:
        if not self._reads[key]:
            raise InputError(f"nothing leads to {quoted(key)}")
        first, *others = (self._forms[source] for source in self._reads[key])
        total = sparse.csr_array(sum(others, first))
        total.eliminate_zeros()
        return total

    def neurons(self, key: str) -> list[Neuron]:
        rows, size, state = self.drive(key), self._size(key), self._next.get(key)
        metadata = getattr(state, "metadata", {})
        names = self._labels(metadata, ["neurons", "relays"], key)
        taus, initial = np.ones(size), np.zeros(size)
        if self.is_ours:
            initial = reals(metadata.get("initial", initial), "initial").clip(0, 1)
            if isinstance(state, nir.Scale):
                taus = np.zeros(size)
            elif isinstance(state, nir.LI):
                taus = (reals(state.tau, "tau") / float(self._metadata["tau"])).round(12)
        points = reals(self._nodes[key].threshold, key).ravel().tolist()
        return [
            _neuron(name, rows, row, points[row])._replace(tau=taus[row], initial=initial[row])
            for row, name in enumerate(names)
        ]

    def _labels(self, metadata: Mapping[str, Any], fields: list[str], key: str) -> list[str]:
        lists = [json.loads(metadata.get(field, "[]")) for field in fields if self.is_ours]
        names = [str(name) for names in lists for name in names]
        return names if len(names) == self._size(key) else numbered(f"{key}_", self._size(key))

    def _size(self, key: str) -> int:
        size = int(np.prod(self._nodes[key].output_type["output"]))
        if size > limits.MOST_PORTS:
            raise InputError(f"{quoted(key)} is wider than the limit of {limits.MOST_PORTS:,}")
        return size

    def _through(self, key: str) -> Form:
        node, form = self._nodes[key], self.drive(key)
        if isinstance(node, nir.Linear | nir.Affine):
            form = sparse.csr_array(reals(node.weight, key)) @ form
        elif isinstance(node, nir.Scale | nir.LI):
            scale = node.scale if isinstance(node, nir.Scale) else node.r
            form = sparse.diags_array(reals(scale, key).ravel()) @ form
        if isinstance(node, nir.Affine | nir.LI):
            added = reals(node.bias if isinstance(node, nir.Affine) else node.v_leak, key).ravel()
            places = np.arange(len(added)), np.full(len(added), self._width - 1)
            form = form + sparse.csr_array((added, places), form.shape)
        return form


def _neuron(name: str, rows: Form, row: int, point: float) -> Neuron:
    """NIR fires above `point`, and a Neuron from its threshold on."""
    span = slice(rows.indptr[row], rows.indptr[row + 1])
    terms = dict(sorted(zip(rows.indices[span].tolist(), rows.data[span].tolist(), strict=True)))
    above = exact(point) - exact(terms.pop(rows.shape[1] - 1, 0.0))
    weights, threshold = tuple(terms.values()), float(above)
    unit = on_grid(weights, threshold)[2]
    if unit.denominator == 1:
        threshold = floor(above) + 1
    elif above % unit == 0:
        threshold = max(float(above + unit / 2), nextafter(threshold, inf))
    return Neuron(name, list(terms), weights, threshold)
