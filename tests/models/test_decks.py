"""Models in a circuit simulator."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

from logic2neuron.core.errors import InputError, ToolError, UndecidedError
from logic2neuron.models.catalog import load_model, parse_model
from logic2neuron.models.running import export_model, run_model


@pytest.fixture
def integral(program):
    program("ngspice")

    def in_ngspice(rate, until, **options):
        model = parse_model(f"until: {until}\nstate q = 0\ndq/dt = {rate}")
        return run_model(model, engine="ngspice", **options)["q"][-1]

    return in_ngspice


@pytest.mark.parametrize(
    ("rate", "area"),
    [
        ("400 * (t > 500.2) * (t < 500.3)", 40),
        ("1e4 * (abs(t - 500.2031) < 0.0002)", 4),
        ("100 * (mod(t - 7, 100) < 0.001)", 1),
        ("max(0, 1 - 100 * abs(t - 300.17))", 0.01),
        ("sum((t > [10.1, 20.1]) * (t < [10.11, 20.13]))", 0.04),
    ],
)
def test_no_pulse_is_stepped_over(integral, rate, area):
    assert integral(rate, 1000) == approx(area, rel=0.005)


@pytest.mark.parametrize(("root", "power"), [("sqrt(q)", 0.5), ("q^0.5", 0.5), ("q^0.3", 0.3)])
def test_a_root_of_a_state_that_starts_at_zero(integral, root, power):
    expected = solve_ivp(lambda _, q: q**power + 1, (0, 3), [0], rtol=1e-9, atol=1e-12).y[0, -1]
    assert integral(f"{root} + 1", 3) == approx(expected, rel=1e-4)


@pytest.mark.parametrize("rate", ["sqrt(q - 1)", "(q - 1)^0.5"])
def test_a_root_of_a_negative_number_fails(integral, rate):
    with pytest.raises(ToolError, match="out of range"):
        integral(rate, 3)


@pytest.mark.parametrize(("own", "asked"), [(0.025, 1), (1, None)])
def test_sparse_samples_cost_no_accuracy(program, own, asked):
    program("ngspice")
    model = replace(load_model("hodgkin-huxley"), step=own)
    ours, theirs = (
        run_model(model, {"I": 10}, until=300, step=asked, engine=engine)["V"]
        for engine in ("scipy", "ngspice")
    )
    assert np.abs(ours - theirs).max() < 0.01 * np.ptp(ours)


def test_the_time_out_reaches_the_simulator(integral):
    with pytest.raises(UndecidedError, match="stopped after 1e-06 s"):
        integral("sin(100 * t)", 1000, deck_timeout=1e-6)


def test_xyce_gets_the_time_as_a_voltage_and_its_own_tolerance(tmp_path):
    export_model("art", tmp_path / "art.cir", {"K": 2}, dialect="xyce")
    lines = (tmp_path / "art.cir").read_text().splitlines()
    timed = [line for line in lines if "time" in line and line[0] != "*"]
    assert timed == ["Bnow now 0 V={time}", ".options timeint reltol=1e-5"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"engine": "ngspice", "accuracy": 1e-9}, "which ngspice does not use"),
        ({"notation": "update", "accuracy": 1e-9}, "which ticks do not use"),
        ({"deck_timeout": 5}, "add --engine ngspice"),
        ({"engine": "ngspice", "deck_timeout": 0}, "positive number of seconds"),
        ({"engine": "ltspice"}, "unknown engine"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        run_model("hodgkin-huxley", **options)
