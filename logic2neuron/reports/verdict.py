"""A verdict as text and as plain values."""

from dataclasses import asdict

from logic2neuron.core.errors import counted, printable
from logic2neuron.reports.base import Json, Report
from logic2neuron.verification import verdicts
from logic2neuron.verification.verdicts import Status

_EXIT_STATUS = {Status.VERIFIED: 0, Status.REFUTED: 1, Status.UNDECIDED: 3}


class Verdict(Report, verdicts.Verdict):
    """What `verify` concludes. It is true only when the network is verified.

    `status` is "verified", "refuted" or "undecided", and `witness` is the wrong row of a
    refutation. `results` holds each engine's `engine`, `status` and `detail`, and `network` is the
    network that was checked.
    """

    @property
    def exit_status(self) -> int:
        return _EXIT_STATUS[self.status]

    def as_dict(self) -> Json:
        """Plain values, ready for JSON."""
        network = self.compiled
        return {
            "verdict": self.status.value,
            "witness": asdict(self.witness) if self.witness else None,
            "reading": list(self.reading),
            "against_reading": list(self.against_reading),
            "inputs": network and list(network.inputs),
            "outputs": network and list(network.outputs),
            "neurons": network and len(network.names),
            "activation": self.activation,
            "gain": self.gain,
            "engines": [{**asdict(r), "status": r.status.value} for r in self.results],
            "notes": list(self.notes),
            "interrupted": self.interrupted,
        }

    def __str__(self) -> str:
        lines = [
            *([("network", self._size())] if self.compiled else []),
            *(("note", note) for note in self.notes),
            *((result.engine, f"{result.status:<9}  {result.detail}") for result in self.results),
        ]
        conclusion = {
            Status.VERIFIED: "VERIFIED",
            Status.REFUTED: f"REFUTED: {self.witness}",
            Status.UNDECIDED: "UNDECIDED: no fault was found, but no engine covered every row",
        }[self.status]
        return "".join(f"{label:<10}{printable(text)}\n" for label, text in lines) + conclusion

    def _repr_html_(self) -> str:
        from logic2neuron.reports.verdict_page import verdict_html

        return verdict_html(self)

    def _size(self) -> str:
        network = self.network
        counts = {"input": network.free_inputs, "output": network.free_outputs}
        if network.latches:
            counts["gene" if network.has_genes else "state bit"] = len(network.latches)
        counts["neuron"] = len(network.names)
        size = ", ".join(counted(count, thing) for thing, count in counts.items())
        gain = "" if self.gain is None else f" of gain {self.gain:g}"
        return f"{size}, {self.activation} activation{gain}"
