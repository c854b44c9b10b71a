"""Programs that follow the docs of release 0.1.0 keep working."""

from pathlib import Path
from pkgutil import resolve_name

import pytest

import logic2neuron
from logic2neuron.analysis.explain import explain
from logic2neuron.analysis.timing import timing
from logic2neuron.dynamics.recurrent import run
from logic2neuron.export.waveforms import save_waveforms
from logic2neuron.learning.memory import memorize
from logic2neuron.learning.training import train
from logic2neuron.models.running import run_model

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    "name",
    [
        *("dynamics.bounds:certify", "dynamics.settling:run_rows", "dynamics.stimuli:walk"),
        *("dynamics.simulation:Simulation", "dynamics.symbolic:odes", "readers.stimulus:load"),
        *("dynamics.symbolic:closed_forms", "export.spice.options:DeckOptions"),
        *("export.spice.runs:settle_rows", "export.spice.runs:waveforms"),
        *("export.spice.runs:measure", "export.spice.runs:monte_carlo"),
        *("export.spice.simulator:run", "models.running:export_model"),
        *("models.catalog:list_models", "models.catalog:load_model", "models.catalog:parse_model"),
    ],
)
def test_a_documented_name_is_at_home_in_its_module(name):
    assert resolve_name(f"logic2neuron.{name}").__module__ == f"logic2neuron.{name.split(':')[0]}"


def test_the_examples_that_import_from_modules(tmp_path):
    (motif,) = explain("s = a ^ b ^ c; d = maj(a, b, c)").motifs
    assert (motif.name, motif.inputs, motif.outputs) == ("full adder", ("a", "b", "c"), ("s", "d"))
    assert timing("a & b").last_switch == 0
    training = train(([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]), hold_out=0)
    assert training.network.settle([[0, 1], [1, 1]]).tolist() == [[1], [0]]
    assert memorize([[1, 1, 1, 0, 0, 0]]).recall([1, 0, 1, 0, 0, 0]).is_stored
    assert run_model("hodgkin-huxley", {"I": 10}, until=5)["V"].max() > 30
    assert round(run(logic2neuron.load(EXAMPLES / "ring.json")).period, 9) == 2.88727095
    waves = logic2neuron.simulate(logic2neuron.compile("y = a ^ b"), {"a": 1, "b": 0})
    save_waveforms(waves, tmp_path / "xor.csv", tau=10e-9)
    assert len((tmp_path / "xor.csv").read_text().splitlines()) == 1 + len(waves.times)
