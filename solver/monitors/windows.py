"""The area that each sample of a flux plane stands for."""

from dataclasses import dataclass

import numpy as np

from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.constants import UM
from yeeflow.schemas.grid import Axis, Grid, cyclic_axes
from yeeflow.schemas.wire import PowerMonitor

Edges = tuple[float, float]  # as node numbers, which may be fractions


@dataclass(frozen=True)
class Window:
    """Samples on an edge count half, so that the faces of a box close to rounding."""

    axes: tuple[Axis, Axis]  # cyclic
    edges: tuple[Edges, Edges]

    @classmethod
    def whole(cls, grid: Grid, normal: int) -> "Window":
        u, v = (grid.axes[a] for a in cyclic_axes(normal))
        return cls((u, v), ((0, u.n), (0, v.n)))

    @classmethod
    def of(cls, monitor: PowerMonitor, grid: Grid, normal: int, exact: bool) -> "Window":
        whole = cls.whole(grid, normal)
        if monitor.center_um is None or monitor.size_um is None:
            return whole
        u, v = (
            _edges(axis, centre - size / 2, centre + size / 2, exact)
            for axis, centre, size in zip(
                whole.axes, monitor.center_um, monitor.size_um, strict=True
            )
        )
        return cls(whole.axes, (u, v))

    @property
    def images(self) -> int:
        """How many copies of the window the mirrors that it reaches make."""
        reached = zip(self.axes, self.edges, strict=True)
        return int(2 ** sum(axis.mirror != 0 and low == 0 for axis, (low, _) in reached))

    def lengths_m(self, along: int) -> list[Floats]:
        """Per axis, the lengths of the samples of the E that points along u (0) or v (1)."""
        return [_lengths_um(self.axes[n], self.edges[n], n == along) * UM for n in range(2)]

    def areas_m2(self, along: int) -> Floats:
        return np.outer(*self.lengths_m(along))


def fractional_node(axis: Axis, position_um: float) -> float:
    node = float(np.interp(position_um, axis.nodes_um, np.arange(axis.n + 1)))
    return round(node) if abs(node - round(node)) < 1e-6 else node


def _edges(axis: Axis, low_um: float, high_um: float, exact: bool) -> Edges:
    centres = axis.positions_um(0.5)
    slack_um = 1e-9 * axis.smallest_width_um
    low = int(np.searchsorted(centres, low_um - slack_um))
    high = int(np.searchsorted(centres, high_um + slack_um))
    if exact and axis.n > 1:
        reaches_mirror = axis.mirror and low == 0
        return 0 if reaches_mirror else fractional_node(axis, low_um), fractional_node(
            axis, high_um
        )
    if low < high:
        return low, high
    nearest = axis.snap((low_um + high_um) / 2, 0.5)
    return nearest, nearest + 1


def _lengths_um(axis: Axis, edges: Edges, between_nodes: bool) -> Floats:
    low, high = edges
    inside = np.clip(high - np.arange(axis.n), 0, 1) - np.clip(low - np.arange(axis.n), 0, 1)
    if between_nodes:
        return np.pad(inside * axis.widths_um, (0, axis.samples - axis.n))
    shares = (np.append(inside, 0) + np.append(0, inside)) / 2
    if axis.wraps:
        shares[0] += shares[-1]
    return np.asarray(shares * np.append(axis.dual_widths_um, axis.widths_um[-1]))[: axis.samples]
