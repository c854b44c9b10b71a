import json
from math import log

import numpy as np
import pytest

from benchmarks.circuits import array_multiplier
from logic2neuron.analysis.timing import Case, timing
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.integrators.reference import trajectory
from tests.dynamics.networks import chain, hazard


def test_a_chain_is_as_slow_as_its_certificate():
    found = timing(chain(4))
    assert [name for name, _ in found.critical_path] == ["a", "n0", "n1", "n2", "n3"]
    assert found.last_switch == pytest.approx(3 * log(2))
    assert found.slowest_row == (pytest.approx(3 * log(2)), Case((1,)))
    assert not found.glitches


@pytest.mark.parametrize("activation", ["step", "sigmoid"])
def test_a_hazard_is_found_with_its_cause(activation):
    (glitch,) = timing(hazard(), activation=activation).glitches
    rise = Stimulus(np.array([0.0, 20.0]), np.array([[0], [1]], np.uint8), 24)
    peak = trajectory(hazard(), rise, np.linspace(20, 24, 2000), activation)["both"].max()
    assert glitch == ("out", pytest.approx(peak, abs=0.002), Case((0,), "a"), 1)


def test_a_sample_says_so_and_stays_within_the_certificate():
    found = timing(array_multiplier(12), rows=500)
    assert found.rows.startswith("a sample of 500")
    assert not found.all_changes
    assert 0 < max(found.slowest_row.time, found.slowest_change.time) < found.last_switch


def test_the_command_reports_in_units(cli):
    assert "last output switch by 13.86 ns" in cli("timing", "a ^ b", "--tau", "10ns").stdout
    assert "not examined" in cli("timing", "a ^ b", "--style", "literal").stdout
    low = json.loads(
        cli("timing", "a ^ b", "--activation", "sigmoid", "--gain", 1, "--json").stdout
    )
    assert low["certificate"]["settling_time"] is None
    assert low["changes_tried"] == 8
