"""Names for the array types that pass between layers."""

import numpy as np
from numpy.typing import ArrayLike

from logic2neuron.core.errors import InputError

type Array[Item: np.generic] = np.ndarray[tuple[int, ...], np.dtype[Item]]
type Bits = Array[np.uint8]
type Flags = Array[np.bool_]
type Ints = Array[np.int64]
type Floats = Array[np.float64]


def freeze(owner: object) -> None:
    """Make every array attribute of `owner` read-only."""
    for value in vars(owner).values():
        if isinstance(value, np.ndarray):
            value.flags.writeable = False


def as_rows(rows: ArrayLike, width: int) -> Bits:
    """Check a caller's array of rows x inputs, and return it as contiguous 0/1 bytes."""
    array = np.asarray(rows)
    if array.ndim != 2 or array.shape[1] != width:
        raise InputError(f"expected an array of rows x {width} inputs, got shape {array.shape}")
    if array.dtype == np.uint8:
        binary = array.max(initial=0) <= 1
    else:
        binary = ((array == 0) | (array == 1)).all()
    if not binary:
        raise InputError("every input value must be 0 or 1")
    return np.ascontiguousarray(array, dtype=np.uint8)


def counting_rows(width: int, start: int = 0, stop: int | None = None) -> Bits:
    """Rows `start` to `stop` of the truth table, the first input most significant."""
    numbers = np.arange(start, 1 << width if stop is None else stop, dtype=np.uint64)
    leading = (numbers << np.uint64(64 - width)).astype(">u8")
    return np.unpackbits(leading.view(np.uint8).reshape(-1, 8), axis=1, count=width)
