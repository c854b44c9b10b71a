"""An explanation as text. Whatever is not logic is a comment, so the whole is a formula file."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TextIO

import numpy as np

from logic2neuron.analysis import explain
from logic2neuron.analysis.explain import Motif
from logic2neuron.analysis.explain.sigmoid import SigmoidReading
from logic2neuron.core.errors import ToolError, counted, printable
from logic2neuron.core.evaluation import pack_columns
from logic2neuron.core.network import Network
from logic2neuron.dynamics.rows import LEVEL_BAND
from logic2neuron.export import diagram
from logic2neuron.proof.outcomes import Proved
from logic2neuron.reports.base import Report, picture
from logic2neuron.runtime.files import PathLike, write
from logic2neuron.synthesis.covers import irredundant_cover

_MOST_LISTED = 12
_MOST_NAMED = 20
_MOST_CUBES = 8
_MOST_SHOWN_BITS = 64

type Line = tuple[str, str]


class Explanation(Report, explain.Explanation):
    """What `explain` finds. `logic` is the network's function in the formula language.

    `proof` says whether that is proved equal to the weights, `motifs` lists the structures that
    were recognised, and `waste` holds the `dead` and the `redundant` neurons.
    """

    @property
    def exit_status(self) -> int:
        return 0 if isinstance(self.proof, Proved) else 3

    def save(self, path: PathLike) -> None:
        """Write a formula file, with every finding as a comment."""
        write(path, _summary(self, most=None))

    def save_diagram(self, path: PathLike) -> None:
        """Draw the network with its motifs outlined, to a .svg, .png, .pdf or .dot file."""
        diagram.save_outlined(self.network, self.motifs, path)

    def write(self, stream: TextIO, saved: bool = False) -> None:
        stream.write(_summary(self, logic=not saved))

    def __str__(self) -> str:
        return _summary(self).removesuffix("\n")

    def _picture(self) -> str:
        try:
            return picture(self.save_diagram, "The network with its motifs")
        except ToolError:  # Without Graphviz, the text still says it all.
            return ""


def _summary(
    explanation: explain.Explanation, *, logic: bool = True, most: int | None = _MOST_LISTED
) -> str:
    """The findings, with at `most` so many entries in a list, and then the `logic`."""
    network, waste = explanation.network, explanation.waste
    size = (
        counted(len(part), word)
        for part, word in (
            (network.inputs, "input"),
            (network.names, "neuron"),
            (network.outputs, "output"),
        )
    )
    lines = [("network", f"{network.name}: {', '.join(size)}"), *_proof(explanation)]
    lines += _motifs(explanation.motifs, most)
    for label, found in ("dead", waste.dead), ("redundant", waste.redundant):
        reasons = [f"{name} {reason}" for name, reason in found.items()]
        lines += _listed(label, reasons or ["none found"], most)
    if not waste.is_complete:
        lines.append(("", "the search for these reached its limit, so there may be more"))
    lines += _margin(network)
    if explanation.sigmoid:
        lines += _sigmoid(explanation, explanation.sigmoid, most)
    report = "".join(f"# {label:<10} {printable(text)}\n" for label, text in lines)
    return f"{report}\n{explanation.logic}" if logic else report


def _proof(explanation: explain.Explanation) -> Iterator[Line]:
    proof = explanation.proof
    if isinstance(proof, Proved):
        yield "logic", f"proved equal to the network with step neurons ({proof.method})"
    else:
        yield "logic", f"NOT PROVED: {proof.method}"
    if len(explanation.circuit.latches) > len(explanation.network.latches):
        yield "loops", "each neuron in a loop is a latch: same resting states, other timing"


def _listed(label: str, items: Sequence[str], most: int | None) -> Iterator[Line]:
    shown = list(items[:most])
    if len(shown) < len(items):
        shown.append(f"and {len(items) - len(shown):,} more")
    for place, item in enumerate(shown):
        yield "" if place else label, item


def _motifs(motifs: Sequence[Motif], most: int | None) -> Iterator[Line]:
    counts = Counter(each.name for motif in motifs for each in (motif, *motif.parts))
    yield "motifs", ", ".join(f"{n:,} x {name}" for name, n in counts.most_common()) or "none found"
    largest = sorted(motifs, key=lambda motif: (-len(motif.outputs), -len(motif.inputs)))
    described = [
        f"{m.label}: {_names(m.inputs) or 'nothing'} -> {_names(m.outputs)}" for m in largest
    ]
    yield from _listed("", described, most)


def _names(names: Iterable[str]) -> str:
    listed = list(names)
    return ", ".join(listed[:_MOST_NAMED] + ["..."] * (len(listed) > _MOST_NAMED))


def _margin(network: Network) -> Iterator[Line]:
    if network.names:
        weakest = int(network.margins.argmin())
        yield (
            "margin",
            f"at least {network.margins[weakest]:.3g}, least at {network.names[weakest]}",
        )


def _sigmoid(
    explanation: explain.Explanation, reading: SigmoidReading, most: int | None
) -> Iterator[Line]:
    gain = "derived gains" if reading.gain is None else f"gain {reading.gain:g}"
    centre = "the threshold" if reading.centre == "threshold" else "the middle of the gap"
    rows = (
        f"{'all' if reading.is_exhaustive else 'a sample of'} {counted(len(reading.rows), 'row')}"
    )
    yield "sigmoid", f"{gain}, centred on {centre}, over {rows}"
    wrong, circuit = reading.wrong, explanation.circuit
    holding = [name for name, bad in zip(circuit.outputs, wrong.T, strict=True) if not bad.any()]
    if holding:
        error = np.abs(reading.levels - reading.expected)[:, ~wrong.any(axis=0)].max()
        yield "holds", f"for {_names(holding)}, with levels within {error:.2g} of 0 or 1"
    failures = [
        f"for {circuit.outputs[output]} on {counted(int(wrong[:, output].sum()), 'row')}"
        + _where(reading, output, circuit.inputs)
        for output in np.flatnonzero(wrong.any(axis=0)).tolist()
    ]
    yield from _listed("fails", failures, most)
    yield from _listed("soft", _soft(reading.soft), most)


def _where(reading: SigmoidReading, output: int, inputs: Sequence[str]) -> str:
    wrong = reading.wrong[:, [output]]
    if reading.is_exhaustive and (
        cubes := irredundant_cover(pack_columns(wrong)[0], len(inputs), _MOST_CUBES)
    ):
        products = (" & ".join("~" * (x & 1) + inputs[x >> 1] for x in cube) for cube in cubes)
        return f", where {' | '.join(products) or 1}"
    row = int(wrong.argmax())
    bits = "".join(map(str, reading.rows[row, :_MOST_SHOWN_BITS]))
    cut = "..." * (len(inputs) > _MOST_SHOWN_BITS)
    return f", such as {bits}{cut}, where it rests at {reading.levels[row, output]:.2g}"


def _soft(counts: Mapping[str, int]) -> list[str]:
    band = f"between {LEVEL_BAND:g} and {1 - LEVEL_BAND:g}"
    ranked = Counter(counts).most_common()
    return [f"{name} rests {band} on {counted(rows, 'row')}" for name, rows in ranked]
