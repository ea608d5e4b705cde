"""Which samples stand for a point: the nearest one, or those round it with weights."""

from dataclasses import dataclass

import numpy as np

from yeeflow.raster.media import Media
from yeeflow.schemas.arrays import Floats, Ints
from yeeflow.schemas.grid import COMPONENTS, Axis, Grid, yee_offset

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
    lines = [_Unfolded.of(axis, yee_offset(component, a)) for a, axis in enumerate(grid.axes)]
    snapped = grid.snap(component, point_um)
    home = [line.first + i for line, i in zip(lines, snapped, strict=True)]
    # H has a kink wherever any E sample beside it changes medium.
    maps = [media.rows[COMPONENTS.index(component)]] if component[0] == "E" else media.rows

    def alike(ranges: list[range]) -> bool:
        box = np.ix_(*(line.sample[r] for line, r in zip(lines, ranges, strict=True)))
        return all((rows[box] == rows[snapped]).all() for rows in maps)

    def along(a: int, count: int, one_medium: bool) -> range:
        positions = lines[a].positions_um
        count = min(count, len(positions))
        starts = range(max(0, home[a] - count + 1), min(home[a], len(positions) - count) + 1)
        options = sorted(
            (range(start, start + count) for start in starts),
            key=lambda r: abs(positions[r.start : r.stop].mean() - point_um[a]),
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
    samples, weights = zip(*map(_Unfolded.folded, lines, ranges, point_um), strict=True)
    return Spread(samples, np.einsum("i,j,k->ijk", *weights))


@dataclass(frozen=True)
class _Unfolded:
    """The samples along an axis, and their images behind its mirror and its walls."""

    positions_um: Floats
    sample: Ints
    sign: Floats
    first: int  # where sample 0 is

    @classmethod
    def of(cls, axis: Axis, offset: float) -> "_Unfolded":
        wall = {"pec": -1, "pmc": 1}.get(axis.boundary, 0)
        # Components on the nodes have the wall's parity, and the others the opposite one.
        low, high = (parity * (-1 if offset else 1) for parity in (axis.mirror or wall, wall))
        own = axis.nodes_um if wall and not offset else axis.positions_um(offset)
        index, sign = np.arange(len(own)), np.ones(len(own))
        if not offset:
            sign[[0, -1]] = low >= 0, high >= 0  # an odd field is zero on its wall
        skip = int(not offset)
        below = index[skip : skip + CUBIC * abs(low)][::-1]
        above = index[::-1][skip : skip + CUBIC * abs(high)]
        return cls(
            np.concatenate([-own[below], own, 2 * axis.length_um - own[above]]),
            np.concatenate([below, index, above]).clip(max=axis.samples - 1),
            np.concatenate([low * sign[below], sign, high * sign[above]]),
            len(below),
        )

    def folded(self, places: range, at_um: float) -> tuple[range, Floats]:
        """The samples that these places stand for, and their weights at a point."""
        sample = self.sample[places]
        weights = _lagrange(self.positions_um[places], at_um) * self.sign[places]
        start = int(sample.min())
        summed = np.asarray(np.bincount(sample - start, weights), float)
        return range(start, start + len(summed)), summed


def _lagrange(nodes: Floats, at: float) -> Floats:
    others = [np.delete(nodes, n) for n in range(len(nodes))]
    return np.array([np.prod((at - o) / (node - o)) for node, o in zip(nodes, others, strict=True)])
