import json
from pathlib import Path

import pytest

from logic2neuron import compile
from logic2neuron.core.circuit import Latch
from logic2neuron.export.network_file import render
from logic2neuron.readers.formats import load, parse
from tests.readers.support import columns, refusal
from tests.support import random_circuit

ROOT = Path(__file__).parents[2]
SAVED = (ROOT / "tests/readers/version1.json").read_text("utf-8")


def test_version_one_still_opens():
    network = parse(SAVED, format="network")
    assert (network.name, network.latches) == ("every field", (Latch("q", None),))
    assert network.neurons == (
        ("both", (0, 1), (1, 1), 1, True, 1, 0),
        ("one", (0, 1, 3), (0.1, 0.1, -0.2), 0.1, False, 2.5, 0.25),
    )
    xor = "00111100"
    assert columns(network) == {"both": xor, "a": "00001111", "held": "01010101", "next q": xor}
    assert render(network) == SAVED


@pytest.mark.parametrize("style", ["threshold", "gates", "literal"])
def test_compiled_networks_read_back_whole(style):
    for seed in range(5):
        network = compile(random_circuit(seed), style=style, effort=0)
        again = parse(render(network), format="network")
        for field in "inputs", "outputs", "neurons", "literal", "name":
            assert getattr(again, field) == getattr(network, field)
        assert again.output_signals.tolist() == network.output_signals.tolist()


def test_neurons_are_sorted_unless_they_loop():
    document = json.loads(SAVED)
    document["neurons"].reverse()
    assert render(parse(json.dumps(document), format="network")) == SAVED
    document["neurons"][1]["weights"]["one"] = 1
    assert "between latches can have no loop" in refusal(json.dumps(document), "network")
    document["inputs"].append(document.pop("latches")[0]["name"])
    looped = parse(json.dumps(document), format="network")
    assert (looped.names, looped.is_feed_forward) == (("one", "both"), False)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "3:14: version 2 needs a newer logic2neuron"),
        ('"version": 1', '"version": true', 'expected "version": 1'),
        ("logic2neuron-network", "other", "2:13: not a network file"),
        ('"tau"', '"taus"', "11:94: unknown field 'taus'; did you mean 'tau'?"),
        ('"tau": 2.5', '"tau": -1', "11:93: expected a number"),
        ('"tau": 2.5', '"tau": 1, "tau": 2', "11:103: the key 'tau' is given twice"),
        ("-0.2", "NaN", "11:61: expected a number"),
        ("-0.2", "1e999", "11:61: expected a number"),
        (
            "-0.2",
            "1e-310",
            "11:61: expected a number here that is 0, or of a magnitude from 1e-100",
        ),
        ("-0.2", "5e-324", "11:61: expected a number"),
        ("-0.2", "1e-999", "11:61: expected a number"),
        ("-0.2", "1e-" + "9" * 30, "11:61: expected a number"),
        ("-0.2", "9007199254740993", "11:61: a double cannot hold this number"),
        ('"threshold": 0.1', '"threshold": 0.50000000000000001', "the nearest is 0.5"),
        ('"tau": 2.5', '"tau": 1e-999', "11:93: expected a number"),
        ('"tau": 2.5', '"tau": false', "11:93: expected a number"),
        ("-0.2", '"1"', "11:61: expected a number"),
        ('"both": -0.2', '"boht": -0.2', "'boht' is no input or neuron; did you mean 'both'?"),
        ('"name": "one"', '"name": "a"', "11:14: the name 'a' is taken"),
        ('"threshold": 1, ', "", "10:5: the field 'threshold' is missing"),
        ('"a": 1,', '"a": 2,', "a product's weights and threshold must all be 1"),
        ('"held"', '"next q"', "a latch needs this name"),
        ("null", "2", "a latch starts at 0, 1 or null"),
        ('"β"]', '"β"', "not valid JSON"),
        ("null", "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals(old, new, message):
    assert message in refusal(SAVED.replace(old, new), "network")


@pytest.mark.parametrize("number", ["-0.20", "-2E-1", "-200e-3"])
def test_any_spelling_of_a_number_that_is_held(number):
    assert render(parse(SAVED.replace("-0.2", number), format="network")) == SAVED


def test_the_examples():
    tables = {"and": "0001", "xor_two_hidden": "0110", "xor_four_hidden": "0110"}
    for name, table in tables.items():
        assert columns(load(ROOT / f"examples/{name}.json")) == {"out": table}
    adder = load(ROOT / "examples/full_adder.logic")
    assert columns(adder) == {"sum": "01101001", "carry": "00010111"}
