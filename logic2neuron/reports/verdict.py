"""A verdict as text and as plain values."""

from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, TextIO

from logic2neuron.core.errors import UndecidedError, counted, printable
from logic2neuron.reports.base import Json, Report
from logic2neuron.verification import verdicts
from logic2neuron.verification.verdicts import Result, Status

if TYPE_CHECKING:
    from logic2neuron.reports.argument import Argument

_EXIT_STATUS = {Status.VERIFIED: 0, Status.REFUTED: 1, Status.UNDECIDED: 3}


class Verdict(Report, verdicts.Verdict):
    """What `verify` concludes. It is true only when the network is verified.

    `status` is "verified", "refuted" or "undecided", and `witness` is the wrong row of a
    refutation. `results` holds each engine's `engine`, `status` and `detail`, and `network` is the
    network that was checked. `argument` writes out the symbolic engine's reasoning.
    """

    @property
    def exit_status(self) -> int:
        return _EXIT_STATUS[self.status]

    @cached_property
    def argument(self) -> Argument:
        """The symbolic engine's argument, as `text` and as `latex`."""
        from logic2neuron.reports.argument import Argument

        if self._symbolic is None:
            raise UndecidedError("the symbolic engine has not run; add engines='symbolic'")
        return Argument(self.network.with_delays(), self.activation, self.gain, self._symbolic)

    def write(self, stream: TextIO, saved: bool = False) -> None:
        """Beside LaTeX the verdict is a comment, so that the whole can go into a document."""
        argument = self._asked_argument()
        mark = "% " if self.argument_format == "latex" else ""
        stream.writelines(f"{mark}{line}\n" for line in str(self).split("\n"))
        stream.write(argument and f"\n{argument}")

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
            **({"argument": self._asked_argument()} if self.argument_format else {}),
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

    @property
    def _symbolic(self) -> Result | None:
        return next((result for result in self.results if result.engine == "symbolic"), None)

    def _asked_argument(self) -> str:
        if not self.argument_format or self._symbolic is None or self.interrupted:
            return ""
        return self.argument.latex if self.argument_format == "latex" else self.argument.text

    def _size(self) -> str:
        network = self.network
        counts = {"input": network.free_inputs, "output": network.free_outputs}
        if network.latches:
            counts["gene" if network.has_genes else "state bit"] = len(network.latches)
        counts["neuron"] = len(network.names)
        size = ", ".join(counted(count, thing) for thing, count in counts.items())
        gain = "" if self.gain is None else f" of gain {self.gain:g}"
        return f"{size}, {self.activation} activation{gain}"
