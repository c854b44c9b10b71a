"""One kind of job: a map over numbered chunks, on local threads or on a Dask cluster.

A chunk's result depends on its number alone, so it does not matter where or how often it runs.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import islice
from typing import Any

from logic2neuron.core.errors import InputError, ToolError

type Progress = Callable[[str, int, int], None]  # what is counted, how many are done, of how many

_IN_FLIGHT_PER_THREAD = 3
_CONNECT_SECONDS = 3
_WORKER_SECONDS = 10
_JOB_LEFT: ContextVar[threading.Event | None] = ContextVar("job_left", default=None)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a job. `partial` is its usual result, for what was covered until then."""

    def __init__(self, partial: Any) -> None:
        self.partial = partial


@dataclass(frozen=True)
class Workers:
    """Where chunks run: on the cluster at `scheduler`, or else on `threads`, by default all."""

    scheduler: str | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.threads is not None and self.threads < 1:
            raise InputError("the number of threads must be at least 1")

    @contextmanager
    def map[Outcome](
        self, work: Callable[[int], Outcome], count: int
    ) -> Iterator[Iterator[Outcome]]:
        """Yield work(0), work(1), ... in order. Leaving the block drops what has not started.

        Only a few chunks for each thread are in flight, so memory does not grow with `count`.
        """
        if self.scheduler is None and 1 in (count, self.threads):
            yield map(work, range(count))
            return
        pending: deque[Future[Outcome]] = deque()
        with self._executor() as (executor, threads):

            def outcomes() -> Iterator[Outcome]:
                futures = (executor.submit(work, number) for number in range(count))
                pending.extend(islice(futures, _IN_FLIGHT_PER_THREAD * threads))
                while pending:
                    outcome = pending[0].result()
                    pending.popleft()
                    pending.extend(islice(futures, 1))
                    yield outcome

            try:
                yield outcomes()
            finally:
                for future in pending:
                    future.cancel()

    def _executor(self) -> AbstractContextManager[tuple[Executor, int]]:
        return _threads(self.threads) if self.scheduler is None else _cluster(self.scheduler)


def stop_if_unwanted() -> None:
    """For a chunk that may wait for minutes, to call now and then: its job may have been left."""
    if (left := _JOB_LEFT.get()) and left.is_set():
        raise CancelledError


@contextmanager
def _threads(count: int | None) -> Iterator[tuple[Executor, int]]:
    from numba import config

    threads = count or config.NUMBA_NUM_THREADS
    left = threading.Event()
    with ThreadPoolExecutor(threads, initializer=_JOB_LEFT.set, initargs=(left,)) as executor:
        try:
            yield executor, threads
        finally:
            left.set()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        import distributed
    except ImportError:
        raise ToolError("a scheduler needs Dask: pip install 'dask[distributed]'") from None
    try:
        # A Client that is given a malformed address hangs when it is collected.
        distributed.comm.get_address_host_port(address)
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, NotImplementedError) as error:
        raise ToolError(
            f"cannot reach a Dask scheduler at {address!r} ({error}); "
            "give tcp://HOST:PORT of a `dask scheduler`, or leave out --scheduler to run here"
        ) from None
    try:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise ToolError(
                f"the scheduler at {address!r} has no workers; start some with `dask worker`"
            ) from None
        yield client.get_executor(pure=False), sum(client.nthreads().values()) or 1
    except (CancelledError, distributed.KilledWorker, distributed.comm.CommClosedError) as error:
        raise ToolError(f"the cluster at {address!r} dropped the job: {error!r}") from None
    finally:
        client.close()
