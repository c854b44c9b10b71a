"""What every back end can do, and the plain values that pass to and from it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol, Self

from logic2neuron.core.arrays import Bits, Floats
from logic2neuron.core.network import Network
from logic2neuron.core.options import CompileOptions
from logic2neuron.core.signals import Stimulus, Waveforms
from logic2neuron.dynamics.clocking import Clock
from logic2neuron.export.spice.body import Values

if TYPE_CHECKING:
    from logic2neuron.models.spikes import SpikingRun


class Reach(NamedTuple):
    """How much can be run without being asked, and how it is shared out."""

    inputs: int  # every row is run for up to so many
    sample: int  # rows, for more inputs
    chunk_size: int
    threaded: bool = False  # whether chunks gain from running side by side
    devices: int = 20  # in a Monte Carlo run
    quick: int = 0  # a table of so many rows is run whole even where a sample would do


class Pace(NamedTuple):
    hold: float  # how long a row of inputs must last
    clock: Clock | None = None
    tau: float | None = None  # the unit of time in seconds, where the back end fixes it


class Varied(NamedTuple):
    levels: Floats  # devices x rows x outputs
    times: Floats  # when each device has settled, or NaN where that is not known


@dataclass(frozen=True, eq=False)
class Trace:
    """Signals over time, which may be worked out only as they are asked for."""

    names: tuple[str, ...]
    inputs: tuple[str, ...]
    pieces: Iterable[Waveforms]  # of bounded size; it can be iterated again
    whole: Callable[[], Waveforms]
    remark: Callable[[float | None], str | None] = lambda _: None  # given tau in seconds
    spiking: SpikingRun | None = None

    @classmethod
    def of(cls, found: Waveforms, spiking: SpikingRun | None = None) -> Self:
        return cls(found.names, (), [found], lambda: found, spiking=spiking)


class Backend(Protocol):
    """Levels are shares of the swing from false to true. A back end can be sent to a cluster."""

    @property
    def takes(self) -> frozenset[str]:
        """The user's options that mean something to it."""

    @property
    def is_ideal(self) -> bool:
        """Whether it follows the network's equations, so that bounds on those hold for it."""

    def __str__(self) -> str:
        """What is run, such as "step equations"."""

    def tighten(self, options: CompileOptions) -> CompileOptions:
        """`options`, narrowed to the neurons that it can bear."""

    def built(self, network: Network) -> Network:
        """The network that it really holds. Raises InputError if it cannot hold this one."""

    def notes(self, network: Network) -> tuple[str, ...]:
        """What a reader must know to understand its results."""

    def reach(self, network: Network) -> Reach: ...

    def settle(self, network: Network, rows: Bits) -> Floats:
        """Rows x outputs: where each output comes to rest."""

    def vary(self, network: Network, rows: Bits, devices: Values) -> Varied:
        """Settle the rows on several devices. Each array of `devices` has a row for each."""

    def cycles(self, machine: Network, rows: Bits) -> Floats:
        """Cycles x the outputs of `close(machine, show_state=True)`, as the clock is to rise."""

    def pace(self, network: Network) -> Pace: ...

    def run(
        self, network: Network, stimulus: Stimulus, signals: Sequence[str] | None, pace: Pace
    ) -> Trace:
        """The named `signals`, by default all. A machine's stimulus leaves out the clock."""
