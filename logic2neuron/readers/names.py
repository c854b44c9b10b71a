"""Ordering names, and keeping them apart."""

import re
from collections.abc import Iterable


def natural_order(names: Iterable[str]) -> list[str]:
    """Sorted without regard to case, and with x2 before x10."""

    def key(name: str) -> tuple[list[tuple[int, str]], str]:
        parts = re.split(r"([0-9]+)", name.casefold())
        numbers = [(len(digits), digits) for digits in (p.lstrip("0") for p in parts[1::2])]
        keys = [(0, part) for part in parts]
        keys[1::2] = numbers
        return keys, name

    return sorted(names, key=key)


def distinct(names: Iterable[str], reserved: Iterable[str] = ()) -> list[str]:
    """Each name at its first use, and after that with a number that no other name has."""
    wanted, used = list(names), set(reserved)
    taken = used | set(wanted)
    counts: dict[str, int] = {}
    for index, name in enumerate(wanted):
        if name in used:
            while wanted[index] in taken:
                counts[name] = counts.get(name, 1) + 1
                wanted[index] = f"{name}_{counts[name]}"
            taken.add(wanted[index])
        used.add(name)
    return wanted
