"""Compiling the functions that `kernels` has marked."""

import logging
from collections.abc import Callable
from contextlib import suppress
from inspect import unwrap
from threading import Lock
from typing import Literal, cast

import numba
from llvmlite import ir
from llvmlite.binding import Linkage, ModuleRef, parse_assembly
from numba.core import codegen, compiler, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager

from logic2neuron.core.errors import ToolError
from logic2neuron.core.memory import collector_paused
from logic2neuron.runtime.kernel_cache import Cache

if numba.config.DISABLE_JIT:
    raise ToolError("the kernels only run when numba compiles them; unset NUMBA_DISABLE_JIT")

type Kind = Literal["kernel", "routine", "inlined", "view"]
type Marked = tuple[Callable[..., object], Kind]
type Dispatcher = Callable[..., object]

_DISPATCHERS: dict[Callable[..., object], Dispatcher] = {}
_LOCK = Lock()
_ANNOUNCED: set[str] = set()
# These are for closures, `with` blocks and expressions over whole arrays.
_NEEDLESS_PASSES = {
    untyped_passes.InlineClosureLikes,
    untyped_passes.WithLifting,
    typed_passes.NopythonRewrites,
}


def dispatcher(kernel: Callable[..., object], pending: list[Marked]) -> Dispatcher:
    """What compiles and runs `kernel`. All that is `pending` is made known to numba first."""
    with _LOCK:
        while pending:
            marked, kind = pending[-1]  # It stays there until it is done, in case of Ctrl-C.
            _DISPATCHERS[marked] = made = _new_dispatcher(unwrap(marked), kind)
            for name in "_numba_type_", "targetoptions", "py_func":  # as on a compiled function
                setattr(marked, name, getattr(made, name))
            pending.remove((marked, kind))
        return _DISPATCHERS[kernel]


def _new_dispatcher(function: Callable[..., object], kind: Kind) -> Dispatcher:
    if kind == "view":
        return cast(Dispatcher, numba.njit(function, inline="always"))
    if kind == "kernel":
        made = numba.njit(
            function,
            nogil=True,
            no_cfunc_wrapper=True,
            error_model="numpy",
            pipeline_class=_KernelCompiler,
        )
        with suppress(RuntimeError):  # No folder can be written, so each run compiles for itself.
            made._cache = Cache(function)
        return cast(Dispatcher, made)
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    if kind == "inlined":  # Left unset, it is inherited from the first caller.
        options["forceinline"] = True
    made = numba.njit(function, error_model="numpy", pipeline_class=_RoutineCompiler, **options)
    # Left alone, numba would also compile it again for each constant that it is called with.
    template, plain = made.get_call_template, numba.types.unliteral
    made.get_call_template = lambda given, named: template(tuple(map(plain, given)), named)
    return cast(Dispatcher, made)


def _announce(module: str) -> None:
    """Explain the wait, once for each part of the program."""
    package, _, rest = module.partition(".")
    if package == "logic2neuron" and (part := rest.partition(".")[0]) not in _ANNOUNCED:
        _ANNOUNCED.add(part)
        message = "compiling the kernels for %s, which later runs will reuse"
        logging.getLogger(__name__).info(message, part, extra={"compiling": part})


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, module: ir.Module) -> None:
        """The wrapper that Python calls is not worth optimising, nor a copy of the kernel."""
        if module.name == "wrapper":
            for function in module.functions:
                if not function.is_declaration:
                    function.attributes.add("noinline")
                    function.attributes.add("optnone")
        super().add_ir_module(module)


class _RoutineLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Leaves linking, optimisation and machine code to the kernel that calls it.

    numba would do all three again at each level of calls.
    """

    _final_module: ModuleRef

    def finalize(self) -> None:
        # numba only wants to find the variable that would hold the routine's Python globals.
        self.body = self._final_module
        kept = (str(each) for each in self.body.global_variables if "NumbaEnv" in each.name)
        self._final_module = parse_assembly("\n".join(kept))
        self._finalize_final_module()

    def _get_module_for_linking(self) -> ModuleRef:
        module, called = self.body.clone(), [self]
        for library in called:
            if isinstance(library, _RoutineLibrary):
                called += (x for x in dict.fromkeys(library._linking_libraries) if x not in called)
        # numba's own come last, since only what is called by then is taken from them.
        for library in sorted(called[1:], key=lambda each: not isinstance(each, _RoutineLibrary)):
            is_ours = isinstance(library, _RoutineLibrary)
            module.link_in(library.body if is_ours else library._get_module_for_linking(), True)
        for function in module.functions:
            if not function.is_declaration and function.linkage == Linkage.external:
                function.linkage = Linkage.linkonce_odr
        return module


class _Compiler(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[PassManager]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0] not in _NEEDLESS_PASSES]
        pipeline.finalize()
        return [pipeline]


class _KernelCompiler(_Compiler):
    def compile_extra(self, function: Callable[..., object]) -> object:
        _announce(function.__module__)
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        with collector_paused():
            return super().compile_extra(function)


class _RoutineCompiler(_Compiler):
    def compile_extra(self, function: Callable[..., object]) -> object:
        self.state.library = _RoutineLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
