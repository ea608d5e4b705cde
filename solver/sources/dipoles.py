"""Point dipoles, alone or in sheets of many thousands."""

import cmath
from collections import defaultdict

import numpy as np

from yeeflow.raster.media import Media
from yeeflow.schemas.arrays import Complexes, Ints
from yeeflow.schemas.constants import C0, EPS0
from yeeflow.schemas.grid import COMPONENTS, Grid, yee_offset
from yeeflow.schemas.wire import PointDipole, SourceTime
from yeeflow.solver.packing.faces import spacing_um
from yeeflow.solver.packing.taps import Drive
from yeeflow.solver.placement import interpolated
from yeeflow.solver.sources.waveforms import Waves, carrier, series


def dipole_drives(
    dipoles: list[PointDipole], grid: Grid, media: Media, exact: bool, waves: Waves
) -> list[Drive]:
    columns: dict[tuple[object, ...], int] = {}
    terms: dict[str, list[tuple[object, int, complex]]] = defaultdict(list)
    for dipole in dipoles:
        time, name = dipole.source_time, dipole.polarization
        shape = tuple(value for key, value in vars(time).items() if key != "phase")
        if shape not in columns:
            columns[shape] = waves.add(_waveform(time, grid))
        per_density = -grid.dt_s * (1 / EPS0 if name[0] == "E" else C0)
        weight = per_density * dipole.amplitude * cmath.exp(-1j * time.phase)
        if exact:
            cells, shares = _spread(dipole, grid, media)
            pairs = zip(cells, shares, strict=True)
            terms[name] += [(cell, columns[shape], weight * share) for cell, share in pairs]
        else:
            terms[name].append((grid.snap(name, dipole.center_um), columns[shape], weight))
    return [
        complex_drive(COMPONENTS.index(name), *map(np.array, zip(*found, strict=True)))
        for name, found in terms.items()
    ]


def complex_drive(component: int, cells: Ints, columns: Ints, weights: Complexes) -> Drive:
    """A drive by complex waves, each of which takes two columns."""
    return Drive(
        component,
        np.concatenate([cells, cells]),
        np.concatenate([columns, columns + 1]),
        np.concatenate([weights, 1j * weights]),
    )


def _waveform(time: SourceTime, grid: Grid) -> Complexes:
    if time.type == "cw" or time.band_freqs_hz is None:
        return series(time, grid, 0.5)
    return carrier(time, grid, 0.5, time.band_freqs_hz, time.carrier_index or 0)


def _spread(dipole: PointDipole, grid: Grid, media: Media) -> tuple[Ints, Complexes]:
    """Densities round the dipole that keep the moment of its snapped sample."""
    spreads = interpolated(grid, media, dipole.polarization, dipole.center_um)
    cells = np.concatenate([spread.cells for spread in spreads])
    shares = np.concatenate([spread.weights.ravel() for spread in spreads]).conj()
    for a, axis in enumerate(grid.axes):
        offset = yee_offset(dipole.polarization, a)
        whole_um = axis.widths_um if offset else axis.dual_widths_um
        home = axis.snap(dipole.center_um[a], offset)
        shares = shares * whole_um[home] / spacing_um(axis, offset)[cells[:, a]]
        if axis.mirror and dipole.center_um[a] <= 1e-9:  # it is its own image
            shares = shares / 2
    return cells, shares
