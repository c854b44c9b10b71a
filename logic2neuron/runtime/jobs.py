"""The job that is running: its threads, its deadline and who hears of its progress.

All parallel work is a map over numbered chunks. A chunk's result depends on its number alone, so
it does not matter where or how often it runs.
"""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from math import inf

from logic2neuron.core.errors import InputError, UndecidedError
from logic2neuron.runtime.cluster import Pool, connected

type Progress = Callable[[str, int, int], None]  # what is counted, how many are done, of how many

WORKER_NAME = "logic2neuron-timed"
_IN_FLIGHT_PER_THREAD = 3
_GRACE_SECONDS = 0.5  # for work to notice the deadline, and to hand in what it has
_WATCH_SECONDS = 1.0


class OutOfTimeError(UndecidedError):
    """The job's deadline has passed."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a job. `partial` is its usual result, for what was covered until then."""

    def __init__(self, partial: object) -> None:
        self.partial = partial


@dataclass(frozen=True)
class Job:
    threads: int = field(default_factory=lambda: os.process_cpu_count() or 1)
    scheduler: str | None = None
    progress: Progress | None = None
    timeout: float = inf  # seconds from `started`
    started: float = field(default_factory=time.monotonic)
    stops: tuple[threading.Event, ...] = ()  # one is set once nobody waits for the result

    def __post_init__(self) -> None:
        if self.threads < 1:
            raise InputError("the number of threads must be at least 1")
        if not self.timeout > 0:
            raise InputError("the timeout must be a positive number of seconds")

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.started + self.timeout - time.monotonic())

    def run[**P, Outcome](
        self, work: Callable[P, Outcome], *arguments: P.args, **keywords: P.kwargs
    ) -> Outcome:
        """Call `work` with this as the current job."""
        with _CURRENT.set(self):
            return work(*arguments, **keywords)

    def check(self) -> None:
        """Long work calls this now and then, and so ends when it should."""
        if not self.seconds_left:
            raise self._out_of_time()
        if any(stop.is_set() for stop in self.stops):
            raise KeyboardInterrupt

    def report(self, label: str, done: int, total: int) -> None:
        if self.progress:
            self.progress(label, done, total)

    def bounded[Outcome](self, work: Callable[[], Outcome]) -> Outcome:
        """The result of `work`, or OutOfTimeError at the deadline even if `work` never checks."""
        if self.timeout == inf:
            return self.run(work)
        self.check()
        stop, outcome = threading.Event(), Future[Outcome]()

        def fulfil() -> None:
            try:
                outcome.set_result(replace(self, stops=(*self.stops, stop)).run(work))
            except BaseException as error:
                outcome.set_exception(error)

        worker = threading.Thread(None, copy_context().run, WORKER_NAME, [fulfil], daemon=True)
        worker.start()
        try:
            worker.join(min(self.seconds_left, threading.TIMEOUT_MAX))
        finally:
            stop.set()
            worker.join(_GRACE_SECONDS)
        if not outcome.done():
            raise self._out_of_time()
        return outcome.result()

    @contextmanager
    def map[Outcome](
        self,
        work: Callable[[int], Outcome],
        count: int,
        *,
        portable: bool = False,
        threaded: bool = True,
    ) -> Iterator[Iterator[Outcome]]:
        """Yield work(0), work(1), ... in order. Leaving the block drops what has not started.

        Work that is `portable` goes to the job's cluster if it has one. Work that is not
        `threaded` runs in turn, and keeps the threads for maps of its own. Only a few chunks for
        each thread are in flight, so memory does not grow with `count`.
        """
        scheduler = self.scheduler if portable else None
        if scheduler is None and (not threaded or 1 in (count, self.threads)):
            yield map(partial(self._chunk, work), range(count))
            return
        stop, pending = threading.Event(), deque[Future[Outcome]]()
        # A chunk has one thread, so that maps within maps stay within the bound.
        if scheduler is None:
            inner = replace(self, threads=1, progress=None, stops=(*self.stops, stop))
            task, place = partial(inner._chunk, work), self._threads()
        else:
            task, place = partial(_alone, work), connected(scheduler)
        with place as pool:

            def outcomes() -> Iterator[Outcome]:
                futures = (pool.executor.submit(task, number) for number in range(count))
                pending.extend(islice(futures, _IN_FLIGHT_PER_THREAD * pool.threads))
                while pending:
                    while not wait([pending[0]], _WATCH_SECONDS).done:
                        self.check()
                        pool.check()
                    self.check()
                    outcome = pending.popleft().result()
                    pending.extend(islice(futures, 1))
                    yield outcome

            try:
                yield outcomes()
            finally:
                stop.set()
                for future in pending:
                    future.cancel()

    def each[Outcome](self, work: Callable[[int], Outcome], count: int) -> list[Outcome]:
        """All of `map`'s results, from local threads."""
        with self.map(work, count) as outcomes:
            return list(outcomes)

    def _chunk[Outcome](self, work: Callable[[int], Outcome], number: int) -> Outcome:
        self.check()
        return self.run(work, number)

    @contextmanager
    def _threads(self) -> Iterator[Pool]:
        with ThreadPoolExecutor(self.threads) as executor:
            yield Pool(executor, self.threads)

    def _out_of_time(self) -> OutOfTimeError:
        return OutOfTimeError(f"no answer within {self.timeout:g} s; allow more by --timeout")


_CURRENT: ContextVar[Job | None] = ContextVar("job", default=None)


def current() -> Job:
    """Outside any job, work gets every core and all the time that it needs."""
    return _CURRENT.get() or Job()


def _alone[Outcome](work: Callable[[int], Outcome], number: int) -> Outcome:
    return Job(threads=1).run(work, number)
