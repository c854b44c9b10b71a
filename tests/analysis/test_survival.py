import numpy as np
import pytest
from scipy.integrate import solve_ivp

from logic2neuron import attractors, compile, parse
from logic2neuron.core.evaluation import evaluate
from logic2neuron.core.overrides import override
from logic2neuron.dynamics.recurrent import run
from tests.analysis.test_attractors import random_genes

RING = "a, !c\nb, a\nc, b\n"
SLIDER = RING + "d, a & !d"


def genes(text):
    return parse(text, format="bnet")


def ring(count, sign=""):
    return genes(
        f"g0, {sign}g{count - 1}\n" + "".join(f"g{n + 1}, g{n}\n" for n in range(count - 1))
    )


def test_a_sliding_gene_does_not_hide_an_oscillation():
    real, artefact = attractors(genes(SLIDER)).cycles
    assert (real.length, real.kept, artefact.kept) == (6, True, False)
    assert (
        real.ode == "oscillates through 6 of these states, period 2.887 tau, with d sliding at 1/2"
    )
    ending = run(compile(genes(SLIDER)))
    assert (ending.sliding, ending.switching) == (("d",), ("a", "b", "c"))


def test_a_cycle_that_only_symmetry_keeps_is_lost():
    assert [cycle.kept for cycle in attractors(ring(6)).cycles] == [False] * 12
    started = compile(override(ring(6), initial={"g3": 1, "g4": 1, "g5": 1}))
    assert "unstable" in run(started).describe()
    assert not run(compile(genes(RING))).unstable


def test_a_long_ring_is_not_kept_for_dying_slowly():
    found = attractors(ring(9, "!"), limit=30)
    assert [c.ode for c in found.cycles if c.kept] == [
        "oscillates through 18 of these states, period 12.44 tau"
    ]
    slow = attractors(ring(60), limit=1, effort=0)
    assert not any(cycle.kept for cycle in slow.cycles)


@pytest.mark.parametrize("taus", [{}, {"x": 2**0.5}, {"a": 50}])
def test_two_rings_need_no_common_period(taus):
    rings = override(genes(RING + "x, !z\ny, x\nz, y\nboth, a & x"), taus=taus)
    assert attractors(rings, limit=1).cycles[0].kept


def test_the_timeout_covers_the_ode(monkeypatch):
    monkeypatch.setattr("logic2neuron.analysis.attractors.MOST_ENUMERATED", 0)
    monkeypatch.setattr("logic2neuron.api.analysing._SEARCH_SECONDS", 1e-9)
    found = attractors(genes(RING))
    assert found.timed_out and {cycle.kept for cycle in found.cycles} == {None}


def test_a_misspelt_gene_is_listed_as_an_input():
    found = attractors(genes("Signal, 1\nTarget, Signl"))
    assert found.as_dict()["inputs"] == ["Signl"]
    assert str(found).splitlines()[:3] == [
        "inputs        Signl",
        "              'Signl' has no rule; did you mean 'Signal'?",
        "variables     Signal, Target",
    ]


def kept_in_scipy(network, cycle, seed):
    """Whether, with 1% jitter and steep sigmoids, a run ends swinging between two of its states."""
    rng, width = np.random.default_rng(seed), len(cycle[0])
    corners = np.indices((2,) * width).reshape(width, -1).T
    rules = evaluate(network, corners)

    def slope(_, x, taus):
        on = 0.5 + 0.5 * np.tanh(300 * (x - 0.5))
        return (np.where(corners, on, 1 - on).prod(axis=1) @ rules - x) / taus

    for state in cycle[:: -(-len(cycle) // 3)]:
        taus, start = rng.uniform(0.99, 1.01, width), abs(state - rng.uniform(0, 0.05, width))
        late = np.arange(30, 45, 0.02)
        x = solve_ivp(slope, (0, 45), start, "LSODA", late, args=(taus,), rtol=1e-4).y.T
        swings = (x.min(axis=0) < 0.47) & (x.max(axis=0) > 0.53)
        clear = swings | (abs(x - 0.5).min(axis=0) > 0.03)
        seen = set(map(tuple, (x[:, clear] > 0.5).astype(int).tolist()))
        if len(seen & set(map(tuple, np.array(cycle)[:, clear].tolist()))) > 1:
            return True
    return False


@pytest.mark.parametrize("seed", [0, 1, 3, 4, 5, 17])
def test_verdicts_on_random_networks_agree_with_scipy(seed):
    network = random_genes(seed, count=5)
    for cycle in attractors(network, effort=0).cycles:
        if cycle.kept is not None:
            assert cycle.kept == kept_in_scipy(network, cycle.states, seed)


@pytest.mark.parametrize(("seed", "length"), [(2, 6), (25, 4)])
def test_where_steps_and_steep_sigmoids_part_ways_there_is_no_verdict(seed, length):
    cycles = attractors(random_genes(seed, count=5), effort=0).cycles
    assert next(cycle for cycle in cycles if cycle.length == length).kept is None
