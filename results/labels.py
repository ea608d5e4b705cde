"""Names, units and coordinates of a monitor's arrays, alike in data.h5 and in xarray.

Components sit at different places and times on the Yee grid. Where those of one monitor differ,
the later ones (half a cell up, or H half a step back) get a coordinate of their own: `x_half`,
`y_half`, `z_half` or `t_half`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yeeflow.results.manifest import Manifest, MonitorEntry
from yeeflow.schemas.grid import AXES, Grid, yee_offset
from yeeflow.schemas.wire import Simulation

FLUX_UNITS = {"flux": "W", "launched": "W", "intensity": "W/um^2"}
FIELD_UNITS = {"E": "V/m", "H": "A/m"}
COORDINATE_UNITS = {"f": "Hz", "t": "s", "x": "um", "y": "um", "z": "um"}
HALF = "_half"


def unit_of(variable: str) -> str:
    return FLUX_UNITS.get(variable) or FIELD_UNITS[variable[0]]


def stagger(component: str, coordinate: str) -> float:
    """A component's offset in cells along x, y or z, or in steps along t."""
    if coordinate == "t":
        return -0.5 if component[0] == "H" else 0.0
    return yee_offset(component, AXES.index(coordinate))


@dataclass(frozen=True)
class Labels:
    """The coordinates of one monitor. `sim` is None if the folder has no trusted spec."""

    entry: MonitorEntry
    manifest: Manifest
    sim: Simulation | None

    def dims(self, variable: str) -> list[str]:
        """The coordinates that index a variable, in the order of its array."""
        space = ["z", "y", "x"] if self.entry.cells else []
        return [self._name(variable, c) for c in ["f" if self.entry.spectral else "t", *space]]

    def point(self, variable: str) -> list[str]:
        """The scalar coordinates of a probe's variable."""
        known = self.entry.type == "field_time" and self.sim is not None
        return [self._name(variable, axis) for axis in AXES] if known else []

    def coordinates(self) -> dict[str, NDArray[Any]]:
        return {
            name: self.values(variable, name[0])
            for variable in self.entry.components or ["flux"]
            for name in self.dims(variable) + self.point(variable)
        }

    def values(self, variable: str, coordinate: str) -> NDArray[Any]:
        """A variable's own f, t, x, y or z."""
        if coordinate == "f":
            return np.array(self.entry.freqs_hz)
        offset = stagger(variable, coordinate)
        if coordinate == "t":
            return np.asarray(np.add(self.entry.sample_steps, offset) * self.manifest.run.dt_s)
        axis = AXES.index(coordinate)
        if self.entry.cells:
            return self.manifest.grid.positions_um(axis, self.entry.cells[axis], offset)
        return np.array(self._probe_position_um(axis, offset))

    def _probe_position_um(self, axis: int, offset: float) -> float:
        assert self.sim is not None
        probes = (m for m in self.sim.monitors if m.type == "field_time")
        position_um = next(m for m in probes if m.name == self.entry.name).center_um[axis]
        if self.sim.placement == "exact":
            return position_um
        mesh = Grid.of(self.sim).axes[axis]
        return float(mesh.positions_um(offset)[mesh.snap(position_um, offset)])

    def _name(self, variable: str, coordinate: str) -> str:
        if coordinate == "f" or not stagger(variable, coordinate):
            return coordinate
        alike = all(stagger(other, coordinate) for other in self.entry.components)
        return coordinate if alike else coordinate + HALF
