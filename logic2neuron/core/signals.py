"""Signals over time. Inside the library, time is in units of the network's time constant."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from logic2neuron.core.arrays import Bits, Floats


@dataclass(frozen=True, eq=False)
class Stimulus:
    """Inputs over time, as `Stimulus(times, rows, until)`. Times are in units of tau.

    The inputs hold `rows[k]` from `times[k]` on, and the run ends at `until`. The times start at 0
    and rise strictly.
    """

    times: Floats
    rows: Bits  # one column for each input of the network, in its order
    until: float


@dataclass(frozen=True, eq=False)
class Waveforms:
    """Samples of named signals: `values[k, i]` is signal `names[i]` at `times[k]`."""

    names: tuple[str, ...]
    times: Floats
    values: Floats

    def __getitem__(self, name: str) -> Floats:
        return self.values[:, self.names.index(name)]


def joined(pieces: Sequence[Waveforms]) -> Waveforms:
    """Consecutive pieces of the same signals as one."""
    times = np.concatenate([piece.times for piece in pieces])
    return Waveforms(pieces[0].names, times, np.concatenate([piece.values for piece in pieces]))


def beside(piece: Waveforms, other: Waveforms, label: str) -> Waveforms:
    """`piece`, followed by the signals of `other` at the same times, marked with `label`."""
    added = [np.interp(piece.times, other.times, column) for column in other.values.T]
    names = (*piece.names, *(f"{name} ({label})" for name in other.names))
    return Waveforms(names, piece.times, np.column_stack([piece.values, *added]))
