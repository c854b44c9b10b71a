"""Monte Carlo trials: devices with random errors, each run on the same rows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from logic2neuron.core.arrays import Bits, Flags, Floats
from logic2neuron.core.circuit import Circuit
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.dynamics.rows import LEVEL_BAND, read_levels
from logic2neuron.export.spice.options import SIMULATORS, DeckOptions
from logic2neuron.verification.sweeps import wanted

DISTRIBUTIONS = ("uniform", "normal")
ENGINES = ("ode", *SIMULATORS)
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
    engine: str
    deck: DeckOptions  # with the activation and the gain
    seed: int

    @classmethod
    def of(cls, spec: Circuit, network: Network, rows: Bits, **settings: Any) -> Self:
        return cls(network, rows, *wanted(spec, rows), **settings)

    def __post_init__(self) -> None:
        for name, allowed in ("distribution", DISTRIBUTIONS), ("engine", ENGINES):
            if (value := getattr(self, name)) not in allowed:
                raise InputError(f"unknown {name} {value!r}; choose from {', '.join(allowed)}")
        if not self.spreads or not all(0 <= s < 1 for s in (*self.spreads, self.tau_spread or 0)):
            raise InputError("a spread must be from 0 to under 100%, written as 5% or 0.05")
        if self.samples < 0:
            raise InputError("the number of samples must not be negative")
        if self.deadline is not None and not self.deadline > 0:
            raise InputError("the deadline must be a positive number of tau")
        if self.deadline is not None and self.engine != "ode":
            raise InputError("a deadline needs the engine ode; a deck is read once it has settled")
        if self.deck.is_cmos and self.engine == "ode":
            raise InputError("only a simulator can judge transistors; add --engine ngspice or xyce")

    @property
    def chunks(self) -> int:
        return -(-self.samples // self._chunk_size)

    @property
    def _chunk_size(self) -> int:
        if self.engine != "ode":
            return 1
        visits = len(self.spreads) * len(self.rows) * (len(self.network.sources) + 1)
        return max(1, min(_MOST_DEVICES, _SYNAPSE_VISITS // visits))

    def describe(self) -> str:
        taus = "" if self.tau_spread is None else f" (tau by {100 * self.tau_spread:g}%)"
        how = f"{self.deck.activation} equations" if self.engine == "ode" else "deck"
        where = "" if self.engine == "ode" else f" ({self.deck.level}, in {self.engine})"
        late = "" if self.deadline is None else f" with a deadline of {self.deadline:g} tau"
        return (
            f"{self.distribution} errors in each weight, threshold and tau{taus} "
            f"of the {how}{where}{late}"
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

    def _rise_times(self, taus: Floats) -> Floats:
        """How long each device's slowest output may take from its last switch to a valid level."""
        neurons = self.network.output_signals - len(self.network.inputs)
        slowest = taus[:, neurons[neurons >= 0]].max(axis=1, initial=0)
        return np.asarray(-np.log(LEVEL_BAND) * slowest)

    def _at(self, spread: float, draws: Floats) -> tuple[Flags, Floats]:
        network, deck = self.network, self.deck
        nominal = network.weights, network.switch_points, network.taus
        scales = spread, spread, spread if self.tau_spread is None else self.tau_spread
        errors = np.hsplit(draws, np.cumsum([len(values) for values in nominal[:2]]))
        weights, points, taus = (
            values * np.maximum(1 + scale * error, _SMALLEST_FACTOR)
            for values, scale, error in zip(nominal, scales, errors, strict=True)
        )
        if self.engine == "ode":
            from logic2neuron.dynamics.integrators.numeric import run_varied

            ran = run_varied(network, self.rows, weights, points, taus, deck.activation, deck.gain)
            levels, times = ran.levels, ran.times.max(axis=1) + self._rise_times(taus)
        else:
            from logic2neuron.export.spice.runs import monte_carlo

            levels = monte_carlo(network, self.rows, weights, points, taus, deck, self.engine)
            times = np.full(len(draws), np.nan)
        right = ((read_levels(levels) == self.expected) | self.free).all(axis=(1, 2))
        return right if self.deadline is None else right & (times <= self.deadline), times
