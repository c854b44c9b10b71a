"""Merging sorted lists of events, in every lane at once.

An event is a time and a weight. Lists are rows of tables, padded with the horizon and weight 0.
"""

from logic2neuron.runtime.kernels import inlined, routine
from logic2neuron.runtime.lanes import (
    Lanes,
    Table,
    anywhere,
    as_mask,
    greater,
    keep_rolled,
    lesser,
    load,
    store,
    where,
)

type Event = tuple[Lanes, Lanes]
_LONG_LIST = 40  # from here on, sorting the whole list costs less than inserting into it


@inlined
def merge(
    times: Table,
    weights: Table,
    count: int,
    pool: Table,
    first: int,
    stop: int,
    change: Lanes,
    horizon: float,
) -> int:
    """Add `pool[first:stop]`, weighing +`change` and -`change` in turn; return the new count."""
    row = first
    while row < stop:
        event = _event(load(pool, row), change, horizon)
        # A mask, since the processor could not foresee a branch.
        later = where(as_mask(-(row + 1 < stop)), load(pool, row + 1), horizon)
        following = _event(later, 0.0 - change, horizon)
        # The source's earlier switches fill at least this many rows before the next one.
        for place in range(row - first if count < _LONG_LIST else count, count):
            keep_rolled()
            kept, displaced = _sorted(event, _get(times, weights, place))
            _put(times, weights, place, kept)
            event, following = _sorted(displaced, following)
        # A row that is padding in every lane does not count.
        _put(times, weights, count, event)
        _put(times, weights, count + 1, following)
        count += anywhere(event[0] < horizon) + anywhere(following[0] < horizon)
        row += 2
    return count


@inlined
def finish(times: Table, weights: Table, count: int, horizon: float) -> int:
    """Sort a long list, to which `merge` only appends; return the new count."""
    return count if count <= _LONG_LIST else _sort(times, weights, count, horizon)


@routine
def _sort(times: Table, weights: Table, count: int, horizon: float) -> int:
    """Batcher's merge exchange, whose comparisons do not depend on the times."""
    top = 1
    while 2 * top < count:
        top *= 2
    bit = top
    while bit:
        gap, side, span = bit, 0, top
        while gap:
            for start in range(side, count - gap, 2 * bit):
                for low in range(start, min(start + bit, count - gap)):
                    keep_rolled()
                    a, b = _sorted(_get(times, weights, low), _get(times, weights, low + gap))
                    _put(times, weights, low, a)
                    _put(times, weights, low + gap, b)
            gap, side, span = span - bit, bit, span // 2
        bit //= 2
    return _trimmed(times, count, horizon)


@inlined
def _sorted(a: Event, b: Event) -> tuple[Event, Event]:
    swap = b[0] < a[0]
    earlier = lesser(b[0], a[0]), where(swap, b[1], a[1])
    return earlier, (greater(a[0], b[0]), where(swap, a[1], b[1]))


@inlined
def _trimmed(times: Table, count: int, horizon: float) -> int:
    """A row that is padding in every lane does not count."""
    while not anywhere(load(times, count - 1) < horizon):
        count -= 1
    return count


@inlined
def _event(time: Lanes, change: Lanes, horizon: float) -> Event:
    return time, where(time < horizon, change, 0.0)


@inlined
def _get(times: Table, weights: Table, row: int) -> Event:
    return load(times, row), load(weights, row)


@inlined
def _put(times: Table, weights: Table, row: int, event: Event) -> None:
    store(times, row, event[0])
    store(weights, row, event[1])
