"""Where each field sample lies in memory."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from yeeflow.schemas.arrays import Ints
from yeeflow.schemas.grid import Axis, Grid
from yeeflow.schemas.rows import line_pieces, reachable, row_order, varies
from yeeflow.solver.tables import Stencil


@dataclass(frozen=True)
class Layout:
    """Lines (i, j) along the lane axis k; `order` names the x, y or z that each of them is.

    A line holds its stored components one after another, each padded with at least one zero. Line
    -1 is all zeros, and is the neighbour beyond a wall. H is stored times `parity`·eta0.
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
        stored = sorted(c // 3 * 3 + order.index(c % 3) for c in reachable(grid, excited))
        stencil = Stencil(width, 1 + grid.complex, axes, tuple(stored))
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
        return self.padded(self.shape[2] + 1)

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

    def line_start(self, lines: Ints, component: int) -> Ints:
        slot = self.stencil.slot(self.turned(component))
        return (lines + 1) * self.line_words + slot * self.pitch

    def address(self, component: int, cells: Ints) -> Ints:
        return self.line_start(self.line(cells), component) + cells[..., self.order[2]]

    def finishing_row(self, component: int, cells: Ints) -> Ints:
        """The row after which a sample holds its final value for the step."""
        if not self.coupled or component > 2:
            return self.row(cells)
        axis, beyond = self.grid.axes[component], cells.copy()
        beyond[..., component] += 1
        if axis.wraps:
            beyond[..., component] %= axis.samples
        return self.row(np.minimum(beyond, np.array(self.grid.sample_shape) - 1))
