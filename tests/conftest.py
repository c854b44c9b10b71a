import os
import shutil
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from logic2neuron.cli.app import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def _missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def corpus():
    """The folder of public benchmark circuits."""
    folder = os.environ.get("LOGIC2NEURON_CORPUS")
    if not folder:
        _missing("set LOGIC2NEURON_CORPUS to the folder of benchmark circuits")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def program():
    """program("ngspice") is the path of an outside program."""
    return lambda name: shutil.which(name) or _missing(f"{name} is not installed")


@pytest.fixture(scope="session")
def nir():
    """The nir package, which needs h5py."""
    if not find_spec("nir") or not find_spec("h5py"):
        _missing("nir needs h5py, which is not installed; it has no build for Python 3.15")
    return import_module("nir")


@pytest.fixture
def cli():
    """cli("table", "a & b") runs the command in this process; a traceback fails the test."""

    def run(*arguments, stdin=None):
        return CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)

    return run
