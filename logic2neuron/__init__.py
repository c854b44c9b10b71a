"""Compile Boolean logic to neural circuits, verify them, and export SPICE netlists."""

from importlib import import_module
from typing import Any

# Loaded on first use: numpy, numba and sympy would otherwise delay even `--help`.
_HOMES = {
    "Circuit": "core.circuit",
    "InputError": "core.errors",
    "Logic2NeuronError": "core.errors",
    "Network": "core.network",
    "Neuron": "core.network",
    "compile": "compiler",
    "from_sympy": "readers.sympy_logic",
    "load": "readers.formats",
    "parse": "readers.formats",
    "save": "export.formats",
    "simulate": "dynamics.simulation",
    "to_sympy": "readers.sympy_logic",
    "tolerance": "analysis.tolerance",
    "verify": "verification.verify",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
