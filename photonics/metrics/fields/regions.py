"""Boxes of cells: the monitors that record them, and the fields that a Result holds there."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.grid import AXES, COMPONENTS, Axis, Grid, cyclic_axes, yee_offset
from yeeflow.schemas.wire import PowerMonitor, ProfileMonitor, Simulation

if TYPE_CHECKING:
    from yeeflow.results.result import Result

Cells = tuple[range, ...]  # along x, y and z
E_FIELDS = COMPONENTS[:3]


def with_range(cells: Cells, axis: int, start: int, stop: int) -> Cells:
    return tuple(range(start, stop) if a == axis else own for a, own in enumerate(cells))


def interior_cells(grid: Grid) -> Cells:
    return tuple(range(*axis.interior) for axis in grid.axes)


def cells_of(monitor: ProfileMonitor, grid: Grid) -> Cells:
    centre, half = np.array(monitor.center_um), np.array(monitor.size_um) / 2
    low, high = (grid.snap(monitor.fields[0], tuple(centre + side * half)) for side in (-1, 1))
    strides = monitor.interval_space or (1, 1, 1)
    return tuple(range(low[a], high[a] + 1, strides[a]) for a in range(3))


def covers(monitor: ProfileMonitor, grid: Grid, cells: Cells, fields: Iterable[str]) -> bool:
    return set(fields) <= set(monitor.fields) and all(
        own.start <= wanted.start and wanted[-1] <= own[-1] and (own.step == 1 or len(own) == 1)
        for own, wanted in zip(cells_of(monitor, grid), cells, strict=True)
    )


def field_monitor(
    name: str, grid: Grid, cells: Cells, fields: Iterable[str], freqs_hz: Sequence[float]
) -> ProfileMonitor:
    """Its faces lie a quarter cell above nodes, where all components snap to the same cell."""
    ends = np.array(
        [a.positions_um(0.25)[[own[0], own[-1]]] for a, own in zip(grid.axes, cells, strict=True)]
    )
    place = {"center_um": ends.mean(axis=1).tolist(), "size_um": np.ptp(ends, axis=1).tolist()}
    content = {"fields": sorted(fields), "freqs_hz": freqs_hz}
    return ProfileMonitor.model_validate({"name": name, **place, **content})


def flux_box(
    name: str, grid: Grid, nodes: Sequence[tuple[int, int]], freqs_hz: Sequence[float]
) -> list[PowerMonitor]:
    """The faces of the box between these nodes. A mirror or a one-cell axis needs none."""
    ends = np.array([axis.nodes_um[list(own)] for axis, own in zip(grid.axes, nodes, strict=True)])
    return [
        PowerMonitor.model_validate(
            {
                "name": f"{name}.{axis.name}{'mp'[side]}",
                "axis": axis.name,
                "position_um": float(ends[a, side]),
                "freqs_hz": freqs_hz,
                "center_um": ends[list(cyclic_axes(a))].mean(axis=1).tolist(),
                "size_um": np.ptp(ends[list(cyclic_axes(a))], axis=1).tolist(),
            }
        )
        for a, axis in enumerate(grid.axes)
        for side in range(2)
        if axis.n > 1 and (side or nodes[a][0] or not axis.mirror)
    ]


def box_faces(name: str, sim: Simulation) -> dict[str, float]:
    """The weights that sum a flux box outward; empty if the spec has no such box.

    A box that reaches a mirror lacks its low face, and goes on to the image of its high one.
    """
    names, faces = {monitor.name for monitor in sim.monitors}, dict[str, float]()
    for axis, mirror in zip(AXES, sim.symmetry, strict=True):
        low, high = f"{name}.{axis}m", f"{name}.{axis}p"
        if {low, high} <= names:
            faces |= {low: -1.0, high: 1.0}
        elif mirror and high in names:
            faces[high] = 2.0
    return faces


def outflow_terms(name: str, sim: Simulation) -> dict[str, float]:
    """Like `box_faces`, for the box together with its images in the mirrors that it stays off."""
    faces = box_faces(name, sim)
    apart = [a for a in range(3) if sim.symmetry[a] and f"{name}.{AXES[a]}m" in faces]
    return {face: weight * 2 ** len(apart) for face, weight in faces.items()}


def live_components(sim: Simulation, grid: Grid) -> set[str]:
    """Those that the sources can excite: a one-cell axis keeps two polarisations apart."""
    driven = [source.polarization for source in sim.sources]
    driven += [
        s.minor_polarization or s.polarization for s in sim.sources if s.type == "mode_source"
    ]
    flat = [a for a, axis in enumerate(grid.axes) if axis.n == 1 and not axis.bloch_k_per_um]
    if grid.has_flat_bloch_axis:
        return set(COMPONENTS)
    families = {tuple(yee_offset(name, a) for a in flat) for name in driven}
    return {name for name in COMPONENTS if tuple(yee_offset(name, a) for a in flat) in families}


def tangential(normal: int, among: Iterable[str]) -> set[str]:
    return {name for name in among if name[1] != AXES[normal]}


def read_cells(
    result: Result, monitor: str, component: str, freq_hz: float | Sequence[float], cells: Cells
) -> Complexes:
    """A component as [x, y, z], or [f, x, y, z]. One that was not recorded counts as zero."""
    entry = result.entry(monitor)
    rows = np.array([entry.freqs_hz.index(freq) for freq in np.atleast_1d(freq_hz)])
    if component in entry.components:
        starts = [own.index(wanted[0]) for own, wanted in zip(entry.cells, cells, strict=True)]
        part = [slice(start, start + len(own)) for start, own in zip(starts, cells, strict=True)]
        span = slice(rows.min(), rows.max() + 1)
        values = result.read(monitor, component, (span, *part[::-1]))[rows - span.start]
    else:
        values = np.zeros((len(rows), *map(len, cells[::-1])), np.complex64)
    values = values.transpose(0, 3, 2, 1)
    return np.asarray(values if np.ndim(freq_hz) else values[0])


def with_high_walls(grid: Grid, cells: Cells) -> Cells:
    """Also the node on each high magnetic wall that they reach, which no monitor records."""
    return tuple(
        range(own.start, axis.samples) if own.stop == axis.n else own
        for axis, own in zip(grid.axes, cells, strict=True)
    )


def read_electric(
    result: Result, monitor: str, freq_hz: float, grid: Grid, cells: Cells
) -> Complexes:
    """E as [component, x, y, z], on the cells `with_high_walls`."""
    e = np.stack([read_cells(result, monitor, name, freq_hz, cells) for name in E_FIELDS])
    for a, own in enumerate(with_high_walls(grid, cells)):
        if own != cells[a]:
            e = np.concatenate([e, _on_high_wall(e, a + 1)], a + 1)
    return e


def _on_high_wall(values: NDArray[Any], axis: int) -> NDArray[Any]:
    """From the two nodes before it, for a quantity that is even about the wall."""
    return np.asarray((4 * values.take([-1], axis) - values.take([-2], axis)) / 3)


def lengths_um(axis: Axis, offset: float) -> Floats:
    """The length that each sample stands for. One on a wall or a mirror has half a cell."""
    if offset:
        return axis.widths_um
    lengths = axis.dual_widths_um.copy()
    lengths[0] /= 1 if axis.wraps else 2
    return lengths


def volumes_um3(grid: Grid, component: str, cells: Cells) -> Floats:
    def along(a: int) -> Floats:
        axis, offset = grid.axes[a], yee_offset(component, a)
        on_wall_um = 0 if offset else axis.widths_um[-1] / 2
        return np.append(lengths_um(axis, offset), on_wall_um)[cells[a]]

    return np.asarray(np.einsum("i,j,k->ijk", *map(along, range(3))))


def images(sim: Simulation) -> int:
    """How many copies of the domain its mirrors make."""
    return int(2 ** np.count_nonzero(sim.symmetry))


def at_centres(values: Floats, component: str, grid: Grid) -> Floats:
    """A real quantity [x, y, z] of one component at the cells' centres, but for the last cells.

    It is a square of the field. Those cells count too where it spans a period, or two walls.
    """
    for a, axis in enumerate(grid.axes):
        if values.shape[a] == axis.n and axis.boundary in ("pec", "pmc"):
            on_wall = _on_high_wall(values, a).clip(0) * (axis.boundary == "pmc")
            values = np.concatenate([values, on_wall], a)
        if values.shape[a] > 1:
            count = values.shape[a] - (not (axis.wraps and values.shape[a] == axis.n))
            above = values if yee_offset(component, a) else np.roll(values, -1, a)
            values = ((values + above) / 2).take(range(count), a)
    return values
