"""How fast a network settles, through which neurons, and which of its outputs glitch."""

from dataclasses import dataclass
from math import exp
from typing import NamedTuple

import numpy as np

from logic2neuron.compiler import compile
from logic2neuron.core.arrays import Bits, Ints
from logic2neuron.core.errors import InputError
from logic2neuron.core.options import RowCount
from logic2neuron.dynamics.bounds import Certificate, certify
from logic2neuron.dynamics.clocking import Clock
from logic2neuron.dynamics.rows import LEVEL_BAND, Rows
from logic2neuron.dynamics.settling import chunk_size, row_cost, run_changes, run_rows
from logic2neuron.dynamics.stimuli import clock_for
from logic2neuron.network import Network
from logic2neuron.runtime import jobs

_DEFAULT_VISITS = 1 << 26  # to a synapse; a second or so
_DEFAULT_ROWS = 32, 1 << 16
_MOST_INPUTS_ALL_CHANGED = 16


class Case(NamedTuple):
    """A `row` from rest, or the change of the input `changed` once that row has settled."""

    row: tuple[int, ...]
    changed: str | None = None


class Slowest(NamedTuple):
    time: float  # of the last switch of an output
    case: Case


class Glitch(NamedTuple):
    output: str
    swing: float  # the largest move away from the final level, as a share of the whole swing
    case: Case  # one in which it is that large
    changes: int  # how many of the changes tried make this output glitch


@dataclass(frozen=True)
class Timing:
    """Times are in units of the network's time constant."""

    network: Network
    certificate: Certificate
    last_switch: float | None  # certified for every output; None unless the certificate holds
    critical_path: tuple[tuple[str, float], ...]  # signals, with their certified last switches
    rows: str  # which were tried
    slowest_row: Slowest
    changes: int  # how many changes of one input were tried
    all_changes: bool
    slowest_change: Slowest | None
    glitches: tuple[Glitch, ...]  # the largest first
    clock: Clock | None  # of a state machine, whose rows above hold its state too


class _Findings(NamedTuple):
    slowest_row: Slowest
    changes: list[Slowest]
    glitches: list[Glitch]


def timing(
    source: object,
    *,
    activation: str = "step",
    gain: float | None = None,
    rows: RowCount = None,
    seed: int = 0,
) -> Timing:
    """Certify the settling time, and search rows and changes of one input for the worst cases."""
    job, network = jobs.current(), Network.adopt(compile(source).network)
    if network.has_genes:
        raise InputError(
            "a gene's rule takes no time, and the genes need never settle; "
            "`simulate` and `attractors` show what they do"
        )
    network.require_feed_forward("timing")
    certificate, width = certify(network, activation, gain), len(network.inputs)
    size = row_cost(network, activation)
    wanted = int(np.clip(_DEFAULT_VISITS // size, *_DEFAULT_ROWS)) if rows is None else rows
    tried = Rows.of(width, wanted, min(4096, chunk_size(network, activation)), seed)
    every = tried.is_complete and (rows is not None or width <= _MOST_INPUTS_ALL_CHANGED)
    per_row = 0 if network.literal else width if every else 1
    slowest, change, glitches = None, None, dict[str, Glitch]()

    def work(number: int) -> _Findings:
        chunk, picker = tried.chunk(number), np.random.default_rng([seed, number, 1])
        flips = [n if every else picker.integers(0, width, len(chunk)) for n in range(per_row)]
        return _examine(network, chunk, flips, activation, gain, tried.count * (1 + 2 * per_row))

    with job.map(work, tried.chunks) as results:
        for done, found in enumerate(results, 1):
            slowest = max(filter(None, [slowest, found.slowest_row]), key=_time)
            change = max(filter(None, [change, *found.changes]), key=_time, default=None)
            for glitch in found.glitches:
                glitches[glitch.output] = _merged(glitches.get(glitch.output), glitch)
            job.report("rows", min(done * tried.chunk_size, tried.count), tried.count)
    assert slowest is not None
    path = _critical_path(network, certificate)
    return Timing(
        network=network,
        certificate=certificate,
        last_switch=(path[-1][1] if path else 0.0) if certificate.holds else None,
        critical_path=path,
        rows=tried.describe(),
        slowest_row=slowest,
        changes=tried.count * per_row,
        all_changes=every and not network.literal,
        slowest_change=change,
        glitches=tuple(sorted(glitches.values(), key=lambda glitch: -glitch.swing)),
        clock=clock_for(network, activation, gain)
        if network.latches and certificate.holds
        else None,
    )


def _time(slowest: Slowest) -> float:
    return slowest.time


def _merged(known: Glitch | None, new: Glitch) -> Glitch:
    if known is None:
        return new
    return (new if new.swing > known.swing else known)._replace(changes=known.changes + new.changes)


def _examine(
    network: Network,
    rows: Bits,
    flips: list[int | Ints],
    activation: str,
    gain: float | None,
    whole: int,
) -> _Findings:
    """Run `rows` from rest, and then once for each entry of `flips`: the input that changes."""
    times = run_rows(network, rows, activation, gain, whole=whole).times
    slowest = Slowest(float(times.max()), Case(tuple(rows[times.argmax()].tolist())))
    found = _Findings(slowest, [], [])
    for flip in flips:
        flipped, after = np.broadcast_to(flip, len(rows)), rows.copy()
        after[np.arange(len(rows)), flipped] ^= 1
        settled = run_changes(network, rows, after, activation, gain, whole=whole)

        def case(row: np.intp, flipped: Ints = flipped) -> Case:
            return Case(tuple(rows[row].tolist()), network.inputs[flipped[row]])

        found.changes.append(Slowest(float(settled.times.max()), case(settled.times.argmax())))
        for name, swings in zip(network.outputs, settled.glitches.T, strict=True):
            if count := int((swings > LEVEL_BAND).sum()):
                found.glitches.append(
                    Glitch(name, float(swings.max()), case(swings.argmax()), count)
                )
    return found


def _critical_path(network: Network, certificate: Certificate) -> tuple[tuple[str, float], ...]:
    """Back from the output with the latest bound, through the source that adds most to each."""
    if not certificate.holds or not network.outputs:
        return ()
    bounds, width = certificate.last_switches, len(network.inputs)
    tau, levels = float(network.taus.max(initial=0)), network.levels
    path = [max(network.output_signals.tolist(), key=lambda s: (bounds[s], levels[s]))]
    while path[-1] >= width and (neuron := network.neurons[path[-1] - width]).sources:
        latest = max(bounds[source] for source in neuron.sources)
        shares = [
            (abs(weight) * exp((bounds[source] - latest) / tau) * (source >= width), levels[source])
            for source, weight in zip(neuron.sources, neuron.weights, strict=True)
        ]
        path.append(neuron.sources[shares.index(max(shares))])
    return tuple((network.signals[signal], float(bounds[signal])) for signal in reversed(path))
