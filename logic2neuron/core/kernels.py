"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# numba compiles a routine again for each constant and each width of integer that it is given.
# Passing arguments through these leaves one version.
wide: Callable[[Any], int] = cast(Any, np.int64)
flag: Callable[[bool], bool] = cast(Any, np.bool_)


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and let threads run it side by side."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def routine(function: Function) -> Function:
    """A part of a kernel that allocates nothing and is never called from Python.

    Without reference counting and Python wrappers it compiles and runs several times faster.
    """
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


def view(function: Function) -> Function:
    """A one-line routine that returns a slice of an array, which it can only do inlined."""
    return cast(Function, numba.njit(inline="always")(function))


def inlined(function: Function) -> Function:
    """A routine of an inner loop, where a call would spill every register."""
    compiled: Any = routine(function)
    compiled.targetoptions["forceinline"] = True
    return cast(Function, compiled)
