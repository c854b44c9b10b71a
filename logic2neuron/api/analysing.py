"""The verbs that study a network: its speed, its tolerance, its attractors and its logic."""

import os
from typing import TYPE_CHECKING, Literal, Unpack

from logic2neuron.api import values
from logic2neuron.api.options import Compiling, Engine, Equating, Sweeping
from logic2neuron.api.values import Files, Output, Settings, Share, Shares, Source, Time
from logic2neuron.api.verbs import verb
from logic2neuron.core.errors import InputError
from logic2neuron.core.options import RowCount
from logic2neuron.runtime import jobs

if TYPE_CHECKING:
    from logic2neuron.reports.attractors import Attractors
    from logic2neuron.reports.explanation import Explanation
    from logic2neuron.reports.timing import Timing
    from logic2neuron.reports.tolerance import Study

_SEARCH_SECONDS = 60.0


@verb
def timing(
    source: Source,
    *,
    tau: Time | None = None,
    rows: RowCount = None,
    seed: int = 0,
    **options: Unpack[Equating],
) -> Timing:
    """Find the settling time, the critical path and the glitches.

    Args:
        source: A formula, a file, a sympy expression, a Circuit or a Network.
        tau: The time constant, such as 10ns, to have times in seconds.
        rows: How many rows to try, or all. By default, as many as are quick.
        seed: The seed of a sample.
    """
    from logic2neuron.analysis import timing
    from logic2neuron.api.sources import network_of
    from logic2neuron.reports.timing import Timing

    unit, network = values.seconds(tau), network_of(source, options)
    activation, gain = options.get("activation", "step"), options.get("gain")
    found = timing.timing(network, activation=activation, gain=gain, rows=rows, seed=seed)
    return Timing.of(found, tau=unit)


@verb
def tolerance(
    source: Source,
    *,
    spreads: Shares | None = None,
    samples: int | None = None,
    distribution: Literal["uniform", "normal"] = "uniform",
    tau_spread: Share | None = None,
    deadline: float | None = None,
    engine: Engine = "ode",
    rows: RowCount = None,
    seed: int = 0,
    plot: Output | None = None,
    **options: Unpack[Sweeping],
) -> Study:
    """Prove how much error in the weights is survived, and estimate the yield beyond it.

    Args:
        source: A formula, a file, a sympy expression, a Circuit or a Network.
        spreads: The errors to try. By default, up to about four times the proved one.
        samples: The devices to run at each spread, or 0 for the proof alone. By default 500, or 20
            in a simulator or on spikes.
        distribution: A spread is the half-width of uniform errors, or the standard deviation of
            normal ones.
        tau_spread: The error of the time constants. By default, the same spread.
        deadline: Fail a device that takes more than so many tau to settle.
        engine: Integrate the equations, or run their deck in a circuit simulator.
        rows: The rows to run on each device, or all. By default 256.
        seed: The seed of the errors and of a sample.
        plot: Plot yield against spread to this file.
    """
    from logic2neuron.analysis.tolerance import study
    from logic2neuron.api.realising import Setup
    from logic2neuron.api.sources import compiled, read
    from logic2neuron.export.plots import plot_suffix
    from logic2neuron.reports.tolerance import Study
    from logic2neuron.verification.verify import boolean_function

    if plot:
        plot_suffix(plot)
    setup = Setup(options, deadline=deadline, tau_spread=tau_spread)
    backend, logic = setup.backends([engine])[engine], read(source, options)
    try:
        found = study(
            boolean_function(logic),
            compiled(logic, options, [backend.tighten]),
            backend,
            activation=setup.activation,
            gain=setup.gain,
            spreads=None if spreads is None else values.shares(spreads),
            samples=samples,
            distribution=distribution,
            tau_spread=None if tau_spread is None else values.share(tau_spread),
            deadline=deadline,
            rows=rows,
            seed=seed,
        )
    except jobs.Interrupted as stop:
        raise jobs.Interrupted(Study.of(stop.partial)) from None
    result = Study.of(found)
    if plot:
        result.save_plot(plot)
    return result


@verb
def attractors(
    source: Source,
    *,
    set: Settings | None = None,
    limit: int = 100,
    seed: int = 0,
    timeout: float | None = None,
    output: Output | None = None,
    **options: Unpack[Compiling],
) -> Attractors:
    """Find the fixed points and cycles of a network with state, and which the ODE keeps.

    Args:
        source: A gene network, a state machine, or a network with loops.
        set: Hold inputs at values, as in a=1,b=0.
        limit: How many fixed points, and how many cycles, to list at most.
        seed: The seed of the starts, where there are too many states to follow them all.
        timeout: The seconds that everything may take. By default the search alone may take 60.
        output: Draw the state graph to a .svg, .png, .pdf or .dot file.
    """
    from logic2neuron.analysis import attractors
    from logic2neuron.api.sources import compiled, read
    from logic2neuron.export import diagram, state_graph
    from logic2neuron.readers.stimulus import level
    from logic2neuron.reports.attractors import Attractors

    def find() -> Attractors:
        logic = read(source, options)
        free = logic.inputs[: len(logic.inputs) - len(logic.latches)]
        if set and not free:
            raise InputError("this source has no inputs; hold a gene with --fix")
        # The search ends a little early, so that what it has found can still be handed in.
        seconds = _SEARCH_SECONDS if timeout is None else 0.9 * jobs.current().seconds_left
        held = values.settings(set, free, level)
        found = attractors.attractors(
            logic, lambda: compiled(logic, options), held, limit, seed, seconds
        )
        if output:
            state_graph.save(found.variables, found.successors, output)
        return Attractors.of(found)

    if output:
        diagram.format_of(output)
    try:
        return jobs.current().bounded(find)
    except jobs.OutOfTimeError as error:
        return Attractors((), (), (), None, None, str(error), timed_out=True)


@verb
def explain(
    source: Source,
    *,
    output: Output | None = None,
    diagram: Output | None = None,
    motifs: Files | None = None,
    centre: Literal["threshold", "gap"] | None = None,
    seconds: float = 60.0,
    **options: Unpack[Equating],
) -> Explanation:
    """Say what a network computes, as logic that is proved equal to it and as motifs.

    The findings are printed as comments, so the whole text is a formula file.

    Args:
        source: A network file, weight matrices or a NIR graph. Anything else is compiled first.
        output: Save the logic in this file, such as back.logic.
        diagram: Draw the network with its motifs outlined to this file.
        motifs: Motif files of your own, or folders of them. By default, LOGIC2NEURON_MOTIFS.
        centre: Where a sigmoid gives 1/2. By default, in the gap if all numbers are whole.
        seconds: The time limit of the proof.
    """
    from logic2neuron.analysis import explain
    from logic2neuron.api.sources import network_of
    from logic2neuron.export.diagram import format_of
    from logic2neuron.reports.explanation import Explanation

    if not seconds >= 0:
        raise InputError("the proof's time limit must not be negative")
    if diagram:
        format_of(diagram)
    usual = filter(None, os.environ.get("LOGIC2NEURON_MOTIFS", "").split(os.pathsep))
    plain = explain.explain(
        network_of(source, options),
        motifs=values.files(motifs) or usual,
        activation=options.get("activation", "step"),
        gain=options.get("gain"),
        centre=centre,
        seconds=seconds,
    )
    found = Explanation.of(plain)
    if output:
        found.save(output)
    if diagram:
        found.save_diagram(diagram)
    return found
