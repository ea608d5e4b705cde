"""The true boundary of a polygon under the even-odd rule, whatever its winding or crossings."""

import numpy as np

from yeeflow.raster.ragged import spread
from yeeflow.raster.shapes.shape import TOUCH_UM
from yeeflow.schemas.arrays import Floats


def boundary(vertices: Floats) -> tuple[Floats, Floats]:
    """Segments (4, n) with u0 <= u1, and their sides: +1 with the inside below, -1 above.

    Upright segments have side 0. Edges that run along one another, as at a keyhole, cancel.
    """
    here = vertices.T
    there = np.concatenate([here[:, 1:], here[:, :1]], axis=1)
    du, dv = there - here
    ends = np.where(du >= 0, np.concatenate([here, there]), np.concatenate([there, here]))
    heading = np.arctan2(dv, du)
    turn = (np.concatenate([heading[1:], heading[:1]]) - heading + np.pi) % (2 * np.pi) - np.pi
    if (
        np.abs(turn).sum() < 2 * np.pi + 1e-9
        and np.abs(turn).max() < 3
        and (du * du + dv * dv).all()
    ):
        return ends, -np.sign(du * turn.sum())  # convex
    across = ends[[1, 0, 3, 2]]
    ends, side = _tops_and_bottoms(ends)
    if du.all():
        return ends, side
    v0, u0, v1, u1 = _tops_and_bottoms(
        np.where(across[0] <= across[2], across, across[[2, 3, 0, 1]])
    )[0]
    upright = np.array([u0, v0, u1, v1])[:, u0 == u1]
    return np.hstack([ends, upright]), np.append(side, np.zeros(upright.shape[1]))


def _tops_and_bottoms(ends: Floats) -> tuple[Floats, Floats]:
    """Cuts the plane into strips of u in which no edges cross, where the sides alternate."""
    u0, v0, u1, v1 = ends[:, ends[0] < ends[2]]
    slope = (v1 - v0) / (u1 - u0)
    cuts = np.unique(ends[::2])
    while True:
        edge, strip = spread(cuts.searchsorted(u0), cuts.searchsorted(u1))
        left, right = (v0[edge] + slope[edge] * (cuts[s] - u0[edge]) for s in (strip, strip + 1))
        order = np.lexsort((left + right, strip))
        edge, strip, left, right = edge[order], strip[order], left[order], right[order]
        gap_left, gap_right = left[1:] - left[:-1], right[1:] - right[:-1]
        neighbours = strip[1:] == strip[:-1]
        crossed = np.flatnonzero(neighbours & (np.minimum(gap_left, gap_right) < -TOUCH_UM))
        if not len(crossed):
            break
        where = gap_left[crossed] / (gap_left[crossed] - gap_right[crossed])
        finer = np.union1d(cuts, cuts[strip[crossed]] + where * np.diff(cuts)[strip[crossed]])
        if len(finer) == len(cuts):
            break
        cuts = finer
    side = np.arange(len(edge)) % 2 * 2.0 - 1
    apart = ~neighbours | (np.maximum(gap_left, gap_right) > TOUCH_UM)
    if not apart.all():
        first = np.flatnonzero(np.append(True, apart))
        net, side = np.add.reduceat(side, first), np.zeros(len(side))
        side[first] = net
    # Join the pieces of each edge again, as far as they keep their side.
    order = np.lexsort((strip, edge))
    edge, strip, left, right, side = (a[order] for a in (edge, strip, left, right, side))
    breaks = np.ones(len(edge) + 1, bool)
    breaks[1:-1] = (edge[1:] != edge[:-1]) | (side[1:] != side[:-1])
    start, stop = breaks[:-1] & (side != 0), breaks[1:] & (side != 0)
    pieces = np.array([cuts[strip[start]], left[start], cuts[strip[stop] + 1], right[stop]])
    return pieces, side[start]
