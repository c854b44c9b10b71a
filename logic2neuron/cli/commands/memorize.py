"""`logic2neuron memorize`."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from logic2neuron.cli.source import percentage, protect
from logic2neuron.core.errors import InputError
from logic2neuron.core.options import MODES

if TYPE_CHECKING:
    from logic2neuron.core.arrays import Bits
    from logic2neuron.learning.memory import Memory


@click.command("memorize", short_help="Store patterns in a Hopfield memory, and recall one.")
@click.argument("patterns", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("-o", "--output", type=Path, metavar="net.json", help="Save the network here.")
@click.option(
    "--rule", type=click.Choice(["hebbian", "projection"]), default="hebbian", show_default=True
)
@click.option("--cue", help="Recall from a file, a row of bits, or a pattern by name or number.")
@click.option("--damage", type=percentage, metavar="20%", help="Flip so many of the cue's bits.")
@click.option("--mode", type=click.Choice(MODES), default="asynchronous", show_default=True)
@click.option("--seed", default=0, metavar="N", help="For the damage and the order of updates.")
def command(
    patterns: tuple[Path, ...],
    output: Path | None,
    rule: str,
    cue: str | None,
    damage: float | None,
    mode: str,
    seed: int,
) -> None:
    """Store PATTERNS: text files of bits, small images, or folders of them.

    With --cue or --damage it also recalls, and the saved network starts from the cue. The exit
    status is 1 if the recall does not end on a stored pattern.
    """
    from logic2neuron.export.formats import format_of, save
    from logic2neuron.learning.memory import memorize
    from logic2neuron.reports.memory import memory_summary, recall_summary

    for given in (*patterns, Path(cue or patterns[0])):
        for file in given.iterdir() if os.path.isdir(given) else [given]:
            protect(file, output)
    if output:
        format_of(output)
    memory = memorize(patterns, rule=rule)
    start = None
    if cue is not None or damage is not None:
        start = memory.damaged(_cue(memory, cue or "1"), damage or 0, seed)
    if output:
        save(memory.network if start is None else memory.cued(start), output)
    click.echo(memory_summary(memory))
    if start is not None:
        recall = memory.recall(start, mode=mode, seed=seed)
        click.echo(f"\n{recall_summary(memory, recall)}")
        if not recall.is_stored:
            raise click.exceptions.Exit(1)


def _cue(memory: Memory, text: str) -> Bits:
    import numpy as np

    from logic2neuron.readers.netlist import suggestion
    from logic2neuron.readers.patterns import load_patterns, parse_patterns
    from logic2neuron.readers.text import quoted

    units = len(memory.network.names)
    numbers = [str(number) for number in range(1, len(memory.names) + 1)]
    is_bits = len(text) >= units and re.fullmatch(r"[-+01.#\s,]+", text)
    for labels in () if is_bits else (memory.names, numbers):
        if text in labels:
            return np.asarray(memory.patterns[labels.index(text)])
    if not is_bits and not os.path.isfile(text):
        raise InputError(
            f"the cue {quoted(text)} is no file, no row of {units} bits, and no pattern's name "
            f"or number{suggestion(text, memory.names)}"
        )
    found = parse_patterns(text, "the cue") if is_bits else load_patterns(text)
    if len(found) > 1 and found[0].bits.size == units:
        raise InputError(f"the cue holds {len(found)} patterns; give one")
    return np.vstack([pattern.bits for pattern in found])
