"""Putting named things after the things that they read."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress


class Loop(Exception):
    """Each member reads the next, and the last reads the first."""

    def __init__(self, members: list[str]) -> None:
        self.members = members


class Missing(Exception):
    """The last name of `path` is not defined; each of the others reads the next."""

    def __init__(self, path: list[str]) -> None:
        self.path = path


def neuron_order(
    reads: Mapping[str, Iterable[str]], inputs: Sequence[str], instant: Collection[str]
) -> list[str]:
    """Topological if possible. Otherwise only the `instant` neurons move, and must form no Loop."""
    with suppress(Loop):
        return in_order(reads, reads, inputs)
    delayed = [*inputs, *(name for name in reads if name not in instant)]
    ordered = iter(in_order(reads, reads, delayed))
    return [next(ordered) if name in instant else name for name in reads]


def in_order(
    roots: Iterable[str], reads: Mapping[str, Iterable[str]], given: Iterable[str]
) -> list[str]:
    """The roots and all that they read, less `given`. Roots already in order stay so."""
    finished = dict.fromkeys(given, True)
    order: list[str] = []
    path: list[str] = []
    unread = [iter(roots)]
    while unread:
        for name in unread[-1]:
            state = finished.get(name)
            if state:
                continue
            if state is not None:
                raise Loop(path[path.index(name) :])
            path.append(name)
            if name not in reads:
                raise Missing(path)
            finished[name] = False
            unread.append(iter(reads[name]))
            break
        else:
            unread.pop()
            if path:
                order.append(path.pop())
                finished[order[-1]] = True
    return order
