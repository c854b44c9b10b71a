"""The verb that follows a network over time."""

from typing import TYPE_CHECKING, Any, Unpack

from logic2neuron.api import values
from logic2neuron.api.options import Sampling
from logic2neuron.api.values import Course, Names, Outputs, Source
from logic2neuron.api.verbs import verb
from logic2neuron.export.spice.options import Simulator

if TYPE_CHECKING:
    from logic2neuron.reports.recording import Recording


@verb
def simulate(
    source: Source,
    stimulus: Course | None = None,
    *,
    output: Outputs | None = None,
    show: Names | None = None,
    engine: Simulator | None = None,
    seed: int = 0,
    **options: Unpack[Sampling],
) -> Recording:
    """Record the network's waveforms under inputs that change.

    Args:
        source: A formula, a file, a sympy expression, a Circuit or a Network.
        stimulus: A CSV file of timed input values. In Python, also a Stimulus or constant inputs.
        output: Write a .csv or .vcd file, or plot to .png, .svg or .pdf.
        show: The signals to record, or all. By default, the inputs and the outputs.
        engine: Run this circuit simulator too, and lay its waveforms over ours.
        seed: The seed of random inputs, and of the order of updates.
    """
    from logic2neuron.api.driving import stimulus_for
    from logic2neuron.api.realising import Setup
    from logic2neuron.api.sources import network_of
    from logic2neuron.dynamics.simulation import port_names
    from logic2neuron.export.waveforms import check_suffix
    from logic2neuron.reports.recording import Recording

    for file in values.files(output):
        check_suffix(file)
    setup = Setup(options)
    sampling: dict[str, Any] = {k: v for k, v in options.items() if k in ("accuracy", "mode")}
    backends = setup.backends(
        ["ode", engine] if engine else ["ode"],
        free=() if setup.neuron else ["tau"],  # It gives our own times their unit.
        step=values.taus(options.get("step"), setup.tau),
        dt=values.taus(options.get("dt"), setup.tau),
        seed=seed,
        **sampling,
    )
    lead = backends[engine or "ode"]  # Both must run what the simulator can bear, at its pace.
    network = network_of(source, options, [lead.tighten])
    network = network.adopt(lead.built(network))
    pace = lead.pace(network)
    tau = pace.tau or setup.tau
    course = stimulus_for(network, stimulus, options, pace.hold, tau, seed)
    signals = None if show == "all" else values.names(show or port_names(network))
    trace, *overlay = (each.run(network, course, signals, pace) for each in backends.values())
    recording = Recording(
        network, trace, course.until, tau, next(iter(overlay), None), engine or ""
    )
    for file in values.files(output):
        recording.save(file)
    return recording
