"""Integrating rows of inputs until the network has come to rest."""

import numpy as np
from numpy.typing import ArrayLike

from logic2neuron.core.arrays import Bits, as_rows
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.dynamics.bounds import check_activation
from logic2neuron.dynamics.integrators.routes import is_exact, is_small
from logic2neuron.dynamics.integrators.settled import BITS_ONLY, WITH_GLITCHES, WITH_TIMES, Settled
from logic2neuron.runtime import jobs

__all__ = ["Settled", "chunk_size", "require_changing_inputs", "run_changes", "run_rows", "settle"]

# In visits to a synapse by the exact integrator: enough to be worth a thread, and few enough
# that Ctrl-C is heard.
_LEAST_CHUNK, _MOST_CHUNK = 1 << 21, 1 << 27
NUMERIC_COST = 32
# A chunk's synapse visits, some tenths of a second of work, and its fewest rows.
_EXACT_CHUNK, _NUMERIC_CHUNK = (1 << 28, 1 << 10), (1 << 22, 1 << 6)
_USUAL_CELLS, _MOST_CELLS = 1 << 22, 1 << 25  # of inputs and outputs in a chunk


def settle(
    network: Network, rows: ArrayLike, activation: str = "step", gain: float | None = None
) -> Bits:
    """Map rows x inputs to rows x outputs, on all cores. A level above 1/2 reads as 1."""
    network, table = network.with_delays(), as_rows(rows, len(network.inputs))
    small = is_small(network, activation, len(table))
    parts = [slice(None)] if small else _split_rows(len(table), row_cost(network, activation))

    def work(number: int) -> Bits:
        rows = table[None, parts[number]]
        return _run(network, rows, BITS_ONLY, activation, gain, len(table)).bits

    return np.concatenate(jobs.current().each(work, len(parts)))


def _split_rows(count: int, cost: int) -> list[slice]:
    """Whole blocks of rows, in as many equal parts for each thread."""
    from logic2neuron.runtime.lanes import WIDTH

    threads = jobs.current().threads
    visits = count * cost
    parts = max(1, min(visits // _LEAST_CHUNK, threads * -(-visits // (threads * _MOST_CHUNK))))
    size = WIDTH * max(1, -(-count // (parts * WIDTH)))
    return [slice(start, start + size) for start in range(0, max(count, 1), size)]


def row_cost(network: Network, activation: str) -> int:
    """The work of one row, in visits to a synapse by the exact integrator."""
    cost = 1 if is_exact(network, activation) else NUMERIC_COST
    return cost * (len(network.sources) + len(network.signals) + 1)


def chunk_size(network: Network, activation: str) -> int:
    """Rows enough to outweigh the work in Python, and few enough to stop promptly."""
    visits, fewest = _EXACT_CHUNK if is_exact(network, activation) else _NUMERIC_CHUNK
    by_time = max(fewest, visits // (len(network.sources) + len(network.signals) + 1))
    ports = len(network.inputs) + len(network.outputs) + 1
    # Python walks the whole source for each chunk, so a wide one may take more memory for it.
    by_memory = max(64, _USUAL_CELLS // ports, min(fewest, _MOST_CELLS // ports))
    return 1 << (min(by_time, by_memory).bit_length() - 1)


def run_rows(
    network: Network,
    rows: ArrayLike,
    activation: str = "step",
    gain: float | None = None,
    *,
    whole: int | None = None,
) -> Settled:
    """Each row's final levels and last output switch, on this thread alone.

    If the rows are part of a job, `whole` is how many rows that settles in all.
    """
    phases = as_rows(rows, len(network.inputs))[None]
    return _run(network, phases, WITH_TIMES, activation, gain, whole)


def run_changes(
    network: Network,
    before: ArrayLike,
    after: ArrayLike,
    activation: str = "step",
    gain: float | None = None,
    *,
    whole: int | None = None,
) -> Settled:
    """Let each row of `before` settle, and follow the change to the same row of `after`."""
    require_changing_inputs(network)
    phases = np.stack([as_rows(rows, len(network.inputs)) for rows in (before, after)])
    return _run(network, phases, WITH_GLITCHES, activation, gain, whole)


def require_changing_inputs(network: Network) -> None:
    if network.literal:
        raise InputError(
            "a literal network is only right from rest with constant inputs: a gate that has been "
            "on never returns to exactly 0; set every input once, or use the style gates"
        )


def _run(
    network: Network,
    phases: Bits,
    detail: int,
    activation: str,
    gain: float | None,
    whole: int | None,
) -> Settled:
    check_activation(network, activation, gain)
    network.require_feed_forward("settling rows")
    if is_small(network, activation, whole or len(phases) * phases.shape[1]):
        from logic2neuron.dynamics.integrators.events import settling

        return settling.run(network, phases, detail)
    if is_exact(network, activation):
        from logic2neuron.dynamics.integrators import exact

        return exact.run(network, phases, detail)
    from logic2neuron.dynamics.integrators import numeric

    return numeric.run(network, phases, detail, activation, gain)
