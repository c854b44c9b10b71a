"""From a verb's options to the back ends that are to realise its network."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from logic2neuron.api import values
from logic2neuron.api.options import Realising
from logic2neuron.backends.protocol import Backend
from logic2neuron.core.errors import InputError
from logic2neuron.core.options import flag
from logic2neuron.export.spice.options import DeckOptions
from logic2neuron.runtime.files import refuse_output

if TYPE_CHECKING:
    from logic2neuron.backends.spiking import Spiking
    from logic2neuron.models.calibration import Calibration
    from logic2neuron.models.spikes import SpikingRun

# For each option that only some back ends take, how to get one of those.
_NEEDS = {
    **dict.fromkeys(
        ["dialect", "level", "vdd", "tau", "models", "comparator", "deck_timeout"],
        "is for a circuit simulator; add --engine ngspice or xyce",
    ),
    **dict.fromkeys(
        ["activation", "gain", "step", "dt", "accuracy", "mode", "deadline", "tau_spread"],
        "needs the engine ode",
    ),
    **dict.fromkeys(["cycles", "scheduler", "report"], "needs another engine"),
    "raster": "is for spikes; add --neuron hodgkin-huxley",
}
_FIELDS = {"deck_timeout" if name == "timeout" else name: name for name in vars(DeckOptions())}


class Setup:
    """The deck and the neuron model that the options describe."""

    def __init__(self, options: Realising, **more: object) -> None:
        """`more` holds those of the verb's own options that only some back ends take."""
        whole, usual = vars(options.get("deck") or DeckOptions()), vars(DeckOptions())
        self.given: dict[str, Any] = {
            **{name: whole[x] for name, x in _FIELDS.items() if whole[x] != usual[x]},
            **options,
            **{name: value for name, value in more.items() if value is not None},
        }
        self.tau = values.seconds(self.given.get("tau"))
        self.neuron = options.get("neuron")
        for name in self.given.keys() & {"models", "comparator"}:
            refuse_output(self.given[name])
        self.activation: str = self.given.get("activation", DeckOptions.activation)
        self.gain: float | None = self.given.get("gain")
        self.watch: Callable[[SpikingRun], None] | None = None

    @cached_property
    def deck(self) -> DeckOptions:
        given: dict[str, Any] = {**self.given, "tau": self.tau or DeckOptions.tau}
        return DeckOptions(**{x: given[name] for name, x in _FIELDS.items() if name in given})

    @property
    def deck_keywords(self) -> set[str]:
        return self.given.keys() & _FIELDS

    @cached_property
    def calibration(self) -> Calibration:
        from logic2neuron.models.calibration import calibrate

        assert self.neuron is not None
        return calibrate(self.neuron)

    def backends(
        self, engines: Iterable[str], free: Iterable[str] = (), **sampling: Any
    ) -> Mapping[str, Backend]:
        """One for each engine. An option that is not `free` and that none takes is refused."""
        found = {engine: self._backend(engine, sampling) for engine in engines}
        self.refuse_others(free, *(backend.takes for backend in found.values()))
        if (dialect := self.given.get("dialect")) and dialect not in found:
            raise InputError(f"--dialect {dialect} is for export; the engine chooses its own")
        return found

    def refuse_others(self, *taken: Iterable[str]) -> None:
        for name in sorted((self.given.keys() & _NEEDS).difference(*taken)):
            reason = "does not apply with --neuron; leave it out" if self.neuron else _NEEDS[name]
            raise InputError(f"{flag(name)} {reason}")

    def spiking(self, engine: str) -> Spiking:
        from logic2neuron.backends.spiking import Spiking
        from logic2neuron.models.population import Simulator

        timeout = self.given.get("deck_timeout", DeckOptions.timeout)
        simulator = Simulator(engine.replace("ode", "scipy"), DeckOptions(timeout=timeout).timeout)
        return Spiking(self.calibration, simulator, self.watch)

    def _backend(self, engine: str, sampling: Mapping[str, Any]) -> Backend:
        if self.neuron is not None:
            return self.spiking(engine)
        if engine == "ode":
            from logic2neuron.backends.ode import Ode

            return Ode(self.activation, self.gain, **sampling)
        from logic2neuron.backends.spice import Spice

        return Spice(replace(self.deck, dialect=engine))
