"""Dipoles on samples that a conductor holds at zero, which radiate nothing."""

from collections.abc import Iterator

import numpy as np

from yeeflow.raster.rasterise import structure_at
from yeeflow.schemas.arrays import Bools, Floats
from yeeflow.schemas.grid import COMPONENTS, Grid, yee_offset
from yeeflow.schemas.issues import Issue, issue
from yeeflow.schemas.wire import Simulation


def issues(sim: Simulation, grid: Grid) -> Iterator[Issue]:
    dipoles = [
        (i, s) for i, s in enumerate(sim.sources) if s.type == "point_dipole" and s.amplitude
    ]
    pinned: list[int] = []
    for component in COMPONENTS:
        if own := {
            i: dipole.center_um for i, dipole in dipoles if dipole.polarization == component
        }:
            held = _held_at_zero(sim, grid, component, np.array(list(own.values())).T)
            pinned += np.array(list(own))[held].tolist()
    if pinned:
        others = f" So do {len(pinned) - 1} more." * (len(pinned) > 1)
        yield issue(
            "source-pinned",
            f"The dipole sources[{min(pinned)}] lies on a conducting wall, an electric mirror or "
            f"in PEC, where its component is zero, so it radiates nothing.{others}",
            path=f"sources[{min(pinned)}]",
        )


def _held_at_zero(sim: Simulation, grid: Grid, component: str, centers_um: Floats) -> Bools:
    held = np.zeros(centers_um.shape[1], bool)
    samples_um = []
    for a, axis in enumerate(grid.axes):
        offset, positions = yee_offset(component, a), centers_um[a]
        if sim.placement == "snap":
            distinct, which = np.unique(positions, return_inverse=True)
            cells = [axis.snap(position, offset) for position in distinct.tolist()]
            ends = np.array([(axis.node_um(cell), axis.node_um(cell + 1)) for cell in cells])
            positions = (ends @ [1 - offset, offset])[which]
        if not (offset or axis.wraps or axis.magnetic_low_wall):
            held |= positions <= 0
        samples_um.append(positions)
    is_pec = np.array([structure.medium.pec for structure in sim.structures] + [False])
    if is_pec.any():
        held |= is_pec[structure_at(sim, *samples_um)]
    return held
