from pathlib import Path

import numpy as np
import pytest
import sympy

import logic2neuron as l2n

A, B = sympy.symbols("a b")


@pytest.fixture(params=["formula", "str", "path", "sympy", "circuit", "network"])
def source(request, tmp_path):
    """Each kind of source, for a & ~b."""
    (path := tmp_path / "gate.logic").write_text("a & ~b")
    kinds = {"formula": "a & ~b", "str": str(path), "path": path, "sympy": A & ~B}
    return (kinds | {"circuit": l2n.parse("a & ~b"), "network": l2n.compile("a & ~b")})[
        request.param
    ]


def test_every_verb_takes_every_kind_of_source(source, tmp_path):
    assert l2n.compile(source).settle([[1, 0], [1, 1]]).tolist() == [[1], [0]]
    assert l2n.table(source).values.ravel().tolist() == [0, 0, 1, 0]
    assert l2n.verify(source, against="~(b | ~a)", engines="proof")
    assert "f(a - b - 0.5)" in l2n.equations(source).text
    assert l2n.simulate(source, {"a": 1, "b": 0})["out"][-1] > 0.99
    assert l2n.load(l2n.save(source, tmp_path / "net.json").path).thresholds.tolist() == [1]
    assert l2n.timing(source).last_switch == 0
    assert l2n.tolerance(source, samples=0).proved.error > 0.1
    assert l2n.verify(l2n.explain(source).logic, against=source, engines="proof")
    assert l2n.train(source, layers=[]).succeeded


@pytest.mark.parametrize(
    ("verb", "arguments", "keywords", "message"),
    [
        ("compile", ["a"], {"max_fanin": 2}, "no option 'max_fanin'; did you mean 'max_fan_in'"),
        ("compile", ["a"], {"activation": "sigmoid"}, "no option 'activation'"),
        ("compile", [], {}, "missing a required argument: 'source'"),
        ("compile", [None], {}, "source must be given"),
        ("compile", [3.5], {}, "float is not Boolean logic"),
        ("compile", ["a"], {"effort": "high"}, "effort must be a whole number, not 'high'"),
        ("compile", ["a"], {"style": "fast"}, "style must be 'threshold' or 'gates'"),
        ("compile", ["a"], {"threads": 0}, "at least 1"),
        ("compile", [A & B], {"textbook": True}, "--textbook is for reading text"),
        ("compile", [Path("nowhere.blif")], {}, "cannot read"),
        ("table", ["a"], {"rows": 0}, "from 1 up"),
        ("table", ["a"], {"level": "cmos"}, "--level is for a circuit simulator"),
        ("verify", ["a"], {"engines": [3]}, "engines must be text or a list"),
        ("verify", ["a"], {"tau": "10ns"}, "--tau is for a circuit simulator"),
        ("verify", ["a"], {"match": "position"}, "add --against"),
        ("verify", ["a"], {"timeout": -1}, "positive number"),
        ("verify", ["a"], {"engines": "ngspice", "dialect": "ltspice"}, "is for export"),
        ("simulate", ["a", 5], {}, "a stimulus is a file"),
        ("simulate", ["a"], {"set": {"a": 2}}, "0 or 1"),
        ("save", ["a", "x.blif"], {"level": "cmos"}, "--level means nothing for a .blif file"),
        ("tolerance", ["a"], {"engine": "ngspice", "deadline": 3}, "needs the engine ode"),
        ("table", ["a"], {"output": ""}, "name of the output is empty"),
        ("simulate", ["a"], {"until": float("nan")}, "until must be a number"),
        ("save", ["next q = ~q", "x.cir"], {"seed": -1}, "must not be negative"),
        ("train", [([[0], [1]], [0, 1])], {"textbook": True}, "no options for reading"),
        ("memorize", [5], {}, "a memory needs"),
        ("run_model", [5], {}, "a model is"),
    ],
)
def test_a_bad_argument_is_an_input_error(verb, arguments, keywords, message):
    with pytest.raises(l2n.InputError, match=message):
        getattr(l2n, verb)(*arguments, **keywords)


def test_numpy_values_serve_as_numbers_and_lists():
    study = l2n.tolerance("a & b", spreads=np.array([0.05, 0.1]), samples=np.int64(5))
    assert [point.passed for point in study.yields] == [5, 5]


def test_a_reading_option_goes_to_the_source_that_takes_it(tmp_path):
    (tmp_path / "gate.pla").write_text(".i 2\n.o 1\n.ilb A B\n.ob out\n10 1\n.e\n")
    assert l2n.verify("AB'", against=tmp_path / "gate.pla", textbook=True)
    assert l2n.verify(tmp_path / "gate.pla", against="AB'", textbook=True)
    with pytest.raises(l2n.InputError, match="--top does not apply"):
        l2n.verify("A & ~B", against=tmp_path / "gate.pla", top="main")


def test_a_deck_keeps_its_activation(program):
    program("ngspice")
    weak = {"activation": "sigmoid", "gain": 1}
    assert l2n.verify("a & b", engines="ngspice", **weak).status == "refuted"
    assert l2n.verify("a & b", engines="ngspice", deck=l2n.DeckOptions(**weak)).status == "refuted"


@pytest.mark.parametrize("level", ["behavioral", "cmos"])
def test_a_table_from_a_simulator(program, level):
    program("ngspice")
    assert l2n.table("a ^ b", engine="ngspice", level=level).values.ravel().tolist() == [0, 1, 1, 0]
