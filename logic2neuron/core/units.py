"""Times as people write them: 10ns, 1.5 us, 2e-9 s, or a number of time constants."""

import re
from decimal import Decimal
from math import floor, isfinite, log10

from logic2neuron.core.errors import InputError

_POWERS = {"f": -15, "p": -12, "n": -9, "u": -6, "m": -3, "": 0}
_TIME = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?)\s*([^\d\s.,]*)", re.ASCII)
_UNIT = re.compile(r"([fpnum]?)(?:s|sec|secs|seconds?)?")
_TAU = "tau"


def _folded(text: str) -> str:
    return text.strip().casefold().replace("μ", "u").replace("τ", _TAU)


def is_unit(text: str) -> bool:
    """Whether `text` names a unit of time, tau included."""
    unit = _folded(text)
    return unit == _TAU or bool(unit and _UNIT.fullmatch(unit))


def _split(text: str) -> tuple[Decimal, str]:
    found = _TIME.fullmatch(_folded(text)) if len(text) < 100 else None
    if not found or (found[2] and not is_unit(found[2])) or not isfinite(float(found[1])):
        raise InputError(
            f"{text[:60]!r} is not a time; write a number and one of fs, ps, ns, us, ms, s or tau"
        )
    if float(found[1]) < 0:
        raise InputError(f"a time cannot be negative, as {text!r} is")
    return Decimal(found[1]), found[2]


def seconds(text: str) -> float:
    """A time in seconds, which is also the unit of a bare number."""
    number, unit = _split(text)
    if unit == _TAU:
        raise InputError(f"{text!r} must be given in seconds, as in 10ns")
    return float(number.scaleb(_POWERS.get(unit[:1], 0)))


def in_taus(text: str, tau: float | None, unit: str = "") -> float:
    """A time in units of `tau` seconds. A bare number is in `unit`, or in tau if tau is None."""
    number, written = _split(text)
    unit = written or _folded(unit)
    if unit == _TAU or not number or (not unit and tau is None):
        return float(number)
    if tau is None:
        raise InputError(f"a time in {unit} needs the time constant; give one, as in --tau 10ns")
    if not unit:
        raise InputError(
            f"{text!r} could be in seconds or in time constants; write {text}s or {text}tau"
        )
    return float(number.scaleb(_POWERS.get(unit[:1], 0)) / Decimal(repr(float(tau))))


def fitting_unit(duration: float) -> tuple[str, float]:
    """The unit in which `duration` seconds is from 1 to 999, and its size in seconds."""
    power = 3 * floor(log10(duration) / 3 + 1e-9) if 0 < duration < 1 else 0
    prefix = next((p for p, own in _POWERS.items() if own >= power), "")
    return f"{prefix}s", 10.0 ** _POWERS[prefix]


def format_time(time: float, tau: float | None = None) -> str:
    """`time` time constants, in a fitting unit if `tau` is known."""
    if tau is None:
        return f"{time:.4g} {_TAU}"
    unit, size = fitting_unit(time * tau)
    return f"{time * tau / size:.4g} {unit}"
