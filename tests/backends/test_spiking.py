import re
import subprocess
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from pytest import approx

from logic2neuron import save, simulate, table, tolerance, verify
from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network, Neuron
from logic2neuron.models.calibration import calibrate
from logic2neuron.models.catalog import load_model, parse_model
from logic2neuron.models.population import Population
from logic2neuron.models.spikes import SPIKE_LEVEL, UNCLEAR, Window
from logic2neuron.verification.verdicts import Status

NEURON = "hodgkin-huxley"
verify_spiking = partial(verify, neuron=NEURON)
ADDER = "carry = maj(a, b, c); sum = a ^ b ^ c"
C17 = "n11 = !(n3 & n6); n16 = !(n2 & n11); n22 = !(!(n1 & n3) & n16); n23 = !(n16 & !(n11 & n7))"
MINTERMS = ("!a & !b", "!a & b", "a & !b", "a & b")


def test_calibration_brackets_the_known_bistable_range():
    found = calibrate("hodgkin-huxley")
    # Firing can last from 6.26 uA/cm2, and rest is stable up to 9.78.
    assert 5 < found.silent < 6.26
    assert 9.78 < found.lowest < 15
    assert found.weight_limit >= 5


def test_all_sixteen_two_input_functions():
    sums = ([m for row, m in enumerate(MINTERMS) if table >> row & 1] for table in range(16))
    formula = "; ".join(f"f{i} = {' | '.join(terms) or 'a & !a'}" for i, terms in enumerate(sums))
    verdict = verify_spiking(formula)
    assert len(verdict.network.outputs) == 16
    assert verdict.verified
    assert verdict.results[0].rows == 4


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (ADDER, {}),
        (ADDER, {"engines": "ngspice"}),
        ("a & !b", {"neuron": "hodgkin-huxley-dendrite"}),
        (C17, {}),
    ],
)
def test_circuits_verify(program, source, options):
    if "engines" in options:
        program("ngspice")
    verdict = verify_spiking(source, **options)
    assert verdict.verified
    assert verdict.results[0].rows == 2 ** len(verdict.network.inputs)
    assert "a simulation, not a proof" in verdict.notes[1]


def test_every_weight_and_threshold_up_to_the_limit():
    limit = calibrate("hodgkin-huxley").weight_limit
    shapes = [(1, limit - 1), (-1, limit - 1), (1, 1 - limit), (-1, 1 - limit), (3, 3 - limit)]
    neurons = [
        Neuron(f"n{number}_{threshold}", (0, 1), weights, threshold)
        for number, weights in enumerate(shapes)
        for threshold in range(-limit, limit + 2)
    ]
    neurons.append(Neuron("real", (0, 1), (0.03, -0.02), 0.02))
    neurons.append(Neuron("product", (0, 1), (1, 1), 1, product=True))
    outputs = {neuron.name: 2 + place for place, neuron in enumerate(neurons)}
    assert verify_spiking(Network.of("ab", neurons, outputs)).verified


def test_another_model_gets_its_own_calibration():
    leaky = load_model("hodgkin-huxley").with_values({"EL": -70, "I": 15})
    assert calibrate(leaky).centre > calibrate("hodgkin-huxley").centre + 3
    assert verify_spiking("a & !b", neuron=leaky).verified


def test_synthesis_keeps_to_the_limit():
    network = table(" & ".join(f"x{i}" for i in range(20)), neuron=NEURON).network
    assert network.weight_sums.max() <= calibrate(NEURON).weight_limit < 20


def test_other_logic_is_refuted():
    verdict = verify_spiking("a & b", against="a | b")
    assert (verdict.witness.inputs, verdict.witness.found) == ({"a": 0, "b": 1}, 0)


def test_the_table_comes_from_the_spikes():
    """With currents inside the range where the neuron can both rest and fire, the adder fails."""
    good = Population(table(ADDER, neuron=NEURON).network, calibrate(NEURON))
    bad = Population(good.network, replace(good.calibration, silent=7, lowest=8))
    rows, cells = counting_rows(3), {"sum": good.network.output_signals[1]}
    assert bad.run_rows(rows, cells).levels[:, 0].tolist() != (rows.sum(axis=1) % 2).tolist()


def test_a_table_is_read_from_spikes():
    assert table("a ^ b", neuron=NEURON).values.ravel().tolist() == [0, 1, 1, 0]


def test_spiking_devices_bear_small_errors_and_not_large_ones():
    study = tolerance("a & b & c & d", neuron=NEURON, spreads=[0.01, 0.9], samples=4, rows=8)
    assert study.yields[0].share == 1 > study.yields[1].share
    assert not study.bound_applies


def test_a_sample_is_undecided():
    assert verify_spiking("a & b", rows=2).status is Status.UNDECIDED


def test_rows_in_turn_leave_nothing_behind():
    run = simulate("y = a ^ b", neuron=NEURON)
    assert run.levels.tolist() == [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]
    assert run.values.min() > -90


def test_stray_spikes_are_neither_true_nor_false():
    window = Window(100, 160)
    assert window.level(np.array([90.0, 161]), 17) == 0
    assert window.level(np.arange(0, 200, 13.0), 17) == 1
    assert window.level(np.array([105.0, 118]), 17) == UNCLEAR
    assert Window(0, 5).level(np.array([]), 17) == UNCLEAR


def test_the_exported_deck_measures_the_table(program, tmp_path):
    save("y = a & !b", tmp_path / "x.cir", neuron=NEURON)
    command = [program("ngspice"), "-n", "-b", "x.cir"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    peaks = [float(peak) for peak in re.findall(r"(?m)^row\d_y0_y\s*=\s*(\S+)", done.stdout)]
    assert [peak > SPIKE_LEVEL for peak in peaks] == [False, False, True, False]
    assert peaks[2] == approx(28, abs=5)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("a", {"neuron": "art"}, "a neuron needs differential equations"),
        ("a", {"neuron": "passive-cable"}, "must be a single number"),
        ("a & b", {"style": "literal"}, "no margin for spikes"),
        ("a", {"engines": "proof"}, "'proof' for spikes"),
        (
            Network.of("abc", [Neuron("y", (0, 1, 2), (9, 9, 1), 10)], {"y": 3}),
            {},
            "'y' needs more",
        ),
        (Network.of("a", [Neuron("y", (0, 1), (1, 1), 1)], {"y": 1}), {}, "without loops"),
    ],
)
def test_what_spikes_cannot_do_is_refused(source, options, message):
    with pytest.raises(InputError, match=message):
        verify_spiking(source, **options)


def test_a_model_that_never_fires_is_refused():
    with pytest.raises(InputError, match="wide enough for logic"):
        calibrate(parse_model("time: ms\ninput I = 1\nstate V = -65\ndV/dt = I - V - 65"))
