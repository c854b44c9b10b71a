"""The kinds of value that options take. Each may also be the text that a command would be given."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from logic2neuron.core.errors import InputError

if TYPE_CHECKING:
    from logic2neuron.core.circuit import Circuit
    from logic2neuron.core.network import Network
    from logic2neuron.core.signals import Stimulus
    from logic2neuron.models.model import Model


class SympyLogic(Protocol):
    """A Boolean expression of sympy."""

    def to_nnf(self) -> object: ...


type File = str | os.PathLike[str]
type Files = File | Collection[File]
type Output = File
type Outputs = File | Collection[File]
type Source = File | Circuit | Network | SympyLogic | Mapping[str, SympyLogic]
type ModelSource = File | Model
type Course = File | Stimulus | Mapping[str, int]
type Time = float | str  # with a unit, as in "10ns"
type Share = float | str  # 0.05 or "5%"
type Shares = Share | Collection[Share]
type Names = str | Collection[str]  # as text, with commas between them
type Sizes = str | Collection[int]
type Settings = Mapping[str, float] | str | Collection[str]  # as text, "a=1,b=0"


def files(given: Files | None) -> list[File]:
    return [given] if isinstance(given, str | os.PathLike) else list(given or ())


def names(given: Names) -> list[str]:
    return [name.strip() for name in given.split(",")] if isinstance(given, str) else list(given)


def share(given: Share) -> float:
    try:
        is_percentage = isinstance(given, str) and given.endswith("%")
        return float(str(given)[:-1]) / 100 if is_percentage else float(given)
    except ValueError:
        raise InputError(f"{given!r} is not a percentage such as 5%") from None


def shares(given: Shares) -> list[float]:
    if isinstance(given, str):
        return list(map(share, given.replace(",", " ").split()))
    if isinstance(given, Collection):
        return [one for part in given for one in shares(part)]
    return [float(given)]


def sizes(given: Sizes) -> list[int]:
    """A single 0 stands for none."""
    parts = given.replace(",", " ").split() if isinstance(given, str) else list(map(str, given))
    if given == "" or not all(map(str.isdecimal, parts)):
        raise InputError(f"{given!r} is not a list of sizes such as 16,8")
    return [] if parts == ["0"] else list(map(int, parts))


def taus(given: Time | None, tau: float | None) -> float | None:
    """A time in units of `tau` seconds, which is also the unit of a plain number."""
    from logic2neuron.core.units import in_taus

    return in_taus(given, tau) if isinstance(given, str) else given


def seconds(given: Time | None) -> float | None:
    """A time constant in seconds."""
    from logic2neuron.core import units

    tau = units.seconds(given) if isinstance(given, str) else given
    if tau is not None and not 0 < tau < float("inf"):
        raise InputError("the time constant must be positive")
    return tau


def settings[Value](
    given: Settings | None,
    known: Sequence[str],
    convert: Callable[[str], Value],
    what: str = "an input",
) -> dict[str, Value]:
    """The values under their proper names, each of which must be among the `known`."""
    from logic2neuron.readers import stimulus

    if isinstance(given, Mapping):
        find = stimulus.name_finder(known, what)
        found = {known[find(name)]: convert(str(value)) for name, value in given.items()}
        if len(found) < len(given):
            raise InputError("a name is given twice, in different letter case")
        return found
    texts = [given] if isinstance(given, str) else given or ()
    return stimulus.settings(texts, known, convert, what)
