"""What enters the grid and what is read from it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yeeflow.schemas.arrays import Complexes, Floats, Ints
from yeeflow.solver import tables as t
from yeeflow.solver.packing.bulk import Bulk
from yeeflow.solver.packing.layout import Layout
from yeeflow.solver.packing.program import Program, Terms


@dataclass(frozen=True)
class Drive:
    """Each step adds weight·wave[column] to eta0·H, or to D/eps0, at these cells."""

    component: int
    cells: Ints  # (terms, 3)
    columns: Ints
    weights: Complexes


@dataclass(frozen=True)
class Block:
    """Samples of one component, by their indices along x, y and z."""

    component: int
    ranges: tuple[range, ...]

    @property
    def size(self) -> int:
        return math.prod(map(len, self.ranges))


def pack_drives(program: Program, bulk: Bulk, drives: list[Drive]) -> float:
    """Returns the field, in V/m, that a stored 1 stands for: amplitudes may be 1e-20 or 1e20."""
    layout = program.layout
    gains = [
        bulk.gain_at(d.component, d.cells) if d.component < 3 else layout.parity for d in drives
    ]
    weights = [d.weights * gain for d, gain in zip(drives, gains, strict=True)]
    unit = max((float(np.abs(w).max(initial=0)) for w in weights), default=0) or 1.0
    stages: dict[int, list[Terms]] = {t.DRIVE_H: [], t.DRIVE_E: []}
    for d, w in zip(drives, weights, strict=True):
        if layout.stores(d.component):
            stages[t.DRIVE_E if d.component < 3 else t.DRIVE_H] += program.times_waves(
                layout.row(d.cells),
                layout.address(d.component, d.cells),
                d.columns,
                w * (1 / unit / layout.scale(d.component)),
            )
    for stage, terms in stages.items():
        program.add_taps(stage, terms)
    return unit


class Tape:
    """The blocks that one stage copies, side by side, into a line of a buffer."""

    def __init__(self, layout: Layout, blocks: list[Block]) -> None:
        self._layout, self._parts = layout, layout.stencil.parts
        self._starts: dict[Block, int] = {}
        self.width = 0
        for block in dict.fromkeys(blocks):
            if layout.stores(block.component):
                self._starts[block] = self.width
                self.width += self._parts * block.size

    def pack(self, program: Program, stage: int) -> None:
        rows, items = [], []
        for block, start in self._starts.items():
            finishing, copies = self._copies(block)
            for part, shift in enumerate(program.part_shifts):
                rows.append(finishing)
                items.append(copies + np.array([shift, 0, 0, start + part * block.size, 0]))
        if items:
            program.add_items(stage, np.concatenate(rows), np.concatenate(items))

    def _copies(self, block: Block) -> tuple[Ints, Ints]:
        """The row and the item of each stretch of the block that one row finishes."""
        layout, k = self._layout, self._layout.order[2]
        lanes = block.ranges[k]
        line = self._cells([r if a == k else r[:1] for a, r in enumerate(block.ranges)])
        firsts = np.flatnonzero(np.diff(layout.finishing_row(block.component, line), prepend=-1))
        heads = self._cells([line[firsts, k] if a == k else r for a, r in enumerate(block.ranges)])
        lines = len(heads) // len(firsts)
        counts = np.tile(np.diff(firsts, append=len(lanes)), lines)
        columns = (
            layout.address(block.component, heads),
            counts,
            lanes.step,
            counts.cumsum() - counts,
            t.bits(layout.scale(block.component)),
        )
        copies = np.column_stack(np.broadcast_arrays(*columns))
        return layout.finishing_row(block.component, heads), copies

    def _cells(self, indices: list[Any]) -> Ints:
        """All cells with these indices along x, y and z, in the order of storage."""
        cells = np.stack(np.meshgrid(*indices, indexing="ij"), -1)
        return cells.transpose(*self._layout.order, 3).reshape(-1, 3)

    def read(self, lines: Floats, block: Block) -> Floats:
        """A block's stored values as [line, part, point]."""
        shape = len(lines), self._parts, block.size
        if block not in self._starts:
            return np.zeros(shape, np.float32)
        return lines[:, self._starts[block] :][:, : self._parts * block.size].reshape(shape)

    def unflatten(self, points: NDArray[Any], block: Block) -> NDArray[Any]:
        """From [n, point] to [n, x, y, z]."""
        order = self._layout.order
        turned = points.reshape(len(points), *(len(block.ranges[a]) for a in order))
        return turned.transpose(0, *(1 + order.index(a) for a in range(3)))
