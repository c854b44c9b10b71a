"""What an integrator finds out about rows of inputs, in one of three degrees of detail."""

from dataclasses import dataclass

from logic2neuron.core.arrays import Bits, Floats

BITS_ONLY, WITH_TIMES, WITH_GLITCHES = range(3)


@dataclass(frozen=True, eq=False)
class Settled:
    """Where the outputs came to rest. All but `times` are rows x outputs."""

    bits: Bits
    levels: Floats
    times: Floats  # for each row, the last time at which an output's drive changed sides
    glitches: Floats  # after a change of inputs, the largest swing away from the final level
