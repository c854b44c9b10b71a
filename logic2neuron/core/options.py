"""What the user may ask of the compiler. Light to import, so that `--help` can list it."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from math import ceil
from typing import Literal, get_args

from logic2neuron.core.errors import InputError

type Style = Literal["threshold", "gates", "literal", "two-level"]
type Aim = Literal["neurons", "depth"]
type Activation = Literal["step", "sigmoid"]
type Mode = Literal["ode", "clocked", "asynchronous"]
type RowCount = int | Literal["all"] | None

STYLES, AIMS, ACTIVATIONS, MODES = (get_args(x.__value__) for x in (Style, Aim, Activation, Mode))
DEFAULT_ACCURACY = 1e-4  # of numeric integration, as a share of the swing
MODEL_ACCURACY = 1e-6  # SciPy's relative tolerance for a model's equations
MOST_EFFORT = 9
_FLAGS = {"engines": "--engine", "spreads": "--spread", "folders": "--folder", "values": "--set"}


def flag(keyword: str) -> str:
    """How a verb's keyword is typed on the command line."""
    return _FLAGS.get(keyword) or f"--{keyword.strip('_').replace('_', '-')}"


@dataclass(frozen=True)
class CompileOptions:
    style: str = "threshold"
    max_fan_in: int | None = None
    max_weight_sum: int = 32
    optimize: str = "neurons"
    effort: int = 3
    tolerance: float | None = None  # the relative error that weights and thresholds must survive

    def __post_init__(self) -> None:
        for name, value, allowed in ("style", self.style, STYLES), ("aim", self.optimize, AIMS):
            if value not in allowed:
                raise InputError(f"unknown {name} {value!r}; choose from {', '.join(allowed)}")
        if self.max_fan_in is not None and self.max_fan_in < 2:
            raise InputError("the fan-in limit must be at least 2")
        if self.max_weight_sum < 2:
            raise InputError("the weight sum limit must be at least 2")
        if not 0 <= self.effort <= MOST_EFFORT:
            raise InputError(f"effort runs from 0 to {MOST_EFFORT}")
        if self.tolerance is not None and not 0 <= self.tolerance < 1 / 7:
            raise InputError(
                "the tolerance must be from 0 to under 14.28%, the most that a two-input AND bears"
            )

    def refuse_for_a_network(self) -> None:
        """Options that were ignored would pass for limits that hold."""
        for field in fields(self):
            if getattr(self, field.name) != field.default:
                raise InputError(
                    f"a network is used as it stands, so {flag(field.name)} cannot "
                    "apply; give its source, or the logic that `explain -o back.logic` saves"
                )

    @property
    def weight_limit(self) -> int:
        """The weight sum W that keeps the tolerance too.

        Weights and switch point together err by at most tolerance * (2W - 1/2), which must stay
        under the margin of 1/2.
        """
        if not self.tolerance:
            return self.max_weight_sum
        return min(self.max_weight_sum, ceil(min(0.25 / self.tolerance, 1e18) + 0.25) - 1)

    @property
    def fan_in_limit(self) -> int:
        return min(self.max_fan_in or self.weight_limit, self.weight_limit)


type Tighten = Callable[[CompileOptions], CompileOptions]
