"""The tables of one solve, as they grow, and the sparse stages' items."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from yeeflow.schemas.arrays import Complexes, Floats, Ints
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.limits import MAX_STATE_WORDS
from yeeflow.solver import tables as t
from yeeflow.solver.packing.layout import Layout

Terms = tuple[Ints, Ints, Ints, Floats]  # row, target, source, weight


def _require_addressable(words: int) -> None:
    if words >= MAX_STATE_WORDS:
        raise YeeflowError(
            "engine-rejected",
            f"The fields, or their coefficients, need more than {MAX_STATE_WORDS:,} words.",
            "Use a coarser mesh, a smaller domain or a mirror.",
        )


class Shelf:
    """An array that is filled from the front. Each piece starts on a multiple of `granule`."""

    def __init__(self, dtype: type, granule: int) -> None:
        self.dtype, self.granule, self.size = dtype, granule, 0
        self._pieces: list[tuple[int, NDArray[Any]]] = []

    def reserve(self, words: int) -> int:
        start = self.size
        self.size += -(-int(words) // self.granule) * self.granule
        _require_addressable(self.size)
        return start

    def add(self, values: ArrayLike) -> int:
        """The address of the values. They are not copied until `pour`."""
        piece: NDArray[Any] = np.asarray(values, self.dtype)
        self._pieces.append((self.reserve(piece.size), piece))
        return self._pieces[-1][0]

    def pour(self, out: NDArray[Any]) -> None:
        while self._pieces:
            start, piece = self._pieces.pop()
            out[start : start + piece.size] = piece.ravel()


class Program:
    """Addresses are in words of the real part; the stages double their items for complex fields."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.state = Shelf(np.float32, layout.granule)
        self.table = Shelf(np.float32, layout.granule)
        self.lookup = Shelf(np.int32, 1)
        self.header = np.zeros(t.HEADER, np.int32)
        self.descriptors = np.zeros((layout.lines, layout.pieces, t.DESCRIPTOR), np.int32)
        self._bounds = np.zeros((t.STAGES, layout.rows + 1), np.int32)
        self.state.reserve(layout.field_words)
        self.lookup.add(self.header)
        self.lookup.add(self.descriptors)
        self.header[t.BOUNDS] = self.lookup.add(self._bounds)
        self.header[[t.ROW_COUNT, t.UNIT_METRIC]] = layout.rows, t.bits(layout.unit_metric)
        self.items: dict[int, int] = {}  # how many each stage has, if any

    def describe_lines(self, word: int, values: Ints) -> None:
        """Set one word in the descriptors of all the rows of each line."""
        self.descriptors[..., word] = values[:, None]

    def close_state(self) -> None:
        """Fix the size of one part. Items that act on both can be added from here on."""
        self.header[t.PART] = self.state.size // self.layout.stencil.width
        _require_addressable(self.state.size * self.layout.stencil.parts)

    @property
    def part_shifts(self) -> list[int]:
        return [part * self.state.size for part in range(self.layout.stencil.parts)]

    def add_items(self, stage: int, rows: Ints, items: Ints) -> None:
        if not len(rows):
            return
        start = self.lookup.add(items[np.argsort(rows, kind="stable")])
        counts = np.bincount(rows, minlength=self.layout.rows)
        self._bounds[stage] = start + t.item_size(stage) * np.append(0, np.cumsum(counts))
        self.descriptors[counts.reshape(self.layout.lines, -1) > 0, t.BUSY] |= 1 << stage
        self.items[stage] = len(rows)

    def add_taps(self, stage: int, terms: list[Terms]) -> None:
        """One item per target, which sums the weighted sources of all its terms."""
        if not terms:
            return
        rows, targets, sources, weights = map(np.concatenate, zip(*terms, strict=True))
        kept = np.flatnonzero(weights)
        kept = kept[np.argsort(targets[kept], kind="stable")]
        targets, first, counts = np.unique(targets[kept], return_index=True, return_counts=True)
        pairs = np.column_stack([sources[kept], t.bits(weights[kept])])
        pairs[first + counts - 1, 0] |= ~t.ADDRESS_BITS
        items = np.column_stack([targets, self.lookup.add(pairs) + 2 * first])
        self.add_items(stage, rows[kept][first], items)

    def times_waves(self, rows: Ints, targets: Ints, columns: Ints, by: Complexes) -> list[Terms]:
        """Terms for target += by·wave, with real waves."""
        return [
            (rows, targets + shift, columns + t.WAVE_HEADER, weights)
            for shift, weights in zip(self.part_shifts, (by.real, by.imag), strict=False)
        ]

    def times_state(self, rows: Ints, targets: Ints, sources: Ints, by: ArrayLike) -> list[Terms]:
        """Terms for target = by·source, as a complex product."""
        factor = np.broadcast_to(by, rows.shape)
        blocks = [[factor.real, -factor.imag], [factor.imag, factor.real]]
        return [
            (rows, targets + to_shift, sources + from_shift, blocks[p][q])
            for p, to_shift in enumerate(self.part_shifts)
            for q, from_shift in enumerate(self.part_shifts)
        ]
