"""Which integrator a job gets. That depends on the whole job alone, so its result never varies."""

import numpy as np

from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.bounds import certify, relative_margins

# In the event integrator's units of work, each about half a microsecond in Python. It is about
# what loading numba and a kernel that is already compiled would cost.
UNCOMPILED_WORK = 600_000
WORK_OF_A_SAMPLE = 4  # beside 1 for each of its values
_WORK_OF_A_SIGNAL, _WORK_OF_A_SYNAPSE = 12, 2  # in one run, as a rule
_LEAST_RELATIVE_MARGIN = 1e-6
_SCIPY_RUN, _SCIPY_TAU = 50, 200  # how many times dearer a run is there, and the work of one tau
_MOST_WORK_TRIED, _FEWEST_RUNS_EXPECTED = 4 * UNCOMPILED_WORK, 400


def is_exact(network: Network, activation: str) -> bool:
    """Whether the exact integrator applies."""
    return activation == "step" and _has_one_tau(network) and network.is_feed_forward


def is_small(network: Network, activation: str, runs: int, values: int = 0) -> bool:
    """Whether the event integrator, uncompiled, should follow so many rows and sampled values."""
    if activation != "step" or runs * work_of_a_run(network) + values > UNCOMPILED_WORK:
        return False
    if network.literal:  # Without the certificate, a drive may end exactly at its switch point.
        return certify(network).holds
    return network.is_feed_forward and _has_clear_margins(network)


def suits_scipy(network: Network, stimulus: Stimulus, values: int) -> bool:
    """Whether `solve_ivp` follows these sigmoids as soon as a kernel. One tau is not stiff."""
    if not (is_exact(network, "step") and network.names):
        return False
    length = int(_SCIPY_TAU * min(stimulus.until / network.taus[0], UNCOMPILED_WORK))
    return is_small(network, "step", _SCIPY_RUN * len(stimulus.times), values + length)


def may_be_small(network: Network, runs: int) -> bool:
    """Whether a network with loops, whose work nobody knows beforehand, should start uncompiled."""
    expected = max(runs, _FEWEST_RUNS_EXPECTED) * work_of_a_run(network)
    return expected <= _MOST_WORK_TRIED and _has_clear_margins(network)


def work_of_a_run(network: Network) -> int:
    # A product, or a sum with mixed taus, reads all its sources again whenever one switches.
    searched = np.diff(network.starts)[network.products | (not _has_one_tau(network))]
    visits = len(network.sources) + int(searched @ searched)
    return _WORK_OF_A_SIGNAL * len(network.signals) + _WORK_OF_A_SYNAPSE * visits


def _has_one_tau(network: Network) -> bool:
    return not network.names or bool(network.taus.min() == network.taus.max())


def _has_clear_margins(network: Network) -> bool:
    """Whether no rounding can bring the limit of a drive to its switch point."""
    return bool(relative_margins(network).min(initial=1) > _LEAST_RELATIVE_MARGIN)
