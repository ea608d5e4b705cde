"""Cuts voxels at flat faces and periodic seams, so that no box has a face within a piece."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yeeflow.raster.lattice import Line
from yeeflow.raster.ragged import spread_blocks
from yeeflow.raster.shapes.shape import TOUCH_UM, Boxes, Faces
from yeeflow.schemas.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Pieces:
    voxel: Ints  # ascending
    boxes: Boxes
    side: Ints  # as in `Cuts`
    share: Floats  # of the voxel's volume
    layer: Ints  # (3, pieces): pieces of one voxel that share their span on an axis share a layer
    has_face: Bools  # (3, voxels)


def within_walls(lines: Sequence[Line], voxels: Boxes) -> Boxes:
    """Beyond a wall or a mirror lies the image of what is within, so that half says it all."""
    lo = np.array([[-np.inf if line.has_seam else 0] for line in lines])
    hi = np.array([[line.axis.length_um] for line in lines])
    return Boxes(np.maximum(voxels.lo, lo), np.minimum(voxels.hi, hi))


def cut_up(voxels: Boxes, faces: Faces, points: Floats, curved: Ints) -> Pieces:
    """`curved` (3, voxels) counts oblique surfaces, and is 0 on an axis that all run along.

    Where one meets another surface, the voxel is also cut at `points`, as a seam or mirror would.
    """
    count = voxels.lo.shape[1]
    has_face = np.zeros((3, count), bool)
    layers, counts = [], []
    for a, (lo, hi) in enumerate(zip(*voxels, strict=True)):
        voxel, position = faces.voxel[faces.axis == a], faces.position[faces.axis == a]
        within = (position > lo[voxel] + TOUCH_UM) & (position < hi[voxel] - TOUCH_UM)
        has_face[a, voxel[within]] = True
        busy = (curved[a] > 0) & (curved[a] + has_face[a] > 1)
        halved = np.flatnonzero((lo < 0) | (busy & (points[a] > lo) & (points[a] < hi)))
        voxel = np.concatenate([voxel[within], halved])
        position = np.concatenate([position[within], points[a, halved]])
        order = np.lexsort((position, voxel))
        voxel, position = voxel[order], position[order]
        fresh = (np.diff(voxel, prepend=-1) > 0) | (np.diff(position, prepend=0) > TOUCH_UM)
        voxel, position = voxel[fresh], position[fresh]
        layers.append((np.insert(lo, voxel + 1, position), np.insert(hi, voxel, position)))
        counts.append(np.bincount(voxel, minlength=count) + 1)
    sizes = np.array(counts)
    voxel, layer = spread_blocks(sizes.cumsum(axis=1) - sizes, sizes)
    boxes = Boxes(*(np.array([layers[a][end][layer[a]] for a in range(3)]) for end in (0, 1)))
    x, y, z = boxes.centre < 0
    share = boxes.size.prod(axis=0) / voxels.size.prod(axis=0)[voxel]
    return Pieces(voxel, boxes, x + 2 * y + 4 * z, share, layer, has_face)
