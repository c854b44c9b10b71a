from math import log
from xml.etree import ElementTree

import numpy as np
from vcd.reader import TokenKind, tokenize

from logic2neuron.core.signals import Stimulus, Waveforms
from logic2neuron.export.plots import thinned
from logic2neuron.export.waveforms import save_waveforms
from tests.dynamics.networks import chain, simulate

ODD = Waveforms(("=1+1", "a $end", "a__end", r"$\bad$ <b>"), np.arange(2.0), np.eye(2, 4))


def tokens(path):
    with open(path, "rb") as stream:
        return list(tokenize(stream))


def test_vcd_bits_change_when_levels_pass_one_half(tmp_path):
    stimulus = Stimulus(np.array([0.0, 100.0]), np.array([[0], [1]], np.uint8), 110)
    waves = simulate(chain(2), stimulus, signals=["a", "out"])
    save_waveforms(waves, tmp_path / "w.vcd", tau=1e-6)
    names, rises, now = {}, {}, 0
    for token in tokens(tmp_path / "w.vcd"):
        if token.kind is TokenKind.TIMESCALE:
            assert str(token.timescale) == "1 ns"
        elif token.kind is TokenKind.VAR:
            names[token.var.id_code] = token.var.reference
        elif token.kind is TokenKind.CHANGE_TIME:
            now = token.time_change
        elif token.kind is TokenKind.CHANGE_SCALAR and token.scalar_change.value == "1":
            rises[names[token.scalar_change.id_code]] = now
    assert rises["a"] == 100_000
    assert abs(rises["out"] - 1000 * (100 + log(4))) <= 1
    assert now == 110_000


def test_names_stay_text_in_every_format(tmp_path):
    for suffix in "csv", "vcd", "svg":
        save_waveforms(ODD, tmp_path / f"w.{suffix}")
    assert (tmp_path / "w.csv").read_text().startswith("time_tau,'=1+1,a $end,")
    declared = [t.var.reference for t in tokens(tmp_path / "w.vcd") if t.kind is TokenKind.VAR]
    assert len(declared) == 2 * len(set(declared)) == 8
    assert ElementTree.parse(tmp_path / "w.svg").getroot().tag.endswith("svg")


def test_thinning_keeps_a_glitch_of_one_sample():
    times, values = np.arange(1e6), np.zeros((1_000_000, 1))
    values[123_457] = 0.8
    parts = zip(np.split(times, 250), np.split(values, 250), strict=True)
    thin = thinned(Waveforms(("x",), *part) for part in parts)
    assert len(thin.times) <= 45_000
    assert thin["x"].max() == 0.8
    assert abs(thin.times[thin["x"].argmax()] - 123_457) < 500
