"""A Dask cluster as a pool of workers, once it is seen to have this release of the package."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from logic2neuron.core.errors import ToolError, printable

if TYPE_CHECKING:
    from distributed import Client

_CONNECT_SECONDS = 3
_WORKER_SECONDS = 10
# By name, since a function of ours could not even be sent to a process that lacks the package.
_VERSION = "logic2neuron:__version__"


class Pool(NamedTuple):
    executor: Executor
    threads: int
    check: Callable[[], None] = lambda: None  # raises if the pool can no longer finish


@contextmanager
def connected(address: str) -> Iterator[Pool]:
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
    last_seen = time.monotonic()

    def check_for_workers() -> None:
        nonlocal last_seen
        if client.nthreads():
            last_seen = time.monotonic()
        elif time.monotonic() > last_seen + _WORKER_SECONDS:
            raise ToolError(f"the cluster at {address!r} has lost all its workers")

    try:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise ToolError(
                f"the scheduler at {address!r} has no workers; start some with `dask worker`"
            ) from None
        _check_release(client, address)
        threads = sum(client.nthreads().values()) or 1
        yield Pool(client.get_executor(pure=False), threads, check_for_workers)
    except (CancelledError, distributed.KilledWorker, distributed.comm.CommClosedError) as error:
        raise ToolError(f"the cluster at {address!r} dropped the job: {error!r}") from None
    finally:
        client.close()


def _check_release(client: Client, address: str) -> None:
    wanted, found = resolve_name(_VERSION), client.run(resolve_name, _VERSION, on_error="return")
    try:
        found["the scheduler"] = client.run_on_scheduler(resolve_name, _VERSION)
    except (ImportError, AttributeError) as error:
        found["the scheduler"] = error
    for process, version in found.items():
        if version != wanted:
            has = f"has {version}" if isinstance(version, str) else f"lacks it ({version})"
            raise ToolError(
                printable(
                    f"every process of the cluster at {address!r} needs the package "
                    f"logic2neuron {wanted}, and {process} {has}"
                )
            )
