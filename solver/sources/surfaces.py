"""The currents on a plane that has the total field on one side and the scattered on the other."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from yeeflow.schemas.arrays import Ints
from yeeflow.schemas.grid import COMPONENTS, Grid, cyclic_axes, yee_offset
from yeeflow.solver.packing.faces import metric

Span = tuple[int, int] | None  # the first and last node of the total field; None for all


@dataclass(frozen=True)
class Correction:
    """`target` at `cells` takes `factor` times the incident `source` at `source_cells`.

    H stands for eta0·H. Cells are [u, v, 3] in cyclic order; those of the source are not wrapped.
    """

    target: int
    cells: Ints
    source: int
    source_cells: Ints
    factor: float


def corrections(
    grid: Grid, normal: int, node: int, side: int, spans: tuple[Span, ...] = (None, None, None)
) -> Iterator[Correction]:
    """For the node plane whose total field lies toward `side`, which is +1 or -1."""
    axis, (u, v) = grid.axes[normal], cyclic_axes(normal)
    outside = node - 1 if side > 0 else node
    for e, h, sign in ((u, 3 + v, side), (v, 3 + u, -side)):
        along = [_indices(grid, e, a, spans[a]) for a in (u, v)]
        on_plane = np.zeros((len(along[0]), len(along[1]), 3), np.int64)
        on_plane[..., u], on_plane[..., v] = along[0][:, None], along[1]
        beside = on_plane.copy()
        on_plane[..., normal], beside[..., normal] = node, outside
        by_h = metric(axis, 0.5, grid.dt_s)[outside % axis.samples]
        by_e = metric(axis, 0.0, grid.dt_s)[node % axis.samples]
        yield Correction(h, beside % grid.sample_shape, e, on_plane, sign * by_h)
        yield Correction(e, on_plane % grid.sample_shape, h, beside, sign * by_e)


def _indices(grid: Grid, component: int, a: int, span: Span) -> Ints:
    samples = grid.axes[a].samples
    if span is None:
        return np.arange(samples)
    stop = span[1] + (yee_offset(COMPONENTS[component], a) == 0)
    return np.arange(span[0], stop if grid.axes[a].wraps else min(stop, samples))
