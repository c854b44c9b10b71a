import pytest

from logic2neuron.models.motifs import entries

LEAK = "description: My own \x1b[2Jleak\ntags: homemade\nstate x = 1\ndx/dt = -x\n"


def names(result):
    return [line.split("  ")[0] for line in result.stdout.splitlines()]


def test_models_and_motifs_share_the_listing_and_search(cli):
    motif = entries()[0]
    assert {"hodgkin-huxley", motif.name} <= set(names(cli("models", "list")))
    assert motif.name in names(cli("models", "list", motif.name))
    assert names(cli("models", "list", "SPIKING", "dendrite")) == ["hodgkin-huxley-dendrite"]
    assert cli("models", "show", motif.name).stdout == motif.text
    assert "that motif is logic" in cli("models", "run", motif.name).stderr


def test_own_folder(cli, tmp_path, monkeypatch):
    (tmp_path / "leak.model").write_text(LEAK)
    (tmp_path / "broken.model").write_text("state = = 1")
    listed = cli("models", "list", "homemade", "--folder", tmp_path)
    assert names(listed) == ["leak"]
    assert "broken.model:1" in listed.stderr
    monkeypatch.setenv("LOGIC2NEURON_MODELS", str(tmp_path))
    assert "\x1b" not in listed.stdout + cli("models", "show", "leak").stdout
    last = cli("models", "run", "leak", "--until", 1).stdout.splitlines()[-1]
    assert list(map(float, last.split(","))) == pytest.approx([1, 0.36788], rel=1e-4)


def test_run_writes_csv_and_plots(cli, tmp_path):
    table, plot = tmp_path / "out.csv", tmp_path / "out.svg"
    cli("models", "run", "hodgkin-huxley", "--set", "I=10", "--until", 5, "-o", table, "-o", plot)
    header, *rows = table.read_text().splitlines()
    assert header == "t,V,m,h,n"
    assert max(float(row.split(",")[1]) for row in rows) == pytest.approx(40.3, abs=0.5)
    assert "t (ms)" in plot.read_text()


def test_a_converted_model_is_a_model(cli, tmp_path):
    shown = cli(
        "models", "show", "predictive-coder", "--notation", "difference", "--set", "alpha=1"
    )
    assert "r[t+1] = r[t] + 0.02 * " in shown.stdout
    (tmp_path / "ticks.model").write_text(shown.stdout)
    ran = cli("models", "run", tmp_path / "ticks.model", "--show", "r")
    assert ran.stdout.splitlines()[-1] == "20,0.875,1.375"


def test_settings_and_times_as_people_type_them(cli):
    plain = cli("models", "run", "hodgkin-huxley", "--set", "I=5", "--set", "C=2", "--until", 2)
    typed = cli("models", "run", "Hodgkin-Huxley", "--set", "I = 5, C=2", "--until", "0.002 s")
    assert typed.stdout == plain.stdout != ""


def test_export(cli, tmp_path):
    cli("models", "export", "hodgkin-huxley", "-o", tmp_path / "x.cir", "--dialect", "xyce")
    assert "\nCx0_v x0_v 0 0.001\n.ic V(x0_v)=-64.9964\n" in (tmp_path / "x.cir").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "nothing"], "there is no model called 'nothing'"),
        (["run", "gone.model"], "cannot read"),
        (["run", "art", "--set", "vigilance"], "a setting reads NAME=VALUE"),
        (["run", "art", "--set", "vigilence=1"], "did you mean 'vigilance'"),
        (["run", "art", "--until", "nan"], "must be a positive number"),
        (["run", "art", "--until", "1e15"], "too many to hold"),
        (["run", "art", "--show", "Q"], "is not a state"),
        (["run", "art", "-o", "x.txt"], "must end in .csv"),
        (["run", "art", "--engine", "ngspice"], "a circuit has no ticks"),
        (["export", "art", "-o", "x.v"], "written as a SPICE deck"),
        (["list", "--folder", "no/such/folder"], "no such folder"),
    ],
)
def test_bad_usage(cli, arguments, message):
    result = cli("models", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
