"""A verdict as plain text."""

from logic2neuron.core.errors import printable
from logic2neuron.verification.verdicts import Status, Verdict

_STATEMENTS_SHOWN = 12
_STATEMENT_WIDTH = 300


def summary(verdict: Verdict) -> str:
    """What was read, each engine's result, and on the last line the verdict."""
    network = verdict.network
    counts = {"input": network.free_inputs, "output": network.free_outputs}
    if network.latches:
        counts["gene" if network.has_genes else "state bit"] = len(network.latches)
    counts["neuron"] = len(network.names)
    size = ", ".join(f"{n:,} {word}{'s' * (n != 1)}" for word, n in counts.items())
    gain = "" if verdict.gain is None else f" of gain {verdict.gain:g}"
    lines = [
        *_statements("read as", verdict.reading),
        *_statements("against", verdict.against_reading),
        ("network", f"{size}, {verdict.activation} activation{gain}"),
        *(("note", note) for note in verdict.notes),
        *((result.engine, f"{result.status:<9}  {result.detail}") for result in verdict.results),
    ]
    conclusion = {
        Status.VERIFIED: "VERIFIED",
        Status.REFUTED: f"REFUTED: {verdict.witness}",
        Status.UNDECIDED: "UNDECIDED: no fault was found, but no engine covered every row",
    }[verdict.status]
    return "".join(f"{label:<10}{printable(text)}\n" for label, text in lines) + conclusion


def _statements(label: str, statements: tuple[str, ...]) -> list[tuple[str, str]]:
    shown = [
        text if len(text) <= _STATEMENT_WIDTH else text[:_STATEMENT_WIDTH] + " ..."
        for text in statements[:_STATEMENTS_SHOWN]
    ]
    if len(statements) > len(shown):
        shown.append(f"... and {len(statements) - len(shown):,} more")
    return [("" if index else label, text) for index, text in enumerate(shown)]
