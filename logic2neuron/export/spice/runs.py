"""Running a network's deck in a simulator. Levels are fractions of the swing and times are tau."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from logic2neuron.core.arrays import Bits, Floats, as_rows
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus, Waveforms
from logic2neuron.export.spice import bench, state
from logic2neuron.export.spice.body import SUPPLY, Values
from logic2neuron.export.spice.design import Design
from logic2neuron.export.spice.options import SIMULATORS, DeckOptions
from logic2neuron.export.spice.simulator import MOST_VALUES, run
from logic2neuron.export.spice.stepping import FEWEST_STEPS
from logic2neuron.runtime import jobs

_DEFAULT = DeckOptions()
_USUAL_ROWS = 64  # in one deck; more would cost more than linear time
_NEURON_STEPS = 2_000_000  # in one deck: some seconds, far from the time-out
_MEASURING_STEPS = 50


class Measurement(NamedTuple):
    delay: float | None  # seconds from a change of the inputs to the last output's half swing
    energy: float  # joules for each row, from the supply and the inputs' sources together
    hold: float  # seconds for which a row lasts
    outputs: Floats  # rows x outputs


def as_built(network: Network, options: DeckOptions = _DEFAULT) -> Network:
    """The network that a deck holds: at the CMOS level, one that transistor neurons can bear."""
    return Design.of(network, options).network


def settle_rows(
    network: Network, rows: ArrayLike, options: DeckOptions = _DEFAULT, simulator: str = "ngspice"
) -> Floats:
    """Rows x outputs: the level of each output once a row has been held for the certified time."""
    design, table = _design(network, options, simulator), as_rows(rows, len(network.inputs))
    network.require_feed_forward("a truth table")
    return _settle(design, [(None, part) for part in _split(design, table)], design.hold)


def run_cycles(
    machine: Network, rows: ArrayLike, options: DeckOptions = _DEFAULT, simulator: str = "ngspice"
) -> Floats:
    """Cycles x the outputs of `close(machine, show_state=True)`, just before the clock rises."""
    logic = _design(machine, options, simulator)
    design, clock = state.closed(logic, show_state=True), state.clock_of(logic.network, options)
    test = state.for_cycles(design, clock, clock.cycles(as_rows(rows, machine.free_inputs)))
    deck = test.runnable(_voltages(design.nodes.outputs), simulator)
    return _read(test, run(deck, simulator, options.timeout)) / options.swing


def monte_carlo(
    network: Network,
    rows: ArrayLike,
    weights: Floats,
    switch_points: Floats,
    taus: Floats,
    options: DeckOptions = _DEFAULT,
    simulator: str = "ngspice",
) -> Floats:
    """Samples x rows x outputs, given samples x synapses and samples x neurons of varied numbers.

    The numbers belong to `as_built(network, options)`. At the CMOS level the relative error of a
    weight falls on its resistor, of a switch point on the bias resistor, and of tau on the
    capacitor.
    """
    design, table = _design(network, options, simulator), as_rows(rows, len(network.inputs))
    built, samples = design.network, len(weights)
    built.require_feed_forward("a Monte Carlo run")
    shapes = (samples, len(built.sources)), (samples, len(built.names)), (samples, len(built.names))
    if (weights.shape, switch_points.shape, taus.shape) != shapes:
        raise InputError("the varied numbers must be those of `as_built(network, options)`")
    # Errors slow a neuron by its tau, and by the margin that they take.
    slow = built.taus > 0
    hold = 2 * design.hold * float((taus[:, slow] / built.taus[slow]).max(initial=1))
    parts = _split(design, table, samples)
    varied = (Values(*sample) for sample in zip(weights, switch_points, taus, strict=True))
    decks = [(values, part) for values in varied for part in parts]
    return _settle(design, decks, hold).reshape(samples, len(table), len(built.outputs))


def waveforms(
    network: Network,
    stimulus: Stimulus,
    options: DeckOptions = _DEFAULT,
    simulator: str = "ngspice",
    signals: Sequence[int] | None = None,
) -> Waveforms:
    """Signals of `as_built(network, options)`, by default all, at the simulator's own times."""
    design = _design(network, options, simulator)
    built = design.network
    kept = list(range(len(built.signals)) if signals is None else signals)
    columns = _voltages([design.nodes.signals[signal] for signal in kept])
    steps = FEWEST_STEPS * stimulus.until / design.pace
    if steps * (1 + len(columns)) > MOST_VALUES:
        raise InputError(
            f"{steps:.3g} time steps of {len(columns):,} signals are too many to hold; "
            "choose a shorter run"
        )
    test = bench.for_stimulus(design, stimulus, flat=True)
    found = run(test.runnable(columns, simulator), simulator, options.timeout)
    later = found.times > 0  # ngspice has no sample at 0.
    start = np.concatenate([test.rows[0], built.initial])[kept]
    times = np.append(0.0, found.times[later] / options.tau)
    names = tuple(built.signals[signal] for signal in kept)
    return Waveforms(names, times, np.vstack([start, found.values[later] / options.swing]))


