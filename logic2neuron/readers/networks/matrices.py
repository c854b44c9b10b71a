"""Weight matrices in a numpy `.npz` archive: our own layout, or a stack of layers."""

import io
import re
import zipfile
import zlib
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from logic2neuron.core.arrays import Floats
from logic2neuron.core.circuit import Circuit
from logic2neuron.core.errors import InputError, Place, printable
from logic2neuron.core.network import Network, Neuron
from logic2neuron.readers import limits
from logic2neuron.readers.names import distinct, natural_order
from logic2neuron.readers.networks.assembly import assemble, layer, numbered, reals
from logic2neuron.readers.networks.graded import GRADED, tabulate
from logic2neuron.readers.text import quoted

_LAYOUT = "logic2neuron-matrices-1"
_LAYOUT_KEYS = (
    *("layout", "name", "literal", "inputs", "neurons", "outputs", "output_signals"),
    *("format", "shape", "data", "indices", "indptr", "weights"),
    *("thresholds", "switch_points", "products", "taus", "initial"),
)
_LABELS = ("inputs", "outputs", "units")
_UNITS = ("step", *GRADED)
_THRESHOLD = re.compile(r"thr(?!ee|ou)|theta|^t\d*$", re.IGNORECASE)
_BIAS = re.compile(r"bias|intercept|^b_?\d*$|^b_", re.IGNORECASE)
_FAULTS = (ValueError, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)

type Arrays = Mapping[str, Any]


def parse(data: bytes, file: str, units: str | None = None) -> Circuit | Network:
    """`units` says what the hidden units of a stack of layers compute."""
    try:
        arrays = unpack(data)
        is_ours = str(arrays.get("layout")) == _LAYOUT
        stated = "step" if is_ours else str(arrays["units"]) if "units" in arrays else units
        if stated is not None and stated not in _UNITS:
            raise InputError(f"unknown units {quoted(stated)}; choose from {', '.join(_UNITS)}")
        if units not in (None, stated):
            raise InputError(f"the archive says that its units are {stated}; leave out --units")
        return _exported(arrays) if is_ours else _stack(arrays, stated, printable(Path(file).stem))
    except InputError as error:
        raise InputError(error.message, Place(file)) from None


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

    for key in arrays:
        if key not in _LAYOUT_KEYS:
            raise InputError(f"the array {quoted(key)} is no part of the layout {_LAYOUT}")
    try:
        inputs, names, outputs = (_names(arrays, key) for key in ("inputs", "neurons", "outputs"))
        shape = len(names), len(inputs) + len(names)
        if arrays["format"].astype(str) != "csr" or tuple(arrays["shape"]) != shape:
            raise ValueError(f"'format' and 'shape' must be csr and {shape}")
        if any(arrays[key].dtype.kind not in "iu" for key in ("indices", "indptr")):
            raise ValueError("'indices' and 'indptr' must hold integers")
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
        if len(ports) < len(outputs):
            raise ValueError("two outputs share a name")
        if min(ports.values(), default=0) < 0 or not all(map(_is_sound, neurons)):
            raise ValueError("a neuron or an output is out of range")
        literal, name = bool(reals(arrays["literal"], "literal")), str(arrays["name"])
        network = assemble(inputs, neurons, ports, literal=literal, name=name)
        if "switch_points" in arrays:
            saved = dict(zip(names, arrays["switch_points"].tolist(), strict=True))
            if list(map(saved.get, network.names)) != network.switch_points.tolist():
                raise ValueError("'switch_points' does not follow from the rest; remove it")
        return network
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"the array {error} is missing") from None
    except (ValueError, TypeError, IndexError) as error:
        raise InputError(f"the arrays do not fit together: {error}") from None


def _is_sound(neuron: Neuron) -> bool:
    plain = not neuron.product or {*neuron.weights, neuron.threshold} == {1}
    once = len(set(neuron.sources)) == len(neuron.sources)
    return plain and once and neuron.product in (0, 1)


def _names(arrays: Arrays, key: str) -> list[str]:
    return list(arrays[key].astype(str).ravel().tolist())


def _stack(arrays: Arrays, units: str | None, name: str) -> Circuit | Network:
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
        numbers[key].ravel() if _is_threshold(key) else 0.0 - numbers[key].ravel()
        for key in _in_layer_order(offsets)
    ]
    matrices = _oriented({key: numbers[key] for key in keys}, list(map(len, thresholds)))
    inputs = _ports(arrays, "inputs", "x", matrices[0].shape[1])
    outputs = _ports(arrays, "outputs", "y", len(matrices[-1]))
    if len(matrices) > 1 and units is None and not all(map(_is_threshold, offsets)):
        raise InputError(
            "the archive does not say what its hidden units compute; "
            f"give their activation with --units: {', '.join(_UNITS)}"
        )
    if len(matrices) > 1 and units in GRADED:
        return tabulate(list(zip(matrices, thresholds, strict=True)), units, inputs, outputs, name)
    names = [numbered(f"h{depth}_", len(rows)) for depth, rows in enumerate(matrices[:-1], 1)]
    neurons: list[Neuron] = []
    for called, matrix, bounds in zip([*names, outputs], matrices, thresholds, strict=True):
        neurons += layer(called, matrix, bounds, len(inputs) + len(neurons) - matrix.shape[1])
    unique = distinct([neuron.name for neuron in neurons], inputs)
    neurons = [neuron._replace(name=new) for neuron, new in zip(neurons, unique, strict=True)]
    first = len(inputs) + len(neurons) - len(outputs)
    return assemble(inputs, neurons, {port: first + i for i, port in enumerate(outputs)}, name=name)


def _is_offset(key: str, array: Floats) -> bool:
    if _BIAS.search(key) or _THRESHOLD.search(key):
        return True
    if array.ndim > 1 or key.lower().startswith("w"):
        return False
    if not re.fullmatch(r"arr_\d+|b.*", key, re.IGNORECASE):
        raise InputError(f"is {quoted(key)} biases or thresholds? Name it like b1 or threshold1")
    return True


def _is_threshold(key: str) -> bool:
    return bool(_THRESHOLD.search(key)) and not _BIAS.search(key)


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
