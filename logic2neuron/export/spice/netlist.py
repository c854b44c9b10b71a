"""The netlists that users keep: a subcircuit alone, or inside a test bench that checks itself."""

import re
import zlib

import numpy as np

from logic2neuron.core.arrays import Bits
from logic2neuron.core.errors import InputError
from logic2neuron.core.evaluation import run_machine
from logic2neuron.core.options import RowCount
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.clocking import USUAL_CYCLES, Clock, random_rows
from logic2neuron.dynamics.rows import LEVEL_BAND, Rows
from logic2neuron.export.spice import bench, state, text
from logic2neuron.export.spice.body import SUPPLY
from logic2neuron.export.spice.design import MOST_PORTS, Design
from logic2neuron.export.sums import boolean_outputs

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
_EVERY_ROW_INPUTS = 8
_FEWEST_ROWS, _USUAL_ROWS, _MOST_ROWS = 4, 64, 4096
_NEURON_STEPS = 2_000_000  # some seconds of simulation
_SMALL_NETWORK = 200  # neurons, up to which a bench takes steps fine enough to plot
_FREE_RUN = 20.0  # tau
_COARSE = "Its time steps suit settled levels. To measure delays, export it with a stimulus."


def subcircuit_name(stem: str, chosen: str | None = None) -> str:
    """`chosen`, or else a name from the file's that differs wherever the files' names do."""
    if chosen is None:
        name = text.identifier("l2n", stem)
        return name if name == f"l2n_{stem}" else f"{name}_{zlib.crc32(ascii(stem).encode()):08x}"
    if not _NAME.fullmatch(chosen) or chosen.lower() in ("gnd", "time", "temper"):
        raise InputError(
            f"{chosen!r} cannot name a subcircuit; use a letter and then letters, digits and _"
        )
    return chosen


def subcircuit(design: Design) -> str:
    """A file to `.include`."""
    timing = [text.comment(_clock_note(design)[1])] if design.network.is_machine else []
    design = state.closed(design)
    if len(design.ports) > MOST_PORTS and design.options.dialect == "ngspice":
        raise InputError(
            f"ngspice takes {MOST_PORTS:,} ports on a subcircuit, and this one has "
            f"{len(design.ports):,}; export a .cir test bench, which is flat and has no such limit"
        )
    heading = text.comment(text.title(design.network.name))
    advice = text.comment("Simulate with uic. Ground is node 0.")
    return "\n".join([heading, *design.legend(), *timing, advice, *design.subcircuit(), ""])


def bench_rows(design: Design, rows: RowCount = None, seed: int = 0) -> Rows:
    """Every row of a small table, and otherwise a sample that runs in some seconds."""
    width = len(design.network.inputs)
    if rows is None:
        affordable = int(_NEURON_STEPS / (1 + len(design.network.names)) / design.hold)
        small = width <= _EVERY_ROW_INPUTS and 1 << width <= affordable
        rows = "all" if small else min(_USUAL_ROWS, max(_FEWEST_ROWS, affordable))
        rows = 1 if bench.most_rows(design) == 1 else rows
    plan = Rows.of(width, rows, _MOST_ROWS, seed)
    most = _MOST_ROWS if bench.most_rows(design) > 1 else 1
    if plan.count > most:
        raise InputError(
            f"this test bench holds at most {most:,} rows, not {plan.count:,}; "
            "`logic2neuron verify --engine ngspice` runs any number, in many decks"
        )
    return plan


def self_checking_deck(
    design: Design, stimulus: Stimulus | None = None, rows: RowCount = None, seed: int = 0
) -> str:
    """A deck that runs unedited. A network with loops runs freely unless it has a stimulus."""
    if stimulus is not None and rows is not None:
        raise InputError("give either a stimulus or a number of rows")
    if design.network.is_machine:
        return _machine_deck(design, stimulus, rows, seed)
    design = state.closed(design)
    network = design.network
    if stimulus is None and (network.is_feed_forward or rows is not None):
        network.require_feed_forward("a test bench over rows")
        plan = bench_rows(design, rows, seed)
        steps = 10 if len(network.names) <= _SMALL_NETWORK else 1
        test = bench.for_rows(design, plan.chunk(0), design.hold, steps)
        scope = [f"The test bench runs {plan.describe()}, each for {design.hold:,} tau.", _COARSE]
    else:
        quiet = np.zeros((1, len(network.inputs)), np.uint8)
        test = bench.for_stimulus(design, stimulus or Stimulus(np.zeros(1), quiet, _FREE_RUN))
        scope = [f"The test bench runs a stimulus for {test.stop / design.options.tau:g} tau."]
    return _deck(design, scope, test, _measures(design, test))


