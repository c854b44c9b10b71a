"""Ready-made courses of inputs. Times are in units of the network's time constant."""

from collections.abc import Mapping
from math import ceil

import numpy as np

from logic2neuron.core.arrays import Bits, as_rows, counting_rows
from logic2neuron.core.closing import close
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.bounds import certify
from logic2neuron.dynamics.clocking import USUAL_CYCLES, Clock, random_rows
from logic2neuron.readers.stimulus import name_finder

MOST_WALKED_INPUTS = 20
LONGEST = 1e10  # Beyond this, a double no longer resolves a time to a millionth of tau.
_UNCERTIFIED_HOLD = 30


def hold_time(network: Network, activation: str = "step", gain: float | None = None) -> float:
    """How long to keep a row: the certified settling time, rounded up, where there is one.

    For a state machine it is one clock period.
    """
    if network.is_machine:
        return clock_for(network, activation, gain).period
    network = close(network)
    certificate, slowest = certify(network, activation, gain), network.taus.max(initial=0) or 1
    if certificate.holds:
        return float(slowest * max(1, ceil(certificate.settling_time / slowest)))
    return float(slowest * (_UNCERTIFIED_HOLD + (network.depth if network.is_feed_forward else 0)))


def clock_for(machine: Network, activation: str = "step", gain: float | None = None) -> Clock:
    """The clock that the certificate allows."""
    return Clock.of(machine, lambda part: hold_time(part, activation, gain))


def usual(network: Network, hold: float, cycles: int = USUAL_CYCLES, seed: int = 0) -> Stimulus:
    """What runs when nothing is asked for: a walk, or for a state machine random inputs."""
    if not network.is_machine:
        return walk(network, hold)
    rows = random_rows(network, cycles, seed)
    return Stimulus(hold * np.arange(cycles, dtype=np.float64), rows, hold * cycles)


def constant(network: Network, values: Mapping[str, int], until: float | None = None) -> Stimulus:
    """One row throughout. Inputs that `values` leaves out are 0."""
    row, _ = _held(network, values)
    return Stimulus(np.zeros(1), row, hold_time(network) if until is None else until)


def walk(
    network: Network,
    hold: float | None = None,
    *,
    gray: bool = False,
    held: Mapping[str, int] | None = None,
) -> Stimulus:
    """Every row over the inputs that are not `held`: counting, or changing one input at a time."""
    row, free = _held(network, held or {})
    if len(free) > MOST_WALKED_INPUTS:
        raise InputError(
            f"a walk over {len(free)} inputs is too long, and {MOST_WALKED_INPUTS} is the limit; "
            "hold some with --set"
        )
    hold = hold_time(network) if hold is None else hold
    if not hold > 0:
        raise InputError("each row must be held for a positive time")
    walked = counting_rows(len(free))
    if gray:
        walked[:, 1:] ^= walked[:, :-1].copy()
    rows = np.repeat(row, len(walked), axis=0)
    rows[:, free] = walked
    return Stimulus(hold * np.arange(len(rows), dtype=np.float64), rows, hold * len(rows))


def checked(width: int, stimulus: Stimulus) -> Stimulus:
    """`stimulus` in the arrays that kernels take, without the rows that come after its end."""
    times, rows = np.array(stimulus.times, np.float64), as_rows(stimulus.rows, width)
    if times.shape != rows.shape[:1] or not len(times) or times[0] or not all(np.diff(times) > 0):
        raise InputError("a stimulus needs one time for each row, rising strictly from 0")
    if not 0 < stimulus.until <= LONGEST:
        raise InputError(
            f"a run must last more than 0 and at most {LONGEST:g} tau, not {stimulus.until:g} tau"
        )
    used = times <= stimulus.until
    return Stimulus(times[used], rows[used], float(stimulus.until))


def _held(network: Network, values: Mapping[str, int]) -> tuple[Bits, list[int]]:
    """A row with `values` in it, and the places of the other inputs."""
    places, find = range(network.free_inputs), name_finder(network.inputs[: network.free_inputs])
    known = {find(name): value for name, value in values.items()}
    if len(known) < len(values):
        raise InputError("an input is given twice, in different letter case")
    row = as_rows([[known.get(place, 0) for place in places]], len(places))
    return row, [place for place in places if place not in known]
