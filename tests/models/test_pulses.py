from math import pi, sqrt

import numpy as np
import pytest

from logic2neuron.core.errors import InputError, UndecidedError
from logic2neuron.models.catalog import parse_model
from logic2neuron.models.enclosures import Bounds, enclose
from logic2neuron.models.running import run_model
from logic2neuron.models.system import FUNCTIONS, NUMERIC, Step

JUMPS = [
    ("400 * (t > 500.2) * (t < 500.3)", 40),
    ("1e6 * (t >= 500.2) * (t <= 500.200001)", 1),
    ("1e3 * (t < 0.001)", 1),
    ("100 * (abs(t - 500.25) < 0.005)", 1),
    ("100 * ((t - 500.25)^2 < 0.005^2)", 1),
    ("100 * (mod(t + 0.3, 100) < 0.01)", 10),
    ("100 * (floor(t / 100 + 0.0031) - floor(t / 100 + 0.003))", 10),
    ("sin(t * pi / 100 + 0.01) > cos(pi / 1e4)", 0.1),
    ("sum([100, 200] * (t > [3.3, 700.3]) * (t < [3.31, 700.31]))", 3),
]
SMOOTH = [
    ("100 * exp(-((t - 500.25) / 0.01)^2)", sqrt(pi)),
    ("1e3 * exp(-(t - 500.25) * (t - 500.25) * 1e6)", sqrt(pi)),
    ("100 * max(0, 1 - abs(t - 500.25) / 0.01)", 1),
    ("100 * (sigmoid((t - 500.2) * 1e4) - sigmoid((t - 500.21) * 1e4))", 1),
    ("1e3 / (1 + ((t - 500.25) * 1e3)^2)", pi),
    ("sqrt(t) + t - t", 2 / 3 * 1000**1.5),
]
OF_A_STATE = [
    ("400 * (x > 500.2) * (x < 500.3)", 40),
    ("100 * (abs(x - 500.25) < 0.005)", 1),
    ("100 * max(0, 1 - abs(x - 500.25) / 0.01)", 1),
    ("100 * (mod(x + 0.3, 100) < 0.01)", 10),
]


def charge(current, **options):
    text = f"until: 1000\nstate q = 0\nstate x = 0\ndx/dt = 1\ndq/dt = {current}"
    return run_model(parse_model(text), **options)["q"][-1]


@pytest.mark.parametrize(("current", "area"), JUMPS + SMOOTH + OF_A_STATE)
def test_no_pulse_is_stepped_over(current, area):
    assert charge(current) == pytest.approx(area, rel=1e-3)


@pytest.mark.parametrize(("current", "area"), [JUMPS[0], JUMPS[5], SMOOTH[0]])
def test_nor_in_a_deck(current, area, program):
    program("ngspice")
    assert charge(current, engine="ngspice") == pytest.approx(area, rel=0.01)


def test_countless_pulses_are_undecided():
    with pytest.raises(UndecidedError, match="changes too often"):
        charge("mod(t, 1e-6) < 1e-7")


@pytest.mark.parametrize("operation", NUMERIC)
def test_bounds_hold_every_value(operation):
    rng = np.random.default_rng(0)
    count = FUNCTIONS[operation].nin if operation in FUNCTIONS else 2 - (operation == "-x")
    ends = np.sort(rng.normal(0, 3, (count, 2, 500)), axis=1)
    if operation == "^":
        ends[1] = ends[1, 0].round()
    inside = rng.uniform(ends[:, 0], ends[:, 1], (50, count, 500)).swapaxes(0, 1)
    with np.errstate(all="ignore"):
        low, high = enclose(Step(0, operation, ()), *(Bounds(*pair) for pair in ends))
        values = NUMERIC[operation](*inside)
    assert np.isfinite(high - low).mean() > 0.2
    assert not ((values < low - 1e-9) | (values > high + 1e-9)).any()


def test_a_tiny_state_that_starts_at_0_is_accurate():
    model = parse_model("until: 20\nstate x = 0\nstate y = 0\ndx/dt = y\ndy/dt = 1e-12 - x")
    run = run_model(model)
    assert run["x"] * 1e12 == pytest.approx(1 - np.cos(run.times), abs=0.01)


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        ("state x = 0\ndx/dt = x'", {}, "transposes an array"),
        ("include hodgkin-huxley with I = 1, I = 2", {}, "'I' is set twice"),
        ("state x = 0\nx <- x + 1", {"accuracy": 1e-3}, "is for SciPy's solver"),
    ],
)
def test_what_would_be_ignored_is_refused(text, options, said):
    with pytest.raises(InputError, match=said):
        run_model(parse_model(text), **options)
