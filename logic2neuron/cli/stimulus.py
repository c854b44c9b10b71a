"""The options that say what the inputs do over time."""

import logging
from dataclasses import dataclass, fields, replace
from functools import wraps
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from logic2neuron.cli.source import Command, protect
from logic2neuron.core.errors import InputError, printable
from logic2neuron.core.units import in_taus

if TYPE_CHECKING:
    from logic2neuron.core.network import Network
    from logic2neuron.core.signals import Stimulus

_MOST_INPUTS_WALKED_UNASKED = 8
_OPTIONS = (
    click.option(
        "--set", "settings", multiple=True, metavar="A=1,B=0", help="Hold inputs; may be repeated."
    ),
    click.option(
        "--stimulus", "file", type=click.Path(path_type=Path), help="A CSV file of timed values."
    ),
    click.option("--walk", is_flag=True, help="Count through the table; the default if small."),
    click.option("--gray", is_flag=True, help="Walk so that one input changes at a time."),
    click.option("--hold", metavar="TIME", help="How long a row lasts; by default until settled."),
    click.option("--until", metavar="TIME", help="When to stop, such as 50tau or 2us."),
    click.option("--cycles", type=int, metavar="N", help="How long a state machine runs."),
)


@dataclass(frozen=True)
class StimulusOptions:
    """The options as they were typed."""

    settings: tuple[str, ...]
    file: Path | None
    walk: bool
    gray: bool
    hold: str | None
    until: str | None
    cycles: int | None = None

    def build(
        self,
        network: Network,
        tau: float | None = None,
        activation: str = "step",
        gain: float | None = None,
        *,
        hold: float | None = None,
        seed: int = 0,
    ) -> Stimulus:
        """The stimulus for `network`. `tau` is in seconds, for times that have units.

        Unless one was typed, a row lasts for `hold`, or else for the certified time.
        """
        from logic2neuron.dynamics import clocking, stimuli

        if self.cycles is not None and (self.until or not network.is_machine):
            raise InputError("--cycles is for a state machine, and takes the place of --until")
        usual = hold or stimuli.hold_time(network, activation, gain)
        hold = in_taus(self.hold, tau) if self.hold else usual
        until = in_taus(self.until, tau) if self.until else None
        if self.cycles is not None:
            until = usual * clocking.check_cycles(self.cycles)
        if not hold > 0:
            raise InputError("each row must be held for a positive time")
        count = clocking.USUAL_CYCLES if until is None else max(1, ceil(min(until / hold, 1e18)))
        found = self._course(network, tau, hold, count, seed)
        return found if until is None else replace(found, until=until)

    def protect(self, *written: str | Path | None) -> None:
        """Refuse to write over the stimulus file."""
        if self.file:
            protect(self.file, *written)

    def _course(
        self, network: Network, tau: float | None, hold: float, cycles: int, seed: int
    ) -> Stimulus:
        from logic2neuron.dynamics import stimuli
        from logic2neuron.readers.stimulus import level, load, settings

        inputs, walks = network.inputs[: network.free_inputs], self.walk or self.gray
        if self.settings and network.has_genes and not inputs:
            raise InputError("a gene network has no inputs; use --init or --fix on a gene")
        held = settings(self.settings, inputs, level)
        if self.file and walks:
            raise InputError("choose either --stimulus or a walk")
        if self.file:
            found = load(self.file, inputs, tau=tau, held=held)
            return replace(found, until=found.until + hold)
        if walks:
            return stimuli.walk(network, hold, gray=self.gray, held=held)
        if held:
            if unset := [name for name in inputs if name not in held]:
                names = printable(", ".join(unset[:8])) + (", ..." if len(unset) > 8 else "")
                logging.getLogger(__name__).warning("inputs that are not set are 0: %s", names)
            return stimuli.constant(network, held, hold * (cycles if network.is_machine else 1))
        if network.is_machine or len(inputs) <= _MOST_INPUTS_WALKED_UNASKED:
            return stimuli.usual(network, hold, cycles, seed)
        raise InputError(f"say what the {len(inputs)} inputs do, with --set, --stimulus or --walk")


def stimulus_options(command: Command) -> Command:
    """Add the options to a command, which receives them as `stimulus: StimulusOptions`."""

    @wraps(command)
    def gathered(**rest: Any) -> Any:
        typed = {field.name: rest.pop(field.name) for field in fields(StimulusOptions)}
        return command(stimulus=StimulusOptions(**typed), **rest)

    for option in reversed(_OPTIONS):
        gathered = option(gathered)
    return gathered
