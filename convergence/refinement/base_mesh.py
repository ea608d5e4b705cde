"""The base mesh of a ladder. Each rung cuts all its cells into the same number of parts.

So the rungs are exactly similar: periods and walls never move, and a face that lies on a node of
one rung lies on a node of all. The error is then a smooth function of the cell size.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from yeeflow.convergence.refinement.scales import (
    bounds_um,
    flat_faces_um,
    flux_planes_um,
    is_curved,
    launch_planes_um,
)
from yeeflow.photonics.refinement import FIRST_LEVEL, QUANTUM_UM
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import Axis, Grid
from yeeflow.schemas.wire import Cylinder, Simulation, Sphere
from yeeflow.schemas.wire.domain import MAX_GRADING

SLIVER = 0.2499  # of a base cell: closer faces would shorten the time step too much
STRETCH = 1.1  # a cell may be this much wider than planned, if that saves one
CLEARANCE_CELLS = 3  # of the first rung, between the layers and any source or flux plane


@dataclass(frozen=True)
class BaseAxis:
    """The interior's nodes in the spec's coordinates, and the cells to add beyond open ends."""

    spec: Axis
    nodes_um: Floats
    low_cell_um: float  # 0 at a wall, mirror or seam
    high_cell_um: float

    def extended_um(self, cells: int) -> Floats:
        steps = np.arange(1, cells + 1)
        below = self.nodes_um[0] - self.low_cell_um * steps[::-1] if self.low_cell_um else []
        above = self.nodes_um[-1] + self.high_cell_um * steps if self.high_cell_um else []
        return np.concatenate([below, self.nodes_um, above])


def base_axes(sim: Simulation, unit: float) -> dict[int, BaseAxis]:
    """Cells about `unit` of the spec's cells wide, for each axis along which fields vary."""
    axes = {}
    for index, axis in enumerate(Grid.of(sim).axes):
        if axis.n > 1 or axis.bloch_k_per_um:
            axes[index] = _base_axis(sim, index, axis, unit, _anchors_um(sim, index, axis))
            widths = np.diff(axes[index].extended_um(1))
            if widths.max() > 0.999 * MAX_GRADING * widths.min():
                axes[index] = _base_axis(sim, index, axis, unit, [])
    return axes


def fitting_unit(sim: Simulation, unit: float) -> float:
    """A base cell about as wide, that divides a round body, or the half that mirrors leave."""
    body, axes = _round_body(sim), Grid.of(sim).axes
    cells_um = [float(axis.widths_um.max()) for axis in axes if axis.n > 1]
    if body is None or any(np.ptp(axis.widths_um) > 1e-9 for axis in axes):
        return unit
    width = body.radius_um * (1 if any(sim.symmetry) else 2) / max(cells_um)
    return width / math.ceil(width / unit / STRETCH) if width > unit / 2 else unit


def own_axes(sim: Simulation) -> dict[int, BaseAxis]:
    """The spec's own mesh as a base mesh."""
    return {
        index: BaseAxis(
            axis,
            axis.nodes_um[axis.interior[0] : axis.interior[1] + 1],
            *_edge_cells_um(axis, 1),
        )
        for index, axis in enumerate(Grid.of(sim).axes)
        if axis.n > 1
    }


def subdivided_um(base_um: Floats, parts: int) -> Floats:
    """All nodes of a rung, from 0."""
    steps = np.arange((len(base_um) - 1) * parts + 1) / parts
    even_um = np.interp(steps, np.arange(len(base_um)), base_um - base_um[0])
    nodes: Floats = np.round(even_um / QUANTUM_UM) * QUANTUM_UM
    # The format repeats the last width, and wants it equal to the first on a periodic axis.
    last = nodes[-1] - nodes[-2]
    nodes[-3] = nodes[-2] - last
    if math.isclose(nodes[1], last, rel_tol=1e-6):
        nodes[1] = last
    return nodes


