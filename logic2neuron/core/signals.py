"""Signals over time. Inside the library, time is in units of the network's time constant."""

from dataclasses import dataclass

from logic2neuron.core.arrays import Bits, Floats


@dataclass(frozen=True, eq=False)
class Stimulus:
    """Inputs that hold `rows[k]` from `times[k]` on. Times start at 0 and rise strictly."""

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
