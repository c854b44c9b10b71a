"""The one way in which hot loops are marked. numba is loaded only when a kernel is first called.

A marked function stays plain Python, so a small job can run the source of a scalar kernel.
"""

from collections.abc import Callable
from functools import wraps
from inspect import unwrap
from typing import TYPE_CHECKING, SupportsInt, cast

import numpy as np

if TYPE_CHECKING:
    from logic2neuron.runtime.compilation import Marked

# numba compiles a routine again for each width of integer that it is given. This leaves one.
wide = cast(Callable[[SupportsInt], int], np.int64)
# The functions that numba has not been told of yet.
_PENDING: list[Marked] = []


def kernel[**P, Result](function: Callable[P, Result]) -> Callable[P, Result]:
    """Compile on first use, keep the result on disk, and let threads run it side by side."""
    compiled: Callable[P, Result] | None = None

    @wraps(function)
    def run(*arguments: P.args, **keywords: P.kwargs) -> Result:
        nonlocal compiled
        if compiled is None:
            from logic2neuron.runtime.compilation import dispatcher

            compiled = cast(Callable[P, Result], dispatcher(run, _PENDING))
        return compiled(*arguments, **keywords)

    _PENDING.append((run, "kernel"))
    return run


def uncompiled[**P, Result](marked: Callable[P, Result]) -> Callable[P, Result]:
    """A kernel's source. Python raises where compiled code would divide by 0 or overflow."""
    return cast(Callable[P, Result], unwrap(marked))


def routine[Function: Callable[..., object]](function: Function) -> Function:
    """A part of a kernel that allocates nothing.

    Without reference counting and Python wrappers it compiles and runs several times faster.
    """
    _PENDING.append((function, "routine"))
    return function


def view[Function: Callable[..., object]](function: Function) -> Function:
    """A one-line routine that returns a slice of an array, which it can only do inlined."""
    _PENDING.append((function, "view"))
    return function


def inlined[Function: Callable[..., object]](function: Function) -> Function:
    """A routine of an inner loop, where a call would spill every register."""
    _PENDING.append((function, "inlined"))
    return function
