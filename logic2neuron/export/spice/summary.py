"""What a transistor deck costs: its devices, and its delay and energy in ngspice."""

import logging
from dataclasses import replace
from decimal import Decimal

import numpy as np

from logic2neuron.core.closing import close
from logic2neuron.core.errors import UndecidedError
from logic2neuron.core.units import format_time
from logic2neuron.dynamics.rows import Rows, read_levels
from logic2neuron.export.spice import runs
from logic2neuron.export.spice.design import Design
from logic2neuron.export.spice.simulator import is_installed
from logic2neuron.export.sums import boolean_outputs

_MOST_NEURONS_UNASKED = 200
_MEASURED_ROWS, _FEWEST_ROWS = 64, 4
_NEURON_TAUS = 20_000  # some seconds of finely stepped simulation


def devices(design: Design) -> str:
    counts = ", ".join(f"{count:,} {kind}" for kind, count in design.device_counts().items())
    return f"neurons  {len(design.network.names):,}\ndevices  {counts or 'none'}"


def is_quick_to_measure(design: Design) -> bool:
    """Says in a note what stands in the way."""
    if not design.network.is_feed_forward or design.network.has_genes:
        return False
    quick = len(design.network.names) <= _MOST_NEURONS_UNASKED
    if quick and is_installed("ngspice"):
        return True
    remedy = "install ngspice" if quick else "add --measure"
    logging.getLogger(__name__).warning(f"for delay and energy, {remedy}")
    return False


def performance(design: Design, seed: int = 0) -> str:
    network = design.network
    (close(network) if network.has_genes else network).require_feed_forward(
        "measuring delay and energy"
    )
    affordable = int(_NEURON_TAUS * design.pace / design.hold / (1 + len(network.names)))
    count = int(np.clip(affordable, _FEWEST_ROWS, _MEASURED_ROWS))
    plan = Rows.of(len(network.inputs), count, count, seed)
    rows = plan.chunk(0)
    found = runs.measure(network, rows, replace(design.options, dialect="ngspice"))
    if wrong := int((read_levels(found.outputs) != boolean_outputs(network, rows)).sum()):
        raise UndecidedError(
            f"the deck is written, but in ngspice {wrong:,} of its {found.outputs.size:,} output "
            "bits are wrong; check that your parts switch at VDD/2, or raise --tau if they are slow"
        )
    delay = "none: no output changes"
    if found.delay is not None:
        delay = f"{format_time(found.delay, 1)}, the longest to half swing"
    scope = ", for the logic without its latches" * network.is_machine
    energy = Decimal(f"{found.energy:.3g}").to_eng_string().replace("E", "e")
    return (
        f"delay    {delay}\n"
        f"energy   {energy} J for each row of {format_time(found.hold, 1)}\n"
        f"measured by ngspice on {plan.describe()}{scope}"
    )
