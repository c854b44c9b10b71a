"""A network's weight matrix and parameters as a numpy `.npz` archive, which needs no pickle."""

import io
from typing import Any

import numpy as np

from logic2neuron.core.network import Network

_MOST_DENSE_ENTRIES = 1 << 24


def render(network: Network) -> bytes:
    """The matrix is neurons x signals, under the keys that `scipy.sparse.load_npz` reads."""
    shape = len(network.names), len(network.signals)
    arrays: dict[str, Any] = {
        "format": "csr",
        "shape": shape,
        "data": network.weights,
        "indices": network.sources,
        "indptr": network.starts,
        "layout": "logic2neuron-matrices-1",
        "name": network.name,
        "inputs": np.array(network.inputs, np.str_),
        "neurons": np.array(network.names, np.str_),
        "outputs": np.array(network.outputs, np.str_),
        "output_signals": network.output_signals,
        "thresholds": network.thresholds,
        "switch_points": network.switch_points,
        "products": network.products,
        "taus": network.taus,
        "initial": network.initial,
        "literal": network.literal,
    }
    if shape[0] * shape[1] <= _MOST_DENSE_ENTRIES:
        arrays["weights"] = np.zeros(shape)
        arrays["weights"][network.targets, network.sources] = network.weights
    archive = io.BytesIO()
    np.savez_compressed(archive, **arrays)
    return archive.getvalue()
