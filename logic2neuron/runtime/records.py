"""Records for kernels: one class gives numba the layout and mypy the types.

numba reads a record's fields as attributes, which numpy's own types cannot express. A record
class is never instantiated. Its fields are annotated with a type below or another record class,
and an array field with `Annotated[array type, element, length]`.
"""

from collections.abc import Iterator
from typing import Annotated, Protocol, Self, cast, get_args, get_type_hints, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

Int32 = Annotated[int, "i4"]
type Int32s = NDArray[np.int32]
type Int16s = NDArray[np.int16]


class Records[Record](Protocol):
    """An array of records. Python reads a field of them all by its name."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Record]: ...
    def __setitem__(self, field: str, values: ArrayLike | tuple[object, ...], /) -> None: ...
    @overload
    def __getitem__(self, index: int, /) -> Record: ...
    @overload
    def __getitem__(self, field: str, /) -> NDArray[np.signedinteger]: ...
    @overload
    def __getitem__(self, part: slice | NDArray[np.signedinteger], /) -> Self: ...


def zeroed[Record](record: type[Record], count: int) -> Records[Record]:
    return cast(Records[Record], np.zeros(count, _layout(record)))


def copied[Record](records: Records[Record]) -> Records[Record]:
    """As bytes, since numpy copies records one field at a time."""
    array = np.asarray(records)
    return cast(Records[Record], array.view(np.uint8).copy().view(array.dtype))


def _layout(record: type) -> np.dtype[np.void]:
    fields: list[tuple[object, ...]] = []
    for name, hint in get_type_hints(record, include_extras=True).items():
        if stored := get_args(hint)[1:]:
            fields.append((name, *stored))
        else:
            fields.append((name, _layout(hint) if get_type_hints(hint) else hint))
    return np.dtype(fields, align=True)
