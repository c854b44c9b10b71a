"""How finely waveforms are followed."""

import numpy as np

from logic2neuron.core.arrays import Array
from logic2neuron.core.errors import InputError

_FINEST_ACCURACY = 1e-6
_WIDEST_TAU_RATIO = 100  # faster neurons stay stable, and follow their f within a step


def check_accuracy(accuracy: float) -> None:
    if not _FINEST_ACCURACY <= accuracy < 1:
        raise InputError(f"the accuracy must be from {_FINEST_ACCURACY:g} to under 1")


def time_scale(taus: Array[np.floating]) -> float:
    """The shortest time constant that steps and samples must resolve."""
    return float(max(taus.min(), taus.max() / _WIDEST_TAU_RATIO)) if len(taus) else 1.0
