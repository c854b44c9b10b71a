"""The verb that checks a network against its logic."""

import os
from collections.abc import Mapping
from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING, Literal, Unpack, cast

from logic2neuron.api import values
from logic2neuron.api.options import Reading, Sweeping
from logic2neuron.api.values import Names, Output, Source
from logic2neuron.api.verbs import verb
from logic2neuron.core.errors import InputError
from logic2neuron.core.options import RowCount
from logic2neuron.runtime import jobs

if TYPE_CHECKING:
    from logic2neuron.backends.protocol import Backend
    from logic2neuron.core.circuit import Circuit
    from logic2neuron.models.spikes import SpikingRun
    from logic2neuron.network import Network
    from logic2neuron.reports.verdict import Verdict
    from logic2neuron.verification.engines import Engine

_PROOF_SECONDS = 60.0


@verb
def verify(
    source: Source,
    *,
    against: Source | None = None,
    against_from: str | None = None,
    match: Literal["name", "position"] = "name",
    engines: Names | None = None,
    rows: RowCount = None,
    cycles: int | None = None,
    seed: int = 0,
    timeout: float | None = None,
    argument: Literal["text", "latex"] | None = None,
    report: Output | None = None,
    raster: Output | None = None,
    **options: Unpack[Sweeping],
) -> Verdict:
    """Check that the network settles to its logic on every row.

    Args:
        source: A formula, a file, a sympy expression, a Circuit or a Network.
        against: Compare the network with this other source, in place of its own.
        against_from: The format of the other source, such as blif.
        match: How the ports of the two sources are paired.
        engines: Any of proof, exact, cycles, symbolic, scipy, ngspice and xyce. The default is
            proof and exact, with cycles if there is state and symbolic if the network is small.
        rows: The size of a sample of rows, or all.
        cycles: For how many clock cycles a state machine runs.
        seed: The seed of a sample.
        timeout: The seconds that everything may take. By default only the proof has a limit, 60.
        argument: Run the symbolic engine too, and print its argument in this format.
        report: Also write a report to this HTML file.
        raster: With spiking neurons, plot the spikes of the first rows to this file.
    """
    from logic2neuron.api.realising import Setup
    from logic2neuron.api.sources import compile_options
    from logic2neuron.compiler import compile
    from logic2neuron.dynamics.bounds import check_activation
    from logic2neuron.dynamics.clocking import check_cycles
    from logic2neuron.dynamics.rows import Rows
    from logic2neuron.export.plots import plot_suffix
    from logic2neuron.network import Network
    from logic2neuron.reports.verdict import Verdict
    from logic2neuron.verification.claims import Claim
    from logic2neuron.verification.engines import ENGINES, SPIKING_ENGINES
    from logic2neuron.verification.verdicts import Result, Status
    from logic2neuron.verification.verify import notes, results

    job, setup = jobs.current(), Setup(options, cycles=cycles, report=report, raster=raster)
    known = ENGINES if setup.neuron is None else SPIKING_ENGINES
    chosen, spikes = _chosen(engines, known), list["SpikingRun"]()
    if argument and "symbolic" not in known:
        raise InputError("the symbolic argument is about threshold neurons; leave out --neuron")
    if raster and plot_suffix(raster):
        setup.watch = lambda run: spikes.append(run) if not spikes else None
    verdict = Verdict(setup.activation, setup.gain)

    def prepare() -> tuple[Verdict, Claim, Mapping[str, Backend]]:
        backends = setup.backends(dict.fromkeys(e.backend for e in chosen.values()) or ["ode"])
        logic, other, spec = _sides(source, against, against_from, match, options)
        if not spec.outputs:
            raise InputError("the source has no outputs, so there is nothing to verify")
        if rows is not None:
            Rows.of(len(spec.inputs), rows, 1, seed)  # Refuse a hopeless sweep before any work.
        if cycles is not None and check_cycles(cycles) and not logic.latches:
            raise InputError("the source has no latches, and so no cycles to run")
        limits = [backend.tighten for backend in backends.values()]
        plain, proof = compile(logic, compile_options(options), limits)
        network = Network.adopt(plain)
        check_activation(network, setup.activation, setup.gain)
        kind = setup.activation if setup.neuron is None else setup.calibration.model.name
        claim = Claim(
            spec=spec,
            network=network.with_delays(),
            source=logic,
            source_proof=proof,
            compared=other is not None,
            activation=kind,
            gain=setup.gain,
            rows=rows,
            seed=seed,
            seconds=_PROOF_SECONDS if timeout is None else inf,
            chosen=bool(chosen),
            cycles=cycles,
        )
        said = [
            *notes(claim),
            *(note for each in backends.values() for note in each.notes(network)),
        ]
        start = Verdict(kind, setup.gain, logic, network, (), other, tuple(dict.fromkeys(said)))
        return start, claim, backends

    try:
        verdict, claim, backends = job.bounded(prepare)
        running = chosen or {name: each for name, each in known.items() if each.by_default(claim)}
        if argument:
            verdict = replace(verdict, argument_format=argument)
            running = running | {"symbolic": known["symbolic"]}
        for result in results(claim, running, backends):
            verdict = replace(verdict, results=(*verdict.results, result))
    except jobs.OutOfTimeError as error:
        verdict = replace(
            verdict, results=(Result(Status.UNDECIDED, str(error), engine="compile"),)
        )
    except KeyboardInterrupt:
        if not verdict.results:
            raise
        raise jobs.Interrupted(replace(verdict, interrupted=True)) from None
    if report and verdict.compiled:
        from logic2neuron.reports.verdict_page import write_report

        write_report(verdict, report)
    if raster and spikes:
        spikes[0].save_raster(raster)
    return verdict


def _chosen(engines: Names | None, known: Mapping[str, Engine]) -> dict[str, Engine]:
    names = [name.lower() for name in values.names(engines or ())]
    purpose = "" if "proof" in known else " for spikes"
    for name in names:
        if name not in known:
            raise InputError(f"unknown engine {name!r}{purpose}; choose from {', '.join(known)}")
    return {name: known[name] for name in names}


def _sides(
    source: Source, against: Source | None, format: str | None, match: str, options: Reading
) -> tuple[Circuit | Network, Circuit | Network | None, Circuit]:
    """The source, what it is compared with, and the function that its network must have."""
    from logic2neuron.api.sources import public, read
    from logic2neuron.verification.ports import aligned, widened
    from logic2neuron.verification.verify import boolean_function

    if against is None:
        if format or match != "name":
            raise InputError("--against-from and --match are for a second source; add --against")
        logic = read(source, options)
        return logic, None, boolean_function(logic)
    if isinstance(source, str) and source == against == "-":
        raise InputError("only one of the two sources can come from standard input")
    ours, theirs = _untaken(source, options.get("from_")), _untaken(against, format)
    # An option that neither source takes stays, and so is refused.
    own = {name: value for name, value in options.items() if name not in ours - theirs}
    others = {name: value for name, value in options.items() if name not in {"from_", *theirs}}
    logic = read(source, cast(Reading, own))
    other = read(against, cast(Reading, others | ({"from_": format} if format else {})), "against")
    logic = public(widened(logic, other)) if match == "name" else logic
    return logic, other, aligned(boolean_function(other), logic, match)


def _untaken(source: Source, format: str | None) -> set[str]:
    from logic2neuron.api.sources import FORMAT_OPTIONS
    from logic2neuron.readers.formats import reading_options

    is_text = isinstance(source, str | os.PathLike)
    return set(FORMAT_OPTIONS).difference(reading_options(str(source), format) if is_text else ())
