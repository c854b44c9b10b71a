"""Running the closed network, latches and all, against the source. This is always a sample."""

from dataclasses import replace

import numpy as np

from logic2neuron.backends.protocol import Backend
from logic2neuron.core.arrays import Bits, Floats
from logic2neuron.core.closing import close
from logic2neuron.core.errors import UndecidedError
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.clocking import random_rows
from logic2neuron.dynamics.rows import BETWEEN, Rows, read_levels
from logic2neuron.verification.claims import Claim, witness
from logic2neuron.verification.sweeps import wanted
from logic2neuron.verification.verdicts import Result, Status

_USUAL_CYCLES, _SPICE_CYCLES, _FEWEST_CYCLES = 1000, 50, 4
_NEURON_CYCLES = {"step": 20_000_000, "sigmoid": 4_000, "spice": 10_000}  # some seconds each
_GENE_STATES = 64
_ACCURACY = 0.01


def run(claim: Claim, backend: Backend, cost: str | None = None) -> Result:
    """`cost` says how dear a cycle is, if not as dear as the claim's activation makes it."""
    if claim.network.has_genes:
        return _check_genes(claim)
    if not claim.network.latches:
        raise UndecidedError("there are no latches, and so no cycles to run")
    rows = _rows(claim, _SPICE_CYCLES if cost else _USUAL_CYCLES, cost or claim.activation)
    return _compare(claim, rows, backend.cycles(claim.network, rows))


def _rows(claim: Claim, usual: int, cost: str) -> Bits:
    """One more row than cycles, in which the last new state is read."""
    size = len(claim.network.names) + 6 * len(claim.network.latches)
    count = claim.cycles or max(_FEWEST_CYCLES, min(usual, _NEURON_CYCLES[cost] // size))
    rows = random_rows(claim.network, count, claim.seed)
    return np.vstack([rows, rows[-1:]])


def _compare(claim: Claim, inputs: Bits, found: Floats) -> Result:
    """Each cycle is judged from the state that was found, which a don't-care may have chosen."""
    spec, network, count = claim.spec, claim.network, len(inputs) - 1
    columns = {name: n for n, name in enumerate(close(network, show_state=True).outputs)}
    held = found[:, [columns[latch.name] for latch in network.latches]]
    states = np.vstack([[latch.start for latch in spec.latches], held[1:-1] > 0.5])
    rows = np.column_stack([inputs[:-1], states]).astype(np.uint8)
    results = np.column_stack([found[:-1, : network.free_outputs], held[1:]])
    (expected, free), bits = wanted(spec, rows), read_levels(results)
    wrong = (bits != expected) & ~free
    if not wrong.any():
        detail = f"no fault in {count:,} clock cycles of random inputs (seed {claim.seed})"
        return Result(Status.UNDECIDED, f"{detail}; a sample is no proof", rows=count)
    place = cycle, output = divmod(int(wrong.argmax()), len(spec.outputs))
    level = float(results[place]) if bits[place] == BETWEEN else int(bits[place])
    fault = witness(spec, rows[cycle], output, expected[place], level)
    return Result(Status.REFUTED, f"in cycle {cycle:,}, {fault}", fault, cycle + 1)


def _check_genes(claim: Claim) -> Result:
    """Genes have no clock. But started on a state, each must set out for its rule's value."""
    from logic2neuron.dynamics.simulation import integrator

    spec, network = claim.spec, claim.network
    closed, free, count = close(network), network.free_inputs, len(network.latches)
    plan = Rows.of(len(spec.inputs), claim.cycles or _GENE_STATES, 1 << 16, claim.seed)
    rows, genes = plan.chunk(0), np.arange(len(closed.signals))[-count:]
    taus, (expected, unbound) = closed.taus[-count:], wanted(spec, rows)
    moment = taus.min() / 16  # long before any gene comes near 1/2
    for row, goals, free_here in zip(rows, expected, unbound, strict=True):
        started = replace(closed, initial=np.append(closed.initial[:-count], row[free:]))
        stimulus = Stimulus(np.zeros(1), row[None, :free], moment)
        trace = integrator(started, stimulus, genes, 2, claim.activation, claim.gain, _ACCURACY**3)
        moved = trace(np.array([0, moment]))[-1] - row[free:]
        headed = row[free:] - moved / np.expm1(-moment / taus)
        wrong = (read_levels(headed) != goals[-count:]) & ~free_here[-count:]
        if wrong.any():
            gene = int(wrong.argmax())
            output = network.free_outputs + gene
            fault = witness(spec, row, output, goals[output], round(float(headed[gene]), 3))
            return Result(Status.REFUTED, str(fault), fault)
    detail = f"in the ODE every gene heads for its rule's value, from {len(rows):,} states"
    return Result(Status.UNDECIDED, f"{detail}; a sample is no proof", rows=len(rows))
