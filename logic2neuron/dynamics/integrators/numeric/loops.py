"""The numeric integrator's kernels: loops over strides, which settle, sample or follow rows."""

from logic2neuron.core.arrays import Bits, Floats, Ints
from logic2neuron.dynamics.integrators import row_batches
from logic2neuron.dynamics.integrators.numeric.exponential_step import set_coefficients
from logic2neuron.dynamics.integrators.numeric.strides import (
    AFRESH,
    ONE_STEP,
    SHORTEST,
    SMOOTH,
    Equations,
    Gears,
    Motion,
    advance,
    between,
)
from logic2neuron.dynamics.integrators.row_batches import Batch
from logic2neuron.dynamics.integrators.settled import WITH_GLITCHES, WITH_TIMES
from logic2neuron.runtime.kernels import kernel, routine
from logic2neuron.runtime.lanes import (
    WIDTH,
    Table,
    as_mask,
    filled,
    keep_rolled,
    load,
    store,
    where,
)


@routine
def _reset(equations: Equations, motion: Motion) -> None:
    for neuron in range(len(equations.initial)):
        store(motion.states, equations.width + neuron, equations.initial[neuron])
        store(motion.slopes, equations.width + neuron, 0.0)


@routine
def _read_inputs(motion: Motion, batch: Batch, phase: int, block: int) -> None:
    row_batches.read_block(batch, phase, block, motion.inputs, 0)
    for port in range(batch.width):
        keep_rolled()
        level = where(as_mask(motion.inputs[port, 0]), filled(motion.states, 1.0), 0.0)
        store(motion.states, port, level)


@routine
def _set_gears(equations: Equations, gears: Gears) -> None:
    for gear in range(ONE_STEP, len(gears.spans)):
        set_coefficients(gears.coefficients[gear], equations.taus, gears.spans[gear])


@routine
def _next_gear(gears: Gears, gear: int, rough: bool) -> int:
    return min(SHORTEST if rough or gear == AFRESH else gear + 1, len(gears.steps) - 1)


@kernel
def settle_blocks(
    equations: Equations, gears: Gears, motion: Motion, batch: Batch, patience: float
) -> bool:
    _set_gears(equations, gears)
    for block in range((batch.size + WIDTH - 1) // WIDTH):
        _reset(equations, motion)
        for phase in range(len(batch.rows)):
            _read_inputs(motion, batch, phase, block)
            if batch.detail >= WITH_TIMES:
                row_batches.start_watching(batch, block, motion.states)
            store(motion.last_switch, 0, 0.0)
            time, gear = 0.0, AFRESH
            while time <= patience:
                moving, rough = advance(equations, gears, motion, gear, time)
                if batch.detail >= WITH_GLITCHES:
                    _note_levels(motion, batch, gears.steps[gear])
                # Only a fresh look at every neuron shows that the skipped ones are at rest too.
                if gear == AFRESH and not moving:
                    break
                time += gears.spans[gear]
                gear = _next_gear(gears, gear, rough) if moving else AFRESH
            else:
                return False
        for lane in range(WIDTH if batch.detail >= WITH_TIMES else 0):
            batch.times[block * WIDTH + lane] = motion.last_switch[0, lane]
        row_batches.write_block(batch, block, motion.states)
    return True


@routine
def _note_levels(motion: Motion, batch: Batch, steps: int) -> None:
    for output, signal in enumerate(batch.outputs):
        first = motion.changes[signal]
        for point in range(steps if first > SMOOTH else 0):
            row_batches.note_level(batch.swings, output, load(motion.courses, first + 2 * point))
        row_batches.note_level(batch.swings, output, load(motion.states, signal))


@kernel
def sample_blocks(
    equations: Equations, gears: Gears, motion: Motion, batch: Batch, values: Table
) -> None:
    """Fill an array of blocks x outputs x steps x lanes, but for as many steps as a stride has."""
    _set_gears(equations, gears)
    for block, waves in enumerate(values):
        _reset(equations, motion)
        _read_inputs(motion, batch, 0, block)
        done, gear = 0, AFRESH
        while done + gears.steps[-1] < waves.shape[1]:
            steps = gears.steps[gear]
            for output, signal in enumerate(batch.outputs):
                store(waves[output], done, load(motion.states, signal))
                store(waves[output], done + 1, load(motion.slopes, signal))
            _, rough = advance(equations, gears, motion, gear, 0.0)
            for output, signal in enumerate(batch.outputs):
                wave, first = waves[output], motion.changes[signal]
                start = load(wave, done), load(wave, done + 1)
                end = load(motion.states, signal), load(motion.slopes, signal)
                for point in range(1, steps + 1):
                    level = between(gears.splines[gear], point, start, end)[0]
                    if first > SMOOTH:
                        level = load(motion.courses, first + 2 * point)
                    store(wave, done + point, level)
            done, gear = done + steps, _next_gear(gears, gear, rough)


@kernel
def follow(
    equations: Equations,
    gears: Gears,
    motion: Motion,
    rows: Bits,
    spans: Floats,
    counts: Ints,
    signals: Ints,
    values: Floats,
) -> None:
    """For each sample, let its span pass, apply its row, and read the first lane of `signals`."""
    changed, moving = True, False
    for sample in range(len(spans)):
        step = spans[sample] / counts[sample]
        if (step > 0 and abs(gears.spans[ONE_STEP] - step) > 1e-9 * step) or not sample:
            gears.spans[ONE_STEP] = step
            _set_gears(equations, gears)
        left = counts[sample] if step > 0 else 0
        while changed or (moving and left):
            moving, _ = advance(equations, gears, motion, AFRESH if changed else ONE_STEP, None)
            left, changed = left - (not changed), False
        for signal in range(equations.width):
            changed |= motion.states[signal, 0] != rows[sample, signal]
            store(motion.states, signal, rows[sample, signal])
        for column, signal in enumerate(signals):
            values[sample, column] = motion.states[signal, 0]
