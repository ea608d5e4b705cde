"""The Yee grid of a Simulation: cell counts, sample positions, snapping and the time step."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.constants import C0, UM

if TYPE_CHECKING:
    from yeeflow.schemas.wire import Simulation

AXES = ("x", "y", "z")
COMPONENTS = ("Ex", "Ey", "Ez", "Hx", "Hy", "Hz")
MIN_CELLS = 4


def yee_offset(component: str, axis: int) -> float:
    """How far a component's samples lie above the nodes of an axis, in cells."""
    along = component[1] == AXES[axis]
    return 0.5 if along == (component[0] == "E") else 0.0


def cyclic_axes(axis: int) -> tuple[int, int]:
    return (axis + 1) % 3, (axis + 2) % 3


def sorted_axes(axis: int) -> tuple[int, int]:
    u, v = sorted(cyclic_axes(axis))
    return u, v


def round_half_up(value: float) -> int:
    whole = math.floor(value)
    return whole + (value - whole >= 0.5)


def requested_cells(size_um: float, dl_um: float) -> int:
    """Cells on a uniform axis before any minimum. The format decides ties in metres."""
    return round_half_up((size_um * UM) / (dl_um * UM))


@dataclass(frozen=True)
class Axis:
    """One axis: `n` cells of width `dl_um`, or graded with the low nodes `coords_um`."""

    name: str
    n: int
    dl_um: float
    coords_um: tuple[float, ...] | None
    boundary: str
    mirror: int
    layers: int  # per face; 0 unless the boundary is pml or absorber
    bloch_k_per_um: float

    @property
    def graded(self) -> bool:
        return self.coords_um is not None

    @property
    def wraps(self) -> bool:
        return self.boundary in ("periodic", "bloch")

    @property
    def magnetic_low_wall(self) -> bool:
        return self.mirror == 1 or (self.boundary == "pmc" and self.mirror == 0)

    @property
    def samples(self) -> int:
        """Samples that the solver keeps: a high pmc wall lies on node n, whose E is not zero."""
        return self.n + (self.boundary == "pmc")

    @property
    def length_um(self) -> float:
        return self.node_um(self.n)

    @property
    def bloch_phase(self) -> float:
        """What the fields gain in phase over one period."""
        return self.bloch_k_per_um * self.length_um

    @property
    def interior(self) -> tuple[int, int]:
        """First and last node outside the absorbing layers."""
        return (0 if self.mirror else self.layers), self.n - self.layers

    @property
    def interior_um(self) -> tuple[float, float]:
        first, last = self.interior
        return self.node_um(first), self.node_um(last)

    @property
    def layer_depth_um(self) -> float:
        """The thickness of the absorbing layers on the high face."""
        return self.length_um - self.interior_um[1]

    @property
    def smallest_width_um(self) -> float:
        return float(self.widths_um.min()) if self.graded else self.dl_um

    def node_um(self, index: int) -> float:
        return float(
            self.nodes_um[min(max(index, 0), self.n)] if self.graded else index * self.dl_um
        )

    @cached_property
    def nodes_um(self) -> Floats:
        """All n + 1 nodes."""
        if self.coords_um is None:
            return np.arange(self.n + 1) * self.dl_um
        q = self.coords_um
        return np.array([*q, q[-1] + (q[-1] - q[-2])])

    @cached_property
    def widths_um(self) -> Floats:
        return np.diff(self.nodes_um) if self.graded else np.full(self.n, self.dl_um)

    @cached_property
    def dual_widths_um(self) -> Floats:
        """Distance between the cell centres on either side of nodes 0 to n - 1."""
        widths = self.widths_um
        return (np.append(widths[-1 if self.wraps else 0], widths[:-1]) + widths) / 2

    def positions_um(self, offset: float) -> Floats:
        """The n sample positions of a component with this Yee offset."""
        return self.nodes_um[:-1] + offset * self.widths_um

    @cached_property
    def _borders_um(self) -> dict[float, Floats]:
        """Midway between the samples of each offset that `snap` was asked for."""
        return {}

    def snap(self, position_um: float, offset: float = 0.0) -> int:
        """Index of the nearest sample, ties to the higher one."""
        if self.graded:
            if offset not in self._borders_um:
                samples = self.positions_um(offset)
                self._borders_um[offset] = (samples[:-1] + samples[1:]) / 2
            return int(self._borders_um[offset].searchsorted(position_um, "right"))
        return round_half_up(min(max(position_um / self.dl_um - offset, 0), self.n - 1))

    def nearest_node(self, position_um: float) -> int:
        """Like `snap`, but node n counts too."""
        beyond = position_um >= (self.node_um(self.n - 1) + self.length_um) / 2
        return self.n if beyond else self.snap(position_um)


