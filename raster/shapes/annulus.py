"""A disc, a ring or a sector of either, with exact areas in rectangles."""

import math

import numpy as np

from yeeflow.raster.shapes.segments import Segments
from yeeflow.raster.shapes.shape import NO_FACES, TOUCH_UM, Boxes, Faces, unit_trace
from yeeflow.raster.shapes.sphere import crosses, radial_tensor, squared_reach
from yeeflow.schemas.arrays import Bools, Floats

FULL_SWEEP = 2 * math.pi - 1e-9


class Annulus:
    def __init__(
        self, centre: Floats, inner: float, outer: float, start: float, stop: float
    ) -> None:
        self.centre, self.inner, self.outer = centre, inner, outer
        self.start, self.sweep = start, stop - start
        self.lo, self.hi = centre - outer, centre + outer
        self.ends = None
        if self.sweep < FULL_SWEEP:
            rays = np.array([_ray(start), _ray(stop)]).T
            near, far = centre[:, None] + inner * rays, centre[:, None] + outer * rays
            self.ends = Segments(np.where(near[0] <= far[0], [*near, *far], [*far, *near]))

    def contains(self, u: Floats, v: Floats, margin: float) -> Bools:
        u, v = u - self.centre[0], v - self.centre[1]
        radius = np.hypot(u, v)
        inside = radius <= self.outer + margin
        if self.inner:
            inside &= radius >= self.inner - margin
        return np.asarray(inside & (self._past_ends(u, v) <= margin))

    def classify(self, u: Boxes, v: Boxes) -> tuple[Bools, Bools]:
        u_least, u_most = squared_reach(u, self.centre[0])
        v_least, v_most = squared_reach(v, self.centre[1])
        outer, inner = (self.outer + TOUCH_UM) ** 2, max(self.inner - TOUCH_UM, 0) ** 2
        inside = (u_most[:, None] <= outer - v_most) & (u_least[:, None] >= inner - v_least)
        touched = (u_least[:, None] <= outer - v_least) & (u_most[:, None] >= inner - v_most)
        if self.ends is not None:
            i, j = np.nonzero(touched)
            past = self._past_ends(u.centre[i] - self.centre[0], v.centre[j] - self.centre[1])
            reach = np.hypot(u.size[i], v.size[j]) / 2 + TOUCH_UM
            inside[i, j] &= past < -reach
            touched[i, j] = past <= reach
        return inside, touched & ~inside

    def walls(self, rectangles: Boxes) -> tuple[Floats, Faces]:
        on_arc = sum(crosses(rectangles, self.centre, r) for r in (self.inner, self.outer) if r)
        offset = rectangles.centre - self.centre[:, None]
        arcs = on_arc * radial_tensor(offset, rectangles.size, self.outer)
        if self.ends is None:
            return unit_trace(arcs), NO_FACES
        ends, faces = self.ends.walls(rectangles)
        return unit_trace(ends + arcs * rectangles.size.mean(axis=0)), faces

    def fraction(self, rectangles: Boxes) -> Floats:
        """Adds up the signed triangles from the centre to the four sides, each cut to the shape."""
        (u0, v0), (u1, v1) = (corner - self.centre[:, None] for corner in rectangles)
        tail = np.array([[u0, u1, u1, u0], [v0, v0, v1, v1]])
        step = np.roll(tail, -1, axis=1) - tail
        parts: list[tuple[Floats, Floats]] = [(np.zeros(tail.shape[1:]), np.ones(tail.shape[1:]))]
        if self.ends is not None:
            wedges = math.ceil(self.sweep / 2)  # each is convex
            angles = self.start + self.sweep * np.arange(wedges + 1) / wedges
            parts = [_in_wedge(tail, step, *angles[k : k + 2]) for k in range(wedges)]
        area = np.zeros(tail.shape[1:])
        for first, last in parts:
            area += _fan_area(tail, step, first, last, self.outer)
            if self.inner:
                area -= _fan_area(tail, step, first, last, self.inner)
        return np.asarray(area.sum(axis=0) / rectangles.size.prod(axis=0))

    def _past_ends(self, u: Floats, v: Floats) -> Floats:
        """The signed distance to the sector's wedge, negative within it."""
        if self.ends is None:
            return np.array(-np.inf)
        cos, sin = _ray(self.start + self.sweep / 2)
        angle = np.abs(np.arctan2(v * cos - u * sin, u * cos + v * sin)) - self.sweep / 2
        return np.asarray(np.hypot(u, v) * np.sin(np.clip(angle, -math.pi / 2, math.pi / 2)))


def _ray(angle: float) -> Floats:
    return np.array([math.cos(angle), math.sin(angle)])


def _cross(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[0] * b[1] - a[1] * b[0])


def _in_wedge(tail: Floats, step: Floats, start: float, stop: float) -> tuple[Floats, Floats]:
    """The range of t in [0, 1] for which tail + t·step lies between two rays."""
    first, last = np.zeros(tail.shape[1:]), np.ones(tail.shape[1:])
    for ray in (_ray(start), -_ray(stop)):
        level, rate = _cross(ray, tail), _cross(ray, step)
        crossing = np.clip(-level / np.where(rate == 0, 1e-100, rate), 0, 1)
        first = np.where(rate >= 0, np.maximum(first, crossing), first)
        last = np.where(rate < 0, np.minimum(last, crossing), last)
    return first, np.maximum(first, last)


def _fan_area(tail: Floats, step: Floats, first: Floats, last: Floats, radius: float) -> Floats:
    """The signed area that a disc shares with the triangle from its centre to part of a side."""
    length2, moment = (step * step).sum(axis=0), _cross(tail, step)
    nearest = -(tail * step).sum(axis=0) / length2
    half_chord = np.sqrt(np.maximum(radius**2 * length2 - moment**2, 0)) / length2
    enter, leave = (np.clip(nearest + s * half_chord, first, last) for s in (-1, 1))

    def angle(t0: Floats, t1: Floats) -> Floats:
        dot = ((tail + t0 * step) * (tail + t1 * step)).sum(axis=0)
        return np.asarray(np.arctan2(moment * (t1 - t0), dot))

    outside = angle(first, enter) + angle(leave, last)
    return np.asarray((radius**2 * outside + moment * (leave - enter)) / 2)
