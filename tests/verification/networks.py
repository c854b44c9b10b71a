"""Hand-built networks that the tests of several engines share."""

from logic2neuron import Network, Neuron


def adder(carry_weight=-2):
    """A full adder, unless `carry_weight` is changed."""
    neurons = [
        Neuron("carry", (0, 1, 2), (1, 1, 1), 2),
        Neuron("sum", (0, 1, 2, 3), (1, 1, 1, carry_weight), 1),
    ]
    return Network.of(["a", "b", "cin"], neurons, {"carry": 3, "sum": 4})


ADDER = "carry = maj(a, b, cin); sum = a ^ b ^ cin"


def nand_chain(*, literal):
    """NOT after AND. With `literal`, these are the published equations chained as written."""
    neurons = [Neuron("both", (0, 1), (1, 1), 1, product=True), Neuron("nand", (2,), (-1,), 0)]
    return Network.of("ab", neurons, {"out": 3}, literal=literal)
