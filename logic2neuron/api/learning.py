"""The verbs that get a network's weights from examples."""

import os
from typing import TYPE_CHECKING, Literal, Unpack

from logic2neuron.api import values
from logic2neuron.api.options import Reading, Running
from logic2neuron.api.values import File, Output, Share, Sizes, Source
from logic2neuron.api.verbs import verb
from logic2neuron.core.errors import InputError
from logic2neuron.core.options import Mode

if TYPE_CHECKING:
    from collections.abc import Iterable

    from numpy.typing import ArrayLike

    from logic2neuron.learning.examples import Examples
    from logic2neuron.reports.memory import Memory
    from logic2neuron.reports.training import Training

type Arrays = Examples | tuple[ArrayLike, ArrayLike]
type Patterns = File | Iterable[File | ArrayLike]
type Picture = ArrayLike


class _Learning(Reading, Running, total=False):
    pass


@verb
def train(
    source: Source | Arrays,
    *,
    output: Output | None = None,
    layers: Sizes | None = None,
    seed: int = 0,
    restarts: int = 5,
    steps: int = 4000,
    hold_out: Share | None = None,
    accuracy: Share = "100%",
    plot: Output | None = None,
    **options: Unpack[_Learning],
) -> Training:
    """Learn a network by backpropagation, give it whole weights, and check it.

    For a whole function the network is proved equal, and for examples it is scored on rows that
    were held out. If training fails, no network is saved and the exit status is 1.

    Args:
        source: A formula, a whole truth table or a table of examples. In Python, also Examples or
            a pair of arrays of rows and targets.
        output: Save the network in this file, such as net.json.
        layers: The sizes of the hidden layers, or 0 for none.
        seed: The seed of the first weights, the batches and the held-out rows.
        restarts: How many more attempts follow a failure.
        steps: The most steps of one attempt.
        hold_out: The share of the rows that is kept for testing. By default, 20% of a table that
            lacks rows.
        accuracy: The share of the training rows that must come out right.
        plot: Plot the loss to this file.
    """
    from logic2neuron.api.sources import read
    from logic2neuron.export import formats, plots
    from logic2neuron.learning import training
    from logic2neuron.learning.examples import Examples
    from logic2neuron.reports.training import Training

    if output:
        formats.format_of(output)
    if plot:
        plots.plot_suffix(plot)
    if isinstance(source, tuple | Examples) and options.keys() & Reading.__optional_keys__:
        raise InputError("arrays of examples take no options for reading")
    plain = training.train(
        source if isinstance(source, tuple | Examples) else read(source, options),
        layers=None if layers is None else values.sizes(layers),
        seed=seed,
        restarts=restarts,
        steps=steps,
        hold_out=None if hold_out is None else values.share(hold_out),
        accuracy=values.share(accuracy),
    )
    found = Training.of(plain)
    if output and found.succeeded:
        formats.save(found.network, output)
    if plot:
        found.save_plot(plot)
    return found


@verb
def memorize(
    patterns: Patterns,
    *,
    output: Output | None = None,
    rule: Literal["hebbian", "projection"] = "hebbian",
    cue: File | Picture | None = None,
    damage: Share | None = None,
    mode: Mode = "asynchronous",
    seed: int = 0,
) -> Memory:
    """Store patterns in a Hopfield memory, and recall one from a cue.

    With a cue or with damage it also recalls, and the saved network starts from the cue. The exit
    status is 1 if the recall does not end on a stored pattern.

    Args:
        patterns: Text files of bits, small images, or folders of them. In Python, also arrays.
        output: Save the network in this file, such as net.json.
        rule: How the weights follow from the patterns.
        cue: Recall from a file, a row of bits, or a stored pattern's name or number.
        damage: Flip this share of the cue's bits. Without a cue, the first pattern is taken.
        mode: Integrate the ODE, update all neurons at each tick, or update one at a time.
        seed: The seed of the damage and of the order of updates.
    """
    from logic2neuron.export import formats
    from logic2neuron.learning import memory
    from logic2neuron.learning.cues import find_cue
    from logic2neuron.reports.memory import Memory

    recalls = cue is not None or damage is not None
    if not recalls and mode != "asynchronous":
        raise InputError("--mode is for recalling; add --cue or --damage")
    if output:
        formats.format_of(output)
    stored, recalled = memory.memorize(patterns, rule=rule), None
    if recalls:
        cue = "1" if cue is None else cue
        bits = find_cue(stored, str(cue)) if isinstance(cue, str | os.PathLike) else cue
        start = stored.damaged(bits, values.share(damage or 0), seed)
        recalled = stored.recall(start, mode=mode, seed=seed)
    if output:
        formats.save(stored.cued(recalled.cue) if recalled else stored.network, output)
    return Memory.of(stored, recalled=recalled)
