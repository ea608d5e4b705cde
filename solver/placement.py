"""Which samples stand for a point: the nearest one, or those round it with weights."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from yeeflow.raster.media import Media
from yeeflow.schemas.arrays import Complexes, Floats, Ints
from yeeflow.schemas.grid import COMPONENTS, Axis, Grid, yee_offset

Point = tuple[float, float, float]
CUBIC = 4


@dataclass(frozen=True)
class Spread:
    """A block of samples. A periodic seam parts a point's samples into several."""

    ranges: tuple[range, ...]
    weights: Complexes  # [x, y, z]; of the field, so a current takes their conjugates

    @property
    def cells(self) -> Ints:
        return np.stack(np.meshgrid(*self.ranges, indexing="ij"), -1).reshape(-1, 3)


def nearest(grid: Grid, component: str, point_um: Point) -> list[Spread]:
    ranges = tuple(range(i, i + 1) for i in grid.snap(component, point_um))
    return [Spread(ranges, np.ones((1, 1, 1), complex))]


def interpolated(grid: Grid, media: Media, component: str, point_um: Point) -> list[Spread]:
    """Lagrange weights of the highest order, up to cubic, whose samples lie in one medium."""
    lines = [_Unfolded.of(axis, yee_offset(component, a)) for a, axis in enumerate(grid.axes)]
    home = list(map(_Unfolded.place_of, lines, grid.snap(component, point_um), point_um))
    snapped = tuple(line.sample[i] for line, i in zip(lines, home, strict=True))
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
    return [
        Spread((x, y, z), np.einsum("i,j,k->ijk", u, v, w))
        for (x, u), (y, v), (z, w) in itertools.product(
            *map(_Unfolded.folded, lines, ranges, point_um)
        )
    ]


@dataclass(frozen=True)
class _Unfolded:
    """The samples along an axis, and their images behind its mirror, walls and seam."""

    positions_um: Floats
    sample: Ints
    factor: Complexes  # the field at each place over that of its sample
    first: int  # where sample 0 is
    wraps: bool = False

    @classmethod
    def of(cls, axis: Axis, offset: float) -> "_Unfolded":
        if axis.wraps and axis.n > 1:
            period, index = np.divmod(np.arange(-CUBIC, axis.n + CUBIC), axis.n)
            positions_um = axis.positions_um(offset)[index] + period * axis.length_um
            return cls(positions_um, index, np.exp(1j * axis.bloch_phase * period), CUBIC, True)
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
            np.concatenate([low * sign[below], sign, high * sign[above]], dtype=complex),
            len(below),
        )

    def place_of(self, snapped: int, at_um: float) -> int:
        """The nearest place: snapping stops at the last sample, but the next period's may be it."""
        place = self.first + snapped
        beyond = self.wraps and self.sample[place + 1] == 0
        return place + int(beyond and at_um >= self.positions_um[place : place + 2].mean() - 1e-9)

    def folded(self, places: range, at_um: float) -> Iterator[tuple[range, Complexes]]:
        """Each run of the samples that these places stand for, and its weights at a point."""
        sample = self.sample[places]
        weights = _lagrange(self.positions_um[places], at_um) * self.factor[places]
        distinct = np.unique(sample)
        for run in np.split(distinct, np.flatnonzero(np.diff(distinct) > 1) + 1):
            yield range(run[0], run[-1] + 1), (run[:, None] == sample) @ weights


def _lagrange(nodes: Floats, at: float) -> Floats:
    others = [np.delete(nodes, n) for n in range(len(nodes))]
    return np.array([np.prod((at - o) / (node - o)) for node, o in zip(nodes, others, strict=True)])
