"""Integrating rows of inputs until the network has come to rest."""

import numpy as np
from numba import config
from numpy.typing import ArrayLike

from logic2neuron.core.arrays import Bits, as_rows
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.dynamics.bounds import check_activation
from logic2neuron.dynamics.integrators import exact, numeric
from logic2neuron.dynamics.integrators.row_batches import (
    BITS_ONLY,
    WITH_GLITCHES,
    WITH_TIMES,
    Settled,
)
from logic2neuron.runtime.jobs import Workers
from logic2neuron.runtime.lanes import WIDTH

__all__ = ["Settled", "require_changing_inputs", "run_changes", "run_rows", "settle"]

# In visits to a synapse by the exact integrator: enough to be worth a thread, and few enough
# that Ctrl-C is heard.
_LEAST_CHUNK, _MOST_CHUNK = 1 << 21, 1 << 27
NUMERIC_COST = 32


def settle(
    network: Network,
    rows: ArrayLike,
    activation: str = "step",
    gain: float | None = None,
    *,
    threads: int | None = None,
) -> Bits:
    """Map rows x inputs to rows x outputs, on all cores. A level above 1/2 reads as 1."""
    network, table = network.with_delays(), as_rows(rows, len(network.inputs))
    cost = 1 if exact.applies(network, activation) else NUMERIC_COST
    parts = split_rows(network, len(table), cost, threads)

    def work(number: int) -> Bits:
        return _run(network, table[None, parts[number]], BITS_ONLY, activation, gain).bits

    with Workers(threads=threads).map(work, len(parts)) as results:
        return np.concatenate(list(results))


def split_rows(network: Network, count: int, cost: int, threads: int | None = None) -> list[slice]:
    """Whole blocks of rows, in as many equal parts for each thread."""
    threads = threads or config.NUMBA_NUM_THREADS
    visits = count * cost * (len(network.sources) + len(network.signals) + 1)
    parts = max(1, min(visits // _LEAST_CHUNK, threads * -(-visits // (threads * _MOST_CHUNK))))
    size = WIDTH * max(1, -(-count // (parts * WIDTH)))
    return [slice(start, start + size) for start in range(0, max(count, 1), size)]


def run_rows(
    network: Network, rows: ArrayLike, activation: str = "step", gain: float | None = None
) -> Settled:
    """Each row's final levels and last output switch, on this thread alone."""
    return _run(network, as_rows(rows, len(network.inputs))[None], WITH_TIMES, activation, gain)


def run_changes(
    network: Network,
    before: ArrayLike,
    after: ArrayLike,
    activation: str = "step",
    gain: float | None = None,
) -> Settled:
    """Let each row of `before` settle, and follow the change to the same row of `after`."""
    require_changing_inputs(network)
    phases = np.stack([as_rows(rows, len(network.inputs)) for rows in (before, after)])
    return _run(network, phases, WITH_GLITCHES, activation, gain)


def require_changing_inputs(network: Network) -> None:
    if network.literal:
        raise InputError(
            "a literal network is only right from rest with constant inputs: a gate that has been "
            "on never returns to exactly 0; set every input once, or use the style gates"
        )


def _run(
    network: Network, phases: Bits, detail: int, activation: str, gain: float | None
) -> Settled:
    check_activation(network, activation, gain)
    network.require_feed_forward("settling rows")
    if exact.applies(network, activation):
        return exact.run(network, phases, detail)
    return numeric.run(network, phases, detail, activation, gain)
