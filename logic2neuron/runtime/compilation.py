"""Compiling the functions that `kernels` has marked."""

import logging
from collections.abc import Callable
from contextlib import suppress
from inspect import unwrap
from threading import Lock

import numba
from numba.core import codegen, compiler

from logic2neuron.core.errors import ToolError
from logic2neuron.runtime.kernel_cache import cache_for
from logic2neuron.runtime.kernels import PENDING, Kind

if numba.config.DISABLE_JIT:
    raise ToolError("the kernels only run when numba compiles them; unset NUMBA_DISABLE_JIT")

_DISPATCHERS: dict[Callable[..., object], numba.core.dispatcher.Dispatcher] = {}
_LOCK = Lock()


def dispatcher(function: Callable[..., object], kind: Kind) -> numba.core.dispatcher.Dispatcher:
    """What compiles `function`, for each set of types that it is called with."""
    with _LOCK:
        if function not in _DISPATCHERS:
            _DISPATCHERS[function] = _new_dispatcher(function, kind)
        return _DISPATCHERS[function]


def _new_dispatcher(
    function: Callable[..., object], kind: Kind
) -> numba.core.dispatcher.Dispatcher:
    if kind == "view":
        return numba.njit(function, inline="always")
    if kind == "kernel":
        made = numba.njit(function, nogil=True, error_model="numpy", pipeline_class=_KernelCompiler)
        with suppress(RuntimeError):  # No folder can be written, so each run compiles for itself.
            made._cache = cache_for(function)
        return made
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    options["forceinline"] = kind == "inlined"
    made = numba.njit(function, error_model="numpy", pipeline_class=_RoutineCompiler, **options)
    # Left alone, numba would also compile it again for each constant that it is called with.
    template, plain = made.get_call_template, numba.types.unliteral
    made.get_call_template = lambda given, named: template(tuple(map(plain, given)), named)
    return made


def _introduce_parts() -> None:
    """Give each marked function the attributes by which numba knows a compiled one."""
    while PENDING:
        marked, kind = PENDING.pop()
        made = dispatcher(unwrap(marked), kind)
        for name in "_numba_type_", "targetoptions", "py_func":
            setattr(marked, name, getattr(made, name))


class _KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., object]) -> object:
        _introduce_parts()
        return super().compile_extra(function)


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
    def compile_extra(self, function: Callable[..., object]) -> object:
        self.state.library = _RoutineLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
