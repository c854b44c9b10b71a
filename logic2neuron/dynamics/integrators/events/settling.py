"""A few rows through a small feed-forward network, by the event integrator's uncompiled source."""

from functools import partial
from math import inf
from types import SimpleNamespace
from typing import cast

import numpy as np

from logic2neuron.core.arrays import Bits, Floats
from logic2neuron.core.network import Network
from logic2neuron.dynamics.integrators.events import next_switch
from logic2neuron.dynamics.integrators.events.next_switch import OUT_OF_WORK, Records, System
from logic2neuron.dynamics.integrators.events.system import as_objects, new_system
from logic2neuron.dynamics.integrators.settled import WITH_GLITCHES, Settled
from logic2neuron.runtime import jobs

_SLICE = 1 << 16


def run(network: Network, phases: Bits, detail: int) -> Settled:
    """Settle an array of phases x rows x inputs."""
    outputs, job = network.output_signals.tolist(), jobs.current()
    levels, glitches = np.zeros((2, phases.shape[1], len(outputs)))
    times, at_rest = np.zeros(len(levels)), as_objects(new_system(network, network.initial))
    for number, rows in enumerate(phases.transpose(1, 0, 2).tolist()):
        system = at_rest._replace(signals=_copied(at_rest.signals))
        for phase, row in enumerate(rows, 1):
            if phase > 1:
                for record in system.signals:
                    record.offset, record.decay, record.since, record.last = 0.0, 0.0, 0.0, -inf
            system = system._replace(progress=_copied(at_rest.progress))
            watched = outputs if detail >= WITH_GLITCHES and phase == len(rows) else []
            turns = _settle(system, row, watched, job)
        levels[number] = [system.signals[signal].goal for signal in outputs]
        times[number] = max([0, *(system.signals[signal].last for signal in outputs)])
        if watched:
            glitches[number] = _swings(np.array(turns), levels[number])
    return Settled(levels.astype(np.uint8), levels, times, glitches)


def _copied(records: Records) -> Records:
    return cast(Records, [SimpleNamespace(vars(record)) for record in records])


def _settle(system: System, row: Bits, watched: list[int], job: jobs.Job) -> list[list[float]]:
    """Make every switch. Returns the `watched` levels at the start and after each of them."""
    level, status = partial(next_switch.level_of, system), OUT_OF_WORK
    turns = [list(map(level, watched))]
    next_switch.take_row(system, row)
    while status == OUT_OF_WORK:
        job.check()
        system.progress[0].work = 1 if watched else _SLICE
        status = next_switch.advance(system, inf, False)
        turns.append(list(map(level, watched)))
    return turns


def _swings(turns: Floats, final: Floats) -> Floats:
    """For each column, its largest move away from the final level."""
    away = np.abs(turns - final)
    return np.asarray((away - np.minimum.accumulate(away)).max(axis=0))
