"""Which media a sheet of the grid passes through."""

from collections.abc import Iterator

import numpy as np

from yeeflow.raster.rasterise import structure_at
from yeeflow.raster.shapes.build import shape_of
from yeeflow.raster.shapes.shape import TOUCH_UM, bounds_of
from yeeflow.schemas.arrays import Floats, Ints
from yeeflow.schemas.grid import Axis, cyclic_axes
from yeeflow.schemas.wire import Medium, Simulation

INSET_CELLS = 1e-3  # a shape that only touches the edge of the sampled span is not in it
CHUNK_POINTS = 2**20


def span_um(axis: Axis, low: float, high: float) -> Floats:
    """Every node and cell centre between two node numbers, which may be halves."""
    if not axis.wraps:
        low, high = max(low, 0), min(high, axis.n)
    nodes = np.clip(np.arange(low, high + 0.25, 0.5), low + INSET_CELLS, high - INSET_CELLS)
    nodes = np.maximum(nodes % axis.n, INSET_CELLS)
    if axis.graded:
        return np.asarray(np.interp(nodes, np.arange(axis.n + 1), axis.nodes_um))
    return np.asarray(nodes * axis.dl_um)


class MediaProbe:
    """Numbers the distinct media, the background first, and finds them on lattices of points."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self.media = [Medium(permittivity=sim.background.permittivity)]
        self.media += [structure.medium for structure in sim.structures]
        first: dict[Medium, int] = {}
        self._numbers = np.array([first.setdefault(m, i) for i, m in enumerate(self.media)])
        shapes = [shape_of(structure.geometry) for structure in sim.structures]
        self._bounds = bounds_of(shapes)

    def layers(self, normal: int, spans: dict[int, Floats]) -> Ints | str:
        """The medium at each position along `normal`, or the name of what breaks the layering."""
        profile = None
        for structures in self._chunks(normal, spans):
            found = self._numbers[structures + 1]
            profile = found[:, 0] if profile is None else profile
            if (uneven := (found != profile[:, None]).any(axis=1)).any():
                return self.name(max(found[uneven].max(), profile[uneven].max()))
        assert profile is not None
        gridded = [n for n in set(profile.tolist()) if self.media[n].permittivity_data]
        return self.name(gridded[0]) if gridded else profile

    def one_medium(self, normal: int, spans: dict[int, Floats]) -> int | str:
        """The only medium on the lattice, or the name of what intrudes."""
        profile = self.layers(normal, spans)
        if isinstance(profile, str):
            return profile
        return int(profile[0]) if (profile == profile[0]).all() else self.name(profile.max())

    def name(self, number: int) -> str:
        return f"the medium of structures[{number - 1}]" if number else "the background"

    def _chunks(self, normal: int, spans: dict[int, Floats]) -> Iterator[Ints]:
        """Structure indices as [along the normal, across it], a bounded piece at a time."""
        along = len(spans[normal])
        near = self._near(spans)
        nearby = self._sim.model_copy(
            update={"structures": [self._sim.structures[i] for i in near]}
        )
        if not near:
            yield np.full((along, 1), -1)
            return
        u, v = sorted(cyclic_axes(normal), key=lambda a: -len(spans[a]))
        rows = max(1, CHUNK_POINTS // (along * len(spans[v])))
        for start in range(0, len(spans[u]), rows):
            piece = np.ix_(spans[normal], spans[u][start : start + rows], spans[v])
            points = dict(zip((normal, u, v), piece, strict=True))
            found = structure_at(nearby, points[0], points[1], points[2])
            yield np.array([*near, -1])[found].reshape(along, -1)

    def _near(self, spans: dict[int, Floats]) -> list[int]:
        """The structures whose bounding boxes hold a point of the lattice."""
        near = np.ones(len(self._sim.structures), bool)
        for a, span in spans.items():
            ends = self._bounds.lo[a] - TOUCH_UM, self._bounds.hi[a] + TOUCH_UM
            first, last = np.sort(span).searchsorted(ends)
            near &= first < last
        return list(np.flatnonzero(near))
