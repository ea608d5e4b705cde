"""Index arithmetic for lists of lists that are held in flat arrays."""

from collections.abc import Iterator

import numpy as np

from yeeflow.schemas.arrays import Floats, Ints


def spread(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Every member of each range(start, stop), as (which range, member)."""
    counts = np.maximum(stops - starts, 0)
    which = np.arange(len(counts)).repeat(counts)
    return which, np.arange(len(which)) + (starts + counts - counts.cumsum())[which]


def spread_blocks(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Every index triple of each block, as (which block, triple). Arguments are (3, blocks)."""
    sizes = counts.prod(axis=0)
    which, rest = spread(np.zeros_like(sizes), sizes)
    triples = starts.take(which, axis=1)
    later = np.flatnonzero(rest)
    rest = rest[later]
    for axis in (2, 1, 0):
        rest, step = np.divmod(rest, counts[axis, which[later]])
        triples[axis, later] += step
    return which, triples


def runs(keys: Ints) -> Iterator[tuple[int, slice]]:
    """Each run of equal keys, as (key, where)."""
    starts = np.flatnonzero(np.diff(keys, prepend=keys[:1] - 1)).tolist()
    for start, stop in zip(starts, [*starts[1:], len(keys)], strict=False):
        yield int(keys[start]), slice(start, stop)


def totals(group: Ints, values: Floats, groups: int) -> Floats:
    """The sum of the values in each group."""
    return np.bincount(group, values, groups).astype(float, copy=False)


def distinct_columns(table: Floats | Ints) -> tuple[Ints, Ints]:
    """The first of each set of equal columns, and the set that each column is in."""
    order = np.lexsort(table[::-1])
    first, group = distinct_neighbours(table.take(order, axis=1))
    inverse = np.empty_like(order)
    inverse[order] = group
    return order[first], inverse


def distinct_neighbours(table: Floats | Ints) -> tuple[Ints, Ints]:
    """As `distinct_columns`, for equal columns that follow one another."""
    fresh = np.ones(table.shape[1], bool)
    fresh[1:] = (table[:, 1:] != table[:, :-1]).any(axis=0)
    return fresh.nonzero()[0], fresh.cumsum() - 1
