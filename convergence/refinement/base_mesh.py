"""The base mesh of a ladder. Each rung cuts all its cells into the same number of parts.

So the rungs are exactly similar: periods and walls never move, and a face that lies on a node of
one rung lies on a node of all. The error is then a smooth function of the cell size.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from yeeflow.convergence.refinement.knobs import FIRST_LEVEL
from yeeflow.convergence.refinement.scales import bounds_um, flat_faces_um
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import Axis, Grid
from yeeflow.schemas.wire import Simulation
from yeeflow.schemas.wire.domain import MAX_GRADING

SLIVER = 0.2499  # of a base cell: closer faces would shorten the time step too much
STRETCH = 1.1  # a cell may be this much wider than planned, if that saves one
CLEARANCE_CELLS = 3  # of the first rung, between the layers and any source or flux plane
QUANTUM_UM = 2.0**-40  # sums of its multiples are exact, so widths that must be equal are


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
    low, high = (axis.node_um(node) for node in axis.interior)
    parts = sorted(sim.structures, key=lambda p: not (p.medium.pec or p.medium.drude))
    faces = [face for part in parts for face in flat_faces_um(part.geometry, index)]
    anchors = [face for face in faces if low < face < high]
    free_to_slide = axis.layers and not axis.mirror
    if free_to_slide and not anchors:
        # A round body is meshed symmetrically, which keeps its even and odd modes apart.
        centres = [sum(bounds_um(part.geometry)[index]) / 2 for part in parts]
        anchors = [centre for centre in centres if low < centre < high][:1]
    if any(source.type == "tfsf_box" for source in sim.sources):
        return anchors[: bool(free_to_slide)]  # its incident wave needs even spacing
    return anchors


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
    places = [m.position_um for m in sim.monitors if m.type == "flux" and m.axis == axis.name]
    for source in sim.sources:
        if source.type == "point_dipole":
            places.append(source.center_um[index])
        elif source.type == "tfsf_box":
            half = source.size_um[index] / 2
            faces = source.center_um[index] - half, source.center_um[index] + half
            places += [face for face in faces if 0 < face < axis.length_um]
        elif source.axis == axis.name:
            places.append(source.position_um)
    return places


def _with_even_seam(nodes_um: Floats) -> Floats:
    """Cut the cells at the ends of a periodic axis so that they are equally wide."""
    narrow, wide = sorted(np.diff(nodes_um)[[0, -1]])
    if math.isclose(narrow, wide, rel_tol=1e-9):
        return nodes_um
    width = narrow if wide > 1.5 * narrow else narrow / 2
    cuts = [nodes_um[0] + width, nodes_um[-1] - width]
    new = [cut for cut in cuts if np.abs(nodes_um - cut).min() > 1e-3 * width]
    return np.sort(np.append(nodes_um, new))
