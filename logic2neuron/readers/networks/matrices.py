"""Weight matrices in a numpy `.npz` archive: our own layout, or a stack of layers."""

import io
import logging
import re
import zipfile
import zlib
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from logic2neuron.core.arrays import Floats
from logic2neuron.core.errors import InputError, Place, printable
from logic2neuron.core.network import Network, Neuron
from logic2neuron.readers import limits
from logic2neuron.readers.names import distinct, natural_order
from logic2neuron.readers.networks.assembly import assemble, layer, numbered, reals
from logic2neuron.readers.text import quoted

_LAYOUT = "logic2neuron-matrices-1"
_LABELS = ("inputs", "outputs")
_THRESHOLD = re.compile(r"thr|theta|^t\d*$", re.IGNORECASE)
_BIAS = re.compile(r"bias|intercept|^b_?\d*$|^b_", re.IGNORECASE)
_FAULTS = (ValueError, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)

type Arrays = Mapping[str, Any]


def parse(data: bytes, file: str) -> Network:
    try:
        arrays = unpack(data)
        if str(arrays.get("layout")) == _LAYOUT:
            return _exported(arrays)
        network = _stack(arrays, printable(Path(file).stem))
    except InputError as error:
        raise InputError(error.message, Place(file)) from None
    logging.getLogger(__name__).info(
        "%s is read as step neurons; if they were trained as sigmoids, "
        "`explain --activation sigmoid` shows where that differs",
        file,
    )
    return network


def unpack(data: bytes) -> dict[str, Any]:
    """The arrays of an archive, in its order. Pickled objects are refused."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= limits.MOST_BYTES:
            with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
                return {key: np.asarray(array) for key, array in arrays.items()}
    except _FAULTS as error:
        raise InputError(
            f"cannot read the archive ({printable(str(error))[:100]}); "
            "save plain arrays of numbers with numpy.savez"
        ) from None
    raise InputError(f"the contents are larger than the limit of {limits.MOST_BYTES >> 20} MiB")


def _exported(arrays: Arrays) -> Network:
    from scipy.sparse import csr_array

    try:
        inputs, names, outputs = (_names(arrays, key) for key in ("inputs", "neurons", "outputs"))
        shape = len(names), len(inputs) + len(names)
        parts = reals(arrays["data"], "data"), arrays["indices"], arrays["indptr"]
        matrix = csr_array(parts, shape)
        matrix.check_format()
        if "weights" in arrays and not np.array_equal(matrix.toarray(), arrays["weights"]):
            raise ValueError("'weights' and 'data' disagree; remove 'weights', or change both")
        keys = "thresholds", "products", "taus", "initial"
        columns = [reals(arrays[key], key).tolist() for key in keys]
        spans = [slice(*ends) for ends in pairwise(matrix.indptr)]
        neurons = [
            Neuron(name, matrix.indices[span].tolist(), matrix.data[span].tolist(), *rest)
            for name, span, *rest in zip(names, spans, *columns, strict=True)
        ]
        ports = dict(zip(outputs, arrays["output_signals"].tolist(), strict=True))
        if min(ports.values(), default=0) < 0 or not all(map(_is_sound, neurons)):
            raise ValueError("a neuron or an output is out of range")
        fields = {"literal": bool(arrays["literal"]), "name": str(arrays["name"])}
        return assemble(inputs, neurons, ports, **fields)
    except KeyError as error:
        raise InputError(f"the array {error} is missing") from None
    except (ValueError, TypeError, IndexError) as error:
        raise InputError(f"the arrays do not fit together: {error}") from None


def _is_sound(neuron: Neuron) -> bool:
    plain = not neuron.product or {*neuron.weights, neuron.threshold} == {1}
    once = len(set(neuron.sources)) == len(neuron.sources)
    return plain and once and neuron.tau >= 0 and 0 <= neuron.initial <= 1


def _names(arrays: Arrays, key: str) -> list[str]:
    return list(arrays[key].astype(str).ravel().tolist())


def _stack(arrays: Arrays, name: str) -> Network:
    numbers = {key: reals(array, key) for key, array in arrays.items() if key not in _LABELS}
    offsets = [key for key, array in numbers.items() if _is_offset(key, array)]
    keys = _in_layer_order([key for key in numbers if key not in offsets])
    if not keys or len(offsets) != len(keys) or any(numbers[key].ndim > 2 for key in keys):
        found = ", ".join(f"{quoted(key)} {array.shape}" for key, array in numbers.items())
        raise InputError(
            "each layer needs a matrix of weights and a vector of biases or thresholds, "
            f"as in W1, b1, W2, b2; found {found[:300] or 'nothing'}"
        )
    thresholds = [
        numbers[key].ravel() if _THRESHOLD.search(key) else 0.0 - numbers[key].ravel()
        for key in _in_layer_order(offsets)
    ]
    matrices = _oriented({key: numbers[key] for key in keys}, list(map(len, thresholds)))
    inputs = _ports(arrays, "inputs", "x", matrices[0].shape[1])
    outputs = _ports(arrays, "outputs", "y", len(matrices[-1]))
    names = [numbered(f"h{depth}_", len(rows)) for depth, rows in enumerate(matrices[:-1], 1)]
    neurons: list[Neuron] = []
    for called, matrix, bounds in zip([*names, outputs], matrices, thresholds, strict=True):
        neurons += layer(called, matrix, bounds, len(inputs) + len(neurons) - matrix.shape[1])
    unique = distinct([neuron.name for neuron in neurons], inputs)
    neurons = [neuron._replace(name=new) for neuron, new in zip(neurons, unique, strict=True)]
    first = len(inputs) + len(neurons) - len(outputs)
    return assemble(inputs, neurons, {port: first + i for i, port in enumerate(outputs)}, name=name)


def _is_offset(key: str, array: Floats) -> bool:
    is_named = bool(_BIAS.search(key) or _THRESHOLD.search(key))
    return is_named or (array.ndim < 2 and not key.lower().startswith("w"))


def _in_layer_order(keys: list[str]) -> list[str]:
    """By number if nothing else tells the keys apart, and otherwise as they were saved."""
    return natural_order(keys) if len({re.sub(r"\d", "", key) for key in keys}) == 1 else keys


def _oriented(given: Mapping[str, Floats], sizes: list[int]) -> list[Floats]:
    """The matrices as neurons x sources. Their shapes tell which way they lie, or their keys."""
    as_rows = [np.atleast_2d(matrix) for matrix in given.values()]
    as_columns = [np.atleast_2d(matrix.T) for matrix in given.values()]
    fitting = [
        stack
        for stack in (as_rows, as_columns)
        if [len(matrix) for matrix in stack] == sizes
        and [matrix.shape[1] for matrix in stack[1:]] == sizes[:-1]
    ]
    if not fitting:
        shapes = ", ".join(f"{quoted(key)} {matrix.shape}" for key, matrix in given.items())
        raise InputError(f"the matrices {shapes} do not join up as layers of {sizes} neurons")
    if len(fitting) == 1 or all(map(np.array_equal, as_rows, as_columns)):
        return fitting[0]
    for word, stack in (".weight", as_rows), ("kernel", as_columns):
        if all(word in key for key in given):
            return stack
    raise InputError(
        "square matrices can be read either way; name them like 1.weight if a row is a neuron, "
        "or like kernel1 if a column is"
    )


def _ports(arrays: Arrays, key: str, stem: str, count: int) -> list[str]:
    names = _names(arrays, key) if key in arrays else numbered(stem, count)
    if not count or len(set(names)) != count or len(names) != count or not all(names):
        raise InputError(f"{key!r} must hold {count or 'some'} different names")
    return names
