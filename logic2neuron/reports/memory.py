"""A memory and a recall as text."""

import numpy as np

from logic2neuron.core.errors import counted, printable
from logic2neuron.dynamics.recurrent import Ending
from logic2neuron.learning import memory as learning
from logic2neuron.learning.memory import Recall
from logic2neuron.reports.base import Report


class Memory(Report, learning.Memory):
    """What `memorize` stores. `recall(cue)` runs the `network` from any cue.

    `patterns` holds the pictures under their `names`, and `stable` says which are resting states.
    If a cue was given, `recalled.state` is where it led, and `recalled.is_stored` says whether that
    is a stored pattern.
    """

    recalled: Recall | None

    @property
    def exit_status(self) -> int:
        return int(self.recalled is not None and not self.recalled.is_stored)

    def __str__(self) -> str:
        recall = f"\n\n{_recall_summary(self, self.recalled)}" if self.recalled else ""
        return _summary(self) + recall


def _summary(memory: Memory) -> str:
    network, count = memory.network, len(memory.names)
    units, largest = len(network.names), np.abs(network.weights).max(initial=0)
    return "\n".join(
        [
            f"units     {units:,}, with {counted(len(network.sources), 'synapse')}",
            f"weights   {memory.rule} rule, whole numbers up to {largest:g}",
            f"patterns  {count:,}, or {count / units:.3g} for each unit",
            f"stable    {int(memory.stable.sum()):,} of {count:,}",
        ]
    )


def _recall_summary(memory: Memory, recall: Recall) -> str:
    """The state before and after, and what it ended on."""
    before, after = (
        ["".join(".#"[bit] for bit in row) for row in bits.tolist()]
        for bits in (recall.cue, recall.state)
    )
    if len(before) == 1:
        lines = [f"before    {before[0]}", f"after     {after[0]}"]
    else:
        width = max(len("before"), len(before[0])) + 4
        pairs = zip(["before", *before], ["after", *after], strict=True)
        lines = [*(f"{left:<{width}}{right}" for left, right in pairs), ""]
    ending = f"{recall.run.mode}: {recall.run.describe()}"
    return "\n".join([*lines, f"run       {ending}", f"ended on  {_ending(memory, recall)}"])


def _ending(memory: Memory, recall: Recall) -> str:
    name = printable(memory.names[recall.nearest])
    if recall.is_stored:
        return f"the stored pattern {name}".replace("pattern pattern ", "pattern ", 1)
    if recall.run.ending is not Ending.SETTLED:
        return "no stored pattern: it did not come to rest"
    if recall.overlap == -1:
        return f"no stored pattern: a spurious state, the negative of {name}"
    return f"no stored pattern: a spurious state, with overlap {recall.overlap:.3g} to {name}"
