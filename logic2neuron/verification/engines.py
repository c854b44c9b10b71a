"""The tables of engines. They share the comparison of rows, and no solving code."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from logic2neuron.backends.protocol import Backend, Reach
from logic2neuron.core.arrays import Bits, Floats
from logic2neuron.core.network import Network
from logic2neuron.dynamics.rows import portable
from logic2neuron.verification import cycles
from logic2neuron.verification.claims import Claim
from logic2neuron.verification.sweeps import sweep
from logic2neuron.verification.verdicts import Result

_SMALL_INPUTS, _SMALL_SYNAPSES = 12, 500


@dataclass(frozen=True)
class Engine:
    run: Callable[[Claim, Backend], Result]
    by_default: Callable[[Claim], bool] = lambda _: False
    backend: str = "ode"  # the one that it judges


def _proof(claim: Claim, _: Backend) -> Result:
    from logic2neuron.verification import proving

    return proving.run(claim)


def _rows(claim: Claim, backend: Backend) -> Result:
    settle = partial(backend.settle, portable(claim.network))
    return sweep(claim, settle, backend.reach(claim.network))


def _rows_and_cycles(claim: Claim, backend: Backend) -> Result:
    running = cycles.run(claim, backend, "spice") if claim.network.is_machine else None
    if running and running.witness:
        return running
    logic = _rows(claim, backend)
    if running is None or logic.witness:
        return logic
    return replace(logic, detail=f"logic: {logic.detail}; with latches: {running.detail}")


def _symbolic(claim: Claim, _: Backend) -> Result:
    from logic2neuron.verification import symbolic

    return symbolic.run(claim)


def _is_small(claim: Claim) -> bool:
    """Here the symbolic engine takes a fraction of a second, and needs no SAT solver."""
    network = claim.network
    return len(network.inputs) <= _SMALL_INPUTS and len(network.sources) <= _SMALL_SYNAPSES


def _scipy(claim: Claim, _: Backend) -> Result:
    settle = partial(_reference_levels, portable(claim.network), claim.activation, claim.gain)
    return sweep(claim, settle, Reach(8, 64, 1))  # solve_ivp holds the interpreter lock.


def _reference_levels(network: Network, activation: str, gain: float | None, rows: Bits) -> Floats:
    from logic2neuron.dynamics.integrators.reference import settle_row

    return np.array([settle_row(network, row, activation, gain) for row in rows])


_SIMULATORS = {name: Engine(_rows_and_cycles, backend=name) for name in ("ngspice", "xyce")}
ENGINES = {
    "proof": Engine(_proof, by_default=lambda _: True),
    "exact": Engine(_rows, by_default=lambda _: True),
    "cycles": Engine(cycles.run, by_default=lambda claim: bool(claim.network.latches)),
    "symbolic": Engine(_symbolic, by_default=_is_small),
    "scipy": Engine(_scipy),
    **_SIMULATORS,
}
# Proofs and closed forms are about threshold neurons, so spikes can only be simulated.
SPIKING_ENGINES = {"scipy": Engine(_rows, by_default=lambda _: True), **_SIMULATORS}
