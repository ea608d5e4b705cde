"""Turns a Simulation's structures into the media of the Yee grid's E samples."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from yeeflow.raster.contents import CutVoxels
from yeeflow.raster.couplings import couple
from yeeflow.raster.lattice import Lattice, Line
from yeeflow.raster.materials import Materials
from yeeflow.raster.media import Media, Series
from yeeflow.raster.paint import Cuts, Painting, paint
from yeeflow.raster.ragged import distinct_columns, totals
from yeeflow.raster.shapes.box import Cuboid
from yeeflow.raster.shapes.build import shape_of
from yeeflow.raster.shapes.shape import TOUCH_UM, Boxes, Shape, bounds_of
from yeeflow.raster.smoothing import Samples
from yeeflow.raster.table import RowTable
from yeeflow.raster.tilted import Tilted, inverse_ceiling
from yeeflow.schemas.arrays import Floats, Ints
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.wire import Simulation

BATCH = 30_000  # samples worked out at a time, which bounds the memory that takes
Region = Sequence[tuple[int, int] | None]


def structure_at(sim: Simulation, x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Ints:
    """The index of the last structure that holds each point (in µm), or -1 for the background."""
    point = [np.atleast_1d(np.asarray(p, float)) for p in (x, y, z)]
    spread_out = np.broadcast_arrays(*point)
    index = np.full(spread_out[0].shape, -1, np.int32)
    for number, structure in enumerate(sim.structures):
        shape = shape_of(structure.geometry)
        near = Cuboid(shape.lo, shape.hi).contains(point, TOUCH_UM)
        holds = shape.contains([p[near] for p in spread_out], TOUCH_UM)
        index[near] = np.where(holds, number, index[near])
    return index.reshape(np.broadcast(x, y, z).shape)


def rasterise(
    sim: Simulation, grid: Grid, region: Region = (None,) * 3, freq_hz: float | None = None
) -> Media:
    """The media of every E sample, or of those from start up to stop on each axis of `region`.

    Indices in the answer count from the region's start, and couplings that leave it are dropped.
    `freq_hz` replaces the sources' band in deciding what is a metal and in fixing couplings.
    """
    materials = Materials.of(sim, freq_hz)
    shapes = [shape_of(structure.geometry) for structure in sim.structures]
    ranges = [span or (0, axis.samples) for span, axis in zip(region, grid.axes, strict=True)]
    lattice = _lattice(grid, ranges, shapes, materials)
    painting = paint(lattice, shapes)
    table = RowTable(materials.columns)
    special: list[tuple[Ints, Ints]] = []
    branches: list[tuple[Ints, Floats, Ints]] = [(np.zeros(0, int), np.zeros(0), np.zeros(0, int))]
    tilted, ceiling = [], inverse_ceiling(grid, sim.run.courant)
    for keys, structure in _gridded(lattice, painting, materials):
        component, points, _ = lattice.locate(keys)
        special.append((keys, table.add(materials.values(structure, component, points))))
    for keys, cut in _cut_voxels(lattice, painting, shapes):
        samples = Samples(cut, materials, *lattice.locate(keys))
        if not sim.subpixel:
            special.append((keys, table.add(samples.staircased())))
            continue
        smoothed = samples.smoothed(sim.subpixel_method)
        special.append((keys, table.add(smoothed.values)))
        voxel, weight, values = smoothed.branches
        branches.append((keys[voxel], weight, table.add(values)))
        if sim.subpixel_method.endswith("_full"):
            tilted.append(Tilted.among(keys, smoothed, materials, grid.dt_s, ceiling))
    columns, row = table.finish()
    keys, weight, ticket = (np.concatenate(column) for column in zip(*branches, strict=True))
    series, couplings = _series(lattice, keys, weight, row[ticket]), couple(lattice, tilted)
    x, y, z = (
        _fill(lattice, c, painting.owners.pop(0), row[materials.row[:, c]], special, row)
        for c in range(3)
    )
    return Media((x, y, z), materials.mixtures(columns), series, couplings)


def _lattice(
    grid: Grid, ranges: Sequence[tuple[int, int]], shapes: Sequence[Shape], materials: Materials
) -> Lattice:
    lo, hi = bounds_of(shapes)
    varies = np.array([s.varies for s in shapes], bool).reshape(-1, 3).T
    varies[:, [index - 1 for index in materials.gridded]] = True
    lines = []
    for a, (axis, (start, stop)) in enumerate(zip(grid.axes, ranges, strict=True)):
        if not 0 <= start < stop <= axis.samples:
            raise ValueError(f"{axis.name} has samples 0 to {axis.samples}, not {start} to {stop}")
        changes = Boxes(
            np.append(lo[a], hi[a]), np.append(np.where(varies[a], hi[a], lo[a]), hi[a])
        )
        wanted = np.zeros(axis.samples, bool)
        wanted[start:stop] = True
        lines.append(Line.of(axis, wanted, changes))
    return Lattice(lines)


def _gridded(
    lattice: Lattice, painting: Painting, materials: Materials
) -> Iterator[tuple[Ints, Ints]]:
    """Batches of the keys whose voxels a gridded medium fills, with their structures."""
    for index in materials.gridded:
        for component, owner in enumerate(painting.owners):
            keys = 3 * np.flatnonzero(owner == index) + component
            for batch in np.array_split(keys, len(keys) // BATCH + 1):
                yield batch, np.full(len(batch), index)


def _cut_voxels(
    lattice: Lattice, painting: Painting, shapes: Sequence[Shape]
) -> Iterator[tuple[Ints, CutVoxels]]:
    """Batches of cut voxels, with their keys."""
    cuts = painting.cuts
    edges = np.unique(cuts.voxel.searchsorted(cuts.voxel[::BATCH])).tolist()
    for start, stop in zip(edges, [*edges[1:], None], strict=False):
        keys, voxel = np.unique(cuts.voxel[start:stop], return_inverse=True)
        component, cell = lattice.split(keys)
        base = np.choose(component, [owner[tuple(cell)] for owner in painting.owners]).astype(int)
        side, structure = cuts.side[start:stop].astype(int), cuts.structure[start:stop].astype(int)
        # Within a component, samples above one another follow each other and share their work.
        order = np.argsort(component[voxel] - 3 * structure, kind="stable")
        latest_first = Cuts(voxel[order], side[order], structure[order])
        yield keys, CutVoxels(lattice.lines, shapes, base, latest_first)


def _series(lattice: Lattice, keys: Ints, weight: Floats, row: Ints) -> Series:
    """Branches of one sample and one medium are joined."""
    first, group = distinct_columns(np.array([keys, row], int))
    which, component, cell = lattice.samples(keys[first])
    origin = [line.first[0] for line in lattice.lines]
    weight, row = totals(group, weight, len(first)), row[first].astype(int)
    return Series(component, cell.T - origin, weight[which], row[which])


def _fill(
    lattice: Lattice,
    component: int,
    owner: Ints,
    row_of_owner: Ints,
    special: Sequence[tuple[Ints, Ints]],
    row_of_ticket: Ints,
) -> Ints:
    """One component's rows at every sample."""
    rows = np.ascontiguousarray(row_of_owner[owner])
    for keys, tickets in special:
        own = keys % 3 == component
        rows.ravel()[keys[own] // 3] = row_of_ticket[tickets[own]]
    for a in (2, 1, 0):
        if lattice.lines[a].count.max() > 1:
            rows = rows.repeat(lattice.lines[a].count, axis=a)
    return rows
