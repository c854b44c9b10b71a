"""Verify that a network's equations settle to the logic that was meant."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from logic2neuron.compiler import as_logic, compile_with
from logic2neuron.core.circuit import Circuit
from logic2neuron.core.errors import InputError, UndecidedError
from logic2neuron.core.network import Network
from logic2neuron.core.options import CompileOptions
from logic2neuron.dynamics.bounds import check_activation
from logic2neuron.dynamics.clocking import check_cycles
from logic2neuron.dynamics.rows import RowCount, Rows
from logic2neuron.export.spice.options import SIMULATORS, DeckOptions
from logic2neuron.runtime.jobs import Interrupted, Progress, Workers
from logic2neuron.verification.claims import Claim
from logic2neuron.verification.engines import ENGINES
from logic2neuron.verification.ports import aligned, widened
from logic2neuron.verification.verdicts import Result, Status, Verdict


def verify(
    source: object,
    *,
    against: object = None,
    match: str = "name",
    engines: str | Iterable[str] | None = None,
    activation: str = "step",
    gain: float | None = None,
    rows: RowCount = None,
    cycles: int | None = None,
    seed: int = 0,
    timeout: float = 60.0,
    deck: DeckOptions | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Verdict:
    """Compile `source` with `options`, and check its equations against it, or against `against`.

    Both may be anything that `compile` takes. `rows` is "all" or the size of a sample, `timeout`
    bounds the proof in seconds, and `deck` describes the netlist for the SPICE engines. With
    latches a row holds the state too, and the closed network also runs for `cycles` of its clock.
    """
    names, deck = _engine_names(engines), deck or DeckOptions()
    if deck.is_cmos and not set(names) & set(SIMULATORS):
        raise InputError("only a simulator can judge transistors; add --engine ngspice or xyce")
    if not timeout > 0:
        raise InputError("the timeout must be a positive number of seconds")
    logic, other, spec = read_sides(source, against, match)
    if not spec.outputs:
        raise InputError("the source has no outputs, so there is nothing to verify")
    if rows is not None:
        Rows.of(len(spec.inputs), rows, 1, seed)  # Refuse a hopeless sweep before any work.
    if cycles is not None and check_cycles(cycles) and not logic.latches:
        raise InputError("the source has no latches, and so no cycles to run")
    network = compile_with(logic, CompileOptions(**options), deck.tighten)
    check_activation(network, activation, gain)
    claim = Claim(
        spec=spec,
        network=network.with_delays(),
        source=logic,
        compared=other is not None,
        activation=activation,
        gain=gain,
        rows=rows,
        seed=seed,
        seconds=timeout,
        deck=deck,
        workers=Workers(scheduler, threads),
        progress=progress,
        chosen=bool(names),
        cycles=cycles,
    )
    verdict = Verdict(logic, network, activation, gain, (), other, _notes(claim))
    for name in names or [name for name, engine in ENGINES.items() if engine.by_default(claim)]:
        verdict = with_result(verdict, name, partial(ENGINES[name].run, claim))
    return verdict


def _engine_names(engines: str | Iterable[str] | None) -> list[str]:
    names = [engines] if isinstance(engines, str) else list(engines or ())
    for name in names:
        if name.lower() not in ENGINES:
            raise InputError(f"unknown engine {name!r}; choose from {', '.join(ENGINES)}")
    return list(dict.fromkeys(name.lower() for name in names))


def read_sides(
    source: object, against: object, match: str
) -> tuple[Circuit | Network, Circuit | Network | None, Circuit]:
    """The source, what it is compared with, and the function that its network must have."""
    logic = as_logic(source)
    if against is None:
        return logic, None, boolean_function(logic)
    other = as_logic(against)
    logic = widened(logic, other) if match == "name" else logic
    return logic, other, aligned(boolean_function(other), logic, match)


def boolean_function(logic: Circuit | Network) -> Circuit:
    if isinstance(logic, Circuit):
        return logic
    logic.with_delays().require_feed_forward("checking rows")
    return logic.to_circuit()


def _notes(claim: Claim) -> tuple[str, ...]:
    notes = []
    if not claim.compared and isinstance(claim.source, Network):
        notes.append(
            "the network is checked against the Boolean function of its own weights; "
            "to check that this is the logic you meant, give that with --against"
        )
    if claim.compared and claim.spec.dont_cares.any():
        notes.append("an output is ignored on the rows where either source leaves it free")
    if claim.network.has_genes:
        notes.append("a row is a state of the genes, and its outputs are their rules' values")
    elif claim.network.latches:
        notes.append("a row holds inputs and a state, whether or not the machine can reach it")
    if claim.deck.is_cmos:
        notes.append("the simulator runs transistors; any other engine judges the equations only")
    return tuple(notes)


def with_result(verdict: Verdict, name: str, engine: Callable[[], Result]) -> Verdict:
    started, interrupted = time.perf_counter(), False
    try:
        result = engine()
    except UndecidedError as error:
        result = Result(name, Status.UNDECIDED, str(error))
    except Interrupted as stop:
        result, interrupted = stop.partial, True
    except KeyboardInterrupt:
        result, interrupted = Result(name, Status.UNDECIDED, "interrupted"), True
    result = replace(result, seconds=time.perf_counter() - started)
    verdict = replace(verdict, results=(*verdict.results, result), interrupted=interrupted)
    if interrupted:
        raise Interrupted(verdict)
    return verdict
