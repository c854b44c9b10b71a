"""A cue for a memory, as a user types it."""

import os
import re

import numpy as np

from logic2neuron.core.arrays import Bits
from logic2neuron.core.errors import InputError
from logic2neuron.learning.memory import Memory
from logic2neuron.readers.netlist import suggestion
from logic2neuron.readers.patterns import load_patterns, parse_patterns
from logic2neuron.readers.text import quoted


def find_cue(memory: Memory, text: str) -> Bits:
    """`text` is a row of bits, a stored pattern's name or number, or a file."""
    units = len(memory.network.names)
    numbers = [str(number) for number in range(1, len(memory.names) + 1)]
    is_bits = len(text) >= units and re.fullmatch(r"[-+01.#\s,]+", text)
    for labels in () if is_bits else (memory.names, numbers):
        if text in labels:
            return np.asarray(memory.patterns[labels.index(text)])
    if not is_bits and not os.path.isfile(text):
        raise InputError(
            f"the cue {quoted(text)} is no file, no row of {units} bits, and no pattern's name "
            f"or number{suggestion(text, memory.names)}"
        )
    found = parse_patterns(text, "the cue") if is_bits else load_patterns(text)
    if len(found) > 1 and found[0].bits.size == units:
        raise InputError(f"the cue holds {len(found)} patterns; give one")
    return np.vstack([pattern.bits for pattern in found])
