"""The options that say what the inputs do over time."""

from __future__ import annotations

import logging
from dataclasses import dataclass, fields, replace
from functools import wraps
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

    def build(
        self,
        network: Network,
        tau: float | None = None,
        activation: str = "step",
        gain: float | None = None,
    ) -> Stimulus:
        """The stimulus for `network`. `tau` is in seconds, for times that have units."""
        from logic2neuron.dynamics import stimuli
        from logic2neuron.readers.stimulus import load

        held, walks = self._held(network), self.walk or self.gray
        hold = (
            in_taus(self.hold, tau) if self.hold else stimuli.hold_time(network, activation, gain)
        )
        if self.file and walks:
            raise InputError("choose either --stimulus or a walk")
        if self.file:
            found = load(self.file, network.inputs, tau=tau, held=held)
            found = replace(found, until=found.until + hold)
        elif held and not walks:
            if unset := [name for name in network.inputs if name not in held]:
                names = printable(", ".join(unset[:8])) + (", ..." if len(unset) > 8 else "")
                logging.getLogger(__name__).warning("inputs that are not set are 0: %s", names)
            found = stimuli.constant(network, held, hold)
        elif walks or len(network.inputs) <= _MOST_INPUTS_WALKED_UNASKED:
            found = stimuli.walk(network, hold, gray=self.gray, held=held)
        else:
            raise InputError(
                f"say what the {len(network.inputs)} inputs do, with --set, --stimulus or --walk"
            )
        return replace(found, until=in_taus(self.until, tau)) if self.until else found

    def protect(self, *written: str | Path | None) -> None:
        """Refuse to write over the stimulus file."""
        if self.file:
            protect(self.file, *written)

    def _held(self, network: Network) -> dict[str, int]:
        from logic2neuron.readers.stimulus import find_name, level

        held: dict[str, int] = {}
        for text in self.settings:
            # A name may have a comma in it, so one setting alone is never split.
            for setting in text.split(",") if text.count("=") > 1 else [text]:
                typed, equals, value = setting.rpartition("=")
                if not equals:
                    raise InputError(f"--set takes NAME=0 or NAME=1, not {setting!r}")
                name = network.inputs[find_name(typed.strip(), network.inputs)]
                if held.setdefault(name, level(value)) != level(value):
                    raise InputError(f"{name!r} is set to both 0 and 1")
        return held


def stimulus_options(command: Command) -> Command:
    """Add the options to a command, which receives them as `stimulus: StimulusOptions`."""

    @wraps(command)
    def gathered(**rest: Any) -> Any:
        typed = {field.name: rest.pop(field.name) for field in fields(StimulusOptions)}
        return command(stimulus=StimulusOptions(**typed), **rest)

    for option in reversed(_OPTIONS):
        gathered = option(gathered)
    return gathered
