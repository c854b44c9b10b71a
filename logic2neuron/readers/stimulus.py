"""A CSV file of timed input values: a column of times, and one for each input."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import zip_longest

import numpy as np

from logic2neuron.core.errors import InputError, Place
from logic2neuron.core.signals import Stimulus
from logic2neuron.core.units import in_taus, is_unit
from logic2neuron.readers.netlist import suggestion
from logic2neuron.readers.tables.spreadsheet import Row, cell_name, read_rows
from logic2neuron.readers.text import quoted, read_text
from logic2neuron.runtime.files import PathLike

_TIME_TITLE = re.compile(r"(?:time|t)(?:[\s_/(\[]+(?:in )?(\w+)[\s)\]]*)?", re.IGNORECASE)
_LEVELS = {
    **dict.fromkeys(["0", "false", "f", "low", "l", "off", "no"], 0),
    **dict.fromkeys(["1", "true", "t", "high", "h", "on", "yes"], 1),
}
_WHOLE = re.compile(r"([01])[.,]0*")
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]$|N/A$|##+$)")  # but not a spreadsheet's #REF!
_NUMBER = re.compile(r"[\d.,]+")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}(?!\d)")
_SEPARATOR = re.compile(r"(=\s*[^\s,=]+)[\s,]+")


def level(text: str) -> int:
    """0 or 1, from any usual way of writing it."""
    if (known := _LEVELS.get(text.strip().lower())) is not None:
        return known
    if whole := _WHOLE.fullmatch(text):
        return int(whole[1])
    raise InputError(f"an input is 0 or 1, not {quoted(text)}")


def name_finder(names: Sequence[str], what: str = "an input") -> Callable[[str], int]:
    """A function from a name to its place. Letter case may differ if that leaves no doubt."""
    alike: dict[str, dict[str, int]] = {}
    for place, known in enumerate(names):
        alike.setdefault(known.casefold(), {}).setdefault(known, place)

    def find(name: str) -> int:
        places = alike.get(name.casefold(), {})
        if name in places or len(places) == 1:
            return places.get(name, min(places.values()))
        listed = ", ".join(map(quoted, names[:8])) + (", ..." if len(names) > 8 else "")
        hint = suggestion(name, names) or f"; there are {listed or 'none'}"
        raise InputError(f"{quoted(name)} is not {what}{hint}")

    return find


def settings[Value](
    texts: Iterable[str],
    names: Sequence[str],
    convert: Callable[[str], Value],
    what: str = "an input",
) -> dict[str, Value]:
    """The values in texts such as `a=1, b=0`, under their proper names."""
    found: dict[str, Value] = {}
    find = name_finder(names, what)
    for text in texts:
        # A name may have a comma or a blank in it, so only those after a value separate.
        for setting in filter(str.strip, _SEPARATOR.sub("\\1\0", text).split("\0")):
            typed, equals, written = setting.rpartition("=")
            if not equals:
                raise InputError(f"expected NAME=VALUE, such as a=1, not {quoted(setting)}")
            name, value = names[find(typed.strip())], convert(written.strip())
            if found.setdefault(name, value) != value:
                both = " and ".join(sorted(map(str, (found[name], value))))
                raise InputError(f"{quoted(name)} is set to both {both}")
    return found


def load(
    path: PathLike,
    inputs: Sequence[str],
    *,
    tau: float | None = None,
    held: Mapping[str, int] | None = None,
) -> Stimulus:
    """Read a stimulus file; see `parse`."""
    return parse(read_text(path), inputs, tau=tau, held=held, file=str(path))


def parse(
    text: str,
    inputs: Sequence[str],
    *,
    tau: float | None = None,
    held: Mapping[str, int] | None = None,
    file: str = "<stimulus>",
) -> Stimulus:
    """A stimulus that ends at its last time. `held` gives the inputs that have no column.

    An empty cell keeps the value above it. `tau` is in seconds, for times that have units.
    """
    rows = [row for row in read_rows(text, file) if not _COMMENT.match(row.cells[0])]
    header, clock, unit = _find_header(rows, file)
    body, line = rows[rows.index(header) + 1 :], header.line
    for above in rows[: rows.index(header)]:
        if len(above.cells) > 1 and all(_NUMBER.fullmatch(cell) for cell in above.cells):
            raise InputError("this row of values stands above the header", Place(file, above.line))
    try:
        find = name_finder(inputs)
        current = {find(name): value for name, value in (held or {}).items()}
        columns = _columns(header.cells, body, clock, inputs, current)
        if not body:
            raise InputError("no row of values follows the header")
        times, values = np.empty(len(body)), np.zeros((len(body), len(inputs)), np.uint8)
        values[0, list(current)] = list(current.values())
        for number, (line, cells) in enumerate(body):  # noqa: B007 - errors name the line
            _check_width(cells, header.cells, max([clock, *columns]))
            times[number] = _time(cells[clock], tau, unit, times[number - 1] if number else None)
            values[number] = values[max(number - 1, 0)]
            for column, place in columns.items():
                if cells[column]:
                    values[number, place] = level(cells[column])
                elif not number:
                    raise InputError(f"the first row needs a value for {quoted(inputs[place])}")
    except InputError as error:
        raise InputError(error.message, Place(file, line)) from None
    return Stimulus(times, values, float(times[-1]))


def _find_header(rows: Sequence[Row], file: str) -> tuple[Row, int, str]:
    """The first row with a title for times, that column, and the unit in the title."""
    for row in rows[:100]:
        found = [(n, m) for n, cell in enumerate(row.cells) if (m := _TIME_TITLE.fullmatch(cell))]
        # An input may be called t, or t_hold, beside a column called time.
        found.sort(key=lambda pair: not pair[1][0].lower().startswith("time"))
        for column, title in found:
            if not title[1] or is_unit(title[1]):
                return row, column, title[1] or ""
    raise InputError(
        "no header was found; start with a row such as `time,a,b` or `time (ns),a,b`", Place(file)
    )


def _columns(
    titles: Sequence[str],
    body: Sequence[Row],
    clock: int,
    inputs: Sequence[str],
    held: Mapping[int, int],
) -> dict[int, int]:
    """For each column of values, the place of its input."""
    columns, taken, unknown, find = {}, set(held), {}, name_finder(inputs)
    for column, title in enumerate(titles):
        if column == clock or not title or (title.startswith("#") and title not in inputs):
            continue
        try:
            place = columns[column] = find(cell_name(title))
        except InputError as error:
            unknown[column] = error
            continue
        if place in taken:
            raise InputError(f"the input {quoted(inputs[place])} is given twice")
        taken.add(place)
    if missing := [name for place, name in enumerate(inputs) if place not in taken]:
        lacking = f"the input {quoted(missing[0])} has no column; add one, or hold it with --set"
        raise next(iter(unknown.values()), InputError(lacking))
    for column, stray in unknown.items():
        if not inputs or _holds_levels(body, column):
            raise InputError(
                f"{stray.message}. To skip the column, start its title with #; "
                "to drive a gene, leave its rule out"
            )
        logging.getLogger(__name__).warning("a column is ignored: %s", stray)
    return columns


def _holds_levels(body: Sequence[Row], column: int) -> bool:
    """Such a column was meant to drive something, unlike remarks or measured values."""
    filled = [cell for _, cells in body for cell in cells[column : column + 1] if cell]
    return bool(filled) and all(c.lower() in _LEVELS or _WHOLE.fullmatch(c) for c in filled)


def _check_width(cells: Sequence[str], titles: Sequence[str], last_read: int) -> None:
    if len(cells) <= last_read:
        raise InputError(f"this row has {len(cells)} cells, and the header has {len(titles)}")
    for column, (cell, title) in enumerate(zip_longest(cells, titles), 1):
        if cell and not title:
            raise InputError(f"{quoted(cell)} stands in column {column}, which has no title")


def _time(cell: str, tau: float | None, unit: str, previous: float | None) -> float:
    if _THOUSANDS.match(cell):
        raise InputError(f"the comma in {quoted(cell)} is ambiguous; use a decimal point or none")
    time = in_taus(cell.replace(",", "."), tau, unit)
    if previous is None and time:
        raise InputError(f"the first row must be at time 0, not {quoted(cell)}")
    if previous is not None and time <= previous:
        raise InputError(f"times must rise, and {quoted(cell)} is no later than the row above")
    return time
