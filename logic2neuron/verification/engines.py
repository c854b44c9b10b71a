"""The table of engines. They share the comparison of rows, and no solving code."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from logic2neuron.core.arrays import Bits, Floats
from logic2neuron.core.errors import UndecidedError
from logic2neuron.core.network import Network
from logic2neuron.dynamics.rows import chunk_size, final_levels, portable
from logic2neuron.runtime.jobs import Workers
from logic2neuron.verification import cycles
from logic2neuron.verification.claims import Claim
from logic2neuron.verification.sweeps import Reach, sweep
from logic2neuron.verification.verdicts import Result

_SMALL_INPUTS, _SMALL_NEURONS = 5, 12
_SMALL_BUDGET = 1500
_SAMPLED_CHUNKS, _LARGEST_SAMPLE = 4, 1 << 16


@dataclass(frozen=True)
class Engine:
    run: Callable[[Claim], Result]
    by_default: Callable[[Claim], bool] = lambda _: False


def _proof(claim: Claim) -> Result:
    from logic2neuron.verification import proving

    return proving.run(claim)


def _exact(claim: Claim) -> Result:
    size = chunk_size(claim.network, claim.activation)
    reach = Reach(inputs=20, sample=min(_SAMPLED_CHUNKS * size, _LARGEST_SAMPLE), chunk_size=size)
    settle = partial(final_levels, portable(claim.network), claim.activation, claim.gain)
    return sweep("exact", claim, settle, reach, claim.workers)


def _symbolic(claim: Claim) -> Result:
    from logic2neuron.dynamics.symbolic import DEFAULT_BUDGET, Solver

    solver = Solver(claim.network, DEFAULT_BUDGET if claim.chosen else _SMALL_BUDGET)

    def settle(rows: Bits) -> Floats:
        if claim.activation != "step":
            raise UndecidedError("sigmoid neurons have no closed form")
        return np.array([solver.limits(row) for row in rows], np.float64)

    # One solver, here, keeps one cache and one budget.
    return sweep("symbolic", claim, settle, Reach(12, 64, 1), Workers(threads=1))


def _is_small(claim: Claim) -> bool:
    network = claim.network
    small = len(network.inputs) <= _SMALL_INPUTS and len(network.names) <= _SMALL_NEURONS
    return small and claim.activation == "step"


def _scipy(claim: Claim) -> Result:
    settle = partial(_reference_levels, portable(claim.network), claim.activation, claim.gain)
    # solve_ivp holds the interpreter lock, so local threads would only get in each other's way.
    return sweep("scipy", claim, settle, Reach(8, 64, 1), replace(claim.workers, threads=1))


def _reference_levels(network: Network, activation: str, gain: float | None, rows: Bits) -> Floats:
    from logic2neuron.dynamics.integrators.reference import settle_row

    return np.array([settle_row(network, row, activation, gain) for row in rows])


def _spice(simulator: str, claim: Claim) -> Result:
    from logic2neuron.export.spice.runs import settle_rows

    options = replace(claim.deck, activation=claim.activation, gain=claim.gain)
    settle = partial(settle_rows, portable(claim.network), options=options, simulator=simulator)
    running = cycles.run_in_spice(claim, options, simulator) if claim.network.is_machine else None
    if running and running.witness:
        return running
    logic = sweep(simulator, claim, settle, Reach(10, 256, 128), claim.workers)
    if running is None or logic.witness:
        return logic
    return replace(logic, detail=f"logic: {logic.detail}; with latches: {running.detail}")


ENGINES = {
    "proof": Engine(_proof, by_default=lambda _: True),
    "exact": Engine(_exact, by_default=lambda _: True),
    "cycles": Engine(cycles.run, by_default=lambda claim: bool(claim.network.latches)),
    "symbolic": Engine(_symbolic, by_default=_is_small),
    "scipy": Engine(_scipy),
    "ngspice": Engine(partial(_spice, "ngspice")),
    "xyce": Engine(partial(_spice, "xyce")),
}