def _deck(design: Design, remarks: list[str], test: bench.Bench, measures: list[str]) -> str:
    lines = [*design.legend(), *map(text.comment, remarks), *test.lines, *measures]
    if design.options.dialect == "xyce":  # It writes no waveforms unasked.
        lines.append(text.wrapped([".print tran", *test.probed]))
    return text.deck(design.network.name, lines)


def _clock_note(logic: Design) -> tuple[Clock, str]:
    clock = state.clock_of(logic.network, logic.options)
    return clock, (
        f"The state changes as the clock rises. Keep it low for {clock.low:g} tau after the "
        f"inputs change, and high for {clock.high:g} tau."
    )


def _machine_deck(logic: Design, stimulus: Stimulus | None, rows: RowCount, seed: int) -> str:
    """A row is a clock cycle. Inputs that change within a cycle leave the result unchecked."""
    if rows == "all":
        raise InputError("a state machine's test bench runs clock cycles; say how many")
    machine, design, (clock, timing) = logic.network, state.closed(logic), _clock_note(logic)
    closely = stimulus is not None
    stimulus = stimulus or clock.cycles(random_rows(machine, rows or USUAL_CYCLES, seed))
    test = state.for_cycles(design, clock, stimulus, closely=closely)
    if not len(test.rows):
        raise InputError(f"the clock first rises at {clock.low:g} tau; let the bench run longer")
    scope = f"The test bench runs {len(test.rows):,} clock cycles, one row in each."
    if (stimulus.times % clock.period).any():
        measures = _measures(design, test)
    else:
        outputs, states = run_machine(machine.to_circuit(), test.rows)
        expected = outputs if machine.free_outputs else states
        measures = _checks(design, test, list(range(len(expected))), expected)
    return _deck(design, [timing, scope, *[_COARSE] * (not closely)], test, measures)


def _measures(design: Design, test: bench.Bench) -> list[str]:
    options = design.options
    lengths = (test.readings - test.starts) / options.tau
    settled = []
    if design.network.is_feed_forward:
        settled = np.flatnonzero(lengths >= 0.98 * design.hold).tolist()
    if settled:
        lines = _checks(design, test, settled, boolean_outputs(design.network, test.rows[settled]))
    else:
        lines = [text.comment("No row is certain to settle, so the outputs are only reported.")]
        lines += (_find(f"last_{node}", node, test.readings[-1]) for node in test.probes[-1])
    if options.is_cmos:
        span = f"FROM=0 TO={text.number(test.stop)}"
        lines.append(f".measure tran supply_charge INTEG I(V{SUPPLY}) {span}")
    return lines


def _checks(design: Design, test: bench.Bench, settled: list[int], expected: Bits) -> list[str]:
    swing, band = design.options.swing, text.number(LEVEL_BAND * design.options.swing)
    lines = [text.comment("Each measure is named for its row, its output and the right value.")]
    faults = []
    for row, bits in zip(settled, expected.tolist(), strict=True):
        lines.append(text.comment(f"row {row}: inputs {''.join(map(str, test.rows[row]))}"))
        for port, node, bit in zip(design.nodes.outputs, test.probes[row], bits, strict=True):
            name = f"r{row}_{port}_is{bit}"
            lines.append(_find(name, node, test.readings[row]))
            faults.append(f"+(abs({name}-{text.number(bit * swing)})>{band})")
    lines.append(text.comment(f"The readings that are over {band} V off; 0 is a pass."))
    lines.append(f".measure tran wrong_bits PARAM={{0{text.wrapped(faults, '')}}}")
    return lines


def _find(name: str, node: str, time: float) -> str:
    return f".measure tran {name} FIND V({node}) AT={text.number(time)}"
