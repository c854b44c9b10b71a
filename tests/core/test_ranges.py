from fractions import Fraction
from math import inf, nan

import numpy as np
import pytest

from logic2neuron import InputError, Network, Neuron, verify

AND = Neuron("y", [0, 1], [1, 1], 2)


def network(literal=False, **changes):
    return Network.of("ab", [AND._replace(**changes)], {"y": 2}, literal=literal)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"weights": [1, 1e-310]}, "a weight of 'y' is 1e-310"),
        ({"weights": [1, 1e101]}, "a weight of 'y' is 1e.101"),
        ({"weights": [1, nan]}, "a weight of 'y' is nan"),
        ({"threshold": -inf}, "the threshold of 'y' is -inf"),
        ({"threshold": 2**53 + 1}, "a double cannot hold"),
        ({"threshold": 10**400}, "a double cannot hold"),
        ({"weights": np.array([1, 2**53 + 1])}, "a double cannot hold"),
        ({"threshold": Fraction(1, 3)}, "a double cannot hold"),
        ({"tau": -1}, "the tau of 'y'"),
        ({"initial": 1.5}, "the initial value of 'y'"),
        (
            {"literal": True, "weights": [1e16, 1e16], "threshold": 2e16},
            "1e.16, and must be smaller",
        ),
    ],
)
def test_numbers_outside_the_range_are_refused(changes, said):
    with pytest.raises(InputError, match=said):
        network(**changes)


@pytest.mark.parametrize(
    ("weight", "literal"), [(1e-100, False), (5e99, False), (Fraction(1, 10), False), (25e13, True)]
)
def test_the_ends_of_the_range_work(weight, literal):
    found = network(literal, weights=[weight, weight], threshold=2 * weight)
    assert found.settle([[0, 0], [0, 1], [1, 0], [1, 1]]).ravel().tolist() == [0, 0, 0, 1]
    assert verify(found, against="y = a & b", engines=["proof"]).exit_status == 0
