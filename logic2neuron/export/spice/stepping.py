"""How finely a simulator steps: enough to read settled levels, or enough to follow waveforms."""

import logging
from typing import NamedTuple

import numpy as np

from logic2neuron.core.errors import InputError
from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus
from logic2neuron.export.spice.body import quickest_tau
from logic2neuron.export.spice.design import Design
from logic2neuron.export.spice.text import number

_TOLERANCE = 1e-8  # of the swing in one step; the errors of a chain of switches add up
_TRANSISTOR_STEPS, _TRANSISTOR_TOLERANCE = 100, 1e-4  # a tighter one can stall BSIM models
FEWEST_STEPS = 10  # in one tau
_OTHER_STEPS = 100  # the other simulators keep their own tolerances
_CHATTER_STEPS = 1600


class Stepping(NamedTuple):
    per_tau: float  # the fewest steps in the time scale of the quickest neuron
    options: tuple[str, ...] = ()  # the statements that make the simulator take more


def for_waveforms(design: Design, stimulus: Stimulus) -> Stepping:
    """The same accuracy for a run of any size.

    Short steps alone do not give it: ngspice lets a comparison read a voltage that is off by its
    tolerance, which by default is a thousandth.
    """
    options = design.options
    if _may_chatter(design, stimulus):
        return Stepping(_CHATTER_STEPS)  # Chatter takes steps as short as the tolerance.
    if options.dialect != "ngspice":
        return Stepping(_OTHER_STEPS)
    if options.is_cmos:
        return Stepping(_TRANSISTOR_STEPS, (f".options reltol={_TRANSISTOR_TOLERANCE:g} trtol=1",))
    volts, farads = options.swing, quickest_tau(design.network) * options.tau
    floors = f"vntol={number(_TOLERANCE * volts)} chgtol={number(farads * volts)}"
    return Stepping(FEWEST_STEPS, (f".options reltol={_TOLERANCE:g} trtol=1 {floors}",))


def _may_chatter(design: Design, stimulus: Stimulus) -> bool:
    network, options = design.network, design.options
    if network.is_feed_forward or options.is_cmos or options.activation != "step":
        return False
    sliding, raced = _rehearse(network, stimulus)
    if sliding and options.dialect == "xyce":
        raise InputError(
            f"{sliding!r} chatters at its threshold, where Xyce never finishes; "
            "add --activation sigmoid, or use ngspice"
        )
    if sliding or raced:
        cause, remedy = "two neurons switch at one instant", "give them unequal time constants"
        if sliding:
            cause, remedy = f"{sliding!r} chatters at its threshold", "add --activation sigmoid"
        logging.getLogger(__name__).warning(
            f"{cause}, so the equations have more than one solution and {options.dialect} may "
            f"follow another than logic2neuron; for a single one, {remedy}"
        )
    return bool(sliding or raced)


def _rehearse(network: Network, stimulus: Stimulus) -> tuple[str | None, bool]:
    """A neuron that slides along its threshold, and whether the order of a tie mattered."""
    from logic2neuron.dynamics.integrators.events import Tracer

    tracer = Tracer(network, stimulus, np.zeros(1, np.int64))
    tracer(np.array([stimulus.until]))
    sliding = np.flatnonzero(tracer.has_slid & (network.taus > 0))
    return network.names[sliding[0]] if len(sliding) else None, bool(tracer.progress["races"])
