"""The voxels that need working out. A run of samples along which nothing changes counts once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yeeflow.raster.ragged import spread_blocks
from yeeflow.raster.shapes.shape import TOUCH_UM, Boxes
from yeeflow.schemas.arrays import Bools, Floats, Ints
from yeeflow.schemas.grid import Axis


@dataclass(frozen=True)
class Line:
    """One axis. Kept sample k stands for the samples from `first[k]` on, `count[k]` in all."""

    axis: Axis
    first: Ints
    count: Ints

    @classmethod
    def of(cls, axis: Axis, wanted: Bools, changes: Boxes) -> "Line":
        """Keeps the wanted samples whose voxels come near a span in which the scene changes."""
        # The voxels of sample k reach from the centre of cell k - 1 to node k + 1.
        start = axis.nodes_um[1:].searchsorted(changes.lo - TOUCH_UM)
        stop = axis.positions_um(0.5).searchsorted(changes.hi + TOUCH_UM) + 1
        marks = [np.bincount(end, minlength=axis.n + 2) for end in (start, stop)]
        busy = (marks[0] - marks[1]).cumsum()[: axis.samples] > 0
        busy[0] = True  # its voxel may wrap
        fresh = busy | np.roll(busy | ~wanted, 1)
        first = np.flatnonzero(fresh & wanted)
        return cls(axis, first, np.bincount(fresh.cumsum()[wanted])[fresh.cumsum()[first]])

    @property
    def has_seam(self) -> bool:
        return self.axis.wraps and self.axis.n > 1

    def positions(self, on_nodes: bool) -> Floats:
        if on_nodes:
            return self.axis.nodes_um[self.first]
        return self.voxels(on_nodes).centre

    def voxels(self, on_nodes: bool) -> Boxes:
        """Whole voxels, which stick out of the domain at its faces."""
        axis, first = self.axis, self.first
        if on_nodes and axis.n > 1:
            below = -axis.widths_um[-1 if axis.wraps else 0] / 2
            above = axis.length_um + axis.widths_um[-1] / 2
            edges = np.concatenate([[below], axis.positions_um(0.5), [above]])
        else:  # the sample beyond a pmc wall is the image of the last one within
            edges, first = axis.nodes_um, np.minimum(first, axis.n - 1)
        return Boxes(edges[first], edges[first + 1])

    def spans(self, on_nodes: bool) -> Boxes:
        """The voxels, up to any wall. One that wraps comes again last, at the far end."""
        lo, hi = self.voxels(on_nodes)
        length = self.axis.length_um
        if self.has_seam and lo[0] < 0:
            return Boxes(np.append(lo, lo[0] + length), np.append(hi, hi[0] + length))
        return Boxes(np.maximum(lo, 0), np.minimum(hi, length))


@dataclass(frozen=True)
class Lattice:
    """The kept samples of the three E components. A key numbers one of them, x slowest."""

    lines: Sequence[Line]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(line.first) for line in self.lines)

    def key(self, component: int | Ints, cell: Sequence[Ints]) -> Ints:
        _, ny, nz = self.shape
        return ((cell[0] * ny + cell[1]) * nz + cell[2]) * 3 + component

    def split(self, keys: Ints) -> tuple[Ints, Ints]:
        """The component and the kept cell (3, n) of each key."""
        flat, component = np.divmod(keys, 3)
        return component, np.array(np.unravel_index(flat, self.shape))

    def locate(self, keys: Ints) -> tuple[Ints, Floats, Boxes]:
        """The component, the sample's position and the whole voxel of each key."""
        component, cell = self.split(keys)
        places = np.empty((3, 3, len(keys)))
        for a, line in enumerate(self.lines):
            table = np.hstack([[line.positions(on), *line.voxels(on)] for on in (False, True)])
            places[:, a] = table.take(cell[a] + (component != a) * len(line.first), axis=1)
        return component, places[0], Boxes(places[1], places[2])

    def samples(self, keys: Ints) -> tuple[Ints, Ints, Ints]:
        """All samples of the grid that the keys stand for: (which key, component, cell (3, n))."""
        component, cell = self.split(keys)
        first = np.array([line.first[k] for line, k in zip(self.lines, cell, strict=True)])
        count = np.array([line.count[k] for line, k in zip(self.lines, cell, strict=True)])
        which, cells = spread_blocks(first, count)
        return which, component[which], cells
