"""What the integrators share: moving blocks of rows into lanes, and results out of them."""

from typing import NamedTuple

import numpy as np

from logic2neuron.core.arrays import Bits, Floats, Ints
from logic2neuron.core.network import Network
from logic2neuron.dynamics.integrators.settled import WITH_GLITCHES, WITH_TIMES, Settled
from logic2neuron.runtime.kernels import inlined, routine
from logic2neuron.runtime.lanes import (
    GATHERED_BITS,
    WIDTH,
    Lanes,
    Table,
    Words,
    as_word,
    bit_where,
    gather_bits,
    greater,
    has_bit,
    keep_rolled,
    lesser,
    load,
    scatter_words,
    store,
    table,
    where,
)

_WORD = 4
_LOWEST, _HIGHEST, _RISE, _FALL, _SWING_ROWS = range(5)


class Batch(NamedTuple):
    """Rows on their way through a kernel, and the room for what is found out about them."""

    size: int
    width: int
    detail: int
    rows: Bits  # phases x packed bits: each phase starts where the one before it settled
    outputs: Ints
    bits: Bits  # size * outputs
    staging: Bits  # one block of `bits`, with room for the overhang of a last word
    times: Floats
    levels: Table  # a row for each block and output, as in `glitches`
    glitches: Table
    swings: Table


def new_batch(network: Network, phases: Bits, detail: int, dtype: np.dtype[np.floating]) -> Batch:
    """A batch for an array of phases x rows x inputs."""
    stages, count, width = phases.shape
    outputs, blocks = len(network.outputs), -(-count // WIDTH)
    packed = np.packbits(phases.reshape(stages, count * width), axis=1, bitorder="little")
    rows = np.zeros((stages, blocks * WIDTH * width // 8 + _WORD), np.uint8)
    rows[:, : packed.shape[1]] = packed
    return Batch(
        count,
        width,
        detail,
        rows,
        network.output_signals.astype(np.int64),
        np.empty(count * outputs, np.uint8),
        np.zeros(WIDTH * outputs + _WORD, np.uint8),
        np.zeros(blocks * WIDTH * (detail >= WITH_TIMES)),
        np.empty((blocks * outputs * (detail >= WITH_TIMES), WIDTH), dtype),
        np.empty((blocks * outputs * (detail >= WITH_GLITCHES), WIDTH), dtype),
        table(_SWING_ROWS * outputs, dtype),
    )


def outcome(batch: Batch) -> Settled:
    """The results of a batch; what its `detail` left out is empty."""
    shape = batch.size, len(batch.outputs)

    def by_row(lanes: Table, detail: int) -> Floats:
        if batch.detail < detail:
            return np.empty((0, shape[1]))
        blocks = -(-batch.size // WIDTH)
        turned = lanes.reshape(blocks, shape[1], WIDTH).transpose(0, 2, 1)
        rows = np.ascontiguousarray(turned, np.float64).reshape(blocks * WIDTH, shape[1])
        return rows[: batch.size]

    levels, glitches = by_row(batch.levels, WITH_TIMES), by_row(batch.glitches, WITH_GLITCHES)
    return Settled(batch.bits.reshape(shape), levels, batch.times[: batch.size], glitches)


@routine
def read_block(batch: Batch, phase: int, block: int, words: Words, column: int) -> None:
    """Put a block's inputs in a column of `words`, with a bit for each row. Spare rows are 0."""
    width = batch.width
    for first in range(0, width, GATHERED_BITS):
        bits = gather_bits(batch.rows[phase], block * WIDTH * width + first, width)
        for port in range(first, min(first + GATHERED_BITS, width)):
            keep_rolled()
            words[port, column] = as_word(has_bit(bits, 1 << (port - first)))


@routine
def write_block(batch: Batch, block: int, states: Table) -> None:
    """Record the outputs of a block that has settled at `states`."""
    outputs, staging = batch.outputs, batch.staging
    count = len(outputs)
    # Backwards, so that the overhang of a row's last word is overwritten by the next row's first.
    for first in range((count - 1) // _WORD * _WORD, -1, -_WORD):
        words = bit_where(load(states, outputs[first]) > 0.5, 1)
        for byte in range(1, min(_WORD, count - first)):
            words = words | bit_where(load(states, outputs[first + byte]) > 0.5, 1 << 8 * byte)
        scatter_words(staging, first, count, words)
    target = batch.bits[block * WIDTH * count : (block + 1) * WIDTH * count]
    for place in range(len(target)):
        target[place] = staging[place]
    for output in range(count if batch.detail >= WITH_TIMES else 0):
        level = load(states, outputs[output])
        store(batch.levels, block * count + output, level)
        if batch.detail >= WITH_GLITCHES:
            rise = load(batch.swings, output * _SWING_ROWS + _RISE)
            fall = load(batch.swings, output * _SWING_ROWS + _FALL)
            store(batch.glitches, block * count + output, where(level > 0.5, fall, rise))


@routine
def start_watching(batch: Batch, block: int, states: Table) -> None:
    """Forget the switches and swings of the phase before."""
    for lane in range(WIDTH):
        batch.times[block * WIDTH + lane] = 0
    for output in range(len(batch.outputs)):
        level, first = load(states, batch.outputs[output]), output * _SWING_ROWS
        store(batch.swings, first + _LOWEST, level)
        store(batch.swings, first + _HIGHEST, level)
        store(batch.swings, first + _RISE, 0.0)
        store(batch.swings, first + _FALL, 0.0)


@inlined
def note_level(swings: Table, output: int, level: Lanes) -> None:
    """Follow an output's largest rise and its largest fall so far."""
    first = output * _SWING_ROWS
    lowest = lesser(load(swings, first + _LOWEST), level)
    highest = greater(load(swings, first + _HIGHEST), level)
    store(swings, first + _LOWEST, lowest)
    store(swings, first + _HIGHEST, highest)
    store(swings, first + _RISE, greater(load(swings, first + _RISE), level - lowest))
    store(swings, first + _FALL, greater(load(swings, first + _FALL), highest - level))
