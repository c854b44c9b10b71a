"""Putting a claim to its engines, one after another."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from logic2neuron.backends.protocol import Backend
from logic2neuron.core.circuit import Circuit
from logic2neuron.core.errors import UndecidedError
from logic2neuron.core.network import Network
from logic2neuron.runtime import jobs
from logic2neuron.runtime.jobs import Interrupted
from logic2neuron.verification.claims import Claim
from logic2neuron.verification.engines import Engine
from logic2neuron.verification.verdicts import Result, Status

_PROOF_SHARE = 0.75  # of the time that is left, if other engines are to follow


def results(
    claim: Claim, engines: Mapping[str, Engine], backends: Mapping[str, Backend]
) -> Iterator[Result]:
    """Each engine's result. On Ctrl-C, the last one says how far its engine came."""
    job = jobs.current()
    for place, (name, engine) in enumerate(engines.items(), 1):
        started, stop = time.perf_counter(), None
        share = 1 if place == len(engines) else _PROOF_SHARE
        timed = replace(claim, seconds=min(claim.seconds, share * job.seconds_left))
        labelled = replace(job, progress=partial(_report, job, name))
        try:
            result = labelled.bounded(partial(engine.run, timed, backends[engine.backend]))
        except UndecidedError as error:
            result = Result(Status.UNDECIDED, str(error))
        except KeyboardInterrupt as interrupt:
            stop, result = interrupt, Result(Status.UNDECIDED, "interrupted")
            if isinstance(stop, Interrupted) and isinstance(stop.partial, Result):
                result = stop.partial
        claim = replace(claim, decided=claim.decided or result.status is not Status.UNDECIDED)
        yield replace(result, engine=name, seconds=time.perf_counter() - started)
        if stop:
            raise stop


def _report(job: jobs.Job, engine: str, label: str, done: int, total: int) -> None:
    job.report(f"{engine}, {label}", done, total)


def boolean_function(logic: Circuit | Network) -> Circuit:
    if isinstance(logic, Circuit):
        return logic
    logic.with_delays().require_feed_forward("checking rows")
    return logic.to_circuit()


def notes(claim: Claim) -> Iterator[str]:
    """What a reader must know to understand the claim."""
    if not claim.compared and isinstance(claim.source, Network):
        yield (
            "the network is checked against the Boolean function of its own weights; "
            "to check that this is the logic you meant, give that with --against"
        )
    if claim.compared and claim.spec.dont_cares.any():
        yield "an output is ignored on the rows where either source leaves it free"
    if claim.network.has_genes:
        yield "a row is a state of the genes, and its outputs are their rules' values"
    elif claim.network.latches:
        yield "a row holds inputs and a state, whether or not the machine can reach it"
