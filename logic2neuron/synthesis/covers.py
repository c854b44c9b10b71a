"""Sums of products. A cube is a tuple of 2 * variable + negated."""

type Cube = tuple[int, ...]


class _TooMany(Exception):
    pass


def irredundant_cover(column: int, variable_count: int, most_cubes: int) -> list[Cube] | None:
    """Prime cubes, none of them needless, for a table packed as `variable_columns` packs it.

    This is Minato and Morreale's method. None means that it took more than `most_cubes`.
    """
    cubes: list[Cube] = []

    def cover(lower: int, upper: int, variable: int, prefix: Cube) -> int:
        """Cover all of `lower` within `upper`, and return the rows covered."""
        rows = 1 << (variable_count - variable)
        if not lower:
            return 0
        if upper.bit_count() == rows:
            if len(cubes) == most_cubes:
                raise _TooMany
            cubes.append(prefix)
            return upper
        half = rows // 2
        (lower1, lower0), (upper1, upper0) = (
            (table >> half, table & ((1 << half) - 1)) for table in (lower, upper)
        )
        low = cover(lower0 & ~upper1, upper0, variable + 1, (*prefix, 2 * variable + 1))
        high = cover(lower1 & ~upper0, upper1, variable + 1, (*prefix, 2 * variable))
        both = cover(lower0 & ~low | lower1 & ~high, upper0 & upper1, variable + 1, prefix)
        return (high | both) << half | low | both

    try:
        cover(column, column, 0, ())
    except _TooMany:
        return None
    return cubes
