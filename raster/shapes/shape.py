"""What the raster asks of a shape. Lengths are in µm, and lists of boxes are (axes, boxes)."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from yeeflow.schemas.arrays import Bools, Floats, Ints

TOUCH_UM = 1e-9  # far above rounding, far below any cell: closer things coincide


class Boxes(NamedTuple):
    lo: Floats
    hi: Floats

    def take(self, which: Ints) -> "Boxes":
        return Boxes(self.lo.take(which, axis=1), self.hi.take(which, axis=1))

    def along(self, axes: Sequence[int]) -> "Boxes":
        return Boxes(self.lo.take(axes, axis=0), self.hi.take(axes, axis=0))

    @property
    def centre(self) -> Floats:
        return (self.lo + self.hi) / 2

    @property
    def size(self) -> Floats:
        return self.hi - self.lo

    def overlap(self, lo: Floats, hi: Floats) -> Floats:
        """The share of each box's extent, axis by axis, that lies between lo and hi."""
        shared: Floats = np.maximum(np.minimum(self.hi, hi) - np.maximum(self.lo, lo), 0)
        return shared / self.size


class Faces(NamedTuple):
    """Flat faces at right angles to an axis, each with a voxel that it may pass through."""

    voxel: Ints
    axis: Ints
    position: Floats


NO_FACES = Faces(np.zeros(0, int), np.zeros(0, int), np.zeros(0))


class Shape(Protocol):
    lo: Floats  # the bounding box
    hi: Floats
    varies: tuple[bool, ...]  # False on an axis along which the shape is extruded
    capped: tuple[bool, ...]  # True on an axis where it ends in flat faces on the bounding box

    def contains(self, point: Sequence[Floats], margin: float) -> Bools:
        """Whether broadcastable points lie in the shape grown by the margin."""

    def classify(self, spans: Sequence[Boxes]) -> tuple[Bools, Bools]:
        """For the voxels that three ascending lists of spans form: (surely inside, maybe cut).

        Both broadcast to the lattice, and leave out the faces of the bounding box.
        """

    def walls(self, voxels: Boxes) -> tuple[Floats, Faces]:
        """The surface in each voxel, apart from the faces of the bounding box.

        Gives the mean of n nᵀ over its curved or oblique part, as (3, 3, voxels) and zero where
        there is none, and the flat faces.
        """

    def fraction(self, pieces: Boxes, voxels: Boxes) -> Floats:
        """The share of each piece, part of a voxel, that the shape fills.

        Any approximation is made for the whole voxel, so that its pieces add up however it is cut.
        """


def bounds_of(shapes: Sequence[Shape]) -> Boxes:
    return Boxes(*np.reshape([[s.lo, s.hi] for s in shapes], (-1, 2, 3)).transpose(1, 2, 0))


def unit_trace(tensor: Floats) -> Floats:
    """Tensors (d, d, n) scaled to a trace of one; zero ones stay zero."""
    trace: Floats = np.trace(tensor)
    return tensor / np.where(trace > 0, trace, 1)


def outer(vector: Floats) -> Floats:
    return vector[:, None] * vector[None]
