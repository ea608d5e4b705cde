"""Paints the structures in order: who fills each voxel, and who may cut the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from yeeflow.raster.lattice import Lattice
from yeeflow.raster.shapes.shape import TOUCH_UM, Boxes, Shape, bounds_of
from yeeflow.schemas.arrays import Bools, Ints


class Cuts(NamedTuple):
    """Structures that may hold part of a voxel. They count from 1, and 0 is the background.

    Bit a of `side` marks the part of the voxel that is read from the far end of axis a.
    """

    voxel: Ints
    side: Ints
    structure: Ints


@dataclass(frozen=True)
class Painting:
    owners: list[Ints]  # per component: the last structure that fills each voxel, or 0
    cuts: Cuts  # of later structures, by ascending key


def paint(lattice: Lattice, shapes: Sequence[Shape]) -> Painting:
    owners, cuts = zip(*(_paint_component(lattice, shapes, c) for c in range(3)), strict=True)
    keys, side, structure = (np.concatenate(column) for column in zip(*cuts, strict=True))
    order = np.argsort(keys, kind="stable")
    return Painting(list(owners), Cuts(keys[order], side[order], structure[order]))


def _paint_component(
    lattice: Lattice, shapes: Sequence[Shape], component: int
) -> tuple[Ints, Cuts]:
    spans = [line.spans(a != component) for a, line in enumerate(lattice.lines)]
    owner = np.zeros([len(s.lo) for s in spans], np.min_scalar_type(len(shapes)))
    lo, hi = bounds_of(shapes)
    starts = np.array([s.hi.searchsorted(lo[a] - TOUCH_UM) for a, s in enumerate(spans)]).T
    stops = np.array([s.lo.searchsorted(hi[a] + TOUCH_UM) for a, s in enumerate(spans)]).T
    found = [np.zeros((4, 0), np.int32)]
    for index in np.flatnonzero((stops > starts).all(axis=1)).tolist():
        window = tuple(map(slice, starts[index].tolist(), stops[index].tolist()))
        near = [Boxes(s.lo[w], s.hi[w]) for s, w in zip(spans, window, strict=True)]
        inside, cut = _classify(shapes[index], near)
        np.copyto(owner[window], index + 1, where=inside)
        cell = np.unravel_index(np.flatnonzero(cut), cut.shape) + starts[index][:, None]
        found.append(np.vstack([cell, np.full(cell.shape[1], index + 1)], dtype=np.int32))
    entries = np.hstack(found)
    entries = entries[:, entries[3] > owner[entries[0], entries[1], entries[2]]]
    if owner.shape != lattice.shape:
        entries = np.hstack([entries, _seam_owners(owner, entries[:3], lattice.shape)])
    wrapped = entries[:3] == np.array(lattice.shape)[:, None]
    keys = lattice.key(component, list(np.where(wrapped, 0, entries[:3]).astype(int)))
    side = (wrapped[0] + 2 * wrapped[1] + 4 * wrapped[2]).astype(np.uint8)
    return owner[tuple(map(slice, lattice.shape))], Cuts(keys, side, entries[3].astype(owner.dtype))


def _classify(shape: Shape, spans: Sequence[Boxes]) -> tuple[Bools, Bools]:
    """Adds the faces of the bounding box to what the shape says of its walls."""
    inside, cut = shape.classify(spans)
    x, y, z = (
        (s.lo >= lo - TOUCH_UM) & (s.hi <= hi + TOUCH_UM)
        for s, lo, hi in zip(spans, shape.lo.tolist(), shape.hi.tolist(), strict=True)
    )
    filled = (x[:, None] & y)[:, :, None] & z
    filled &= inside
    return filled, (inside | cut) ^ filled


def _seam_owners(owner: Ints, cut: Ints, shape: tuple[int, ...]) -> Ints:
    """Turns the owners of the parts of a wrapped voxel into cuts, unless all parts are alike."""
    seams = [a for a in range(3) if owner.shape[a] > shape[a]]
    mixed = np.zeros(owner.shape, bool)
    mixed[tuple(cut)] = True
    on_seam = np.zeros(owner.shape, bool)
    for a in seams:
        ends, owners = np.moveaxis(mixed, a, 0), np.moveaxis(owner, a, 0)
        ends[0] = ends[-1] = ends[0] | ends[-1] | (owners[0] != owners[-1])
        np.moveaxis(on_seam, a, 0)[[0, -1]] = True
    mixed &= on_seam
    cell = np.unravel_index(np.flatnonzero(mixed), mixed.shape)
    entries = np.vstack([cell, owner[cell]], dtype=np.int32)
    owner[cell] = 0
    return np.asarray(entries[:, entries[3] > 0])
