"""The numbers that a network may hold. docs/reference/network-file.md has the same figures."""

from decimal import Decimal
from fractions import Fraction

import numpy as np

from logic2neuron.core.arrays import Flags, Floats
from logic2neuron.core.gaps import exact

# No sum, product or ratio of two such numbers overflows or loses digits near 0.
SMALLEST = 1e-100
LARGEST = 1e100
RANGE = f"0, or of a magnitude from {SMALLEST:g} to {LARGEST:g}"
# A literal neuron switches at exactly its threshold less 1, so its sums must be exact.
LARGEST_LITERAL_SUM = 1e15


def in_range(numbers: Floats) -> Flags:
    sizes = np.abs(numbers)
    return np.asarray((sizes == 0) | ((sizes >= SMALLEST) & (sizes <= LARGEST)))


def is_held(number: float | Decimal | Fraction) -> bool:
    """Whether the nearest double, which means the decimal that it prints as, is this number."""
    if isinstance(number, float | np.float32 | np.float16):
        return True
    if not -LARGEST <= number <= LARGEST:
        return False
    if isinstance(number, np.generic):
        number = Fraction(str(number + 0))
    return exact(float(number)) == number
