import csv
import random
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from logic2neuron import InputError, attractors, compile, load, parse
from logic2neuron.analysis import attractors as module
from logic2neuron.core.closing import close
from logic2neuron.core.evaluation import evaluate
from logic2neuron.core.overrides import override
from logic2neuron.dynamics.recurrent import run

EXAMPLES = Path(__file__).parents[2] / "examples"


def random_genes(seed, count=7):
    rng = random.Random(seed)

    def term():
        return " & ".join(f"{rng.choice(['', '!'])}g{n}" for n in rng.sample(range(count), 2))

    return parse("".join(f"g{n}, {term()} | {term()}\n" for n in range(count)), format="bnet")


def as_basins(found):
    return {frozenset(a.states): a.basin for a in found.fixed_points + found.cycles}


@pytest.fixture
def clocked_only(monkeypatch):
    monkeypatch.setattr(module, "_in_ode", lambda cycle, *_: cycle)


def test_every_model_matches_the_manifest(corpus, clocked_only):
    with open(corpus / "MANIFEST.csv") as file:
        models = [row for row in csv.DictReader(file) if row["format"] == "bnet"]
    assert len(models) > 10
    for model in models:
        many = model["fixed_points"].startswith(">")
        limit = int(model["fixed_points"][1:]) if many else 100
        found = attractors(corpus / model["file"], limit=limit, effort=0)
        assert found.fixed_point_count == (None if many else int(model["fixed_points"])), model
        assert len({point.states for point in found.fixed_points}) == (
            found.fixed_point_count or limit * many
        )
        if model["sync_attractors"]:
            lengths = Counter(a.length for a in found.fixed_points + found.cycles)
            text = "; ".join(f"{lengths[n]} of length {n}" for n in sorted(lengths))
            assert text == model["sync_attractors"], model


@pytest.mark.parametrize("seed", range(8))
def test_enumeration_search_and_a_plain_walk_agree(seed, monkeypatch, clocked_only):
    genes, states = random_genes(seed), list(product((0, 1), repeat=7))
    following = dict(zip(states, map(tuple, evaluate(genes, states).tolist()), strict=True))
    expected = Counter()
    for state in states:
        path = []
        while state not in path:
            path.append(state)
            state = following[state]
        expected[frozenset(path[path.index(state) :])] += 1
    network = compile(genes, effort=0)
    found = attractors(network)
    assert as_basins(found) == as_basins(attractors(close(network))) == expected
    for cycle in found.cycles:
        assert [following[s] for s in cycle.states] == [*cycle.states[1:], cycle.states[0]]
    for point in found.fixed_points:
        start = np.zeros(len(close(network).names))
        start[-7:] = np.abs(np.array(point.states[0]) - 0.4)
        assert tuple(run(network, start).state[-7:]) == point.states[0]
    monkeypatch.setattr(module, "MOST_ENUMERATED", 0)
    searched = attractors(network)
    assert as_basins(searched) == dict.fromkeys(expected)
    assert (searched.fixed_point_count, searched.cycle_count) == (len(found.fixed_points), None)


def test_the_ode_keeps_a_true_oscillation_and_loses_an_artefact_of_the_clock():
    real, artefact = attractors(EXAMPLES / "ring.json").cycles
    assert (real.length, real.kept, artefact.length, artefact.kept) == (6, True, 2, False)
    assert attractors(EXAMPLES / "blinker.json").cycles[0].ode == "slides at a threshold"


def test_a_knockout_is_the_same_before_and_after_compiling():
    genes = load(EXAMPLES / "stress.bnet")
    before, after = (attractors(override(g, fix={"Brake": 0})) for g in (genes, compile(genes)))
    assert as_basins(before) == as_basins(after)
    assert (before.fixed_point_count, before.cycle_count) == (3, 0)


def test_inputs_are_held_or_taken_either_way():
    counter = EXAMPLES / "counter.logic"
    either, counting = attractors(counter, limit=3), attractors(counter, set={"enable": 1})
    assert (either.fixed_point_count, len(either.fixed_points), either.cycle_count) == (8, 3, 1)
    assert (counting.fixed_point_count, counting.cycles[0].length) == (0, 8)
    with pytest.raises(InputError, match="attractors need state"):
        attractors("a & b")
