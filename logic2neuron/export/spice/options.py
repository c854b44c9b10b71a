"""What the user may ask of a SPICE deck. Light to import, so that `--help` can list it."""

from dataclasses import dataclass, replace
from math import inf
from typing import Literal, get_args

from logic2neuron.core.errors import InputError
from logic2neuron.core.options import ACTIVATIONS, CompileOptions
from logic2neuron.runtime.files import PathLike

type Dialect = Literal["ngspice", "xyce", "ltspice"]
type Level = Literal["behavioral", "cmos"]
type Simulator = Literal["ngspice", "xyce"]

DIALECTS, LEVELS, SIMULATORS = (get_args(x.__value__) for x in (Dialect, Level, Simulator))

# A transistor neuron whose summing node sees D unit conductances has a margin of VDD / (2 D).
CMOS_CONDUCTANCE_LIMIT = 15
CMOS_WEIGHT_LIMIT = (CMOS_CONDUCTANCE_LIMIT + 1) // 2  # keeps D within that for any threshold

_DEFAULT_SWING = {"behavioral": 1.0, "cmos": 3.3}
_LOWEST_SUPPLY, _HIGHEST_SUPPLY = 1.8, 5.0  # outside this the built-in inverters lose their gain


@dataclass(frozen=True)
class DeckOptions:
    """The options of a SPICE deck, gathered in one object that a verb takes as `deck`.

    The fields mean what the verbs' keywords do. `tau` is in seconds, and `timeout` stands for
    `deck_timeout`.
    """

    dialect: str = "ngspice"
    level: str = "behavioral"
    vdd: float | None = None  # volts; by default 1 for behavioural decks and 3.3 for CMOS
    tau: float = 1e-6  # seconds
    models: PathLike | None = None  # a file with one NMOS and one PMOS `.model`
    comparator: PathLike | None = None  # a file with a `.subckt` of pins in, out, outb, vdd
    activation: str = "step"
    gain: float | None = None
    timeout: float = 300.0  # seconds that a simulator may spend on one deck

    def __post_init__(self) -> None:
        for name, allowed in ("dialect", DIALECTS), ("level", LEVELS), ("activation", ACTIVATIONS):
            if (value := getattr(self, name)) not in allowed:
                raise InputError(f"unknown {name} {value!r}; choose from {', '.join(allowed)}")
        if not 0.01 <= self.swing <= 1000:
            raise InputError(f"vdd must be from 0.01 to 1000 volts, not {self.swing:g}")
        if not 1e-12 <= self.tau <= 1e6:
            raise InputError(f"a deck's tau must be from 1 ps to 1e6 s, not {self.tau:g} s")
        if not 0 < self.timeout < inf:
            raise InputError("the simulator's time-out must be a positive number of seconds")
        if self.gain is not None and self.activation == "step":
            raise InputError("a step has no gain; add --activation sigmoid")
        if self.is_cmos:
            self._check_cmos()
        elif self.models or self.comparator:
            raise InputError("models and a comparator belong to transistors; add --level cmos")

    @property
    def is_cmos(self) -> bool:
        return self.level == "cmos"

    @property
    def swing(self) -> float:
        """The voltage of a logical 1."""
        return _DEFAULT_SWING[self.level] if self.vdd is None else float(self.vdd)

    def tighten(self, options: CompileOptions) -> CompileOptions:
        """`options`, narrowed so that synthesis makes only neurons that this level can bear."""
        if not self.is_cmos:
            return options
        return replace(options, max_weight_sum=min(options.max_weight_sum, CMOS_WEIGHT_LIMIT))

    def _check_cmos(self) -> None:
        if self.activation != "step":
            raise InputError(
                "a transistor neuron's comparator sets its own gain; "
                "use --level behavioral for a sigmoid"
            )
        if not (self.models or _LOWEST_SUPPLY <= self.swing <= _HIGHEST_SUPPLY):
            raise InputError(
                f"the built-in transistors need {_LOWEST_SUPPLY:g} to {_HIGHEST_SUPPLY:g} V; "
                "give your own with --models"
            )
