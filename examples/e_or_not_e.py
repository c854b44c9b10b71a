"""Learn to tell the letter E from others, on generated 25 x 25 pictures.

python examples/e_or_not_e.py [network.json]
"""

import sys

import numpy as np

from logic2neuron import save
from logic2neuron.learning.training import train

SIZE = 25
# Each stroke runs from (x, y) to (x, y) in the letter's own square, with y downwards.
LEFT, RIGHT, STEM = (0, 0, 0, 1), (1, 0, 1, 1), (0.5, 0, 0.5, 1)
TOP, MIDDLE, BOTTOM = (0, 0, 1, 0), (0, 0.5, 0.85, 0.5), (0, 1, 1, 1)
LETTERS = {
    "E": [LEFT, TOP, MIDDLE, BOTTOM],
    "A": [(0, 1, 0.5, 0), (0.5, 0, 1, 1), (0.2, 0.6, 0.8, 0.6)],
    "C": [LEFT, TOP, BOTTOM],
    "F": [LEFT, TOP, MIDDLE],
    "H": [LEFT, RIGHT, (0, 0.5, 1, 0.5)],
    "I": [STEM, TOP, BOTTOM],
    "K": [LEFT, (0, 0.5, 1, 0), (0, 0.5, 1, 1)],
    "L": [LEFT, BOTTOM],
    "N": [LEFT, RIGHT, (0, 0, 1, 1)],
    "O": [LEFT, RIGHT, TOP, BOTTOM],
    "P": [LEFT, TOP, (0, 0.5, 1, 0.5), (1, 0, 1, 0.5)],
    "T": [STEM, TOP],
    "Z": [TOP, (1, 0, 0, 1), BOTTOM],
}
PIXELS = np.arange(SIZE) + 1j * np.arange(SIZE)[:, None]


def draw(letter, rng):
    """The letter at a random size, place, tilt and weight, with 2% of the pixels flipped."""
    width, height = rng.uniform(11, 16), rng.uniform(15, 20)
    centre = complex(*(SIZE // 2 + rng.uniform(-2, 2, 2)))
    turn, reach = np.exp(1j * rng.uniform(-0.1, 0.1)), rng.uniform(0.9, 1.6)
    ink = np.zeros((SIZE, SIZE), bool)
    for stroke in LETTERS[letter]:
        x, y = (np.reshape(stroke, (2, 2)) - 0.5).T
        start, end = centre + turn * (width * x + 1j * height * y)
        along = ((PIXELS - start) / (end - start)).real.clip(0, 1)
        ink |= abs(PIXELS - start - along * (end - start)) <= reach
    return ink ^ (rng.random(ink.shape) < 0.02)


def letters(count, seed=0):
    """Pictures, half of them of an E, and whether each is one."""
    rng, others = np.random.default_rng(seed), list(LETTERS)[1:]
    is_e = np.arange(count) % 2 == 0
    return np.array([draw("E" if e else rng.choice(others), rng) for e in is_e]), is_e


if __name__ == "__main__":
    pictures, is_e = letters(5000)
    for rows in zip(*pictures[:4], strict=True):
        print("  ".join("".join(".#"[int(pixel)] for pixel in row) for row in rows))
    training = train((pictures, is_e, None, ["is_e"]), layers=[24])
    print(training)
    if sys.argv[1:]:
        save(training.network, sys.argv[1])
