"""What training came to, in words and as a plot."""

import numpy as np

from logic2neuron.core.errors import counted
from logic2neuron.export.plots import BLUE, GREY, figure_file
from logic2neuron.learning import training as learning
from logic2neuron.learning.training import Score
from logic2neuron.proof.outcomes import Counterexample, Proved, Unknown
from logic2neuron.reports.base import Report, picture
from logic2neuron.runtime.files import PathLike


class Training(Report, learning.Training):
    """What `train` comes to: the first attempt that `succeeded`, or else the best.

    `network` has whole weights. `trained.accuracy` and `held_out.accuracy` are its scores, and
    `proof` is the outcome of proving it equal to a source that is a whole function.
    """

    @property
    def exit_status(self) -> int:
        return 1 if not self.succeeded else 3 if isinstance(self.proof, Unknown) else 0

    def save_plot(self, path: PathLike) -> None:
        """Plot the loss of each attempt to a .png, .svg or .pdf file."""
        _plot_losses(self, path)

    def __str__(self) -> str:
        return _summary(self)

    def _picture(self) -> str:
        return picture(self.save_plot, "The loss over the steps")


def _summary(training: Training) -> str:
    network = training.network
    sizes = len(network.inputs), *training.layers, len(network.outputs)
    largest = np.abs(network.weights).max(initial=0)
    parts = counted(len(network.names), "neuron"), counted(len(network.sources), "synapse")
    rows = [
        ("layers", "-".join(map(str, sizes))),
        ("attempts", f"{len(training.losses)}, the last of {training.losses[-1][-1][0]:,} steps"),
        ("hardened", f"{', '.join(parts)}, whole weights up to {largest:g}"),
        ("trained on", _scored(training.trained)),
        *([("held out", _scored(training.held_out))] if training.held_out else []),
        ("result", _verdict(training)),
    ]
    return "\n".join(f"{label:<11} {text}" for label, text in rows)


def _scored(score: Score) -> str:
    percent = 1000 * score.right // score.rows / 10  # rounded down, so 100% means every row
    return f"{score.right:,} of {counted(score.rows, 'row')} right ({percent:g}%)"


def _verdict(training: Training) -> str:
    proof = training.proof
    if isinstance(proof, Counterexample):
        return f"FAILED: it fits its sample, but not the row {''.join(map(str, proof.row))}"
    if not training.succeeded:
        return "FAILED: try larger layers, more steps or restarts, or ask for a lower accuracy"
    if isinstance(proof, Proved):
        return f"proved equal to the source ({proof.method})"
    return f"NOT PROVED: {proof.method}" if proof else "nothing is claimed for other rows"


def _plot_losses(training: Training, path: PathLike) -> None:
    with figure_file(path, width=5, height=3.3) as figure:
        axes = figure.add_subplot()
        for attempt, losses in enumerate(training.losses, 1):
            has_won = training.succeeded and attempt == len(training.losses)
            label = "succeeded" if has_won else "failed" if attempt == 1 else None
            steps, values = np.array(losses).T
            axes.plot(steps, values.clip(1e-9), color=BLUE if has_won else GREY, label=label)
        axes.set(xlabel="step", ylabel="loss (cross-entropy)", yscale="log", xlim=(0, None))
        figure.legend(loc="outside upper center", ncols=2)
