"""The settings of one sweep. Shares are percentages."""

from typing import NamedTuple

import numpy as np

from logic2neuron.core.arrays import Floats

DRAWS = 256
_EXPONENTIAL_QUANTILES: Floats = -np.log((np.arange(DRAWS) + 0.5) / DRAWS)


class Plan(NamedTuple):
    fan_in: int
    weight_sum: int
    keeps_depth: int = False

    # The window.
    leaves: int = 12
    leaf_spread: int = 5  # each window may have up to this many fewer
    overshoot: int = 1  # extra leaves allowed on the way to a smaller cut
    window_nodes: int = 36
    whole_share: int = 60  # windows that reach the inputs, where those are few enough
    reader_share: int = 80  # windows that take in the centre's readers
    lateness_appeal: int = 0  # how much a late leaf is preferred for expansion

    # The moves tried in each window.
    refits: int = 5  # twice as many in a large window
    helper_refits: int = 3
    shuns: int = True  # a refit must do without one of the present sources
    leaves_only: int = False
    keep_share: int = 30  # refits that keep all the other sources
    afresh_share: int = 40  # helper refits that ignore the present weights
    cubes: int = 20  # the largest sum of products that balancing builds

    # The search for literals.
    trials: int = 18
    branchings: int = 12
    lasting_appeal: int = 4
    appeal_noise: int = 8

    # The energy, in neurons.
    sharing_cost: float = 0.35
    synapse_cost: float = 0.0
    temperature: float = 0.0

    @property
    def allowances(self) -> Floats:
        """The rises in energy that Metropolis' rule draws from."""
        return self.temperature * _EXPONENTIAL_QUANTILES + 1e-9
