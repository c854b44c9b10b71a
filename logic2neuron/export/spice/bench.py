"""Test benches: the sources and the analysis around a design, and where to read its outputs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from logic2neuron.core.arrays import Bits, Floats
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.stimuli import checked
from logic2neuron.export.spice import stepping, text
from logic2neuron.export.spice.body import SUPPLY
from logic2neuron.export.spice.design import MOST_PORTS, Design
from logic2neuron.export.spice.simulator import Deck
from logic2neuron.export.spice.stepping import Stepping

_EDGE = 0.01  # of a time step
_WAVEFORM_EDGE = 1e-4  # a glitch that grazes a switch point magnifies a slower one


class Bench(NamedTuple):
    lines: list[str]
    stop: float  # seconds
    rows: Bits
    starts: Floats  # when each row begins, in seconds
    readings: Floats  # when it is read
    probes: list[list[str]]  # for each row, the nodes of the outputs

    @property
    def probed(self) -> list[str]:
        return list(dict.fromkeys(f"V({node})" for nodes in self.probes for node in nodes))

    def runnable(self, columns: Sequence[str], dialect: str) -> Deck:
        lines = [*self.lines, text.saving(dialect, columns)]
        return Deck(text.deck("run", lines), columns, self.stop)


def for_rows(design: Design, rows: Bits, hold: float, steps_per_tau: float = 1) -> Bench:
    """Each row for `hold` tau: one after another, or in the literal style side by side."""
    design.network.require_feed_forward("a test bench over rows")
    if design.network.literal and len(rows) > 1:
        return _side_by_side(design, rows, hold, steps_per_tau)
    stimulus = Stimulus(hold * np.arange(len(rows), dtype=float), rows, hold * len(rows))
    return for_stimulus(design, stimulus, steps_per_tau)


def for_stimulus(
    design: Design, stimulus: Stimulus, steps_per_tau: float | None = None, *, flat: bool = False
) -> Bench:
    """Works on networks with loops too, which start from their neurons' initial values.

    Without `steps_per_tau`, the simulator follows the waveforms closely.
    """
    options, nodes = design.options, design.nodes
    stimulus = checked(len(design.network.inputs), stimulus)
    inside = stimulus.times < stimulus.until
    rows = stimulus.rows[inside]
    if design.network.literal and (rows != rows[0]).any():
        from logic2neuron.dynamics.settling import require_changing_inputs

        require_changing_inputs(design.network)
    starts, stop = stimulus.times[inside] * options.tau, stimulus.until * options.tau
    ends = np.append(starts[1:], stop)
    steps = Stepping(steps_per_tau) if steps_per_tau else stepping.for_waveforms(design, stimulus)
    step = _step(design, steps.per_tau, stop)
    usual_edge = _EDGE * step if steps_per_tau else _WAVEFORM_EDGE * _step(design, 1, stop)
    edge = min(usual_edge, float((ends - starts).min()) / 2)
    lines = design.flat() if flat else design.placed()
    for node, levels in zip(nodes.inputs, rows.T * options.swing, strict=True):
        lines += _source(node, text.stepped(starts, levels, edge), levels[0])
    if options.is_cmos:
        lines += _source(SUPPLY, text.number(options.swing), options.swing)
    lines += [*steps.options, text.transient(options.dialect, step, stop)]
    return Bench(lines, stop, rows, starts, ends - edge, [nodes.outputs] * len(rows))


def most_rows(design: Design) -> int:
    """For one deck. ngspice searches each source's corners from the start at every time step."""
    return 1 if design.network.literal and len(design.ports) > MOST_PORTS else 256


def _side_by_side(design: Design, rows: Bits, hold: float, steps_per_tau: float) -> Bench:
    swing, stop = design.options.swing, hold * design.options.tau
    probes = [[f"r{row}_{port}" for port in design.nodes.outputs] for row in range(len(rows))]
    lines = [*design.subcircuit(), *_source("high", text.number(swing), swing)]
    for row, bits in enumerate(rows.tolist()):
        lines.append(design.instance(str(row), [("0", "high")[b] for b in bits] + probes[row]))
    step, starts = _step(design, steps_per_tau, stop), np.zeros(len(rows))
    lines.append(text.transient(design.options.dialect, step, stop))
    return Bench(lines, stop, rows, starts, starts + stop - _EDGE * step, probes)


def _source(node: str, value: str, start: float) -> list[str]:
    # Under `uic` a driven node is 0 at the first instant, which a literal neuron never forgets.
    return [f"V{node} {node} 0 {value}", *[f".ic V({node})={text.number(start)}"] * bool(start)]


def _step(design: Design, steps_per_tau: float, stop: float) -> float:
    return min(design.pace * design.options.tau / steps_per_tau, stop / 10)
