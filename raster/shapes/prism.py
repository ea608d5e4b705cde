"""A plane figure drawn out along an axis, with upright or sloped walls."""

from collections.abc import Sequence

import numpy as np

from yeeflow.raster.ragged import distinct_columns
from yeeflow.raster.shapes.annulus import Annulus
from yeeflow.raster.shapes.halfspace import share_behind
from yeeflow.raster.shapes.outline import Outline
from yeeflow.raster.shapes.shape import NO_FACES, TOUCH_UM, Boxes, Faces, outer, unit_trace
from yeeflow.schemas.arrays import Bools, Floats
from yeeflow.schemas.grid import sorted_axes


class _Slab:
    """The part of space between two planes across an axis."""

    def __init__(self, axis: int, bottom: float, top: float, lo: Floats, hi: Floats) -> None:
        self.axis, self.plane = axis, sorted_axes(axis)
        self.bottom, self.top = bottom, top
        self.capped = tuple(a == axis for a in range(3))
        self.to_xyz = np.argsort([*self.plane, axis])
        self.lo, self.hi = np.array([[*lo, bottom], [*hi, top]])[:, self.to_xyz]

    def between_caps(self, height: Floats, margin: float) -> Bools:
        return (height >= self.bottom - margin) & (height <= self.top + margin)

    def cap_share(self, pieces: Boxes) -> Floats:
        along = Boxes(pieces.lo[self.axis], pieces.hi[self.axis])
        return along.overlap(self.lo[self.axis], self.hi[self.axis])


class Prism(_Slab):
    def __init__(self, section: Annulus | Outline, axis: int, bottom: float, top: float) -> None:
        super().__init__(axis, bottom, top, section.lo, section.hi)
        self.section = section
        self.varies = tuple(a != axis for a in range(3))

    def contains(self, point: Sequence[Floats], margin: float) -> Bools:
        u, v = (point[a] for a in self.plane)
        return self.section.contains(u, v, margin) & self.between_caps(point[self.axis], margin)

    def classify(self, spans: Sequence[Boxes]) -> tuple[Bools, Bools]:
        inside, cut = self.section.classify(spans[self.plane[0]], spans[self.plane[1]])
        return inside[:, :, None].transpose(self.to_xyz), cut[:, :, None].transpose(self.to_xyz)

    def walls(self, voxels: Boxes) -> tuple[Floats, Faces]:
        in_plane, faces = self.section.walls(voxels.along(self.plane))
        plane = np.array(self.plane)
        tensor = np.zeros((3, *voxels.lo.shape))
        tensor[plane[:, None], plane] = in_plane
        return tensor, faces._replace(axis=plane[faces.axis])

    def fraction(self, pieces: Boxes, voxels: Boxes) -> Floats:
        return self.section.fraction(pieces.along(self.plane)) * self.cap_share(pieces)


class SlopedPrism(_Slab):
    """Holds the points whose distance to the outline is at most (reference - height)·slope."""

    varies: tuple[bool, ...] = (True, True, True)

    def __init__(
        self, outline: Outline, axis: int, bounds: Sequence[float], reference: float, slope: float
    ) -> None:
        self.outline, self.reference, self.slope = outline, reference, slope
        bottom, top = bounds
        growth = max((reference - bottom) * slope, (reference - top) * slope)
        super().__init__(axis, bottom, top, outline.lo - growth, outline.hi + growth)

    def contains(self, point: Sequence[Floats], margin: float) -> Bools:
        growth = self._growth(np.clip(point[self.axis], self.bottom, self.top))
        reach = np.abs(growth).max(initial=0) + 2 * abs(margin)
        distance = self.outline.distance(point[self.plane[0]], point[self.plane[1]], reach)
        return (distance <= growth + margin) & self.between_caps(point[self.axis], margin)

    def classify(self, spans: Sequence[Boxes]) -> tuple[Bools, Bools]:
        u, v = (spans[a] for a in self.plane)
        growth = self._growth(np.array(spans[self.axis]))
        band = np.abs(growth).max() + max(u.size.max(), v.size.max())
        inside, cut = self.outline.classify(*(Boxes(s.lo - band, s.hi + band) for s in (u, v)))
        i, j = np.nonzero(cut)
        radius = np.hypot(u.size[i], v.size[j])[:, None] / 2 + TOUCH_UM
        reach = band + 2 * radius.max(initial=0)
        distance = self.outline.distance(u.centre[i], v.centre[j], reach)[:, None]
        inside, cut = (m[:, :, None].repeat(growth.shape[1], axis=2) for m in (inside, cut))
        inside[i, j] = distance + radius < growth.min(axis=0)
        cut[i, j] = (distance - radius <= growth.max(axis=0)) & ~inside[i, j]
        return inside.transpose(self.to_xyz), cut.transpose(self.to_xyz)

    def walls(self, voxels: Boxes) -> tuple[Floats, Faces]:
        quarters, level, gradient = self._planes(voxels)
        share = share_behind(level, gradient * quarters.size)
        weight = np.maximum(share * (1 - share) - 1e-12, 0)
        return unit_trace((outer(gradient) * weight).sum(axis=2)), NO_FACES

    def fraction(self, pieces: Boxes, voxels: Boxes) -> Floats:
        quarters, level, gradient = self._planes(voxels)
        lo, hi = np.maximum(pieces.lo, self.lo[:, None]), np.minimum(pieces.hi, self.hi[:, None])
        part = Boxes(np.maximum(quarters.lo, lo[:, None]), np.minimum(quarters.hi, hi[:, None]))
        size = np.maximum(part.size, 0)
        level = level + (gradient * (part.centre - quarters.centre)).sum(axis=0)
        volume = share_behind(level, gradient * size) * size.prod(axis=0)
        return np.asarray(volume.sum(axis=0) / pieces.size.prod(axis=0))

    def _growth(self, height: Floats) -> Floats:
        return (self.reference - height) * self.slope

    def _planes(self, voxels: Boxes) -> tuple[Boxes, Floats, Floats]:
        """Four columns of each voxel, with the level and gradient of the wall's plane in each.

        Differences between corners, unlike the nearest edge, have no ties to break.
        """
        marks = np.array([voxels.lo, voxels.centre, voxels.hi])
        u, v, height = (marks[:, a] for a in (*self.plane, self.axis))
        growth = self._growth(height)
        reach = np.abs(growth).max(initial=0) + 2 * voxels.size.max(initial=0)
        first, column = distinct_columns(np.vstack([u, v]))
        distance = self.outline.distance(u[:, None, first], v[None, :, first], reach)[:, :, column]
        i, j = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
        a, b, c, d = distance[i, j], distance[i + 1, j], distance[i, j + 1], distance[i + 1, j + 1]
        along_u, along_v = (b + d - a - c) / (u[2] - u[0]), (c + d - a - b) / (v[2] - v[0])
        gradient = np.array([along_u, along_v, np.full_like(a, self.slope)])
        lo = np.array([u[i], v[j], height[[0] * 4]])
        hi = np.array([u[i + 1], v[j + 1], height[[2] * 4]])
        quarters = Boxes(lo[self.to_xyz], hi[self.to_xyz])
        return quarters, (a + b + c + d) / 4 - growth[1], gradient[self.to_xyz]
