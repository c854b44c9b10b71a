"""The second process of a first run starts only with the search's kernel, and never lingers."""

import subprocess

import pytest
from logic2neuron.cli.head_start import integrator_compiled_aside
from numba.core import event

from logic2neuron.synthesis.search.graph import reorder
from logic2neuron.synthesis.search.sweep import sweep


@pytest.fixture
def helpers(monkeypatch):
    started = []

    class Recorded(subprocess.Popen):
        def __enter__(self):
            started.append(self)
            return self

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    return started


def announce(kernel):
    with event.trigger_event("numba:compile", {"dispatcher": kernel}):
        pass


def test_one_helper_runs_beside_the_search(helpers):
    with integrator_compiled_aside():
        announce(reorder)
        assert not helpers
        announce(sweep)
        announce(sweep)
        assert [helper.wait() for helper in helpers] == [0]


def test_the_helper_ends_with_the_command(helpers):
    with integrator_compiled_aside():
        announce(sweep)
    assert helpers[0].returncode not in (None, 0)


def test_no_helper_compiles_an_integrator_that_will_not_run(helpers):
    with integrator_compiled_aside(False):
        announce(sweep)
    assert not helpers
