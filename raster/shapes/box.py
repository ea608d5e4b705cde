"""An axis-aligned box, which is its own bounding box."""

from collections.abc import Sequence

import numpy as np

from yeeflow.raster.shapes.shape import NO_FACES, Boxes, Faces
from yeeflow.schemas.arrays import Bools, Floats


class Cuboid:
    varies: tuple[bool, ...] = (False, False, False)
    capped: tuple[bool, ...] = (True, True, True)

    def __init__(self, lo: Floats, hi: Floats) -> None:
        self.lo, self.hi = lo, hi

    def contains(self, point: Sequence[Floats], margin: float) -> Bools:
        x, y, z = (
            (p >= lo - margin) & (p <= hi + margin)
            for p, lo, hi in zip(point, self.lo, self.hi, strict=True)
        )
        return np.asarray(x & y & z)

    def classify(self, spans: Sequence[Boxes]) -> tuple[Bools, Bools]:
        return np.ones((1, 1, 1), bool), np.zeros((1, 1, 1), bool)

    def walls(self, voxels: Boxes) -> tuple[Floats, Faces]:
        return np.zeros((3, *voxels.lo.shape)), NO_FACES

    def fraction(self, pieces: Boxes, voxels: Boxes) -> Floats:
        return np.asarray(pieces.overlap(self.lo[:, None], self.hi[:, None]).prod(axis=0))
