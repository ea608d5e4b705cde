"""Straight walls in a plane, and the search for those that pass a rectangle."""

import numpy as np

from yeeflow.raster.ragged import spread, totals
from yeeflow.raster.shapes.shape import TOUCH_UM, Boxes, Faces
from yeeflow.schemas.arrays import Floats, Ints


class Segments:
    """Segments from (u0, v0) to (u1, v1) with u0 <= u1, given as the rows of `ends`."""

    def __init__(self, ends: Floats) -> None:
        self.order = np.argsort(ends[0])
        self.ends = ends[:, self.order]
        self.u0, self.v0, self.u1, self.v1 = self.ends
        self.du, self.dv = self.u1 - self.u0, self.v1 - self.v0
        self.slope = self.dv / np.where(self.du > 0, self.du, 1)
        self.length = np.hypot(self.du, self.dv)
        self.upright = self.du <= TOUCH_UM
        self.flat = self.upright | (np.abs(self.dv) <= TOUCH_UM)

    def __len__(self) -> int:
        return len(self.u0)

    def passing(self, lo: Floats, hi: Floats) -> tuple[Ints, Ints]:
        """All pairs (span of u, segment) that overlap."""
        if len(self) * len(lo) < 20_000:
            pairs = ((lo[:, None] <= self.u1) & (hi[:, None] >= self.u0)).nonzero()
            return pairs[0], pairs[1]
        # Either the segment starts within the span, or the span starts within the segment.
        span, starter = spread(self.u0.searchsorted(lo), self.u0.searchsorted(hi, "right"))
        order = np.argsort(lo)
        ascending = lo[order]
        segment, rank = spread(
            ascending.searchsorted(self.u0, "right"), ascending.searchsorted(self.u1, "right")
        )
        return np.concatenate([span, order[rank]]), np.concatenate([starter, segment])

    def near(self, rectangles: Boxes) -> tuple[Ints, Ints]:
        """All pairs (rectangle, segment) whose bounding boxes overlap."""
        (u_lo, v_lo), (u_hi, v_hi) = rectangles
        box, segment = self.passing(u_lo, u_hi)
        least, greatest = np.minimum(self.v0, self.v1), np.maximum(self.v0, self.v1)
        kept = ((least[segment] <= v_hi[box]) & (greatest[segment] >= v_lo[box])).nonzero()[0]
        return box[kept], segment[kept]

    def clipped(self, segment: Ints, lo: Floats, hi: Floats) -> tuple[Floats, Floats, Floats]:
        """The width, least v and greatest v of the part of each segment between u = lo and hi."""
        u0, v0, slope = self.u0[segment], self.v0[segment], self.slope[segment]
        start, stop = np.maximum(lo, u0), np.minimum(hi, self.u1[segment])
        first, last = v0 + slope * (start - u0), v0 + slope * (stop - u0)
        upright = self.upright[segment]
        first, last = np.where(upright, v0, first), np.where(upright, self.v1[segment], last)
        return np.maximum(stop - start, 0), np.minimum(first, last), np.maximum(first, last)

    def walls(self, rectangles: Boxes) -> tuple[Floats, Faces]:
        """Σ length·n nᵀ of the oblique segments in each rectangle, and the other segments there."""
        (u_lo, v_lo), (u_hi, v_hi) = rectangles
        box, segment = self.near(rectangles)
        width, low, high = self.clipped(segment, u_lo[box], u_hi[box])
        rise = np.minimum(high, v_hi[box]) - np.maximum(low, v_lo[box])
        flat = self.flat[segment]
        face = flat & (rise >= 0) & (width + rise > TOUCH_UM)
        wall, upright = segment[face], self.upright[segment[face]]
        faces = Faces(box[face], 1 - upright, np.where(upright, self.u0[wall], self.v0[wall]))
        oblique = ~flat & (rise > TOUCH_UM * np.abs(self.dv[segment]) / self.length[segment])
        box, segment = box[oblique], segment[oblique]
        du, dv = self.du[segment], self.dv[segment]
        weight = rise[oblique] / (np.abs(dv) * self.length[segment])
        uu, uv, vv = (totals(box, weight * p, len(u_lo)) for p in (dv * dv, -du * dv, du * du))
        return np.array([[uu, uv], [uv, vv]]), faces
