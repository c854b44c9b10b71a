"""From the options that say what the inputs do over time to a Stimulus."""

import logging
import os
from collections.abc import Mapping
from dataclasses import replace
from math import ceil

from logic2neuron.api import values
from logic2neuron.api.options import Driving
from logic2neuron.core.errors import InputError, printable
from logic2neuron.core.network import Network
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics import clocking, stimuli
from logic2neuron.readers.stimulus import level, load

KEYWORDS = frozenset({"set", "walk", "gray", "hold", "until", "cycles"})
_MOST_INPUTS_WALKED_UNASKED = 8


def stimulus_for(
    network: Network,
    given: values.Course | None,
    options: Driving,
    usual_hold: float,
    tau: float | None,
    seed: int,
) -> Stimulus:
    """`tau` is in seconds, for times that have units. A machine's `usual_hold` is its period."""
    hold, until = values.taus(options.get("hold"), tau), values.taus(options.get("until"), tau)
    if "cycles" in options:
        if until is not None or not network.is_machine:
            raise InputError("--cycles is for a state machine, and takes the place of --until")
        until = usual_hold * clocking.check_cycles(options["cycles"])
    if hold is not None and not hold > 0:
        raise InputError("each row must be held for a positive time")
    if isinstance(given, Mapping) and "set" not in options:
        options = options.copy()
        options["set"], given = given, None
    if isinstance(given, Stimulus) and not options.keys() & (KEYWORDS - {"until", "cycles"}):
        found = given
    elif given is None or isinstance(given, str | os.PathLike):
        hold = hold or usual_hold
        count = max(1, ceil(min(until / hold, 1e18))) if until else clocking.USUAL_CYCLES
        found = _course(network, given, options, tau, hold, count, seed)
    else:
        raise InputError("a stimulus is a file, or else a Stimulus or a mapping that stands alone")
    return found if until is None else replace(found, until=until)


def _course(
    network: Network,
    file: values.File | None,
    options: Driving,
    tau: float | None,
    hold: float,
    cycles: int,
    seed: int,
) -> Stimulus:
    inputs, gray = network.inputs[: network.free_inputs], options.get("gray", False)
    walks = gray or "walk" in options
    if options.get("set") and network.has_genes and not inputs:
        raise InputError("a gene network has no inputs; use --init or --fix on a gene")
    held = values.settings(options.get("set"), inputs, level)
    if file and walks:
        raise InputError("choose either --stimulus or a walk")
    if file:
        found = load(file, inputs, tau=tau, held=held)
        return replace(found, until=found.until + hold)
    if walks:
        return stimuli.walk(network, hold, gray=gray, held=held)
    if "set" in options:
        if unset := [name for name in inputs if name not in held]:
            names = printable(", ".join(unset[:8])) + (", ..." if len(unset) > 8 else "")
            logging.getLogger(__name__).warning("inputs that are not set are 0: %s", names)
        return stimuli.constant(network, held, hold * (cycles if network.is_machine else 1))
    if network.is_machine or len(inputs) <= _MOST_INPUTS_WALKED_UNASKED:
        return stimuli.usual(network, hold, cycles, seed)
    raise InputError(f"say what the {len(inputs)} inputs do, with --set, --stimulus or --walk")
