"""The one way in which hot loops are compiled."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba
import numpy as np
from numba.core import codegen, compiler, event

from logic2neuron.core.errors import ToolError
from logic2neuron.runtime.kernel_cache import cache_for

if numba.config.DISABLE_JIT:
    raise ToolError("the kernels only run when numba compiles them; unset NUMBA_DISABLE_JIT")

# numba compiles a routine again for each width of integer that it is given. This leaves one.
wide: Callable[[Any], int] = cast(Any, np.int64)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, keep the result on disk, and let threads run it side by side."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # No folder can be written, so each run compiles for itself.
        compiled._cache = cache_for(function)
    return cast(Function, compiled)


def routine[Function: Callable[..., Any]](function: Function) -> Function:
    """A part of a kernel that allocates nothing and is never called from Python.

    Without reference counting and Python wrappers it compiles and runs several times faster.
    """
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    compiled = numba.njit(function, error_model="numpy", pipeline_class=_RoutineCompiler, **options)
    # Left alone, numba would also compile it again for each constant that it is called with.
    template, plain = compiled.get_call_template, numba.types.unliteral
    compiled.get_call_template = lambda given, named: template(tuple(map(plain, given)), named)
    return cast(Function, compiled)


def view[Function: Callable[..., Any]](function: Function) -> Function:
    """A one-line routine that returns a slice of an array, which it can only do inlined."""
    return cast(Function, numba.njit(inline="always")(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A routine of an inner loop, where a call would spill every register."""
    compiled: Any = routine(function)
    compiled.targetoptions["forceinline"] = True
    return cast(Function, compiled)


class _RoutineLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Leaves optimisation and machine code to the kernel that links it in.

    numba would do both again at each level of calls, which makes a first run half as long again.
    """

    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy with the bodies, for the callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"


class _RoutineCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _RoutineLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Explains the wait, once."""

    announced = False

    def on_start(self, started: Any) -> None:
        if not self.announced and started.data["dispatcher"].__module__.startswith("logic2neuron."):
            self.announced = True
            logging.getLogger(__name__).info("compiling kernels, which later runs will reuse")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