def _edge_cells_um(axis: Axis, unit: float) -> tuple[float, float]:
    if not axis.layers:
        return 0.0, 0.0
    low, high = (
        float(unit * w.mean())
        for w in (axis.widths_um[: axis.layers], axis.widths_um[-axis.layers :])
    )
    return 0.0 if axis.mirror else low, high


def _anchors_um(sim: Simulation, index: int, axis: Axis) -> list[float]:
    """Places that should lie on nodes, the most important first."""
    low, high = axis.interior_um
    parts = sorted(sim.structures, key=lambda p: not (p.medium.pec or p.medium.drude))
    faces = [face for part in parts for face in flat_faces_um(part.geometry, index)]
    if body := _round_body(sim):
        # With its tangent planes on nodes it meets all rungs alike, which removes most scatter.
        faces += bounds_um(body)[index]
    return [face for face in faces if low < face < high]


def _round_body(sim: Simulation) -> Sphere | Cylinder | None:
    """The largest sphere or rod whose radius the domain could hold."""
    grid = Grid.of(sim)
    most_um = max(axis.length_um for axis in grid.axes)
    shapes = [part.geometry for part in sim.structures if is_curved(part.geometry, grid)]
    bodies = [s for s in shapes if isinstance(s, Sphere | Cylinder) and s.radius_um < most_um]
    return max(bodies, key=lambda body: body.radius_um, default=None)


def _base_axis(
    sim: Simulation, index: int, axis: Axis, unit: float, anchors_um: list[float]
) -> BaseAxis:
    # Work in the spec's cell index, continued beyond the ends, so that its grading is kept.
    low_cell, high_cell = _edge_cells_um(axis, unit)
    first, last = axis.interior
    far = 1e3
    indices = np.array([first - far * unit, *range(first, last + 1), last + far * unit])
    inside = axis.nodes_um[first : last + 1]
    ends = inside[0] - far * (low_cell or 1), inside[-1] + far * (high_cell or 1)
    places = np.array([ends[0], *inside, ends[1]])

    marks = [float(end) for end, is_open in ((first, low_cell), (last, high_cell)) if not is_open]
    for anchor in np.interp(anchors_um, places, indices):
        if all(abs(anchor - mark) >= SLIVER * unit for mark in marks):
            marks.append(float(anchor))
    marks = sorted(marks) or [(first + last) / 2]
    nodes = [marks[0]]
    for start, stop in pairwise(marks):
        count = max(1, math.ceil((stop - start) / unit / STRETCH))
        nodes += np.linspace(start, stop, count + 1)[1:].tolist()

    busy = np.interp(_busy_places_um(sim, index, axis), places, indices)
    margin = CLEARANCE_CELLS * unit / FIRST_LEVEL
    while low_cell and nodes[0] > min([first, *(busy - margin)]) + 1e-9:
        nodes.insert(0, nodes[0] - unit)
    while high_cell and nodes[-1] < max([last, *(busy + margin)]) - 1e-9:
        nodes.append(nodes[-1] + unit)
    nodes_um = np.interp(nodes, indices, places)
    if axis.boundary == "periodic":
        nodes_um = _with_even_seam(nodes_um)
    return BaseAxis(axis, nodes_um, low_cell, high_cell)


def _busy_places_um(sim: Simulation, index: int, axis: Axis) -> list[float]:
    places = [p for source in sim.sources for p in launch_planes_um(source, index)]
    places += [source.center_um[index] for source in sim.sources if source.type == "point_dipole"]
    return [p for p in places + flux_planes_um(sim, index) if 0 < p < axis.length_um]


def _with_even_seam(nodes_um: Floats) -> Floats:
    """Cut the cells at the ends of a periodic axis so that they are equally wide."""
    narrow, wide = sorted(np.diff(nodes_um)[[0, -1]])
    if math.isclose(narrow, wide, rel_tol=1e-9):
        return nodes_um
    width = narrow if wide > 1.5 * narrow else narrow / 2
    cuts = [nodes_um[0] + width, nodes_um[-1] - width]
    new = [cut for cut in cuts if np.abs(nodes_um - cut).min() > 1e-3 * width]
    return np.sort(np.append(nodes_um, new))
