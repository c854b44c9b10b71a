"""What verification concludes: for each engine, and overall."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from logic2neuron.core.circuit import Circuit
from logic2neuron.core.errors import printable
from logic2neuron.core.network import Network


class Status(StrEnum):
    VERIFIED = "verified"
    REFUTED = "refuted"
    UNDECIDED = "undecided"


_EXIT_STATUS = {Status.VERIFIED: 0, Status.REFUTED: 1, Status.UNDECIDED: 3}


@dataclass(frozen=True)
class Witness:
    """A row on which an output is wrong. `found` is 0, 1, or the level between them."""

    inputs: dict[str, int]
    output: str
    expected: int
    found: float

    def __str__(self) -> str:
        row = " ".join(f"{name}={value}" for name, value in self.inputs.items())
        found = f"{self.found:.3g}" + ("" if self.found in (0, 1) else ", between the levels")
        text = f"{self.output} should be {self.expected} but is {found}"
        return printable(f"on the row {row}, {text}" if row else text)


@dataclass(frozen=True)
class Result:
    """One engine's conclusion. A sample or a time-out is UNDECIDED, never VERIFIED."""

    engine: str
    status: Status
    detail: str  # what was done, or why it was not enough
    witness: Witness | None = None  # present exactly when REFUTED
    rows: int = 0  # rows that were run; a proof runs none
    ignored: int = 0  # those of them on which some output is a don't-care
    seconds: float = 0.0


@dataclass(frozen=True, eq=False)
class Verdict:
    """Whether the equations of `network` settle to `against`, or without that to `source`."""

    source: Circuit | Network
    network: Network
    activation: str
    gain: float | None
    results: tuple[Result, ...]
    against: Circuit | Network | None = None
    notes: tuple[str, ...] = ()  # what a reader must know to understand the claim
    interrupted: bool = False

    @property
    def status(self) -> Status:
        """Any refutation wins. Otherwise one engine that covers every row is enough."""
        reached = {result.status for result in self.results}
        decisive = (status for status in (Status.REFUTED, Status.VERIFIED) if status in reached)
        return next(decisive, Status.UNDECIDED)

    @property
    def verified(self) -> bool:
        return self.status is Status.VERIFIED

    @property
    def witness(self) -> Witness | None:
        return next((result.witness for result in self.results if result.witness), None)

    @property
    def exit_status(self) -> int:
        return _EXIT_STATUS[self.status]

    @property
    def reading(self) -> tuple[str, ...]:
        """The source's formula as it was understood, bracketed."""
        return _reading(self.source)

    @property
    def against_reading(self) -> tuple[str, ...]:
        return _reading(self.against)

    def as_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        network = self.network
        return {
            "verdict": self.status.value,
            "witness": asdict(self.witness) if self.witness else None,
            "reading": list(self.reading),
            "against_reading": list(self.against_reading),
            "inputs": list(network.inputs),
            "outputs": list(network.outputs),
            "neurons": len(network.names),
            "activation": self.activation,
            "gain": self.gain,
            "engines": [{**asdict(r), "status": r.status.value} for r in self.results],
            "notes": list(self.notes),
            "interrupted": self.interrupted,
        }

    def __bool__(self) -> bool:
        """True only when verified, so that `assert verify(...)` can fail."""
        return self.verified

    def __repr__(self) -> str:
        engines = ", ".join(f"{result.engine} {result.status}" for result in self.results)
        return f"<Verdict {self.status}: {self.witness or engines}>"

    def _repr_html_(self) -> str:
        from logic2neuron.reports.verdict_page import verdict_html

        return verdict_html(self)


def _reading(logic: Circuit | Network | None) -> tuple[str, ...]:
    return logic.reading if isinstance(logic, Circuit) else ()
