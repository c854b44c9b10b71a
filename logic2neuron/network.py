"""The Network that users hold: the arrays of `core.network`, which can run and show themselves."""

from typing import Self

from numpy.typing import ArrayLike

from logic2neuron.core import network
from logic2neuron.core.arrays import Bits
from logic2neuron.core.options import Activation


class Network(network.Network):
    """Threshold neurons, each of which obeys `tau dx/dt = f(drive - switch point) - x`.

    `inputs`, `outputs` and `names` hold the names of its ports and neurons. `neurons` gives each
    neuron's sources, weights and threshold, and `depth` is the number of levels.
    After compiling small logic, `minimality` says that no network has fewer neurons, and
    `contradiction` why one neuron cannot do. Each is None where that has not been proved.
    `Network.of(inputs, neurons, outputs)` builds one from a list of `Neuron` and a mapping from
    output names to signal numbers.
    """

    @classmethod
    def adopt(cls, plain: network.Network) -> Self:
        """The same network, with all that has been worked out about it."""
        if isinstance(plain, cls):
            return plain
        adopted = object.__new__(cls)
        vars(adopted).update(vars(plain))
        return adopted

    def settle(
        self, rows: ArrayLike, activation: Activation = "step", gain: float | None = None
    ) -> Bits:
        """Integrate each row of input bits from rest, and give a row of output bits for each."""
        from logic2neuron.dynamics.settling import settle

        return settle(self, rows, activation, gain)

    def __str__(self) -> str:
        from logic2neuron.export.summary import summary

        return summary(self)

    def _repr_html_(self) -> str:
        from logic2neuron.export.notebook import network_html

        return network_html(self)
