"""Which samples stand for a point: the nearest one, or those round it with weights."""

from dataclasses import dataclass

import numpy as np

from yeeflow.raster.media import Media
from yeeflow.schemas.arrays import Floats, Ints
from yeeflow.schemas.grid import COMPONENTS, Grid, yee_offset

Point = tuple[float, float, float]
CUBIC = 4


@dataclass(frozen=True)
class Spread:
    ranges: tuple[range, ...]
    weights: Floats  # [x, y, z]

    @property
    def cells(self) -> Ints:
        return np.stack(np.meshgrid(*self.ranges, indexing="ij"), -1).reshape(-1, 3)


def nearest(grid: Grid, component: str, point_um: Point) -> Spread:
    return Spread(
        tuple(range(i, i + 1) for i in grid.snap(component, point_um)), np.ones((1, 1, 1))
    )


def interpolated(grid: Grid, media: Media, component: str, point_um: Point) -> Spread:
    """Lagrange weights of the highest order, up to cubic, whose samples lie in one medium."""
    home = grid.snap(component, point_um)
    positions = [axis.positions_um(yee_offset(component, a)) for a, axis in enumerate(grid.axes)]
    # H has a kink wherever any E sample beside it changes medium.
    maps = [media.rows[COMPONENTS.index(component)]] if component[0] == "E" else media.rows

    def alike(ranges: list[range]) -> bool:
        box = tuple(slice(r.start, r.stop) for r in ranges)
        return all((rows[box] == rows[home]).all() for rows in maps)

    def along(a: int, count: int, one_medium: bool) -> range:
        count = min(count, len(positions[a]))
        starts = range(max(0, home[a] - count + 1), min(home[a], len(positions[a]) - count) + 1)
        options = sorted(
            (range(start, start + count) for start in starts),
            key=lambda r: abs(positions[a][r.start : r.stop].mean() - point_um[a]),
        )
        for option in options:
            line = [option if b == a else range(i, i + 1) for b, i in enumerate(home)]
            if not one_medium or alike(line):
                return option
        return along(a, count - 1, True) if count > 2 else along(a, 2, False)

    for count in range(CUBIC, 1, -1):
        ranges = [along(a, count, True) for a in range(3)]
        if alike(ranges):
            break
    x, y, z = (_lagrange(positions[a][r.start : r.stop], point_um[a]) for a, r in enumerate(ranges))
    return Spread(tuple(ranges), np.einsum("i,j,k->ijk", x, y, z))


def _lagrange(nodes: Floats, at: float) -> Floats:
    others = [np.delete(nodes, n) for n in range(len(nodes))]
    return np.array([np.prod((at - o) / (node - o)) for node, o in zip(nodes, others, strict=True)])
