"""Truth tables, as spreadsheets, simulators and people write them."""

import logging
import re
from collections.abc import Sequence

import numpy as np

from logic2neuron.core.arrays import Bits, Ints
from logic2neuron.core.circuit import Circuit
from logic2neuron.core.errors import InputError, Place
from logic2neuron.readers.netlist import suggestion
from logic2neuron.readers.operations import look_up
from logic2neuron.readers.tables.cubes import FREE, OFF, ON, Cubes, same_rows
from logic2neuron.readers.tables.drawn import table_rows
from logic2neuron.readers.tables.layout import Table, read_table
from logic2neuron.readers.text import Document, quoted

_MOST_ENUMERATED_INPUTS = 24
_ASK = "the table does not settle its outputs; name the output columns with --outputs"
_INPUT_NAME = re.compile(r"(c_?in|b_?in|in|input|en|enable|sel|select|clk|rst|reset)_?\d*", re.I)
_NUMBERED = re.compile(r"(\D+)([0-9]{1,9})\]?")
_log = logging.getLogger(__name__)


def parse(document: Document, outputs: Sequence[str] | None = None) -> Circuit:
    return circuit_of(read_table(table_rows(document.text, document.file), document.file), outputs)


def circuit_of(table: Table, outputs: Sequence[str] | None) -> Circuit:
    file = table.header.file
    if outputs:
        chosen = _named_columns(table, [outputs] if isinstance(outputs, str) else outputs)
    else:
        chosen = table.outputs or _inferred_columns(table)
    rest = sorted(set(range(len(table.names))) - set(chosen))
    cubes = Cubes(
        _port_names(table, rest),
        _port_names(table, chosen),
        table.marks[:, rest],
        table.marks[:, chosen],
    )
    if found := cubes.contradiction(table.lines.__getitem__):
        raise InputError(found[0], Place(file, table.lines[found[1]]))
    dense = len(rest) <= _MOST_ENUMERATED_INPUTS and 16 * len(table.lines) >= 1 << len(rest)
    if dense and not (cubes.cubes == FREE).any():
        return _from_rows(cubes, file)
    return _from_cubes(cubes, file)


def _named_columns(table: Table, outputs: Sequence[str]) -> list[int]:
    # The last column of a name counts, since an output may repeat an input's name.
    columns = {name: index for index, name in enumerate(table.names)}
    chosen: set[int] = set()
    for name in outputs:
        bus = [index for bit, index in columns.items() if bit.startswith(f"{name}[")]
        chosen.update([columns[name]] if name in columns else bus)
        if name not in columns and not bus:
            hint = suggestion(name, columns) or f"; there are {quoted(', '.join(columns))}"
            raise InputError(f"no column is called {quoted(name)}{hint}", table.header)
    return sorted(chosen)


def _port_names(table: Table, columns: list[int]) -> list[str]:
    names: dict[str, None] = {}
    for column in columns:
        if table.names[column] in names:
            raise InputError(f"two columns are called {quoted(table.names[column])}", table.header)
        names[table.names[column]] = None
    return list(names)


def _inferred_columns(table: Table) -> list[int]:
    """The outputs follow the inputs, if those take every combination and decide the rest."""
    inputs = 0
    rows: Ints = np.arange(len(table.marks))
    numbers = np.zeros_like(rows)
    for column in table.marks.T[:_MOST_ENUMERATED_INPUTS]:
        longer_rows, longer = _extended(rows, numbers, column)
        if len(longer) > 2 << _MOST_ENUMERATED_INPUTS:
            break
        if not np.bincount(longer, minlength=2 << inputs).all():
            break
        rows, numbers, inputs = longer_rows, longer, inputs + 1
    unsettled = (table.marks[:, inputs - 1] == FREE).all() if inputs else len(table.names) > 1
    if unsettled or inputs == len(table.names):
        raise InputError(_ASK, table.header)
    groups = same_rows(table.marks[:, inputs:])[rows]
    witness = np.empty(1 << inputs, np.int64)
    witness[numbers] = np.arange(len(rows))
    for clash in np.flatnonzero(groups != groups[witness[numbers]])[:1]:
        first, second = sorted(table.lines[rows[i]] for i in (clash, witness[numbers[clash]]))
        raise InputError(
            f"{_ASK}. If the first {inputs} "
            f"are the inputs, lines {first} and {second} contradict each other",
            Place(table.header.file, second),
        )
    if 0 < inputs < len(table.names) - 1 and _is_like_an_input(*table.names[inputs - 1 :][:2]):
        raise InputError(
            f"{quoted(table.names[inputs])} may be an output, or an input of a table that lacks "
            f"rows; choose with --outputs {quoted(','.join(table.names[inputs:]))} "
            f"or --outputs {quoted(table.names[-1])}",
            table.header,
        )
    _log.info(
        "%s: the outputs are taken to be %s, since the columns before take every combination",
        table.header.file,
        quoted(", ".join(table.names[inputs:])),
    )
    return list(range(inputs, len(table.names)))


def _is_like_an_input(last_input: str, name: str) -> bool:
    """As c is after b, x3 after x2 and A[0] after A[1], or as cin is anywhere."""
    if len(last_input) == len(name) == 1:
        return ord(name) == ord(last_input) + 1
    before, after = _NUMBERED.fullmatch(last_input), _NUMBERED.fullmatch(name)
    if before and after and before[1] == after[1]:
        return abs(int(before[2]) - int(after[2])) == 1
    return bool(_INPUT_NAME.fullmatch(name))


def _extended(rows: Ints, numbers: Ints, column: Bits) -> tuple[Ints, Ints]:
    """Append a digit to the combination that each row covers. A free cell gives both digits."""
    low, high = column[rows] != ON, column[rows] != OFF
    return np.append(rows[low], rows[high]), np.append(2 * numbers[low], 2 * numbers[high] + 1)


def _from_rows(cubes: Cubes, file: str) -> Circuit:
    builder, width = cubes.builder, len(cubes.inputs)
    numbers = np.zeros(len(cubes.cubes), np.int64)
    for column in cubes.cubes.T:
        numbers = 2 * numbers + column
    if missing := (1 << width) - np.count_nonzero(np.bincount(numbers)):
        _log.warning("%s lacks %d of %d rows; they are don't-cares", file, missing, 1 << width)
    values: dict[str, int] = {}
    free: dict[str, int] = {}
    for name, column in zip(cubes.outputs, cubes.marks.T, strict=True):
        full = np.full(1 << width, FREE, np.uint8)
        full[numbers[column != FREE]] = column[column != FREE]
        for literals, mark in (values, ON), (free, FREE):
            bits = (full == mark).view(np.uint8).tolist()
            literals[name] = look_up(builder, builder.input_literals, bits)
    return builder.finish(values, dont_cares=free)


def _from_cubes(cubes: Cubes, file: str) -> Circuit:
    free_inputs = np.count_nonzero(cubes.cubes == FREE, axis=1).tolist()
    if sum(1 << count for count in free_inputs) < 1 << len(cubes.inputs):
        _log.warning("%s lacks some rows; they are don't-cares", file)
    values = {name: cubes.union(index, ON) for index, name in enumerate(cubes.outputs)}
    free = {name: cubes.union(index, ON, OFF) ^ 1 for index, name in enumerate(cubes.outputs)}
    return cubes.builder.finish(values, dont_cares=free)
