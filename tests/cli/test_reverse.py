"""The explain, train and memorize commands."""

import shutil
from pathlib import Path

import pytest

from logic2neuron import load

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_train_then_explain_then_verify(cli, tmp_path):
    net, back, plot = (tmp_path / name for name in ("net.json", "back.logic", "loss.svg"))
    trained = cli("train", "a ^ b", "-o", net, "--plot", plot)
    assert trained.exit_code == 0 and "proved equal" in trained.stdout and plot.exists()
    assert cli("explain", net, "-o", back).exit_code == 0
    assert back.read_text().endswith("out = a ^ b\n")
    assert cli("verify", net, "--against", back).exit_code == 0
    assert cli("export", net, "-o", tmp_path / "net.cir").exit_code == 0


def test_failed_training_saves_nothing(cli, tmp_path):
    result = cli("train", "a ^ b", "--layers", "0", "--steps", 100, "-o", tmp_path / "net.json")
    assert result.exit_code == 1 and "FAILED" in result.stdout
    assert not list(tmp_path.iterdir())


def test_the_diagram_outlines_motifs(cli, tmp_path, program):
    program("dot")
    source = "s0 = a ^ b; s1 = c ^ d ^ a & b; s2 = maj(c, d, a & b)"
    assert cli("explain", source, "--effort", 0, "--diagram", tmp_path / "n.svg").exit_code == 0
    drawn = (tmp_path / "n.svg").read_text()
    assert all(f">{label}<" in drawn for label in ("ripple adder, 2 bits", "full adder"))


def test_memorize_shows_before_and_after(cli, tmp_path):
    arguments = EXAMPLES / "letters.txt", "--cue", "L", "--damage", "15%"
    result = cli("memorize", *arguments, "-o", tmp_path / "net.json")
    assert result.exit_code == 0 and "ended on  the stored pattern L" in result.stdout
    assert "before     after" in result.stdout and load(tmp_path / "net.json").initial.any()
    result = cli("memorize", EXAMPLES / "letters.txt", "--damage", "100%")
    assert result.exit_code == 1 and "the negative of T" in result.stdout


def test_a_cue_as_bits_or_as_a_file(cli, tmp_path):
    (tmp_path / "p.txt").write_text("11110000\n")
    (tmp_path / "cue.txt").write_text("1111\n0001\n")
    for cue in "11110001", tmp_path / "cue.txt":
        assert "after     ####....\n" in cli("memorize", tmp_path / "p.txt", "--cue", cue).stdout
    assert cli("memorize", tmp_path / "p.txt", "--cue", "111").exit_code == 2


@pytest.mark.parametrize("command", ["explain", "train", "memorize"])
def test_the_source_is_never_overwritten(cli, command, tmp_path):
    path = shutil.copy(EXAMPLES / "and.json", tmp_path)
    result = cli(command, path, "-o", path)
    assert result.exit_code == 2 and "also an input" in result.stderr
