"""One line of search: a graph, the log of how it got there, and the passes that advance it."""

from collections.abc import Callable
from itertools import count

import numpy as np
from numpy.typing import NDArray

from logic2neuron.runtime import jobs
from logic2neuron.runtime.records import Int32s, Records, zeroed
from logic2neuron.synthesis.search.adders import extract_adders
from logic2neuron.synthesis.search.balancing import Cover, hurry, set_deadlines
from logic2neuron.synthesis.search.graph import Graph, reorder
from logic2neuron.synthesis.search.moves import Bench
from logic2neuron.synthesis.search.plan import Plan
from logic2neuron.synthesis.search.sweep import sweep
from logic2neuron.synthesis.search.window import new_window

# Visits to a neuron that may gain nothing: at first, and once a sweep has had a good yield.
TRIAL_VISITS, _PATIENT_VISITS = 1_500, 200_000
_GOOD_YIELD = 0.05  # neurons saved for each visit
_WORTHWHILE_GAIN = 0.002  # of the neurons that those visits reach
_WORK_OF_A_VISIT = 8_000  # A dearer one counts as several.
_STALLED_ROUNDS = 4
_WORK_OF_A_CALL = 200_000  # what Python spends around a kernel


class Run:
    def __init__(self, graph: Graph, patience: float, is_trusted: bool = False) -> None:
        """A graph that `is_trusted` gets all the patience that a good yield would earn it."""
        self.graph = graph
        self.logs: list[Int32s] = []
        self._patience, self._best_yield = patience, _GOOD_YIELD * is_trusted
        self._window = new_window()
        self._bench = zeroed(Bench, 1)

    def fork(self, seed: int) -> Run:
        twin = Run(self.graph.fork(seed), self._patience)
        twin.logs, twin._best_yield = self.logs.copy(), self._best_yield
        return twin

    @property
    def size(self) -> int:
        return int(
            np.count_nonzero((self.graph.nodes["refs"] > 0) & (self.graph.nodes["count"] > 1))
        )

    @property
    def depth(self) -> int:
        reorder(self.graph)
        return int(self.graph.nodes["level"].max()) - 1

    @property
    def work(self) -> int:
        """A count of elementary operations, which stands in for time so that results repeat."""
        return int(self.graph.state["work"][0])

    @property
    def is_minimal(self) -> bool:
        """Every neuron is an output."""
        drivers = self.graph.nodes[np.unique(self._drivers)]
        return self.size <= int(np.count_nonzero(drivers["count"] > 1))

    @property
    def _drivers(self) -> NDArray[np.signedinteger]:
        graph = self.graph
        ports = graph.nodes[graph.state["first_output"][0] : graph.state["first_spare"][0]]
        return graph.edges[ports["first"]]["literal"] >> 1

    def extract_adders(self) -> None:
        before = self.size
        for _ in extract_adders(self.graph):
            self._empty_log()
        self._note_yield(before - self.size, before)

    def sweep(self, plan: Plan, order: Int32s | None = None) -> None:
        self._visit(sweep, plan, reorder(self.graph) if order is None else order)

    def sweep_outputs(self, plan: Plan) -> None:
        order = reorder(self.graph)
        self.sweep(plan, order[np.isin(order, self._drivers)])

    def anneal(self, plan: Plan, work: float) -> None:
        """Sweep, cooling to zero, until `work` is spent or the gains stop.

        A graph too large for the visits that may be risked is swept a sample at a time. A plan
        that keeps depth uses all slack.
        """
        start, depth = self.work, self.depth if plan.keeps_depth else 0
        size = least = last_gain = self.size
        fruitless = 0
        for turn in count():
            spent, risked = (self.work - start) / work, self._visits_to_risk
            if spent >= 1 or fruitless >= risked:
                return
            order, before = reorder(self.graph), self.work
            if plan.keeps_depth:
                set_deadlines(self.graph, order, depth)
                self.graph.nodes["level"][order] = self.graph.nodes["due"][order]
            stride = max(1, size // risked)
            sample = order[turn % stride :: stride].copy()
            self.sweep(plan._replace(temperature=plan.temperature * (1 - spent)), sample)
            size = self.size
            self._note_yield(least - size, len(sample))
            least = min(least, size)
            fruitless += max(len(sample), (self.work - before) // _WORK_OF_A_VISIT)
            if last_gain - size > _WORTHWHILE_GAIN * min(size, risked):
                last_gain, fruitless = size, 0

    def flatten(self, plan: Plan, tidying: Plan, work: float, roughly_first: bool = False) -> None:
        """Hurry the late neurons and tidy up, until the depth stops falling or `work` is spent.

        Rough rounds have small windows: they cost a tenth as much, but can spoil a level or two.
        """
        start, covers = self.work, zeroed(Cover, 2)
        rough = [(plan._replace(leaves=8, refits=2, cubes=6), 0.03, 1)] * roughly_first
        for hurrying, least_gain, patience in [*rough, (plan, 0.002, _STALLED_ROUNDS)]:
            stalled = 0
            while stalled < patience and self.work - start < work:
                depth, order = self.depth, reorder(self.graph)
                set_deadlines(self.graph, order, 7 * depth // 10)
                self._visit(hurry, hurrying, order, covers)
                self.sweep(tidying)
                stalled = 0 if self.depth < depth * (1 - least_gain) else stalled + 1

    def _note_yield(self, saved: int, visits: int) -> None:
        self._best_yield = max(self._best_yield, saved / max(1, visits))

    @property
    def _visits_to_risk(self) -> int:
        """Designed logic yields much at once, and more after long pauses. Random logic trickles."""
        trust = min(1, self._best_yield / _GOOD_YIELD) ** 2
        return int(self._patience * (TRIAL_VISITS + trust * _PATIENT_VISITS))

    def _visit(
        self, kernel: Callable[..., int], plan: Plan, order: Int32s, *extras: Records[Cover]
    ) -> None:
        self._bench["plan"], self._bench["allowances"] = plan, plan.allowances
        self.graph.state["work"] += _WORK_OF_A_CALL
        while len(order):
            jobs.current().check()
            order = order[kernel(self.graph, self._window, self._bench, order, *extras) :]
            self._empty_log()

    def _empty_log(self) -> None:
        self.logs.append(self.graph.log[: self.graph.state["logged"][0]].copy())
        self.graph.state["logged"] = 0
