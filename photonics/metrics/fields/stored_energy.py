"""The electric energy of a mode's recorded field, against its greatest density."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from yeeflow.photonics.metrics.fields import regions
from yeeflow.photonics.metrics.fields.sampled_media import PERFECT_CONDUCTOR, SampledMedia
from yeeflow.schemas.grid import Grid

if TYPE_CHECKING:
    from yeeflow.results.result import Result

DETUNING = 1e-4


def mode_volume(
    result: Result, monitor: str, recorded_hz: float, mode_hz: float
) -> tuple[float, float, int]:
    """The volume in µm per varying axis, and the index and strongest component at the antinode."""
    sim, names = result.simulation, regions.E_FIELDS
    grid = Grid.of(sim)
    recorded = regions.interior_cells(grid)
    cells = regions.with_high_walls(grid, recorded)
    media = SampledMedia(sim, grid, cells)
    e = regions.read_electric(result, monitor, recorded_hz, grid, recorded)
    e /= np.abs(e).max()
    eps, detuned = media.permittivity(mode_hz), media.permittivity(mode_hz * (1 + DETUNING))
    squares = (media.uncoupled(e, mode_hz) * e.conj()).real * (eps != PERFECT_CONDUCTOR)
    # A dispersive medium stores half of ω·d(eps)/dω more.
    stored = (eps + (detuned - eps) / (2 * DETUNING)).real * squares
    volumes_um3 = np.stack([regions.volumes_um3(grid, name, cells) for name in names])
    thickness_um = math.prod(axis.length_um for axis in grid.axes if axis.n == 1)
    energy = regions.images(sim) * np.vdot(stored, volumes_um3) / thickness_um
    densities = np.stack(
        [regions.at_centres(own, c, grid) for own, c in zip(eps.real * squares, names, strict=True)]
    )
    whole = densities.sum(axis=0)
    at = np.unravel_index(whole.argmax(), whole.shape)
    component = int(densities[:, *at].argmax())
    index = math.sqrt(max(eps[component, *at].real, 1))
    return float(energy / whole.max()), index, component
