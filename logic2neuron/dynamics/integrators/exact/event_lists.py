"""Merging one sorted list of events into another, in every lane at once and without branches.

An event is a time and a weight. Lists are rows of tables, padded with the horizon and weight 0.
"""

from logic2neuron.runtime.kernels import inlined
from logic2neuron.runtime.lanes import (
    Lanes,
    Table,
    anywhere,
    greater,
    lesser,
    load,
    store,
    where,
)

# From this length on, equal times are added up. That is slower, but keeps a wide sum's list short.
_LONG_LIST = 64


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
    """Insert `pool[first:stop]`, weighing +`change` and -`change` in turn; return the new count."""
    row = first + 0  # as a signed number, like the rows that follow
    while row < stop:
        # The source's earlier switches fill at least this many rows before the next one.
        skipped, time = row - first, load(pool, row)
        event = time, where(time < horizon, change, 0.0)
        if row + 1 < stop and count < _LONG_LIST:
            later = load(pool, row + 1)
            following = later, where(later < horizon, 0.0 - change, 0.0)
            for place in range(skipped, count):
                kept, displaced = _sorted(event, (load(times, place), load(weights, place)))
                store(times, place, kept[0])
                store(weights, place, kept[1])
                event, following = _sorted(displaced, following)
            count = _append(times, weights, count, event, horizon)
            count, row = _append(times, weights, count, following, horizon), row + 2
        else:
            for place in range(skipped, count):
                kept, event = _sorted((load(times, place), load(weights, place)), event)
                if count >= _LONG_LIST:
                    tied = kept[0] == event[0]
                    kept = kept[0], where(tied, kept[1] + event[1], kept[1])
                    event = where(tied, horizon, event[0]), where(tied, 0.0, event[1])
                store(times, place, kept[0])
                store(weights, place, kept[1])
            count, row = _append(times, weights, count, event, horizon), row + 1
            change = 0.0 - change
    return count


@inlined
def _sorted(a: Lanes, b: Lanes) -> tuple[Lanes, Lanes]:
    swap = b[0] < a[0]
    earlier = lesser(b[0], a[0]), where(swap, b[1], a[1])
    return earlier, (greater(a[0], b[0]), where(swap, a[1], b[1]))


@inlined
def _append(times: Table, weights: Table, count: int, event: Lanes, horizon: float) -> int:
    """A row that is padding in every lane does not count."""
    store(times, count, event[0])
    store(weights, count, event[1])
    return count + int(anywhere(event[0] < horizon))
