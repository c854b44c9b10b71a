import numpy as np
import pytest
import sympy

from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.errors import UndecidedError
from logic2neuron.core.network import Network, Neuron
from logic2neuron.dynamics import symbolic
from logic2neuron.dynamics.integrators import reference
from logic2neuron.dynamics.symbolic import TIME
from tests.verification.networks import adder, nand_chain


def product(name, *sources):
    return Neuron(name, sources, (1,) * len(sources), 1, product=True)


def buffer(name, source, **rest):
    return Neuron(name, (source,), (1,), 1, **rest)


def one_input(*neurons):
    return Network.of("a", neurons, {"out": len(neurons)})


NETWORKS = {
    "adder": adder(),
    "gates": nand_chain(literal=False),
    "literal": nand_chain(literal=True),
    "square root": one_input(buffer("p", 0), buffer("q", 1), product("r", 1, 2), buffer("s", 3)),
    "cube root": one_input(*(buffer(n, 0) for n in "pqr"), product("s", 1, 2, 3), buffer("u", 4)),
    "cubic": one_input(*map(buffer, "pqr", range(3)), product("s", 1, 2, 3), buffer("u", 4)),
    "time constants": one_input(
        buffer("p", 0, tau=2), buffer("q", 0, initial=0.25), Neuron("r", (1, 2), (1, 1), 2, tau=0.5)
    ),
    "real weights": one_input(buffer("p", 0), Neuron("q", (0, 1), (0.1, 0.7), 0.8)),
}


def spans(forms):
    """A time inside each stretch on which no signal switches."""
    ends = {c.rhs for form in forms if form.is_Piecewise for _, c in form.args[:-1]}
    times = [0.0, *sorted({round(float(end), 9) for end in ends}), 12.0]
    return [sympy.Rational(round(t * 10**9), 10**9) for t in np.convolve(times, [0.5] * 2, "valid")]


def piece_at(form, time):
    if not form.is_Piecewise:
        return form
    return next(v for v, c in form.args if c is sympy.true or time < c.rhs.evalf(30))


@pytest.mark.parametrize("name", NETWORKS)
def test_solutions_satisfy_the_equations(name):
    network = NETWORKS[name]
    signals, equations = symbolic.signal_functions(network), symbolic.odes(network)
    for row in counting_rows(len(network.inputs)):
        forms = list(symbolic.closed_forms(network, row).values())
        for time in spans(forms):
            pieces = dict(zip(signals, (piece_at(form, time) for form in forms), strict=True))
            for equation in equations:
                residual = (equation.lhs - equation.rhs).subs(pieces).doit(deep=True)
                steps = {
                    step: int(bool(step.args[0].subs(TIME, time).evalf(30) > 0))
                    for step in residual.atoms(sympy.Heaviside)
                }
                assert sympy.expand(residual.xreplace(steps)) == 0


@pytest.mark.parametrize("name", NETWORKS)
def test_solutions_start_at_rest_and_are_continuous(name):
    network = NETWORKS[name]
    forms = symbolic.closed_forms(network, [1] * len(network.inputs))
    for neuron in network.neurons:
        form = forms[neuron.name]
        assert piece_at(form, 0).subs(TIME, 0) == sympy.nsimplify(neuron.initial)
        pieces = form.args if form.is_Piecewise else ()
        for (before, condition), (after, _) in zip(pieces, pieces[1:], strict=False):  # noqa: RUF007
            assert abs((before - after).subs(TIME, condition.rhs).evalf(30)) < 1e-25


@pytest.mark.parametrize("name", NETWORKS)
def test_waveforms_agree_with_solve_ivp(name):
    network, times = NETWORKS[name], np.linspace(0, 6, 13)
    row = [1] * len(network.inputs)
    expected = reference.trajectory(network, row, times)
    for signal, form in symbolic.closed_forms(network, row).items():
        values = [float(piece_at(form, time).subs(TIME, time)) for time in times]
        assert values == pytest.approx(expected[signal], abs=1e-6)


def test_the_adders_glitch_has_its_exact_times():
    form = symbolic.closed_forms(adder(), [1, 1, 0])["sum"]
    (rising, until), (falling, _) = form.args
    assert (rising, until.rhs) == (1 - sympy.exp(-TIME), sympy.log(4))
    assert falling == 3 * sympy.exp(-TIME)
    assert sympy.limit(falling, TIME, sympy.oo) == symbolic.Solver(adder()).limits([1, 1, 0])[1]


def test_a_spent_budget_is_undecided():
    chain = one_input(*(buffer(f"n{k}", k) for k in range(400)))
    with pytest.raises(UndecidedError, match="grow too large"):
        symbolic.Solver(chain, budget=200).limits([1])


def test_nested_radicals_are_given_up():
    ladder = [buffer("p", 0), buffer("q", 1), *(product(f"n{k}", k, k + 1) for k in range(1, 30))]
    with pytest.raises(UndecidedError, match="algebraic"):
        symbolic.Solver(one_input(*ladder)).limits([1])


def test_names_never_become_expressions():
    network = Network.of(["exp"], [buffer("__import__('os')", 0)], {"t": 1})
    assert symbolic.closed_forms(network, [1])["__import__('os')"] == 1 - sympy.exp(-TIME)
