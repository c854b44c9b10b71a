"""What every benchmark shares: timing, the corpus folder, tables and targets.

A benchmark takes about two minutes. --quick runs its smallest case, and --full all of them.
"""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

QUICK, FULL = "--quick" in sys.argv, "--full" in sys.argv
NAMED = [word for word in sys.argv[1:] if not word.startswith("--")]


def by_length(quick, usual, full):
    return quick if QUICK else full if FULL else usual


@contextmanager
def one_core():
    """For our side, where the peer uses one core. New threads and processes inherit it."""

    def confine(cores):
        for thread in os.listdir("/proc/self/task"):
            with suppress(ProcessLookupError):
                os.sched_setaffinity(int(thread), cores)

    allowed = os.sched_getaffinity(0)
    confine({min(allowed)})
    try:
        yield
    finally:
        confine(allowed)


def best_time(action, repeats=3):
    """The shortest wall time of `repeats` calls, in seconds. Warm up before calling."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def run_python(*arguments, folder=None, **environment):
    """Wall seconds and peak megabytes of a fresh process. Its peak starts from this one's size."""
    command = [sys.executable, *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=os.environ | environment, **quiet) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def run_command(*arguments, **options):
    return run_python("-m", "logic2neuron", *arguments, **options)


def corpus():
    folder = os.environ.get("LOGIC2NEURON_CORPUS")
    if not folder:
        sys.exit("set LOGIC2NEURON_CORPUS to the folder of benchmark circuits")
    return Path(folder).resolve()


def print_header(*titles):
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))


def print_row(*cells):
    """One row of a Markdown table, ready for the docs."""
    print("| " + " | ".join(map(_cell, cells)) + " |", flush=True)


def _cell(value):
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def print_target(what, measured, *, at_least=None, at_most=None):
    met = measured >= at_least if at_most is None else measured <= at_most
    goal = f"at least {_cell(at_least)}" if at_most is None else f"at most {_cell(at_most)}"
    print(f"{'met' if met else 'MISSED'}: {what}: {_cell(measured)} (target: {goal})", flush=True)
