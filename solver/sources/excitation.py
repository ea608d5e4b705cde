"""All the sources of a Simulation, and the power that they launch."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from yeeflow.raster.media import Media
from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.constants import ETA0
from yeeflow.schemas.grid import AXES, Grid, cyclic_axes
from yeeflow.schemas.wire import Simulation
from yeeflow.solver.devices import Device
from yeeflow.solver.monitors.windows import Window
from yeeflow.solver.packing.taps import Drive
from yeeflow.solver.sources.dipoles import dipole_drives
from yeeflow.solver.sources.sheets import Sheet, mode_sheets, plane_sheet
from yeeflow.solver.sources.tfsf import IncidentBox
from yeeflow.solver.sources.waveforms import Waves

# The normalised spectrum of a series whose first value belongs to this many steps.
Transform = Callable[[Complexes, float], Complexes]


@dataclass(frozen=True)
class Excitation:
    waves: Waves
    drives: list[Drive]
    kinds: frozenset[str]
    sheets: list[tuple[Grid, Sheet]]

    @classmethod
    def of(cls, sim: Simulation, grid: Grid, media: Media, device: Device) -> "Excitation":
        waves, exact = Waves(), sim.placement == "exact"
        sources = [source for source in sim.sources if source.amplitude]
        dipoles = [source for source in sources if source.type == "point_dipole"]
        drives = dipole_drives(dipoles, grid, media, exact, waves)
        planes, lines = [], []
        for source in sources:
            if source.type == "plane_wave":
                axis = grid.axes[AXES.index(source.axis)]
                node = axis.snap(source.position_um)
                beyond_um = (axis.node_um(node) - source.position_um) * exact
                ahead_um = beyond_um if source.direction == "+" else -beyond_um
                planes.append(plane_sheet(source, grid, media, node, ahead_um))
            elif source.type == "mode_source":
                planes += mode_sheets(source, grid)
            elif source.type == "tfsf_box":
                box = IncidentBox(source, sim, grid, media, device)
                drives += box.drives(waves)
                lines.append((box.line, box.sheet))
        drives += [drive for sheet in planes for drive in sheet.drives(grid, waves)]
        if len({(s.center_um, s.size_um) for s in sources if s.type == "tfsf_box"}) > 1:
            lines = []  # each box has its own intensity
        kinds = frozenset(source.type for source in sources)
        return cls(waves, drives, kinds, [(grid, sheet) for sheet in planes] + lines)

    def launched_w(self, transform: Transform) -> Floats | None:
        if self.kinds and self.kinds <= {"plane_wave", "mode_source"}:
            return self._power(transform, per_area=False)
        return None

    def intensity_w_per_um2(self, transform: Transform) -> Floats | None:
        if self.sheets and self.kinds in ({"plane_wave"}, {"tfsf_box"}):
            return self._power(transform, per_area=True)
        return None

    def _power(self, transform: Transform, per_area: bool) -> Floats | None:
        """None if waves that start on different planes interfere."""
        spectra = [(transform(s.e_wave, 0), transform(s.h_wave, 0.5)) for _, s in self.sheets]
        total = np.zeros(len(spectra[0][0]))
        for (grid, a), (e, _) in zip(self.sheets, spectra, strict=True):
            for (_, b), (_, h) in zip(self.sheets, spectra, strict=True):
                if (a.normal, a.side) != (b.normal, b.side):
                    continue
                overlap = _overlap(grid, a, b, per_area)
                if a.node != b.node and abs(overlap) > 1e-6 * abs(_overlap(grid, a, a, per_area)):
                    return None
                total += (overlap * e * h.conj()).real / (2 * ETA0)
        return total


def _overlap(grid: Grid, a: Sheet, b: Sheet, per_area: bool) -> complex:
    window = Window.whole(grid, a.normal)
    u, v = (grid.axes[n] for n in cyclic_axes(a.normal))
    total = sum(np.vdot(b.h[n], a.e[n] * window.areas_m2(n)) for n in range(2))
    return complex(total) * (1 / (u.length_um * v.length_um) if per_area else window.images)
