"""The closed box on which a far field is recorded."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from yeeflow.photonics.metrics.base import unsupported
from yeeflow.photonics.metrics.fields import regions
from yeeflow.photonics.metrics.fields.radiation import Radiation, faces
from yeeflow.photonics.metrics.fields.surroundings import Nodes, Surroundings, holds, tfsf_nodes
from yeeflow.schemas.arrays import Complexes
from yeeflow.schemas.grid import AXES, Grid, cyclic_axes
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import ProfileMonitor, Simulation

if TYPE_CHECKING:
    from yeeflow.results.result import Result


@dataclass(frozen=True)
class FarBox:
    """The named monitors' box if they close one round all that radiates, else the largest box."""

    sim: Simulation
    around: Surroundings
    normal: int
    nodes: Nodes
    named: Sequence[ProfileMonitor]

    @classmethod
    def of(
        cls, sim: Simulation, grid: Grid, named: Sequence[ProfileMonitor], axis: str | None
    ) -> FarBox:
        around = Surroundings.of(sim, grid)
        normal = _polar_axis(around, axis)
        largest = [(a.interior[0], a.interior[1] - (a.n > 1)) for a in grid.axes]
        if named:
            cells = [regions.cells_of(monitor, grid) for monitor in named]
            nodes = [
                (max(min(c[a][0] for c in cells), low), min(max(c[a][-1] for c in cells), high))
                for a, (low, high) in enumerate(largest)
            ]
            nodes = [own if a.n > 1 else (0, 1) for a, own in zip(grid.axes, nodes, strict=True)]
            own = cls(sim, around, normal, nodes, named)
            try:
                own._require_enclosure()
            except YeeflowError:
                pass  # the largest box says what is wrong, or what to record in its place
            else:
                if set(own.monitors([1.0])) <= set(named):
                    return own
        box = cls(sim, around, normal, largest, named)
        box._require_enclosure()
        return box

    @property
    def plane_phi(self) -> float | None:
        """The azimuth of a 2D scene's plane."""
        u, v = (self.around.grid.axes[a].n for a in cyclic_axes(self.normal))
        return None if min(u, v) > 1 else math.pi / 2 * (u == 1)

    @property
    def whole_angle(self) -> float:
        return 4 * math.pi if self.plane_phi is None else math.tau

    @property
    def radii_um(self) -> tuple[float, float]:
        """Of all that radiates, along the layers and in all: they bound the pattern's detail."""
        grid = self.around.grid
        spans = [
            np.column_stack([s.center_um] * 2) for s in self.sim.sources if s.type == "point_dipole"
        ]
        ends = np.hstack([*spans, *self.around.objects.values()] or [np.zeros((3, 1))])
        halves = [
            0 if axis.n == 1 else own.max() if axis.mirror else np.ptp(own) / 2
            for axis, own in zip(grid.axes, ends, strict=True)
        ]
        along_um, axis = math.hypot(*np.delete(halves, self.normal)), grid.axes[self.normal]
        depth_um = halves[self.normal] if self.around.normal is None else axis.length_um / 2
        return along_um, math.hypot(along_um, depth_um)

    def monitors(self, freqs_hz: Sequence[float]) -> list[ProfileMonitor]:
        return list(dict.fromkeys(self._by_face(freqs_hz).values()))

    def radiations(self, result: Result, freqs_hz: Sequence[float]) -> Iterator[Radiation]:
        by_face = self._by_face(freqs_hz)

        @cache
        def spectra(cells: regions.Cells, component: str) -> Complexes:
            return regions.read_cells(result, by_face[cells].name, component, freqs_hz, cells)

        def read(row: int, cells: regions.Cells, component: str) -> Complexes:
            return np.asarray(spectra(cells, component)[row])

        for row, freq_hz in enumerate(freqs_hz):
            yield Radiation(self.around, self.normal, self.nodes, freq_hz, partial(read, row))

    def _by_face(self, freqs_hz: Sequence[float]) -> dict[regions.Cells, ProfileMonitor]:
        grid, found = self.around.grid, {}
        live = regions.live_components(self.sim, grid)
        band = self.named[0].freqs_hz if self.named else freqs_hz
        for a, side, cells in faces(grid, self.nodes):
            fields, name = regions.tangential(a, live), f"far_field.{AXES[a]}{'mp'[side > 0]}"
            fitting = (m for m in self.named if regions.covers(m, grid, cells, fields))
            found[cells] = next(fitting, regions.field_monitor(name, grid, cells, fields, band))
        return found

    def _require_enclosure(self) -> None:
        grid = self.around.grid
        self.around.require_objects_in(self.nodes, 1, "the far-field box")
        for index, source in enumerate(self.sim.sources):
            if source.type == "point_dipole":
                spread = 2 if self.sim.placement == "exact" else 1
                fits = holds(grid, self.nodes, np.column_stack([source.center_um] * 2), spread)
            elif source.type == "tfsf_box":
                # The incident wave has no far field, so the box may also lie wholly within it.
                lit = tfsf_nodes(source, grid)
                fits = _strictly_in(grid, lit, self.nodes) or _strictly_in(grid, self.nodes, lit)
            else:
                fits = False
            if not fits:
                message = f"sources[{index}], a {source.type}, is not inside a far-field box."
                fix = "Use dipoles or a tfsf_box, three cells or more from the absorbing layers."
                raise unsupported(message, fix, f"sources[{index}]")


def _strictly_in(grid: Grid, inner: Nodes, outer: Nodes) -> bool:
    span_um = np.array(
        [axis.nodes_um[list(own)] for axis, own in zip(grid.axes, inner, strict=True)]
    )
    return holds(grid, outer, span_um, 1)


def _polar_axis(around: Surroundings, name: str | None) -> int:
    varying = around.grid.varying
    if len(varying) < 2:
        raise unsupported("A 1D scene has no far-field pattern.", "Use flux.", "size_um")
    allowed = varying if around.normal is None else [around.normal]
    if name is not None and AXES.index(name) not in allowed:
        message = f"metric.axis is {name}, which is flat or lies along the layers."
        raise unsupported(message, f"Use {AXES[allowed[-1]]}.", "metric.axis")
    return allowed[-1] if name is None else AXES.index(name)
