"""The settling certificate, and the sigmoid gains that it covers.

Every signal gets a bound |x - b| <= e + U exp(-t/tau) on its distance from its Boolean value b,
with e = U = 0 for an input. A neuron's drive is then off by at most the weighted sum of its
sources' bounds. Once that is within its margin, the neuron heads for b and never turns again.
"""

from dataclasses import dataclass, field
from math import exp, inf, isfinite, log

import numpy as np

from logic2neuron.core.arrays import Floats
from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.core.options import ACTIVATIONS

LEVEL_ERROR = 0.005  # how far from 0 or 1 the default gains let a level end
# The share of a sigmoid's margin that is left for transients; the rest restores the level.
_TRANSIENT_SHARES = (1 / 3, 0.1, 0.01)


@dataclass(frozen=True)
class Certificate:
    """If it `holds`, every output is within the error of its Boolean value from `settling_time` on.

    That is so for every row, and except in a literal network for every start in [0, 1].
    """

    holds: bool
    settling_time: float  # in units of the network's time constant; infinite unless it holds
    margin: float  # the smallest of any neuron
    reason: str
    # For each signal, the time after which its drive stays on the side where it ends.
    last_switches: Floats = field(default_factory=lambda: np.zeros(0), repr=False, compare=False)


def check_activation(network: Network, activation: str, gain: float | None) -> None:
    """Refuse an activation and a gain that do not go together, or not with `network`."""
    if activation not in ACTIVATIONS:
        raise InputError(f"unknown activation {activation!r}; choose from {', '.join(ACTIVATIONS)}")
    if activation == "step" and gain is not None:
        raise InputError("a step has no gain; choose the sigmoid activation or leave the gain out")
    if gain is not None and not (isfinite(gain) and gain > 0):
        raise InputError(f"the gain must be a positive number, not {gain}")
    if activation == "sigmoid" and network.literal:
        raise InputError(
            "a literal network switches at exactly 0, where a sigmoid gives 1/2 and not 0; "
            "use the style gates or threshold"
        )


def gains(network: Network, gain: float | None = None) -> Floats:
    """Each neuron's gain in f(z) = 1 / (1 + exp(-gain * z)): `gain`, or one restoring levels."""
    check_activation(network, "sigmoid", gain)
    count, width = len(network.names), len(network.inputs)
    if gain is not None:
        return np.full(count, float(gain))
    # A level must be clean enough to use up no more than a quarter of any reader's margin.
    errors = np.full(width + count, LEVEL_ERROR)
    np.minimum.at(errors, network.sources, relative_margins(network)[network.targets] / 4)
    errors[:width] = 0
    lost = np.bincount(network.targets, np.abs(network.weights) * errors[network.sources], count)
    restoring = (network.margins - lost) * (1 - _TRANSIENT_SHARES[0])
    return np.asarray(np.log(1 / errors[width:] - 1) / restoring)


def relative_margins(network: Network) -> Floats:
    """For each neuron, how far all its sources may be off at once; at most 1."""
    return np.asarray(network.margins / np.maximum(network.weight_sums, network.margins + 1e-300))


def rounding_errors(network: Network) -> Floats:
    """For each neuron, how far double precision may put its drive off."""
    return np.asarray(network.weight_sums * (np.diff(network.starts) + 2) * 2.0**-51)


def certify(
    network: Network, activation: str = "step", gain: float | None = None, error: float = 0.01
) -> Certificate:
    """Bound the time by which every output is within `error` of its Boolean value.

    The result says whether the bound `holds`, and gives its `settling_time` in units of tau.
    """
    check_activation(network, activation, gain)
    if not 0 < error < 1:
        raise InputError(f"the error must lie between 0 and 1, not {error}")
    if not network.is_feed_forward:
        return _refusal(network, "the network has feedback")
    if network.literal:
        return _certify_literal(network, error)
    if activation == "step":
        return _conclude(network, error, *_propagate(network, None, 1.0))
    slopes = gains(network, gain).tolist()
    for share in _TRANSIENT_SHARES:
        certificate = _conclude(network, error, *_propagate(network, slopes, share))
        if certificate.holds:
            break
    return certificate


def _propagate(network: Network, slopes: list[float] | None, share: float) -> tuple[Floats, Floats]:
    """e and log U of every signal. Logarithms, since U grows exponentially with depth."""
    errors, logs = [0.0] * len(network.inputs), [-inf] * len(network.inputs)
    starts, sources = network.starts.tolist(), network.sources.tolist()
    sizes = np.abs(network.weights).tolist()
    for neuron, room in enumerate(network.margins.tolist()):
        synapses = [k for k in range(starts[neuron], starts[neuron + 1]) if sizes[k]]
        if slopes is not None:
            room -= sum(sizes[k] * errors[sources[k]] for k in synapses)
        if room <= 0:  # Nothing is known but that the level lies in [0, 1].
            errors.append(1.0)
            logs.append(-inf)
            continue
        top = max([logs[sources[k]] for k in synapses], default=-inf)
        if top > -inf:
            total = sum([sizes[k] * exp(logs[sources[k]] - top) for k in synapses])
            top += log(total) - log(share * room)
        logs.append(max(0.0, top))
        odds = 0.0 if slopes is None else exp(-slopes[neuron] * (1 - share) * room)
        errors.append(odds / (1 + odds))
    return np.array(errors), np.array(logs)


def _conclude(network: Network, error: float, errors: Floats, logs: Floats) -> Certificate:
    left = error - errors[network.output_signals]
    if (left <= 0).any():
        output = network.outputs[int(left.argmin())]
        return _refusal(
            network, f"the gain is too low to show that {output!r} ends within {error:g} of 0 or 1"
        )
    tau = float(network.taus.max(initial=0))
    time = tau * float((logs[network.output_signals] - np.log(left)).max(initial=0))
    reason = f"from any start, every output is within {error:g} of its value by {time:.3g} tau"
    return Certificate(True, time, _margin(network), reason, tau * np.maximum(logs, 0))


def _certify_literal(network: Network, error: float) -> Certificate:
    """From rest a false gate stays exactly 0, which only AND and OR can tell from a true one."""
    width = len(network.inputs)
    for neuron in network.neurons:
        if neuron.initial:
            return _refusal(network, f"{neuron.name!r} does not start from rest")
        if all(source < width for source in neuron.sources):
            sound = all(float(n).is_integer() for n in (*neuron.weights, neuron.threshold))
        else:
            sound = neuron.threshold == 1 and min(neuron.weights) >= 1
        if not sound:
            return _refusal(
                network,
                f"{neuron.name!r} has no margin: a literal network may only negate its inputs, "
                "and combine neurons by AND and OR",
            )
    logs = np.repeat([-inf, 0.0], [width, len(network.names)])
    found = _conclude(network, error, np.zeros(len(logs)), logs)
    reason = found.reason.replace("any start", "rest")
    return Certificate(True, found.settling_time, 0.0, reason, found.last_switches)


def _refusal(network: Network, reason: str) -> Certificate:
    return Certificate(False, inf, _margin(network), reason)


def _margin(network: Network) -> float:
    return float(network.margins.min(initial=inf)) if network.names else 0.5
