"""A sphere: in each small box, a plane moved inward by the mean sag of the surface."""

import itertools
from collections.abc import Sequence

import numpy as np

from yeeflow.raster.ragged import totals
from yeeflow.raster.shapes.halfspace import share_behind
from yeeflow.raster.shapes.shape import NO_FACES, TOUCH_UM, Boxes, Faces, outer, unit_trace
from yeeflow.schemas.arrays import Bools, Floats

# Boxes wider than this many radii are halved. No round number, so that no mesh lands on it.
FLAT_ENOUGH = 0.1637
OCTANTS = np.array(list(itertools.product((0.0, 0.5), repeat=3))).T


def squared_reach(spans: Boxes, centre: float | Floats) -> tuple[Floats, Floats]:
    """The least and the greatest squared distance from a centre to each span."""
    below, above = spans.lo - centre, centre - spans.hi
    return np.maximum(np.maximum(below, above), 0) ** 2, np.minimum(below, above) ** 2


def crosses(boxes: Boxes, centre: Floats, radius: float) -> Bools:
    """Whether a round surface passes through each box, and does not merely touch it."""
    least, most = (r.sum(axis=0) for r in squared_reach(boxes, centre[:, None]))
    return np.asarray((least < (radius - TOUCH_UM) ** 2) & (most > (radius + TOUCH_UM) ** 2))


def radial_tensor(offset: Floats, size: Floats, radius: float) -> Floats:
    """n nᵀ of a round surface, which turns isotropic as the whole of it fits in the voxel."""
    blur = np.maximum(size.min(axis=0) ** 2 / 4 - radius**2, 0) + TOUCH_UM**2
    return unit_trace(outer(offset) + np.eye(len(offset))[:, :, None] * blur)


class Ball:
    varies: tuple[bool, ...] = (True, True, True)
    capped: tuple[bool, ...] = (False, False, False)

    def __init__(self, centre: Floats, radius: float) -> None:
        self.centre, self.radius = centre, radius
        self.lo, self.hi = centre - radius, centre + radius

    def contains(self, point: Sequence[Floats], margin: float) -> Bools:
        x, y, z = ((p - c) ** 2 for p, c in zip(point, self.centre, strict=True))
        return np.asarray(x + y + z <= (self.radius + margin) ** 2)

    def classify(self, spans: Sequence[Boxes]) -> tuple[Bools, Bools]:
        reaches = [squared_reach(s, c) for s, c in zip(spans, self.centre, strict=True)]
        touched, inside = (
            (x[:, None] + y)[:, :, None] <= (self.radius + TOUCH_UM) ** 2 - z
            for x, y, z in zip(*reaches, strict=True)
        )
        touched ^= inside
        return inside, touched

    def walls(self, voxels: Boxes) -> tuple[Floats, Faces]:
        offset = voxels.centre - self.centre[:, None]
        cut = crosses(voxels, self.centre, self.radius)
        return cut * radial_tensor(offset, voxels.size, self.radius), NO_FACES

    def fraction(self, pieces: Boxes, voxels: Boxes) -> Floats:
        # A plane would reach past the sphere, into whatever flat face it rests on.
        within = Boxes(*np.clip(pieces, self.lo[:, None], self.hi[:, None]))
        return np.asarray(self._volume(within, voxels) / pieces.size.prod(axis=0))

    def _volume(self, pieces: Boxes, cells: Boxes) -> Floats:
        """The volume held of each piece of a cell."""
        least, most = (r.sum(axis=0) for r in squared_reach(cells, self.centre[:, None]))
        touched = least < (self.radius - TOUCH_UM) ** 2
        volume: Floats = np.maximum(pieces.size, 0).prod(axis=0) * touched
        cut = (volume > 0) & (most > (self.radius + TOUCH_UM) ** 2)
        wide = cells.size > FLAT_ENOUGH * self.radius
        coarse = wide.any(axis=0)
        flat = np.flatnonzero(cut & ~coarse)
        volume[flat] *= self._share(pieces.take(flat), cells.take(flat))
        bent = np.flatnonzero(cut & coarse)
        if len(bent):
            parent = bent.repeat(8)
            whole, piece = cells.take(parent), pieces.take(parent)
            # An axis that is fine enough stays whole, and its second half is left empty.
            corner, halve = np.tile(OCTANTS, len(bent)), wide[:, parent]
            lo = whole.lo + whole.size * np.where(halve, corner, 2 * corner)
            hi = lo + whole.size * np.where(halve, 0.5, 1 - 2 * corner)
            part = Boxes(np.maximum(lo, piece.lo), np.minimum(hi, piece.hi))
            volume[bent] = totals(parent, self._volume(part, Boxes(lo, hi)), len(volume))[bent]
        return volume

    def _share(self, pieces: Boxes, cells: Boxes) -> Floats:
        offset = cells.centre - self.centre[:, None]
        distance = np.sqrt((offset * offset).sum(axis=0))
        normal = offset / distance
        sag = (cells.size**2 * (1 - normal * normal)).sum(axis=0) / (24 * self.radius)
        shift = (normal * (pieces.centre - cells.centre)).sum(axis=0)
        return share_behind(distance - self.radius + sag + shift, normal * pieces.size)
