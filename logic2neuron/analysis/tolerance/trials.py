"""Monte Carlo trials: devices with random errors, each run on the same rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logic2neuron.backends.protocol import Backend
from logic2neuron.core.arrays import Bits, Flags, Floats
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.dynamics.rows import read_levels
from logic2neuron.export.spice.body import Values

_SMALLEST_FACTOR = 0.01  # a normal error's tail must not change a sign or stop a clock
_SYNAPSE_VISITS = 1 << 20  # in one chunk
_MOST_DEVICES = 16  # in one chunk


@dataclass(frozen=True, eq=False)
class Trials:
    """Device d has the same draws at every spread, scaled, so that the yields are comparable."""

    network: Network
    rows: Bits
    expected: Bits
    free: Flags
    spreads: tuple[float, ...]
    samples: int
    distribution: str
    tau_spread: float | None  # None to follow the spread
    deadline: float | None
    backend: Backend
    seed: int

    def __post_init__(self) -> None:
        if not self.spreads or not all(0 <= s < 1 for s in (*self.spreads, self.tau_spread or 0)):
            raise InputError("a spread must be from 0 to under 100%, written as 5% or 0.05")
        if self.samples < 0:
            raise InputError("the number of samples must not be negative")
        if self.deadline is not None and not self.deadline > 0:
            raise InputError("the deadline must be a positive number of tau")

    @property
    def chunks(self) -> int:
        return -(-self.samples // self._chunk_size)

    @cached_property
    def _chunk_size(self) -> int:
        if not self.backend.reach(self.network).threaded:
            return 1
        visits = len(self.spreads) * len(self.rows) * (len(self.network.sources) + 1)
        return max(1, min(_MOST_DEVICES, _SYNAPSE_VISITS // visits))

    def describe(self) -> str:
        taus = "" if self.tau_spread is None else f" (tau by {100 * self.tau_spread:g}%)"
        varied = f", threshold and tau{taus}" if "tau_spread" in self.backend.takes else ""
        late = "" if self.deadline is None else f" with a deadline of {self.deadline:g} tau"
        return (
            f"{self.distribution} errors in each weight{varied or ' and threshold'} "
            f"of the {self.backend}{late}"
        )

    def run(self, chunk: int) -> tuple[Flags, Floats]:
        """Spreads x devices: whether each is right, and when it has settled, or NaN."""
        start = chunk * self._chunk_size
        devices = range(start, min(start + self._chunk_size, self.samples))
        draws = np.array([self._draw(device) for device in devices])
        right, times = zip(*(self._at(spread, draws) for spread in self.spreads), strict=True)
        return np.array(right), np.array(times)

    def _draw(self, device: int) -> Floats:
        generator = np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=[device]))
        count = len(self.network.weights) + 2 * len(self.network.names)
        if self.distribution == "normal":
            return generator.standard_normal(count)
        return generator.uniform(-1, 1, count)

    def _at(self, spread: float, draws: Floats) -> tuple[Flags, Floats]:
        nominal = Values.nominal(self.network)
        scales = spread, spread, spread if self.tau_spread is None else self.tau_spread
        errors = np.hsplit(draws, np.cumsum([len(values) for values in nominal[:2]]))
        devices = Values._make(
            values * np.maximum(1 + scale * error, _SMALLEST_FACTOR)
            for values, scale, error in zip(nominal, scales, errors, strict=True)
        )
        levels, times = self.backend.vary(self.network, self.rows, devices)
        right = ((read_levels(levels) == self.expected) | self.free).all(axis=(1, 2))
        return right if self.deadline is None else right & (times <= self.deadline), times
