"""What cut voxels hold: the share of each structure, and the direction of the interfaces."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yeeflow.raster.lattice import Line
from yeeflow.raster.overlap import visible
from yeeflow.raster.paint import Cuts
from yeeflow.raster.pieces import Pieces, cut_up, within_walls
from yeeflow.raster.ragged import runs, spread, totals
from yeeflow.raster.shapes.shape import NO_FACES, TOUCH_UM, Boxes, Faces, Shape, unit_trace
from yeeflow.schemas.arrays import Bools, Floats, Ints

NEGLIGIBLE = 1e-9  # a share this small is rounding


@dataclass(frozen=True)
class Contents:
    parts: Cuts
    share: Floats  # of each part. A voxel's shares add up to 1, leaving out perfect conductors.
    normal: Floats  # (3, 3, voxels): the mean of n nᵀ over the interfaces
    oblique: Bools  # whether any interface is curved or tilted


@dataclass(frozen=True)
class CutVoxels:
    """Some voxels, each with the structure that fills it and those that cut it, latest first."""

    lines: Sequence[Line]
    shapes: Sequence[Shape]
    base: Ints
    cuts: Cuts

    def shift(self, side: Ints) -> Floats:
        """What moves a wrapped part of a voxel to the far end of the domain, (3, n)."""
        return np.array([(side >> a & 1) * ln.axis.length_um for a, ln in enumerate(self.lines)])

    def structure_at(self, points: Floats) -> Ints:
        """The last structure that holds a point of each voxel."""
        voxel, side, structure = self.cuts
        shift = self.shift(side)
        at = points.take(voxel, axis=1) + shift
        owner = self.base.copy()
        for index, run in runs(structure):
            shape = self.shapes[index - 1]
            holds = shape.contains(list(at[:, run]), TOUCH_UM)
            if side[run].any():  # shapes do not wrap, but a face on node n lies on node 0 too
                ends_there = np.abs(shape.hi[:, None] - shift[:, run]) <= TOUCH_UM
                holds &= (ends_there | (shift[:, run] == 0)).all(axis=0)
            held = voxel[run][holds]
            owner[held] = np.maximum(owner[held], index)
        return owner

    def contents(self, voxels: Boxes, points: Floats, component: Ints, tone: Floats) -> Contents:
        """`tone[structure, component]` tells media apart, and is NaN for a perfect conductor."""
        voxel, side, structure = self.cuts
        count, shift = len(self.base), self.shift(side)
        seen = Boxes(*(end + shift for end in voxels.take(voxel)))
        walls, faces = self._walls(seen, shift)
        pieces = cut_up(within_walls(self.lines, voxels), faces, points, self._curved(walls))
        first = pieces.voxel.searchsorted(np.arange(count + 1))
        cut, piece = spread(first[voxel], first[voxel + 1])
        same_side = pieces.side[piece] == side[cut]
        cut, piece = cut[same_side], piece[same_side]
        boxes = Boxes(*(end + shift.take(cut, axis=1) for end in pieces.boxes.take(piece)))
        shown = self._shown(structure[cut], piece, boxes, seen.take(cut))

        # What no cut covers of a piece belongs to the voxel's base.
        bare = 1 - totals(piece, shown, len(pieces.voxel))
        part = np.concatenate([cut, len(voxel) + pieces.voxel])
        piece, shown = np.append(piece, np.arange(len(bare))), np.append(shown, bare)
        bases = np.arange(count), np.zeros(count, int), self.base
        parts = Cuts(*(np.concatenate(pair) for pair in zip(self.cuts, bases, strict=True)))
        tones = tone[parts.structure, component[parts.voxel]]
        volume = shown * pieces.share[piece]
        volume[(volume < NEGLIGIBLE) | np.isnan(tones)[part]] = 0
        volume /= np.maximum(totals(pieces.voxel[piece], volume, count), NEGLIGIBLE)[
            pieces.voxel[piece]
        ]
        share, tones = totals(part, volume, len(tones)), np.nan_to_num(tones)
        tones -= totals(parts.voxel, share * tones, count)[parts.voxel]

        weighted = (walls * share[: len(voxel)]).reshape(9, -1)
        slanted = unit_trace(
            np.array([totals(voxel, w, count) for w in weighted]).reshape(3, 3, -1)
        )
        layered = _layered_variance(pieces, piece, volume, tones[part])
        layered *= pieces.has_face | (np.diagonal(slanted).T < NEGLIGIBLE)
        variance = totals(parts.voxel, share * tones * tones, count)
        rest = variance - layered.sum(axis=0)
        oblique = (np.trace(slanted) > 0) & (rest > NEGLIGIBLE * (variance + NEGLIGIBLE))
        normal = slanted * (rest * oblique)
        normal[range(3), range(3)] += layered
        held = np.flatnonzero(share)
        return Contents(Cuts(*(c[held] for c in parts)), share[held], unit_trace(normal), oblique)

    def _walls(self, seen: Boxes, shift: Floats) -> tuple[Floats, Faces]:
        """Each cut's n nᵀ, and the flat faces in the voxels' own coordinates."""
        voxel, _, structure = self.cuts
        walls, found = np.empty((3, *seen.lo.shape)), [NO_FACES]
        bounds = np.empty((2, *seen.lo.shape))
        for index, run in runs(structure):
            shape = self.shapes[index - 1]
            walls[:, :, run], faces = shape.walls(Boxes(seen.lo[:, run], seen.hi[:, run]))
            found.append(faces._replace(voxel=faces.voxel + run.start))
            bounds[:, :, run] = np.where(shape.capped, [shape.lo, shape.hi], np.inf)[:, :, None]
        end, axis, cut = np.nonzero((bounds > seen.lo) & (bounds < seen.hi))
        found.append(Faces(cut, axis, bounds[end, axis, cut]))
        cut, axis, position = (np.concatenate(column) for column in zip(*found, strict=True))
        lengths = np.array([line.axis.length_um for line in self.lines])
        real = (position > -TOUCH_UM) & (position < lengths[axis] + TOUCH_UM)
        return walls, Faces(voxel[cut][real], axis[real], (position - shift[axis, cut])[real])

    def _curved(self, walls: Floats) -> Ints:
        """As `cut_up` wants it. Each side of a seam sees the whole voxel, so one side counts."""
        voxel, side, structure = self.cuts
        varies = np.empty((3, len(voxel)), bool)
        for index, run in runs(structure):
            varies[:, run] = np.array(self.shapes[index - 1].varies)[:, None]
        count, sides = len(self.base), int(side.max()) + 1
        place, oblique = side * count + voxel, np.trace(walls) > 0
        tallies = [np.bincount(place[oblique & v], None, sides * count) for v in (*varies, True)]
        *along, surfaces = np.reshape(tallies, (4, sides, count)).max(axis=1)
        return np.asarray((np.array(along) > 0) * surfaces)

    def _shown(self, structure: Ints, piece: Ints, boxes: Boxes, voxels: Boxes) -> Floats:
        fraction = np.empty(len(piece))
        for index, run in runs(structure):
            own, whole = (Boxes(b.lo[:, run], b.hi[:, run]) for b in (boxes, voxels))
            fraction[run] = self.shapes[index - 1].fraction(own, whole)
        fraction[fraction < NEGLIGIBLE] = 0
        fraction[fraction > 1 - NEGLIGIBLE] = 1
        return visible(self.shapes, structure, piece, boxes, fraction)


def _layered_variance(pieces: Pieces, piece: Ints, volume: Floats, tone: Floats) -> Floats:
    """How much of the variance of the medium in each voxel is between layers, axis by axis.

    It is all on one axis for any stack of layers, changes smoothly round edges and corners, and
    does not depend on how the scene was divided into boxes.
    """
    count = len(pieces.voxel)
    weight, moment = totals(piece, volume, count), totals(piece, volume * tone, count)
    variances = []
    for layer in pieces.layer:
        layer_weight, layer_moment = np.bincount(layer, weight), np.bincount(layer, moment)
        mean = layer_moment / np.maximum(layer_weight, NEGLIGIBLE)
        variances.append(np.bincount(pieces.voxel, moment * mean[layer]))
    return np.array(variances)
