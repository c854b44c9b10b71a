"""Synthesis followed by its proof: no network leaves here unchecked."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from logic2neuron.core.circuit import Circuit
from logic2neuron.core.derivation import Derivation
from logic2neuron.core.errors import FaultError
from logic2neuron.core.memory import collector_paused
from logic2neuron.core.network import Network
from logic2neuron.core.options import CompileOptions, Tighten
from logic2neuron.proof.equivalence import prove
from logic2neuron.proof.outcomes import Outcome, Proved
from logic2neuron.proof.switching import switches_at_thresholds
from logic2neuron.synthesis.exact import is_small
from logic2neuron.synthesis.styles import synthesize

_FEWEST_GATES_WITH_TWINS = 500


class Compiled(NamedTuple):
    network: Network
    proof: Proved | None  # None for a network that was given, and is used as it stands


@collector_paused()
def compile(
    source: object, asked: CompileOptions | None = None, limits: Iterable[Tighten] = ()
) -> Compiled:
    """Each of `limits` narrows the options to what a deck or a neuron model can bear."""
    logic, options = as_logic(source), asked or CompileOptions()
    if isinstance(logic, Network):
        options.refuse_for_a_network()
        return Compiled(logic, None)
    for tighten in limits:
        options = tighten(options)
    network = _synthesize_once_each(logic, options)
    if network.latches:
        network.require_margins()
    outcome = _check(logic, network, options)
    if not isinstance(outcome, Proved):
        raise FaultError(
            f"the compiled network failed its check ({outcome}) and is withheld; "
            "this is a fault in logic2neuron, so please report it; a lower effort may avoid it"
        )
    return Compiled(network, outcome)


def as_logic(source: object, **reading: Any) -> Circuit | Network:
    """Read whatever the Python API takes as a source. `reading` is for text and files."""
    if isinstance(source, Circuit | Network):
        return source
    if isinstance(source, str | os.PathLike):
        from logic2neuron.readers.formats import load, read_source

        return (
            read_source(source, **reading) if isinstance(source, str) else load(source, **reading)
        )
    from logic2neuron.readers.formulas.sympy_logic import from_sympy

    return from_sympy(source)


def _synthesize_once_each(circuit: Circuit, options: CompileOptions) -> Network:
    """The search sees only a few inputs at a time, so distant twins are merged first."""
    duplicates = None
    if options.style == "threshold" and _may_have_twins(circuit):
        from logic2neuron.proof.duplicates import find_duplicates

        duplicates = find_duplicates(circuit)
    network = synthesize(duplicates.reduced if duplicates else circuit, options)
    if isinstance(network.derivation, Derivation) and duplicates:
        return replace(network, derivation=replace(network.derivation, duplicates=duplicates))
    return network


def _may_have_twins(circuit: Circuit) -> bool:
    """Gates that read only inputs, as clauses do, are within the search's own reach."""
    if len(circuit.kinds) < _FEWEST_GATES_WITH_TWINS or is_small(circuit):
        return False
    owners = np.repeat(np.arange(len(circuit.kinds)), np.diff(circuit.starts))
    deep = np.unique(owners[circuit.literals >> 1 >= circuit.first_gate])
    return len(deep) >= len(circuit.kinds) // 10


def _check(source: Circuit, network: Network, options: CompileOptions) -> Outcome | str:
    for part in "inputs", "outputs", "latches":
        if getattr(network, part) != getattr(source, part):
            return f"its {part} are not the source's"
    fan_in = np.diff(network.starts).max(initial=0)
    if fan_in > options.fan_in_limit or network.weight_sums.max(initial=0) > options.weight_limit:
        return "it breaks its limits"
    if not switches_at_thresholds(network):
        return "a neuron switches in the wrong place"
    return prove(source, network)
