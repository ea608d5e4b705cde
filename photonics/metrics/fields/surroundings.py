"""A scene as things that radiate, in open surroundings that are uniform or made of flat layers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from yeeflow.photonics.metrics.base import unsupported
from yeeflow.photonics.metrics.fields.regions import interior_cells, with_range
from yeeflow.photonics.metrics.fields.sampled_media import SampledMedia
from yeeflow.raster.shapes.build import shape_of
from yeeflow.raster.shapes.shape import TOUCH_UM
from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.grid import Grid, cyclic_axes
from yeeflow.schemas.wire import Simulation, Structure, TfsfBox

Nodes = list[tuple[int, int]]  # the first and last of a box, on each axis


def require_open(grid: Grid) -> None:
    for axis in grid.axes:
        if not axis.layers and (axis.n > 1 or axis.bloch_k_per_um):
            message = f"The {axis.boundary} boundary along {axis.name} lets no wave leave freely."
            fix = "Make it pml or absorber. For a periodic cell, use diffraction."
            raise unsupported(message, fix, f"boundaries.{axis.name}")


def tfsf_nodes(source: TfsfBox, grid: Grid) -> Nodes:
    return [
        (axis.nearest_node(x - size / 2), axis.nearest_node(x + size / 2)) if axis.n > 1 else (0, 1)
        for axis, x, size in zip(grid.axes, source.center_um, source.size_um, strict=True)
    ]


def bounds_um(structure: Structure) -> Floats:
    """[axis, low or high]"""
    shape = shape_of(structure.geometry)
    return np.column_stack([shape.lo, shape.hi])


def holds(grid: Grid, nodes: Nodes, span_um: Floats, margin_cells: float) -> bool:
    """Whether a span lies this far inside a box, whose face on a mirror does not count."""
    for axis, (low, high), (start_um, stop_um) in zip(grid.axes, nodes, span_um, strict=True):
        start, stop = np.interp([start_um, stop_um], axis.nodes_um, np.arange(axis.n + 1))
        below = start < low + margin_cells - 1e-6 and not (axis.mirror and low == 0)
        if axis.n > 1 and (below or stop > high - margin_cells + 1e-6):
            return False
    return True


@dataclass(frozen=True)
class Surroundings:
    """`normal` is that of the layers, if there are any. Other structures are `objects`."""

    grid: Grid
    layered: Simulation  # with the layers alone
    normal: int | None
    objects: dict[int, Floats]  # by structure: its bounds

    @classmethod
    def of(cls, sim: Simulation, grid: Grid) -> "Surroundings":
        require_open(grid)
        layers, objects, normals = [], {}, set[int]()
        for index, structure in enumerate(sim.structures):
            finite = _finite_axes(structure, grid)
            if finite is None or len(normals | finite) > 1:
                objects[index] = bounds_um(structure)
            else:
                layers.append(structure)
                normals |= finite
        layered = sim.model_copy(update={"structures": tuple(layers)})
        return cls(grid, layered, min(normals, default=None), objects)

    def require_objects_in(self, nodes: Nodes, margin_cells: float, box: str) -> None:
        for index, span_um in self.objects.items():
            if not holds(self.grid, nodes, span_um, margin_cells):
                raise unsupported(
                    f"structures[{index}] is not a flat layer, and does not lie inside {box} with "
                    f"{margin_cells:g} cells to spare.",
                    "Enlarge that box or the domain. Only flat layers may run through its faces.",
                    f"structures[{index}]",
                )

    def line(self, normal: int, freq_hz: float) -> tuple[Complexes, Complexes]:
        """Through the interior: eps along the layers at nodes, and across them in cells."""
        eps = self._lines[normal].permittivity(freq_hz).reshape(3, -1)
        return eps[cyclic_axes(normal)[0]], eps[normal]

    @cached_property
    def _lines(self) -> list[SampledMedia]:
        cells = interior_cells(self.grid)
        middle = tuple(own[len(own) // 2 :][:1] for own in cells)
        return [
            SampledMedia(self.layered, self.grid, with_range(middle, a, own.start, own.stop))
            for a, own in enumerate(cells)
        ]


def _finite_axes(structure: Structure, grid: Grid) -> set[int] | None:
    """The axes along which it ends within the interior; None unless it is plain and box-like."""
    shape, medium = shape_of(structure.geometry), structure.medium
    ends_um = np.array([axis.interior_um for axis in grid.axes])
    shared_um = np.clip(ends_um, shape.lo[:, None], shape.hi[:, None])
    across = np.meshgrid(*(np.linspace(low, high, 9) for low, high in shared_um), sparse=True)
    fills = np.all(shape.contains(across, 1e3 * TOUCH_UM))
    if not fills or medium.permittivity_xyz or medium.permittivity_data:
        return None
    return {a for a in grid.varying if np.abs(shared_um[a] - ends_um[a]).max() > TOUCH_UM}
