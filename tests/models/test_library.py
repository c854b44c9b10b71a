"""The library against published values, closed forms and ngspice."""

import subprocess

import numpy as np
import pytest
from pytest import approx

from logic2neuron.core.errors import UndecidedError
from logic2neuron.models.catalog import list_models, load_model, parse_model
from logic2neuron.models.running import export_model, run_model
from logic2neuron.models.spikes import spike_times

MODELS = [entry.name for entry in list_models() if entry.kind == "model"]


def spikes(current, until, **options):
    run = run_model("hodgkin-huxley", {"I": current}, until=until, show="V", **options)
    return spike_times(run.times, run["V"])


def final(name, values=(), **options):
    run = run_model(name, values, **options)
    return dict(zip(run.names, run.values[-1], strict=True))


def test_every_entry_is_described():
    assert len(MODELS) == 6
    for model in map(load_model, MODELS):
        assert model.description and model.tags and model.source


def test_hodgkin_huxley_returns_to_rest():
    assert final("hodgkin-huxley", {"I": 0, "V": -70}, until=300)["V"] == approx(-64.996, abs=2e-3)


@pytest.mark.parametrize(("current", "hertz"), [(7, 58.3), (10, 68.32), (20, 86.5), (50, 117.0)])
def test_firing_rates(current, hertz):
    assert 1000 / np.diff(spikes(current, 120))[-1] == approx(hertz, rel=0.002)


def test_thresholds_of_one_spike_and_of_lasting_firing():
    assert [len(spikes(2.24 * share, 50)) for share in (0.99, 1.01)] == [0, 1]
    assert [spikes(6.26 * share, 300)[-1] > 275 for share in (0.99, 1.01)] == [False, True]


@pytest.mark.parametrize("start", [-40, -55])
def test_removable_singularities(start):
    at, near = (final("hodgkin-huxley", {"V": start + off}, until=3) for off in (0, 1e-6))
    assert at == approx(near, rel=1e-3)


def test_plus_signs_run_away():
    text = load_model("hodgkin-huxley").text().replace(" - g", " + g")
    with pytest.raises(UndecidedError):
        run_model(parse_model(text), until=25)


def test_cable_reaches_the_closed_form():
    run = run_model("passive-cable", until=600, step=100)
    places = (np.arange(1000) + 0.5) / 1000
    assert run.values[-1] == approx(-65 + 400 / np.pi * np.cosh(1 - places) / np.sinh(1), abs=0.01)
    assert run.values[-1, [0, -1]] == approx([102.18, 43.34], rel=0.001)


def test_cable_charges_with_the_membrane_time_constant():
    run = run_model("passive-cable", {"N": 50}, until=100, step=10)
    rise = 400 / np.pi * (1 - np.exp(-run.times / 40))
    assert run.values.mean(axis=1) + 65 == approx(rise, rel=1e-4)


def test_dendrite_passes_its_current_on():
    ends = final("hodgkin-huxley-dendrite", {"I": 0.02, "dendrite.Rm": 1e9}, until=300)
    alone = final("hodgkin-huxley", {"I": 0.02 * 1e5 / 3000}, until=300)
    assert ends["soma.V"] == approx(alone["V"], abs=1e-3)
    assert ends["dendrite.V[4]"] > ends["dendrite.V[0]"] > ends["soma.V"]


@pytest.mark.parametrize(("alpha", "causes"), [(0, [1, 2]), (1, [0.875, 1.375])])
def test_predictive_coder_settles(alpha, causes):
    ends = final("predictive-coder", {"alpha": alpha})
    assert [ends["r[0]"], ends["r[1]"]] == approx(causes, rel=1e-4)


def test_the_predictive_coders_shorthand_diverges():
    shorthand = parse_model(
        "state U = [[1, 0], [0, 1], [1, 1]]\nstate V = [[1, 0, 1], [0, 1, 1]]\n"
        "state Od[3] = 0\nstate Oa[2] = 0\nOd <- U @ Oa - [1, 2, 3]\nOa <- V @ Od\n"
        "U <- 0.9 * U + 0.1 * outer(Od, Oa)\nV <- 0.9 * V + 0.1 * outer(Oa, Od)"
    )
    with pytest.raises(UndecidedError, match="runs away"):
        run_model(shorthand)


def test_predictive_coder_learns_what_its_weights_could_not_explain():
    def error(learning):
        values = {"I": [1, 2, -3], "learning": learning}
        ends = run_model("predictive-coder", values, until=100).values[-1]
        return np.linalg.norm([1, 2, -3] - ends[2:].reshape(3, 2) @ ends[:2])

    assert error(0) == approx(6 / np.sqrt(3), rel=1e-3)
    assert error(0.2) < 0.05


@pytest.mark.parametrize("notation", ["update", "difference", "differential"])
@pytest.mark.parametrize(("vigilance", "clusters"), [(0.4, [0, 1, 0, 1]), (0.7, [0, 1, 0, 2])])
def test_art_clusters(notation, vigilance, clusters):
    ends = run_model("art", {"vigilance": vigilance}, notation=notation, show="cluster").values[-1]
    assert ends.round(4).tolist() == clusters


def test_art_without_vigilance_separates_disjoint_patterns():
    values = {"vigilance": 0, "patterns": [[1, 1, 0, 0], [0, 0, 1, 1]] * 2, "K": 2}
    assert run_model("art", values, show="cluster").values[-1].tolist() == [0, 1, 0, 1]


def test_art_runs_for_as_many_patterns_as_it_is_given():
    clusters = run_model("art", {"patterns": np.eye(6)}, show="cluster").values[-1]
    assert clusters.tolist() == list(range(6))


def test_art_says_when_no_cluster_is_left():
    assert run_model("art", {"K": 2}, show="cluster").values[-1].tolist() == [0, 1, 0, -1]


@pytest.mark.parametrize("row", [[0, 0], [0, 1], [1, 0], [1, 1]])
def test_rate_network_computes_xor(row):
    assert final("rate-network", {"I": row})["O[0]"] == approx(row[0] ^ row[1], abs=0.001)


@pytest.mark.parametrize(
    ("name", "values", "options"),
    [
        ("hodgkin-huxley", {}, {"until": 50}),
        ("hodgkin-huxley", {"V": -40}, {"until": 10}),
        ("hodgkin-huxley-dendrite", {}, {"until": 30}),
        ("passive-cable", {"N": 100}, {}),
        ("predictive-coder", {"learning": 0.1, "alpha": 0.5}, {}),
        ("rate-network", {}, {}),
        ("art", {"K": 3}, {"notation": "differential"}),
    ],
)
def test_ngspice_agrees(program, name, values, options):
    program("ngspice")
    ours, theirs = (run_model(name, values, engine=e, **options) for e in ("scipy", "ngspice"))
    swing = np.maximum(np.ptp(ours.values, axis=0), 0.1)
    assert (np.abs(ours.values - theirs.values) / swing).max() < 0.02


@pytest.mark.parametrize("name", MODELS)
def test_exported_decks_run_as_they_are(program, tmp_path, name):
    values = {"passive-cable": {"N": 10}, "art": {"K": 2}}.get(name, {})
    export_model(name, tmp_path / "x.cir", values, until=2)
    starts = [line[0] for line in (tmp_path / "x.cir").read_text().splitlines()[1:]]
    assert starts.count("C") == len(run_model(name, values, until=1).names)
    command = [program("ngspice"), "-n", "-b", "x.cir"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "No. of Data Rows" in done.stdout
    assert "error" not in done.stderr.lower()
