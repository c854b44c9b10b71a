"""The verb that writes a network for another tool. Its command is `export`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from logic2neuron.api.options import Driving
from logic2neuron.api.values import Course, Output, Source
from logic2neuron.api.verbs import verb
from logic2neuron.core.errors import InputError
from logic2neuron.core.options import RowCount, flag
from logic2neuron.runtime import files

if TYPE_CHECKING:
    from logic2neuron.api.realising import Setup
    from logic2neuron.export.spice.options import DeckOptions
    from logic2neuron.network import Network
    from logic2neuron.reports.export import Export


@verb
def save(
    source: Source,
    output: Output,
    *,
    subcircuit: bool = False,
    name: str | None = None,
    stimulus: Course | None = None,
    rows: RowCount = None,
    seed: int = 0,
    measure: bool | None = None,
    clocked: bool = False,
    boundary: str | None = None,
    **options: Unpack[Driving],
) -> Export:
    """Write a netlist, a diagram or a file for another tool.

    The suffix of the output chooses the format. A .cir, .sp or .spice file is a SPICE deck whose
    test bench checks itself, and .lib or .sub is its subcircuit alone. The others are .json for a
    network file, .blif, .v for Verilog, .nir, .npz for weight matrices, and .dot, .svg, .png or
    .pdf for a diagram.

    Args:
        source: A formula, a file, a sympy expression, a Circuit or a Network.
        output: The file to write.
        subcircuit: Leave out the test bench, as a .lib file does.
        name: The subcircuit's name. By default, l2n_ and the file's name.
        stimulus: A CSV file of timed input values for the test bench.
        rows: The size of a sample of rows for the test bench, or all.
        seed: The seed of a sample.
        measure: Run a transistor deck for its delay and energy. By default, if that is quick.
        clocked: Write a NIR graph that takes one tick for each layer.
        boundary: Draw this neuron, of 2 or 3 inputs, as its separating line or plane.
    """
    from logic2neuron.api import driving
    from logic2neuron.api.realising import Setup
    from logic2neuron.api.sources import network_of
    from logic2neuron.backends.spice import Spice
    from logic2neuron.export import formats
    from logic2neuron.reports.export import Export

    setup, own = Setup(options), {"name": name, "rows": rows, "measure": measure}
    own |= {"subcircuit": subcircuit or None, "seed": seed or None, "clocked": clocked or None}
    own |= {"boundary": boundary}
    given = {keyword for keyword, value in own.items() if value is not None}
    if setup.neuron is not None:
        for keyword in sorted(given):
            raise InputError(f"{flag(keyword)} does not apply with --neuron; leave it out")
        return Export(Path(output), _save_spiking(source, output, stimulus, setup, options))
    is_driven = stimulus is not None or bool(options.keys() & driving.KEYWORDS)
    formats.check_options(output, [*given, *setup.deck_keywords, *["stimulus"] * is_driven])
    deck, course = setup.deck, None
    if measure and not deck.is_cmos:
        raise InputError("delay and energy belong to transistors; add --level cmos")
    network = network_of(source, options, [deck.tighten])
    if is_driven:
        hold = Spice(deck).pace(network).hold
        course = driving.stimulus_for(network, stimulus, options, hold, setup.tau, seed)
    chosen = formats.ExportOptions(deck, subcircuit, name, course, rows, seed, clocked, boundary)
    formats.save(network, output, chosen)
    costs = partial(_costs, network, deck, measure, seed) if deck.is_cmos else tuple
    return Export(Path(output), network, costs, boundary)


def _save_spiking(
    source: Source, output: Output, stimulus: Course | None, setup: Setup, options: Driving
) -> Network:
    from logic2neuron.api.driving import stimulus_for
    from logic2neuron.api.sources import network_of
    from logic2neuron.models.running import check_deck_path

    check_deck_path(output)
    setup.refuse_others(["dialect"])
    backend = setup.spiking(setup.deck.dialect)
    network = network_of(source, options, [backend.tighten])
    pace = backend.pace(network)
    course = stimulus_for(network, stimulus, options, pace.hold, pace.tau, 0)
    files.write(output, backend.deck(network, course))
    return network


def _costs(network: Network, deck: DeckOptions, measure: bool | None, seed: int) -> tuple[str, ...]:
    from logic2neuron.export.spice import state, summary
    from logic2neuron.export.spice.design import Design

    design = Design.of(network, deck)
    devices = summary.devices(state.closed(design))
    measures = summary.is_quick_to_measure(design) if measure is None else measure
    return (devices, summary.performance(design, seed)) if measures else (devices,)
