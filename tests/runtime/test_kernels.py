"""Compiled code is reused, and never outlives its source."""

import os
import subprocess
import sys

import pytest

KERNEL = """
from logic2neuron.runtime.compilation import dispatcher
from logic2neuron.runtime.kernels import kernel
from part import answer

@kernel
def ask():
    return answer()

print(ask(), len(dispatcher(ask, []).stats.cache_hits))
"""
PART = """
from logic2neuron.runtime.kernels import routine
from constants.deep import VALUE

@routine
def answer():
    return VALUE
"""


@pytest.fixture
def run(tmp_path):
    """Prints the kernel's value, and 1 if it came from the disk."""

    def run(value, **environment):
        (tmp_path / "whole.py").write_text(KERNEL)
        (tmp_path / "part.py").write_text(PART)
        (tmp_path / "constants").mkdir(exist_ok=True)
        (tmp_path / "constants" / "deep.py").write_text(f"VALUE = {value}")
        command = [sys.executable, "-B", tmp_path / "whole.py"]
        return subprocess.check_output(
            command,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | environment,
            text=True,
        ).split()

    return run


def test_a_kernel_is_reused_until_anything_that_it_imports_changes(run):
    assert [run(5), run(5), run(6)] == [["5", "0"], ["5", "1"], ["6", "0"]]


def test_a_kernel_runs_where_no_folder_can_be_written(run, tmp_path):
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    folders = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    assert [run(5, **folders), run(5, **folders)] == [["5", "0"], ["5", "0"]]


@pytest.mark.parametrize(
    "damage", [lambda data: data[:20], lambda data: data[:99] + data[99:][::-1]]
)
def test_a_damaged_cache_rebuilds_itself(run, tmp_path, damage):
    folder = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    run(5, **folder)
    (file,) = (path for path in (tmp_path / "cache").rglob("*") if path.is_file())
    file.write_bytes(damage(file.read_bytes()))
    assert [run(5, **folder), run(5, **folder)] == [["5", "0"], ["5", "1"]]


def test_a_kernel_runs_where_its_cache_does_not_fit(run):
    limit = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))\nVALUE = 5"
    assert [run(f"0\n{limit}"), run(f"0\n{limit}")] == [["5", "0"], ["5", "0"]]
