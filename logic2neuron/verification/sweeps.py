"""Running rows through an engine and comparing what it finds with the specification."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from logic2neuron.backends.protocol import Reach
from logic2neuron.core.arrays import Bits, Flags, Floats
from logic2neuron.core.circuit import Circuit
from logic2neuron.core.errors import UndecidedError
from logic2neuron.core.evaluation import evaluate
from logic2neuron.dynamics.rows import BETWEEN, Rows, read_levels
from logic2neuron.runtime import jobs
from logic2neuron.runtime.jobs import Interrupted
from logic2neuron.verification.claims import Claim, witness
from logic2neuron.verification.verdicts import Result, Status, Witness

type Settle = Callable[[Bits], Floats]  # rows x inputs to the final levels, rows x outputs

# A scheduler hands out only so many tasks a second, so a long sweep puts several chunks in each.
_LARGEST_GROUP, _FEWEST_TASKS = 64, 256


class _Checked(NamedTuple):
    rows: int
    ignored: int
    witness: Witness | None


def sweep(claim: Claim, settle: Settle, reach: Reach, portable: bool = True) -> Result:
    """Stop at the first wrong row. Chunks are read in order, so that row never varies."""
    job, width, done, ignored = jobs.current(), len(claim.spec.inputs), 0, 0
    is_worth_it = claim.chosen or not claim.decided or 1 << width <= reach.quick
    usual = 1 << width if width <= reach.inputs and is_worth_it else reach.sample
    rows = Rows.of(width, claim.rows or usual, reach.chunk_size, claim.seed)
    group = max(1, min(_LARGEST_GROUP, rows.chunks // _FEWEST_TASKS)) if job.scheduler else 1
    report = partial(job.report, "rows")

    def result(status: Status, detail: str, wrong: Witness | None = None) -> Result:
        return Result(status, detail, wrong, done, ignored)

    def cut_short(reason: object) -> Result:
        covered = f"; {rows.describe(done)} showed no fault" if done else ""
        return result(Status.UNDECIDED, f"{reason}{covered}")

    try:
        report(0, rows.count)
        work = partial(_check_group, claim.spec, settle, rows, group)
        count = -(-rows.chunks // group)
        with job.map(work, count, portable=portable, threaded=reach.threaded) as groups:
            for checked in groups:
                done, ignored = done + checked.rows, ignored + checked.ignored
                if checked.witness:
                    return result(Status.REFUTED, str(checked.witness), checked.witness)
                report(done, rows.count)
    except UndecidedError as error:
        return cut_short(error)
    except KeyboardInterrupt:
        raise Interrupted(cut_short("interrupted")) from None
    finally:
        report(rows.count, rows.count)
    free = f", ignoring don't-cares on {ignored:,}" if ignored else ""
    if rows.is_complete:
        return result(Status.VERIFIED, f"right on {rows.describe()}{free}")
    return result(Status.UNDECIDED, f"no fault in {rows.describe()}{free}; a sample is no proof")


def wanted(spec: Circuit, rows: Bits) -> tuple[Bits, Flags]:
    """The value of each output on each row, and whether it is free there."""
    if not spec.dont_cares.any():
        return evaluate(spec, rows), np.zeros((len(rows), 1), np.bool_)
    values, free = np.hsplit(evaluate(spec, rows, [*spec.output_literals, *spec.dont_cares]), 2)
    return values, free == 1


def _check_group(spec: Circuit, settle: Settle, rows: Rows, size: int, group: int) -> _Checked:
    total = _Checked(0, 0, None)
    for number in range(group * size, min((group + 1) * size, rows.chunks)):
        one = _check(spec, settle, rows, number)
        total = _Checked(total.rows + one.rows, total.ignored + one.ignored, one.witness)
        if total.witness:
            break
    return total


def _check(spec: Circuit, settle: Settle, rows: Rows, number: int) -> _Checked:
    table = rows.chunk(number)
    levels = settle(table)
    expected, free = wanted(spec, table)
    found = read_levels(levels)
    wrong = (found != expected) & ~free
    if not wrong.any():
        return _Checked(len(table), int(free.any(axis=1).sum()), None)
    row, output = divmod(int(wrong.argmax()), len(spec.outputs))
    level = float(levels[row, output]) if found[row, output] == BETWEEN else int(found[row, output])
    fault = witness(spec, table[row], output, expected[row, output], level)
    return _Checked(row + 1, int(free[: row + 1].any(axis=1).sum()), fault)
