"""Which curved surfaces of a spec the smoothing cannot bring to second order."""

import numpy as np

from yeeflow.convergence.refinement.scales import band_hz, bounds_um, is_curved
from yeeflow.photonics.metrics.fields.regions import live_components
from yeeflow.raster.materials import Materials
from yeeflow.raster.shapes.shape import TOUCH_UM
from yeeflow.schemas.arrays import Bools
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.wire import Simulation

HIGH_CONTRAST = 8.0  # of permittivity: from here on, stability cuts the off-diagonal terms back


def has_curved_metal(sim: Simulation) -> bool:
    """A curved body of what the raster takes for metal, or a curved hole in one."""
    return _bounds_a_curve(sim, _metals(sim))


def has_first_order_curves(sim: Simulation) -> bool:
    """Whether E crosses a curved dielectric that may not get all of its smoothing tensor."""
    grid, freq_hz = Grid.of(sim), band_hz(sim)[1]
    if not {f"E{axis.name}" for axis in grid.axes if axis.n > 1} & live_components(sim, grid):
        return False
    media = [part.medium for part in sim.structures]
    eps = np.array([medium.permittivity_at(freq_hz).real for medium in media])
    dielectric = ~_metals(sim)
    lowest = eps[dielectric].min(initial=sim.background.permittivity)
    special = np.array([bool(m.dispersive or m.permittivity_xyz) for m in media], bool)
    return _bounds_a_curve(sim, dielectric & (special | (eps >= HIGH_CONTRAST * lowest)))


def _metals(sim: Simulation) -> Bools:
    perfect = np.array([part.medium.pec for part in sim.structures], bool)
    return np.asarray(Materials.of(sim).metal[1:] | perfect)


def _bounds_a_curve(sim: Simulation, chosen: Bools) -> bool:
    """Whether a chosen structure is curved, or a later, curved one cuts into it."""
    grid = Grid.of(sim)
    curved = np.array([is_curved(part.geometry, grid) for part in sim.structures], bool)
    bounds = np.reshape([bounds_um(part.geometry) for part in sim.structures], (-1, 3, 2))
    for index in np.flatnonzero(chosen) if curved.any() else ():
        cutters, (low, high) = bounds[index:][curved[index:]], bounds[index].T
        shared_um = np.minimum(cutters[..., 1], high) - np.maximum(cutters[..., 0], low)
        if (shared_um > TOUCH_UM).all(axis=1).any():
            return True
    return False
