"""Putting waveforms together, one after another or side by side."""

from collections.abc import Sequence

import numpy as np

from logic2neuron.core.signals import Waveforms


def joined(pieces: Sequence[Waveforms]) -> Waveforms:
    """Consecutive pieces of the same signals as one."""
    times = np.concatenate([piece.times for piece in pieces])
    return Waveforms(pieces[0].names, times, np.concatenate([piece.values for piece in pieces]))


def beside(piece: Waveforms, other: Waveforms, label: str) -> Waveforms:
    """`piece`, followed by the signals of `other` at the same times, marked with `label`."""
    added = [np.interp(piece.times, other.times, column) for column in other.values.T]
    names = (*piece.names, *(f"{name} ({label})" for name in other.names))
    return Waveforms(names, piece.times, np.column_stack([piece.values, *added]))
