"""Merging duplicates keeps the function, and does its job."""

import pytest

from benchmarks.circuits import operands, ripple_adder, skewed_prefix_adder
from logic2neuron import compile
from logic2neuron.core.circuit import translate
from logic2neuron.proof.duplicates import find_duplicates
from logic2neuron.proof.equivalence import _check_duplicates
from tests.support import random_circuit, truth_table


def two_adders(bits):
    """The same sums twice, in different structures."""
    builder, *_ = operands(bits)
    outputs = {}
    for adder in ripple_adder(bits), skewed_prefix_adder(bits):
        image = builder.include(adder, builder.input_literals)
        for literal in translate(adder.output_literals.tolist(), image):
            outputs[f"y{len(outputs)}"] = literal
    return builder.finish(outputs)


def test_the_function_is_kept():
    circuits = [random_circuit(seed, inputs=4, gates=60, outputs=6) for seed in range(30)]
    merged = [(circuit, find_duplicates(circuit)) for circuit in circuits]
    merged = [(before, found.reduced) for before, found in merged if found]
    assert len(merged) >= 10
    for before, after in merged:
        assert len(after.cone()) < len(before.cone())
        assert (truth_table(after) == truth_table(before)).all()


@pytest.mark.parametrize("bits", [8, 70, 200])
def test_equal_outputs_become_one_signal(bits):
    literals = find_duplicates(two_adders(bits)).reduced.output_literals.tolist()
    assert literals[: bits + 1] == literals[bits + 1 :]


def test_a_second_adder_costs_no_neurons():
    assert len(compile(two_adders(70), max_fan_in=6, effort=0).names) <= 2 * 70 + 2


def test_the_checker_accepts_what_the_finder_found():
    """Otherwise the proof falls back on a search that takes many times as long."""
    circuits = [
        random_circuit(seed, inputs=3 + seed % 8, gates=80, outputs=6) for seed in range(40)
    ]
    found = [(circuit, twins) for circuit in circuits if (twins := find_duplicates(circuit))]
    assert len(found) >= 20
    for circuit, duplicates in found:
        _check_duplicates(circuit, duplicates)


def test_a_circuit_without_duplicates_is_left_alone():
    assert find_duplicates(ripple_adder(20)) is None
