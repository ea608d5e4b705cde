"""Gathers mixtures into a table in which equal ones share a row."""

import numpy as np

from yeeflow.raster.ragged import distinct_columns
from yeeflow.schemas.arrays import Floats, Ints

ROUNDING_BITS = 14  # of a double's 52: values that agree to 4e-12 are one


class RowTable:
    """Rows that were added get tickets, which `finish` turns into rows of the table."""

    def __init__(self, first: Floats) -> None:
        self._blocks, self._tickets = [first], first.shape[1]

    def add(self, values: Floats) -> Ints:
        kept, inverse = _distinct(values)
        self._blocks.append(values[:, kept])
        self._tickets += len(kept)
        return np.asarray(inverse + self._tickets - len(kept), np.int32)

    def finish(self) -> tuple[Floats, Ints]:
        """The table, and the row of each ticket in the narrowest type that holds it."""
        values = np.hstack(self._blocks)
        kept, row = _distinct(values)
        return values[:, kept], row.astype(np.min_scalar_type(len(kept) - 1))


def _distinct(values: Floats) -> tuple[Ints, Ints]:
    """As `distinct_columns`, up to rounding and in the order of first appearance."""
    bits = np.ascontiguousarray(values + 0.0).view(np.int64)
    first, inverse = distinct_columns((bits + (1 << ROUNDING_BITS - 1)) >> ROUNDING_BITS)
    order = np.argsort(first)
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return first[order], rank[inverse]