def measure(network: Network, rows: ArrayLike, options: DeckOptions) -> Measurement:
    """The worst delay and the mean energy of the transistor deck over `rows`, in ngspice.

    Power-up is left out: the deck starts on the last row, and then runs them all.
    """
    design, table = _design(network, options, "ngspice"), as_rows(rows, len(network.inputs))
    if not options.is_cmos or not len(table):
        raise InputError("delay and energy need --level cmos and at least one row")
    test = bench.for_rows(design, np.vstack([table[-1:], table]), design.hold, _MEASURING_STEPS)
    driven, outputs = [*design.nodes.inputs, SUPPLY], _voltages(design.nodes.outputs)
    columns = [*outputs, *_voltages(driven), *(f"I(V{node})" for node in driven)]
    found = run(test.runnable(columns, "ngspice"), "ngspice", options.timeout)
    measured = found.times >= test.readings[0]
    times, values = found.times[measured], found.values[measured]
    levels, volts, amperes = np.hsplit(values, [len(outputs), len(outputs) + len(driven)])
    energy = -float(np.trapezoid((volts * amperes).sum(axis=1), times)) / len(table)
    delay = _worst_delay(times, levels / options.swing - 0.5, test.starts)
    settled = _read(test, found)[1:] / options.swing
    return Measurement(delay, energy, design.hold * options.tau, settled)


def _worst_delay(times: Floats, excess: Floats, starts: Floats) -> float | None:
    point, output = np.nonzero(np.diff(excess > 0, axis=0))
    if not len(point):
        return None
    before, after = excess[point, output], excess[point + 1, output]
    crossings = times[point] + np.diff(times)[point] * before / (before - after)
    # An output that is an input crosses at the very start of its row, give or take rounding.
    rows = np.searchsorted(starts, crossings + 1e-6 * starts[1], side="right") - 1
    return float((crossings - starts[rows]).max(initial=0))


def _design(network: Network, options: DeckOptions, simulator: str) -> Design:
    if simulator not in SIMULATORS:
        raise InputError(f"unknown simulator {simulator!r}; choose from {', '.join(SIMULATORS)}")
    if options.dialect not in (simulator, _DEFAULT.dialect):
        raise InputError(
            f"{simulator} runs decks in its own dialect, not {options.dialect}; leave --dialect out"
        )
    return Design.of(network, replace(options, dialect=simulator))


def _split(design: Design, rows: Bits, devices: int = 1) -> list[Bits]:
    """Equal shares of the rows, enough of them to keep the threads busy."""
    cores = 1 if devices > 1 else jobs.current().threads
    if not len(rows):
        return []
    cost = (1 + len(design.network.names)) * design.hold / design.pace
    size = min(_USUAL_ROWS, bench.most_rows(design), max(1, int(_NEURON_STEPS / cost)))
    return np.array_split(rows, min(len(rows), cores * -(-len(rows) // (size * cores))))


def _settle(design: Design, decks: Sequence[tuple[Values | None, Bits]], hold: float) -> Floats:
    simulator = design.options.dialect

    def levels(number: int) -> Floats:
        values, rows = decks[number]
        test = bench.for_rows(replace(design, values=values) if values else design, rows, hold)
        deck = test.runnable(test.probed, simulator)
        return _read(test, run(deck, simulator, design.options.timeout))

    parts = jobs.current().each(levels, len(decks))
    empty = np.empty((0, len(design.network.outputs)))
    return np.vstack([empty, *(part / design.options.swing for part in parts)])


def _read(test: bench.Bench, found: Waveforms) -> Floats:
    """Rows x outputs in volts, between the time points around each reading."""
    places = {column: place for place, column in enumerate(found.names)}
    columns = np.array([[places[name] for name in _voltages(nodes)] for nodes in test.probes])
    position = np.interp(test.readings, found.times, np.arange(len(found.times)))[:, None]
    before, after = np.floor(position).astype(int), np.ceil(position).astype(int)
    share = position - before
    volts: Floats = (1 - share) * found.values[before, columns] + share * found.values[
        after, columns
    ]
    return volts


def _voltages(nodes: Sequence[str]) -> list[str]:
    return [f"V({node})" for node in nodes]
