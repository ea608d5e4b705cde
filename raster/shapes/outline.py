"""A polygon in a plane: exact areas in rectangles, and the signed distance to it."""

from collections.abc import Callable

import numpy as np

from yeeflow.raster.ragged import distinct_columns, distinct_neighbours, spread, totals
from yeeflow.raster.shapes.even_odd import boundary
from yeeflow.raster.shapes.segments import Segments
from yeeflow.raster.shapes.shape import TOUCH_UM, Boxes, Faces, unit_trace
from yeeflow.schemas.arrays import Bools, Floats, Ints

FEW_SEGMENTS = 64  # up to here, sorting the queries to find repeats costs more than it saves
BATCH = 4096  # queries at a time, each of which is paired with all segments above and below it


class Outline:
    def __init__(self, vertices: Floats) -> None:
        self.lo, self.hi = vertices.min(axis=0), vertices.max(axis=0)
        ends, side = boundary(vertices)
        self.segments = Segments(ends)
        self.side = side[self.segments.order]

    def contains(self, u: Floats, v: Floats, margin: float) -> Bools:
        return self.distance(u, v, 2 * abs(margin)) <= margin

    def distance(self, u: Floats, v: Floats, reach: float) -> Floats:
        """The distance to the outline, negative inside, and cut off at `reach`."""
        points = np.array(np.broadcast_arrays(u, v))
        flat = self._batched(lambda batch: self._distance(batch, reach), points.reshape(2, -1))
        return flat.reshape(points.shape[1:])

    def classify(self, u: Boxes, v: Boxes) -> tuple[Bools, Bools]:
        segments, shape = self.segments, (len(u.lo), len(v.lo) + 1)
        lo, hi = u.lo - TOUCH_UM, u.hi + TOUCH_UM
        column, segment = segments.passing(lo, hi)
        _, low, high = segments.clipped(segment, lo[column], hi[column])
        first = column * shape[1] + v.hi.searchsorted(low - TOUCH_UM)
        beyond = column * shape[1] + v.lo.searchsorted(high + TOUCH_UM)
        cut = np.zeros(shape, bool)
        cut.ravel()[spread(first, beyond)[1]] = True
        middle = u.centre[column]
        crosses = (segments.u0[segment] <= middle) & (middle < segments.u1[segment])
        flips = np.zeros(shape, bool)
        np.logical_xor.at(flips.ravel(), first[crosses], True)
        inside = np.logical_xor.accumulate(flips, axis=1) & ~cut
        return inside[:, :-1], cut[:, :-1]

    def walls(self, rectangles: Boxes) -> tuple[Floats, Faces]:
        first, inverse = self._distinct(np.vstack(rectangles))
        tensor, faces = self.segments.walls(rectangles.take(first))
        order = np.argsort(inverse, kind="stable")
        copies = inverse[order]
        face, rank = spread(copies.searchsorted(faces.voxel), copies.searchsorted(faces.voxel + 1))
        faces = Faces(order[rank], faces.axis[face], faces.position[face])
        return unit_trace(tensor).take(inverse, axis=2), faces

    def fraction(self, rectangles: Boxes) -> Floats:
        return self._batched(self._fraction, np.vstack(rectangles))

    def _batched(self, answer: Callable[[Floats], Floats], queries: Floats) -> Floats:
        first, inverse = self._distinct(queries)
        batches = (queries[:, first[k : k + BATCH]] for k in range(0, max(len(first), 1), BATCH))
        return np.concatenate([answer(batch) for batch in batches])[inverse]

    def _distinct(self, queries: Floats) -> tuple[Ints, Ints]:
        few = len(self.segments) <= FEW_SEGMENTS
        return distinct_neighbours(queries) if few else distinct_columns(queries)

    def _fraction(self, corners: Floats) -> Floats:
        """Adds the area under each top segment, and takes away that under each bottom one."""
        u_lo, v_lo, u_hi, v_hi = corners
        box, segment = self.segments.passing(u_lo, u_hi)
        width, low, high = self.segments.clipped(segment, u_lo[box], u_hi[box])
        floor, height = v_lo[box], (v_hi - v_lo)[box]
        low, high = (low - floor) / height, (high - floor) / height
        enter, leave = np.minimum(np.maximum(low, 0), 1), np.minimum(np.maximum(high, 0), 1)
        rise = np.where(high > low, high - low, 1)
        above = np.where(low >= 1, 1, np.maximum(high - 1, 0) / rise)
        under = np.where(high > low, (leave - enter) / rise * (enter + leave) / 2 + above, enter)
        area = totals(box, self.side[segment] * width * under, len(u_lo))
        return np.asarray(area / (u_hi - u_lo))

    def _distance(self, points: Floats, reach: float) -> Floats:
        s = self.segments
        point, segment = s.passing(points[0], points[0])
        u, v = points.take(point, axis=1)
        overhead = v < s.v0[segment] + s.slope[segment] * (u - s.u0[segment])
        crossings = np.bincount(point[overhead & (u < s.u1[segment])], minlength=points.shape[1])
        point, segment = s.near(Boxes(points - reach, points + reach))
        u, v = points.take(point, axis=1) - s.ends[:2].take(segment, axis=1)
        du, dv = s.du[segment], s.dv[segment]
        along = np.minimum(np.maximum((u * du + v * dv) / (du * du + dv * dv), 0), 1)
        least = np.full(points.shape[1], reach * reach)
        np.minimum.at(least, point, (u - along * du) ** 2 + (v - along * dv) ** 2)
        return np.asarray(np.where(crossings % 2, -1, 1) * np.sqrt(least))
