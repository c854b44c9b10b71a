"""A few rows through a small feed-forward network, by the event integrator's uncompiled source."""

from functools import partial
from itertools import pairwise
from math import inf
from types import SimpleNamespace
from typing import NamedTuple, cast

import numpy as np

from logic2neuron.core.arrays import Bits, Floats
from logic2neuron.core.network import Network
from logic2neuron.dynamics.integrators.events import next_switch
from logic2neuron.dynamics.integrators.events.next_switch import OUT_OF_WORK, Records, System
from logic2neuron.dynamics.integrators.events.system import as_objects, new_system
from logic2neuron.dynamics.integrators.settled import WITH_GLITCHES, Settled
from logic2neuron.runtime import jobs

_SAME_INSTANT = 1e-6  # of the time so far; where a drive only touches, half of the digits are lost


class _Moment(NamedTuple):
    """The outputs once all that switches at one instant has done so."""

    time: float
    goals: list[bool]
    levels: list[float]


def run(network: Network, phases: Bits, detail: int) -> Settled:
    """Settle an array of phases x rows x inputs."""
    outputs, job = network.output_signals.tolist(), jobs.current()
    cases = phases.transpose(1, 0, 2)
    distinct: dict[bytes, int] = {}  # A small network has few rows, so many repeat.
    places = [distinct.setdefault(case.tobytes(), len(distinct)) for case in cases]
    levels, glitches = np.zeros((2, len(distinct), len(outputs)))
    times, at_rest = np.zeros(len(levels)), as_objects(new_system(network, network.initial))
    for case, number in distinct.items():
        rows = np.frombuffer(case, np.uint8).reshape(cases.shape[1:])
        system = at_rest._replace(signals=_copied(at_rest.signals))
        for phase, row in enumerate(rows):
            for record in system.signals if phase else ():  # Each has reached its goal.
                record.offset, record.decay, record.since, record.last = 0.0, 0.0, 0.0, -inf
            system = system._replace(progress=_copied(at_rest.progress))
            course = _settle(system, row, outputs, job)
        switches = (now.time for then, now in pairwise(course) if now.goals != then.goals)
        levels[number], times[number] = course[-1].goals, max(switches, default=0)
        if detail >= WITH_GLITCHES:
            glitches[number] = _swings(np.array([one.levels for one in course]), levels[number])
    return Settled(levels[places].astype(np.uint8), levels[places], times[places], glitches[places])


def _copied(records: Records) -> Records:
    return cast(Records, [SimpleNamespace(vars(record)) for record in records])


def _settle(system: System, row: Bits, outputs: list[int], job: jobs.Job) -> list[_Moment]:
    """Make the switches one by one. A tie may give a pulse of no width, which is left out."""
    at, records = system.progress[0], [system.signals[signal] for signal in outputs]
    level, status = partial(next_switch.level_of, system), OUT_OF_WORK

    def moment() -> _Moment:
        return _Moment(at.now, [record.goal for record in records], list(map(level, outputs)))

    course = [moment()]
    next_switch.take_row(system, row[None])
    course.append(moment())
    while status == OUT_OF_WORK:
        job.check()
        at.work = 1
        status = next_switch.advance(system, inf, False)
        if [record.goal for record in records] != course[-1].goals:
            if at.now <= course[-1].time * (1 + _SAME_INSTANT):
                course.pop()
            course.append(moment())
    return course


def _swings(turns: Floats, final: Floats) -> Floats:
    """For each column, its largest move away from the final level."""
    away = np.abs(turns - final)
    return np.asarray((away - np.minimum.accumulate(away)).max(axis=0))
