"""Each command and its function take the same options, and give the same result."""

import inspect
import io
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

import logic2neuron
from logic2neuron.cli.app import main
from logic2neuron.cli.commands import COMMANDS

EXAMPLES = Path(__file__).parents[2] / "examples"
ADDER = "examples/full_adder.logic"
# For each command: what is typed, and the same in Python.
CALLS = {
    "compile": ("'a ^ b' --max-fan-in 2", ["a ^ b"], {"max_fan_in": 2}),
    "verify": (
        f"{ADDER} --engine proof --engine exact --tolerance 5%",
        [Path(ADDER)],
        {"engines": ["proof", "exact"], "tolerance": 0.05},
    ),
    "table": ('"AB\'" --textbook --format markdown', ["AB'", "markdown"], {"textbook": True}),
    "equations": ("'a & b' --row a=1,b=0", ["a & b"], {"row": {"a": 1, "b": 0}}),
    "simulate": (
        "'y = a ^ b' --set a=1,b=0 --tau 10ns --until 20ns --show y",
        ["y = a ^ b"],
        {"set": {"a": 1, "b": 0}, "tau": 1e-8, "until": 2, "show": ["y"]},
    ),
    "export": (
        f"{ADDER} --level cmos --no-measure -o out.cir",
        [ADDER, "out.cir"],
        {"level": "cmos", "measure": False},
    ),
    "timing": (f"{ADDER} --tau 10ns", [ADDER], {"tau": 1e-8}),
    "tolerance": (
        "'a & b' --spread 10%,30% --samples 40",
        ["a & b"],
        {"spreads": [0.1, 0.3], "samples": 40},
    ),
    "attractors": ("examples/ring.json --limit 1", ["examples/ring.json"], {"limit": 1}),
    "explain": (f"{ADDER} -o out.logic", [ADDER], {"output": "out.logic"}),
    "train": ("'a ^ b' --layers 4 --seed 1", ["a ^ b"], {"layers": [4], "seed": 1}),
    "memorize": ("examples/letters.txt --damage 10%", ["examples/letters.txt"], {"damage": 0.1}),
    "models list": ("spiking neuron", ["spiking neuron"], {}),
    "models show": ("hodgkin-huxley --set I=7", ["hodgkin-huxley", {"I": 7}], {}),
    "models run": (
        "hodgkin-huxley --until 2 --show V",
        ["hodgkin-huxley"],
        {"until": 2, "show": "V"},
    ),
    "models export": ("hodgkin-huxley -o out.cir", ["hodgkin-huxley", "out.cir"], {}),
}


@pytest.fixture(autouse=True)
def among_the_examples(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def written():
    """The contents of the files that a call has made, which are then removed."""
    found = {path.name: path.read_bytes() for path in Path().glob("out.*")}
    for name in found:
        Path(name).unlink()
    return found


@pytest.mark.parametrize("name", COMMANDS)
def test_the_options_are_the_same(name):
    command = main
    for word in name.split():
        command = command.get_command(None, word)
    keywords = set(inspect.signature(getattr(logic2neuron, COMMANDS[name].verb)).parameters)
    assert {each.name for each in command.params} - {"as_json"} == keywords - {"progress", "deck"}
    assert all(len(option.help) > 10 and option.help[0].isupper() for option in command.params[1:])


@pytest.mark.parametrize("name", COMMANDS)
def test_the_results_are_the_same(cli, name):
    typed, arguments, keywords = CALLS[name]
    ran, files = cli(*name.split(), *shlex.split(typed)), written()
    result, printed = (
        getattr(logic2neuron, COMMANDS[name].verb)(*arguments, **keywords),
        io.StringIO(),
    )
    if hasattr(result, "write"):
        result.write(printed, saved=bool(files))
    elif not isinstance(result, Path):
        print(result, file=printed)
    assert (ran.exit_code, ran.stdout, files) == (0, printed.getvalue(), written())
    assert ran.stdout or files
    if COMMANDS[name].has_json:
        as_json = cli(*name.split(), *shlex.split(typed), "--json").stdout
        texts = as_json, json.dumps(result.as_dict(), indent=2) + "\n"
        assert len({re.sub(r'"seconds": .*', "", text) for text in texts}) == 1
    if not isinstance(result, Path):
        assert str(result) and (result._repr_html_() or result._repr_latex_())


@pytest.mark.parametrize("name", COMMANDS)
def test_the_help_ends_with_examples_that_run(cli, program, name):
    examples = cli(*name.split(), "--help").stdout.split("Examples:\n")[1].splitlines()
    assert 2 <= len(examples) <= 3
    for example in examples:
        if "ngspice" in example:
            program("ngspice")
        result = cli(*shlex.split(example)[1:])
        assert result.exit_code == 0, result.output
