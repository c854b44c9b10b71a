"""What verification concludes: for each engine, and overall."""

from dataclasses import dataclass
from enum import StrEnum

from logic2neuron.core.circuit import Circuit
from logic2neuron.core.errors import UndecidedError, printable
from logic2neuron.network import Network


class Status(StrEnum):
    VERIFIED = "verified"
    REFUTED = "refuted"
    UNDECIDED = "undecided"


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

    status: Status
    detail: str  # what was done, or why it was not enough
    witness: Witness | None = None  # present exactly when REFUTED
    rows: int = 0  # rows that were run; a proof runs none
    ignored: int = 0  # those of them on which some output is a don't-care
    seconds: float = 0.0
    engine: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """Whether the equations of `network` settle to `against`, or without that to `source`."""

    activation: str
    gain: float | None
    # These are None only if the time ran out before they were read or compiled.
    source: Circuit | Network | None = None
    compiled: Network | None = None
    results: tuple[Result, ...] = ()
    against: Circuit | Network | None = None
    notes: tuple[str, ...] = ()  # what a reader must know to understand the claim
    interrupted: bool = False
    argument_format: str | None = None  # in which the symbolic argument is printed too

    @property
    def network(self) -> Network:
        if self.compiled is None:
            raise UndecidedError("the time ran out before the network was compiled")
        return self.compiled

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
    def reading(self) -> tuple[str, ...]:
        """The source's formula as it was understood, bracketed."""
        return self.source.reading if isinstance(self.source, Circuit) else ()

    @property
    def against_reading(self) -> tuple[str, ...]:
        return self.against.reading if isinstance(self.against, Circuit) else ()

    def __bool__(self) -> bool:
        """True only when verified, so that `assert verify(...)` can fail."""
        return self.verified
