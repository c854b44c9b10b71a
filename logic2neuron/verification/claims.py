"""What an engine is asked to decide, and how it reports a wrong row."""

from dataclasses import dataclass

from logic2neuron.core.arrays import Bits
from logic2neuron.core.circuit import Circuit
from logic2neuron.core.network import Network
from logic2neuron.core.options import RowCount
from logic2neuron.proof.outcomes import Proved
from logic2neuron.verification.verdicts import Witness


@dataclass(frozen=True, eq=False)
class Claim:
    """From rest, `network` settles to `spec` wherever that is not free. Ports are in one order."""

    spec: Circuit
    network: Network
    source: Circuit | Network  # what the network was compiled from
    source_proof: Proved | None  # the compiler's, that the network equals that
    compared: bool  # whether `spec` comes from a second source
    activation: str
    gain: float | None
    rows: RowCount
    seed: int
    seconds: float  # for the proof
    chosen: bool  # whether the user named the engines, and so will wait for them
    cycles: int | None = None  # of the clock; by default as many as are quick
    decided: bool = False  # whether an earlier engine has verified or refuted it


def witness(spec: Circuit, row: Bits, output: int, expected: int, found: float) -> Witness:
    inputs = dict(zip(spec.inputs, row.tolist(), strict=True))
    return Witness(inputs, spec.outputs[output], int(expected), found)
