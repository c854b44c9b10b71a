import socket
import sys
import threading
import time
from collections import deque

import distributed
import pytest

from logic2neuron import tolerance, verify
from logic2neuron.core.errors import ToolError
from logic2neuron.runtime import jobs
from logic2neuron.runtime.jobs import Job, OutOfTimeError
from tests.verification.networks import adder


@pytest.mark.parametrize("threads", [1, 3])
def test_results_come_in_order(threads):
    with Job(threads=threads).map(lambda n: time.sleep(n % 3 / 1000) or n, 40) as results:
        assert list(results) == list(range(40))


def test_few_chunks_are_in_flight_however_many_there_are():
    started = deque()
    with Job(threads=2).map(started.append, 10**12) as results:
        for _ in range(5):
            next(results)
    assert 5 <= len(started) <= 5 + 2 * 3


def test_an_error_in_a_chunk_reaches_the_caller():
    with pytest.raises(ZeroDivisionError), Job().map(lambda n: 1 / (n - 7), 99) as results:
        list(results)


@pytest.mark.parametrize("threads", [1, 3])
def test_maps_within_maps_keep_to_the_threads(threads):
    def inner(_):
        time.sleep(0.002)
        return threading.get_ident()

    job = Job(threads=threads)
    found = job.each(lambda _: jobs.current().each(inner, 4), 8)
    assert len({thread for part in found for thread in part}) == threads


def test_one_thread_is_all_that_a_verb_starts(monkeypatch):
    monkeypatch.setattr(threading.Thread, "start", lambda _: pytest.fail("a thread was started"))
    adder = "; ".join(
        f"c{i + 1} = maj(a{i}, b{i}, c{i}); s{i} = a{i} ^ b{i} ^ c{i}" for i in range(9)
    )
    assert verify(adder, threads=1, effort=0)


def test_work_that_never_checks_is_left_at_the_deadline():
    released = threading.Event()
    with pytest.raises(OutOfTimeError, match=r"within 0\.05 s"):
        Job(timeout=0.05).bounded(released.wait)
    released.set()


def local_cluster(workers):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    return distributed.LocalCluster(n_workers=workers, threads_per_worker=1, **options)


def test_a_cluster_that_loses_a_worker_gives_the_local_result(monkeypatch):
    monkeypatch.setattr("logic2neuron.verification.sweeps._FEWEST_TASKS", 20)
    names = " ".join(f"x{i}" for i in range(23))
    job = {
        "source": f"inputs {names}; x0 & x1 & x9",
        "against": f"inputs {names}; x0 & x1 & x9 & ~x20",
        "engines": "exact",
        "rows": "all",
    }
    with local_cluster(2) as cluster:
        victim, killed_at = cluster.workers[0], []
        process = victim.process.process

        def kill_midway(label, done, total):
            if total // 4 <= done < total and not killed_at:
                killed_at.append(done)
                cluster.sync(process.kill)

        verdict = verify(**job, scheduler=cluster.scheduler_address, progress=kill_midway)
        study = {"samples": 300, "spreads": [0.2, 0.3]}
        yields = tolerance(adder(), **study, scheduler=cluster.scheduler_address).yields
    (remote,), (local,) = verdict.results, verify(**job).results
    assert killed_at[0] < remote.rows
    assert process.exitcode == -9
    assert local.witness is not None
    assert (remote.witness, remote.rows) == (local.witness, local.rows)
    assert yields == tolerance(adder(), **study).yields


def test_an_unreachable_scheduler_is_a_clear_error(cli):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        result = cli("verify", "a & b", "--scheduler", address)
    assert result.exit_code == 2
    assert f"cannot reach a Dask scheduler at {address!r} (Timed out" in result.stderr


@pytest.mark.parametrize("address", ["127.0.0.1", "odd://127.0.0.1:1", "127.0.0.1:port", ""])
def test_a_malformed_address_is_a_clear_error(address):
    with pytest.raises(ToolError, match="tcp://HOST:PORT"):
        verify("a & b", engines="exact", scheduler=address)


def test_a_scheduler_without_workers_is_a_clear_error(monkeypatch):
    monkeypatch.setattr("logic2neuron.runtime.cluster._WORKER_SECONDS", 0.2)
    with local_cluster(0) as cluster, pytest.raises(ToolError, match="no workers"):
        verify("a & b", engines="exact", scheduler=cluster.scheduler_address)


def test_a_cluster_needs_this_release(monkeypatch):
    with local_cluster(1) as cluster:
        job = {"engines": "exact", "scheduler": cluster.scheduler_address}
        monkeypatch.setattr("logic2neuron.__version__", "99")
        with pytest.raises(ToolError, match=r"needs the package logic2neuron 99, and tcp.* has 0"):
            verify("a & b", **job)
        with distributed.Client(cluster, set_as_default=False) as client:
            client.run(exec, "import sys; sys.modules['logic2neuron'] = None")
        with pytest.raises(ToolError, match="lacks it"):
            verify("a & b", **job)


def test_a_missing_dask_names_the_package(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ToolError, match=r"dask\[distributed\]"):
        verify("a & b", engines="exact", scheduler="127.0.0.1:1")
