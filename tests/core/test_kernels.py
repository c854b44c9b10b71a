"""Compiled code is reused, and never outlives its source."""

import os
import subprocess
import sys

import pytest

KERNEL = """
from logic2neuron.runtime.kernels import kernel
from part import answer

@kernel
def ask():
    return answer()

print(ask(), len(ask.stats.cache_hits))
"""
PART = """
from logic2neuron.runtime.kernels import routine

@routine
def answer():
    return {}
"""


@pytest.fixture
def run(tmp_path):
    """Prints the kernel's value, and 1 if it came from the disk."""

    def run(value, **environment):
        (tmp_path / "whole.py").write_text(KERNEL)
        (tmp_path / "part.py").write_text(PART.format(value))
        command = [sys.executable, "-B", tmp_path / "whole.py"]
        return subprocess.check_output(command, env=os.environ | environment, text=True).split()

    return run


def test_a_kernel_is_reused_until_a_routine_beside_it_changes(run):
    assert [run(5), run(5), run(6)] == [["5", "0"], ["5", "1"], ["6", "0"]]


def test_a_kernel_runs_where_no_folder_can_be_written(run, tmp_path):
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    folders = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    assert [run(5, **folders), run(5, **folders)] == [["5", "0"], ["5", "0"]]
