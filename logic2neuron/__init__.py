"""Compile Boolean logic to neural circuits, verify them, and export SPICE netlists."""

from importlib import import_module
from typing import Any

# Loaded on first use: numpy, numba and sympy would otherwise delay even `--help`.
_HOMES = {
    "Circuit": "core.circuit",
    "DeckOptions": "export.spice.options",
    "Examples": "learning.examples",
    "InputError": "core.errors",
    "Logic2NeuronError": "core.errors",
    "Network": "core.network",
    "Neuron": "core.network",
    "Stimulus": "core.signals",
    "Verdict": "verification.verdicts",
    "Waveforms": "core.signals",
    "attractors": "analysis.attractors",
    "certify": "dynamics.bounds",
    "close": "core.closing",
    "compile": "compiler",
    "equations": "reports.equations",
    "explain": "analysis.explain",
    "export_model": "models.running",
    "export_spiking": "models.spiking",
    "from_sympy": "readers.formulas.sympy_logic",
    "list_models": "models.catalog",
    "load": "readers.formats",
    "load_model": "models.catalog",
    "memorize": "learning.memory",
    "override": "core.overrides",
    "parse": "readers.formats",
    "run": "dynamics.recurrent",
    "run_model": "models.running",
    "save": "export.formats",
    "save_waveforms": "export.waveforms",
    "simulate": "dynamics.simulation",
    "simulate_spiking": "models.spiking",
    "table": "reports.table",
    "timing": "analysis.timing",
    "to_sympy": "readers.formulas.sympy_logic",
    "tolerance": "analysis.tolerance",
    "train": "learning.training",
    "verify": "verification.verify",
    "verify_spiking": "models.spiking",
    "write_report": "reports.verdict_page",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
