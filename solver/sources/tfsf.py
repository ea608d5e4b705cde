"""The TFSF box. Its incident wave comes from a 1D run through the layers that cross the box."""

from dataclasses import replace

import numpy as np

from yeeflow.raster.media import Couplings, Media, Series
from yeeflow.raster.rasterise import rasterise
from yeeflow.raster.shapes.build import shape_of
from yeeflow.raster.shapes.shape import TOUCH_UM
from yeeflow.schemas.arrays import Floats, Ints
from yeeflow.schemas.constants import ETA0
from yeeflow.schemas.grid import AXES, COMPONENTS, Axis, Grid, cyclic_axes
from yeeflow.schemas.wire import Simulation, Structure, TfsfBox
from yeeflow.solver.devices import Device
from yeeflow.solver.packing.faces import Layers
from yeeflow.solver.packing.pack import Job
from yeeflow.solver.packing.taps import Block, Drive
from yeeflow.solver.sources.sheets import plane_sheet
from yeeflow.solver.sources.surfaces import Span, corrections
from yeeflow.solver.sources.waveforms import Waves
from yeeflow.solver.stepper import Stepper

LINE_LAYERS = 48  # PML cells at each end of the line


class IncidentBox:
    def __init__(
        self, source: TfsfBox, sim: Simulation, grid: Grid, media: Media, device: Device
    ) -> None:
        self._grid, self._axis = grid, AXES.index(source.axis)
        self._spans = tuple(_span(source, grid, a) for a in range(3))
        self._low, high = _nodes(source, grid, self._axis)
        self._e = COMPONENTS.index(source.polarization)
        self._h = 6 - self._axis - self._e

        # The line starts LINE_LAYERS + 2 cells before the box, in the medium found there.
        start, cells = LINE_LAYERS + 2, high - self._low
        copied = np.clip(np.arange(cells + 2 * start) - start, -1, cells) + self._low
        self.line = _line_grid(grid, self._axis, copied % grid.axes[self._axis].n)
        nodes = np.clip(np.arange(len(copied)) - start, 0, cells) + self._low
        layered = self._column(sim, media, nodes)
        self.sheet = plane_sheet(
            source, self.line, layered, start + cells * (source.direction == "-")
        )
        self._waves, self._step, self._amplitude = Waves(), 0, source.amplitude
        self._blocks = [
            Block(
                c,
                tuple(
                    range(start - 1, start + cells + 1) if n > 1 else range(1)
                    for n in self.line.shape
                ),
            )
            for c in (self._e, self._h)
        ]
        drives = self.sheet.drives(self.line, self._waves)
        job = Job(self.line, Layers(), layered, drives, self._waves.count, self._blocks, [])
        self._stepper = Stepper(job, device)
        self._last_e: Floats = np.zeros((1, cells + 2))
        # The line's own H lacks the incident wave just before the plane that launches it.
        self._entry = 0 if self.sheet.side > 0 else cells + 1
        self._entry_sign = self.sheet.side * (1 if self._e == cyclic_axes(self._axis)[0] else -1)

    def drives(self, waves: Waves) -> list[Drive]:
        width = self._last_e.size
        first = waves.add_feed(2 * width, self._next_lines) + 1 - self._low
        columns = {self._e: first, self._h: first + width}
        return [
            Drive(
                c.target,
                c.cells.reshape(-1, 3),
                columns[c.source] + c.source_cells[..., self._axis].ravel(),
                np.full(c.cells.size // 3, complex(c.factor * self._amplitude)),
            )
            for a in range(3)
            for node, side in self._faces(a)
            for c in corrections(self._grid, a, node, side, self._spans)
            if c.source in columns
        ]

    def _faces(self, a: int) -> list[tuple[int, int]]:
        axis, span = self._grid.axes[a], self._spans[a]
        faces = zip(span, (1, -1), strict=True) if span else []
        return [(node, side) for node, side in faces if axis.wraps or 0 < node < axis.n]

    def _column(self, sim: Simulation, media: Media, nodes: Ints) -> Media:
        """The line's media: those on a side face, or else those of the layers without objects."""
        others = [a for a in range(3) if a != self._axis]
        faces = [self._faces(a) for a in others]
        if not any(faces):
            layers = tuple(s for s in sim.structures if self._is_layer(s, nodes))
            region = [None if a == self._axis else (0, 1) for a in range(3)]
            media = rasterise(sim.model_copy(update={"structures": layers}), self._grid, region)
        # E across a low face lies half a cell inside it, where an object may already begin.
        u, v = (
            f[0][0] - (a == self._e and f[0][1] > 0) if f else 0
            for a, f in zip(others, faces, strict=True)
        )
        rows = np.moveaxis(media.rows[self._e], self._axis, 0)
        column = rows[nodes % len(rows), u % rows.shape[1], v % rows.shape[2]]
        return _without_interfaces(media, column.reshape(self.line.shape))

    def _is_layer(self, structure: Structure, nodes: Ints) -> bool:
        """Whether it fills the cross-section, or helps to fill the entry or the exit face."""
        shape, axes = shape_of(structure.geometry), self._grid.axes
        ends_um = np.array([shape.lo[self._axis], shape.hi[self._axis]])
        first_um, last_um = axes[self._axis].nodes_um[nodes[[0, -1]]]
        centres_um = [axis.positions_um(0.5) for axis in axes]
        places = [np.linspace(own[0], own[-1], 9) for own in centres_um]
        places[self._axis] = ends_um
        fills = np.all(shape.contains(np.meshgrid(*places, sparse=True), 1e3 * TOUCH_UM))
        return bool(fills or ends_um[0] <= first_um or ends_um[1] >= last_um)

    def _next_lines(self, steps: int) -> Floats:
        """E before each step and eta0·H in its middle, per unit amplitude, along the box."""
        stepper, first, read = self._stepper, self._step, []
        while self._step < first + steps:
            count = min(first + steps - self._step, stepper.most_steps)
            waves = self._waves.lines(self._step, count)
            read.append(stepper.advance(waves, np.zeros(count, bool))[0].copy())
            self._step += count
        e, h = (
            stepper.probes.read(np.concatenate(read), block)[:, 0]
            * (stepper.unit(block.component) / self._amplitude)
            for block in self._blocks
        )
        e, h = np.concatenate([self._last_e, e]), ETA0 * h
        self._last_e = e[-1:]
        launched = self.sheet.h_wave[first : first + steps].real
        h[: len(launched), self._entry] += self._entry_sign * launched
        return np.hstack([e[:-1], h])


def _nodes(source: TfsfBox, grid: Grid, a: int) -> tuple[int, int]:
    centre, half = source.center_um[a], source.size_um[a] / 2
    return grid.axes[a].nearest_node(centre - half), grid.axes[a].nearest_node(centre + half)


def _span(source: TfsfBox, grid: Grid, a: int) -> Span:
    axis, nodes = grid.axes[a], _nodes(source, grid, a)
    return None if axis.n == 1 or (nodes == (0, axis.n) and AXES[a] != source.axis) else nodes


def _line_grid(grid: Grid, along: int, cells: Ints) -> Grid:
    coords = tuple(np.append(0, grid.axes[along].widths_um[cells][:-1].cumsum()).tolist())
    x, y, z = (
        Axis(name, len(cells), 1.0, coords, "pml", 0, LINE_LAYERS, 0.0)
        if a == along
        else Axis(name, 1, 1.0, None, "periodic", 0, 0, 0.0)
        for a, name in enumerate(AXES)
    )
    return replace(grid, axes=(x, y, z))


def _without_interfaces(media: Media, rows: Ints) -> Media:
    """E lies in the layers' planes, where no sample is in series or coupled."""
    none, nowhere, nothing = np.zeros(0, int), np.zeros((0, 3), int), np.zeros(0)
    series, couplings = (
        Series(none, nowhere, nothing, none),
        Couplings(none, nowhere, none, nowhere, nothing),
    )
    return Media((rows, rows, rows), media.mixtures, series, couplings)
