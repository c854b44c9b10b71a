from pathlib import Path

import numpy as np
import pytest

from logic2neuron import InputError
from logic2neuron.core.signals import Stimulus
from logic2neuron.export.spice.runs import waveforms
from logic2neuron.learning.memory import memorize

LETTERS = Path(__file__).parents[2] / "examples" / "letters.txt"


def random_patterns(count, units):
    return np.random.default_rng(0).integers(2, size=(count, units))


@pytest.mark.parametrize(("load", "low", "high"), [(0.05, 0.995, 1), (0.25, 0.3, 0.5)])
def test_overlap_below_and_beyond_capacity(load, low, high, caplog):
    patterns = random_patterns(round(500 * load), 500)
    memory = memorize(patterns)
    states = [memory.recall(patterns[index], seed=index).state[0] for index in range(12)]
    assert low <= 1 - 2 * (states != patterns[:12]).mean() <= high
    assert ("beyond the capacity of about 69" in caplog.text) == (load > 0.138)


def test_the_projection_rule_holds_what_the_hebbian_cannot():
    patterns = random_patterns(30, 100)
    assert not memorize(patterns).stable.all()
    memory = memorize(patterns, rule="projection")
    recall = memory.recall(memory.damaged(patterns[7], 0.05))
    assert memory.stable.all() and recall.is_stored and recall.nearest == 7


@pytest.mark.parametrize("mode", ["asynchronous", "clocked", "ode"])
def test_damaged_letters_are_recalled(mode):
    memory = memorize(LETTERS)
    for index, pattern in enumerate(memory.patterns):
        cue = memory.damaged(pattern, 0.15, seed=index)
        recall = memory.recall(cue, mode=mode)
        assert (cue != pattern).sum() == 7
        assert recall.is_stored and np.array_equal(recall.state, pattern)


def test_a_negative_and_a_cycle_are_not_stored_patterns():
    memory = memorize([[1, 0]])
    negative, cycle = memory.recall([0, 1]), memory.recall([1, 1], mode="clocked")
    assert negative.overlap == -1 and not negative.is_stored
    assert cycle.run.period == 2 and not cycle.is_stored


def test_recall_in_ngspice(program):
    program("ngspice")
    memory = memorize(LETTERS)
    cued = memory.cued(memory.damaged(memory.patterns[2], 0.15))
    found = waveforms(cued, Stimulus(np.zeros(1), np.zeros((1, 0), np.uint8), 8.0))
    assert np.abs(found.values[0] - memory.patterns[2].ravel()).sum() == 7
    assert np.allclose(found.values[-1], memory.patterns[2].ravel(), atol=0.02)


@pytest.mark.parametrize(
    "patterns", [[], [[0, 2]], [[0, 1], [0, 1, 1]], [[1] * 5000], [[0, 1, -1]]]
)
def test_bad_patterns(patterns):
    with pytest.raises(InputError):
        memorize(patterns)
