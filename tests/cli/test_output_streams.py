"""Standard output that cannot be written ends in a status, and never in a traceback."""

import os
import subprocess
import sys

import pytest

COMMANDS = [["--help"], ["table", "--help"], ["equations", "a & b"]]


def run(arguments, stdout):
    command = [sys.executable, "-m", "logic2neuron", *arguments]
    done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True)
    return done.returncode, done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("arguments", COMMANDS)
def test_a_full_disk(arguments):
    with open("/dev/full", "w") as full:
        assert run(arguments, full) == (2, "error: [Errno 28] No space left on device\n")


@pytest.mark.parametrize("arguments", COMMANDS)
def test_a_closed_pipe(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        assert run(arguments, pipe) == (141, "")
