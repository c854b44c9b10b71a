"""Small jobs never load numba, and a first large one has help with its kernels."""

import logging
import os
import subprocess
import sys
from unittest.mock import MagicMock

import pytest

from logic2neuron import verify
from logic2neuron.cli.head_start import head_start, rehearse
from logic2neuron.runtime import compilation

SCRIPT = """
import shlex, sys
import logic2neuron
from logic2neuron.cli.app import main

logic2neuron.compile("a ^ b", style="gates").settle([[0, 1]])
for line in sys.argv[1:]:
    assert not main(shlex.split(line), standalone_mode=False), line
    assert "numba" not in sys.modules, line
"""


def test_small_jobs_do_not_import_numba(tmp_path):
    six = "'(a ^ b) & (c | d) | (e ^ f) & ~a' --style gates"
    lines = [
        *(f"{command} {six}" for command in ("compile", "table", "equations", "timing")),
        f"export {six} -o {tmp_path}/out.cir",
        f"simulate {six} -o {tmp_path}/out.csv",
        f"simulate 'a ^ b' --style gates --activation sigmoid -o {tmp_path}/out.csv",
        "verify 'a ^ b ^ c' --style gates --engine exact --engine symbolic",
        "table 'a & b | c' --style literal",
        "verify examples/counter.logic --style gates",
        "attractors examples/ring.json",
    ]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", SCRIPT, *lines]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_rehearsal_compiles_what_a_larger_job_calls(monkeypatch):
    def kernels_called(job):
        called = set()

        def note(frame, event, _):
            if event == "call" and "compiled" in frame.f_code.co_freevars:
                found = frame.f_locals
                types = tuple(map(compilation.numba.typeof, found["arguments"]))
                called.add((found["run"].__module__, found["run"].__name__, types))

        sys.setprofile(note)
        try:
            job()
        finally:
            sys.setprofile(None)
        return called

    formula = " | ".join(f"(a{n} ^ b{n}) & a{(n + 1) % 7}" for n in range(7))
    verify(formula, threads=1)
    needed = kernels_called(lambda: verify(formula, threads=1))
    later = {kernel for kernel in needed if ".synthesis." not in kernel[0]}
    assert later
    assert kernels_called(lambda: rehearse("step")) == later


@pytest.mark.parametrize(
    ("part", "threads", "started"), [("synthesis", None, 1), ("synthesis", 1, 0), ("proof", 2, 0)]
)
def test_a_second_process_runs_only_beside_the_search(part, threads, started, monkeypatch, caplog):
    monkeypatch.setattr(subprocess, "Popen", launch := MagicMock())
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    monkeypatch.setattr(compilation, "_ANNOUNCED", set())
    caplog.set_level(logging.INFO, "logic2neuron")
    with head_start(threads, "step"):
        for module in "first", "second":
            compilation._announce(f"logic2neuron.{part}.{module}")
    assert len(caplog.records) == 1
    assert launch.call_count == launch.return_value.terminate.call_count == started
