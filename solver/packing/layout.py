"""Where each field sample lies in memory."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from yeeflow.schemas.arrays import Ints
from yeeflow.schemas.grid import Axis, Grid
from yeeflow.schemas.rows import (
    has_even_cells,
    line_pieces,
    line_pitch,
    reachable,
    row_order,
    varies,
)
from yeeflow.solver.packing.faces import metric
from yeeflow.solver.tables import Stencil

STORAGE_ORDER = (1, 2, 0, 3, 4, 5)  # each pair that a row reads along i shares a cache line


@dataclass(frozen=True)
class Layout:
    """Lines (i, j) along the lane axis k; `order` names the x, y or z that each of them is.

    A line holds a `block` of each stored component in turn, and ends in a vector of zeros. Line -1
    is all zeros, and is the neighbour beyond a wall. H is stored times `parity`·eta0.
    The kernels step rows. A row is a line, unless a CPU cuts long lines into `pieces`.
    """

    grid: Grid
    order: tuple[int, ...]
    stencil: Stencil
    granule: int  # words that lines and runs are aligned to
    coupled: bool  # whether an E sample is only final once the next row has been visited

    @classmethod
    def of(
        cls, grid: Grid, excited: Iterable[int], coupled: bool, width: int, granule: int
    ) -> "Layout":
        """The cheapest layout that holds every component that the `excited` ones can reach."""
        order = row_order(grid, granule)
        axes = tuple(n for n, a in enumerate(order) if varies(grid.axes[a]))
        reached = {c // 3 * 3 + order.index(c % 3) for c in reachable(grid, excited)}
        stored = tuple(c for c in STORAGE_ORDER if c in reached)
        even = width > 1 and has_even_cells(grid)
        stencil = Stencil(width, 1 + grid.complex, axes, stored, even)
        return cls(grid, order, stencil, granule, coupled)

    @cached_property
    def axes(self) -> tuple[Axis, ...]:
        return tuple(self.grid.axes[a] for a in self.order)

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return tuple(axis.samples for axis in self.axes)

    @property
    def parity(self) -> int:
        return 1 if self.order[1] == (self.order[0] + 1) % 3 else -1

    @cached_property
    def unit_metric(self) -> float:
        """The metric that the tables count as 1. H is divided by it, and gains take its square."""
        if not self.stencil.even:
            return 1.0
        return float(metric(self.axes[self.stencil.axes[0]], 0.5, self.grid.dt_s)[0])

    def scale(self, component: int) -> float:
        """From `state` to stored units."""
        return self.unit_metric if component >= 3 else 1.0

    @property
    def lines(self) -> int:
        return self.shape[0] * self.shape[1]

    @cached_property
    def piece_cells(self) -> int:
        pieces = line_pieces(self.grid, self.order) if self.stencil.width > 1 else 1
        return self.padded(-(-self.shape[2] // pieces))

    @property
    def pieces(self) -> int:
        return -(-self.shape[2] // self.piece_cells)

    @property
    def rows(self) -> int:
        return self.lines * self.pieces

    @property
    def sweep(self) -> list[tuple[int, bool]]:
        """The rows as a plane: how many lie along each of its sides, and whether that wraps."""
        counts = *self.shape[:2], self.pieces
        sides = [(n, axis.wraps) for n, axis in zip(counts, self.axes, strict=True) if n > 1]
        return [*sides, (1, False), (1, False)][:2]

    @property
    def pitch(self) -> int:
        return line_pitch(self.shape[2], self.stencil.width, self.granule)

    @property
    def block(self) -> int:
        """Samples of one component that lie side by side."""
        return self.stencil.width if self.stencil.interleaved else self.pitch

    @property
    def line_words(self) -> int:
        return self.pitch * len(self.stencil.components)

    @property
    def field_words(self) -> int:
        return (self.lines + 1) * self.line_words + self.granule

    def padded(self, words: int) -> int:
        return -(-words // self.granule) * self.granule

    def turned(self, component: int) -> int:
        """The (i, j, k) number of a component that is numbered Ex to Hz."""
        return component // 3 * 3 + self.order.index(component % 3)

    def stores(self, component: int) -> bool:
        return self.turned(component) in self.stencil.components

    def row(self, cells: Ints) -> Ints:
        return self.line(cells) * self.pieces + cells[..., self.order[2]] // self.piece_cells

    def line(self, cells: Ints) -> Ints:
        """The lines of cells given as [..., (x, y, z)]."""
        return (
            cells[..., self.order[0]].astype(np.int64) * self.shape[1] + cells[..., self.order[1]]
        )

    def on_line(self, component: int, lines: Ints, lanes: Ints) -> Ints:
        """The addresses of samples, by their line and their place along it."""
        blocks, inside = np.divmod(lanes, self.block)
        slots = blocks * len(self.stencil.components) + self.stencil.slot(self.turned(component))
        return np.asarray((lines + 1) * self.line_words + slots * self.block + inside)

    def address(self, component: int, cells: Ints) -> Ints:
        return self.on_line(component, self.line(cells), cells[..., self.order[2]])

    def finishing_row(self, component: int, cells: Ints) -> Ints:
        """The row after which a sample holds its final value for the step."""
        if not self.coupled or component > 2:
            return self.row(cells)
        axis, beyond = self.grid.axes[component], cells.copy()
        beyond[..., component] += 1
        if axis.wraps:
            beyond[..., component] %= axis.samples
        return self.row(np.minimum(beyond, np.array(self.grid.sample_shape) - 1))