@dataclass(frozen=True)
class Grid:
    """Space and time as one Simulation divides them."""

    axes: tuple[Axis, Axis, Axis]
    dt_s: float
    n_steps: int

    @classmethod
    def of(cls, sim: Simulation) -> Grid:
        axes = _axis(sim, 0), _axis(sim, 1), _axis(sim, 2)
        varying = [axis for axis in axes if axis.n > 1] or [axes[0]]
        if any(axis.graded for axis in axes):
            inverse_squares = sum(1 / (axis.smallest_width_um * UM) ** 2 for axis in varying)
            dt_s = sim.run.courant / (C0 * math.sqrt(inverse_squares))
        else:
            dt_s = sim.run.courant * (sim.grid.dl_um * UM) / (C0 * math.sqrt(len(varying)))
        return cls(axes, dt_s, sim.run.n_steps or math.ceil((sim.run.run_time_s or 0) / dt_s))

    @property
    def shape(self) -> tuple[int, int, int]:
        x, y, z = self.axes
        return x.n, y.n, z.n

    @property
    def varying(self) -> list[int]:
        """The axes that have more than one cell."""
        return [index for index, axis in enumerate(self.axes) if axis.n > 1]

    @property
    def sample_shape(self) -> tuple[int, int, int]:
        x, y, z = self.axes
        return x.samples, y.samples, z.samples

    @property
    def complex(self) -> bool:
        """Whether a Bloch phase makes the fields complex."""
        return any(axis.bloch_k_per_um for axis in self.axes)

    @property
    def has_flat_bloch_axis(self) -> bool:
        """Whether fields vary along an axis that has only one cell."""
        return any(axis.n == 1 and axis.bloch_k_per_um for axis in self.axes)

    @property
    def num_cells(self) -> int:
        return math.prod(self.shape)

    def seen_hz(self, freq_hz: float) -> float:
        """Differences in time make the grid see a slightly lower frequency."""
        return math.sin(math.pi * freq_hz * self.dt_s) / (math.pi * self.dt_s)

    def snap(self, component: str, point_um: tuple[float, float, float]) -> tuple[int, int, int]:
        i, j, k = (self.axes[a].snap(point_um[a], yee_offset(component, a)) for a in range(3))
        return i, j, k

    def sample_cell_um(self, component: str, point_um: tuple[float, float, float]) -> list[float]:
        """The sides of the nearest sample's cell. A dipole's moment is its amplitude times them."""
        sample = self.snap(component, point_um)
        return [
            float((axis.widths_um if yee_offset(component, a) else axis.dual_widths_um)[sample[a]])
            for a, axis in enumerate(self.axes)
        ]


def _axis(sim: Simulation, index: int) -> Axis:
    name = AXES[index]
    boundary = getattr(sim.boundaries, name)
    coords = getattr(sim.grid.coords, name) if sim.grid.type == "graded" else None
    n = len(coords) if coords else max(1, requested_cells(sim.size_um[index], sim.grid.dl_um))
    if not (boundary == "periodic" or (boundary == "bloch" and n == 1)):
        n = max(n, MIN_CELLS)
    return Axis(
        name=name,
        n=n,
        dl_um=sim.grid.dl_um,
        coords_um=tuple(coords) if coords else None,
        boundary=boundary,
        mirror=sim.symmetry[index],
        layers={"pml": sim.pml_num_layers, "absorber": sim.absorber_num_layers}.get(boundary, 0),
        bloch_k_per_um=sim.bloch_k_per_um[index] if sim.bloch_k_per_um else 0.0,
    )
