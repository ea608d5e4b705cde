"""One-way waves that start on a plane: plane waves and mode sources."""

import cmath
from dataclasses import dataclass

import numpy as np

from yeeflow.raster.media import Media
from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.grid import AXES, COMPONENTS, Grid, cyclic_axes, yee_offset
from yeeflow.schemas.wire import ModeSource, PlaneWave, TfsfBox
from yeeflow.solver.packing.taps import Drive
from yeeflow.solver.sources.dipoles import complex_drive
from yeeflow.solver.sources.surfaces import corrections
from yeeflow.solver.sources.waveforms import RUN_OUT, Waves, carrier, filtered, series

Launched = PlaneWave | ModeSource | TfsfBox
Profiles = tuple[Complexes, Complexes]  # of the two cyclic components, each as [u, v]


@dataclass(frozen=True)
class Sheet:
    """E = e·e_wave on the plane at whole steps; eta0·H = side·(-h_v, h_u)·h_wave half a cell
    upstream and half a step later. The profiles hold the amplitude: waves are float32."""

    normal: int
    node: int
    side: int
    e: Profiles
    h: Profiles
    e_wave: Complexes
    h_wave: Complexes

    def drives(self, grid: Grid, waves: Waves) -> list[Drive]:
        u, v = cyclic_axes(self.normal)
        e_column, h_column = waves.add(self.e_wave), waves.add(self.h_wave)
        incident = {
            u: (self.e[0], e_column),
            v: (self.e[1], e_column),
            3 + u: (-self.side * self.h[1], h_column),
            3 + v: (self.side * self.h[0], h_column),
        }
        drives = []
        for c in corrections(grid, self.normal, self.node, self.side):
            profile, column = incident[c.source]
            weights = c.factor * profile[profile != 0]
            columns = np.full(len(weights), column)
            drives.append(complex_drive(c.target, c.cells[profile != 0], columns, weights))
        return drives


def plane_sheet(
    source: PlaneWave | TfsfBox, grid: Grid, media: Media, node: int, ahead_um: float = 0.0
) -> Sheet:
    """A plane wave whose phase is that of the waveform `ahead_um` before the plane."""
    normal, named = AXES.index(source.axis), COMPONENTS.index(source.polarization)
    across = cyclic_axes(normal)
    middle = tuple(node if a == normal else axis.n // 2 for a, axis in enumerate(grid.axes))
    index = float(np.sqrt(media.mixtures.permittivity[media.rows[named][middle]]))
    # The transverse wave vector as the grid's differences see it, in rad/µm.
    tilt = np.array(
        [
            np.sin(axis.bloch_phase / axis.n / 2) * 2 * axis.n / axis.length_um
            for axis in (grid.axes[a] for a in across)
        ]
    )
    k_across, own = float(np.hypot(*tilt)), across.index(named)
    pointing, in_plane = np.eye(2)[own], False
    if k_across:
        in_plane = own == int(abs(tilt[1]) > abs(tilt[0]) * (1 + 1e-9))
        pointing = (tilt if in_plane else tilt[::-1] * [-1, 1]) / k_across
        pointing *= np.sign(pointing[own])
    pointing *= source.amplitude
    eu, ev = (
        share * _bloch_phases(grid, c, across) for share, c in zip(pointing, across, strict=True)
    )
    values = series(source.source_time, grid, 0.0)
    waves = _launch(source, grid, node, values, index, k_across, in_plane, ahead_um)
    return Sheet(normal, node, _side(source), (eu, ev), (eu, ev), *waves)


def mode_sheets(source: ModeSource, grid: Grid) -> list[Sheet]:
    """One sheet, or one for each frequency of a broadband source."""
    s, normal = source, AXES.index(source.axis)
    node, across = grid.axes[normal].snap(s.position_um), cyclic_axes(normal)
    extra = [(0, grid.axes[a].samples - grid.axes[a].n) for a in across]

    def profiles(major: tuple[float, ...], minor: tuple[float, ...] | None) -> Profiles:
        first, second = (
            np.pad(np.reshape(p or np.zeros(len(major)), (s.nv, s.nu)).T, extra, "edge")
            * complex(s.amplitude)
            for p in (major, minor)
        )
        return (first, second) if COMPONENTS.index(s.polarization) == across[0] else (second, first)

    def of_band(by_freq: tuple[tuple[float, ...], ...] | None, k: int) -> tuple[float, ...] | None:
        return by_freq[k] if by_freq else None

    sheets = []
    for k, index in enumerate(s.n_eff_by_freq or [s.n_eff]):
        if s.freqs_hz:
            values = carrier(s.source_time, grid, 0.0, s.freqs_hz, k)
            e = of_band(s.profiles_by_freq, k), of_band(s.profiles_minor_by_freq, k)
            h = of_band(s.profiles_h_by_freq, k), of_band(s.profiles_h_minor_by_freq, k)
        else:
            values = series(s.source_time, grid, 0.0)
            e, h = (s.profile, s.profile_minor), (s.profile_h, s.profile_h_minor)
        electric = profiles(e[0] or (), e[1])
        magnetic = profiles(h[0], h[1]) if h[0] else electric
        waves = _launch(s, grid, node, values, index)
        sheets.append(Sheet(normal, node, _side(s), electric, magnetic, *waves))
    return sheets


def _launch(
    source: Launched,
    grid: Grid,
    node: int,
    values: Complexes,
    index: float,
    k_across_per_um: float = 0.0,
    in_plane: bool = False,
    ahead_um: float = 0.0,
) -> list[Complexes]:
    """The E and H waves of a sheet: what a line with the grid's own dispersion would carry."""
    axis, dt_s = grid.axes[AXES.index(source.axis)], grid.dt_s
    cell_um = axis.widths_um[(node - (_side(source) > 0)) % axis.n]

    def responses(omega: Complexes) -> list[Complexes]:
        k_whole = index * 2 * np.sin(omega * dt_s / 2) / (C0 * dt_s) * UM
        cosine = np.sqrt(1 - (k_across_per_um / k_whole) ** 2)
        k_along = 2 / cell_um * np.arcsin(k_whole * cosine * cell_um / 2)
        here = np.exp(1j * k_along * ahead_um)
        upstream = index * here * np.exp(-0.5j * (k_along * cell_um + omega * dt_s))
        return [here * cosine, upstream] if in_plane else [here, upstream * cosine]

    # An oblique wave rings on at its grazing frequency, long after the pulse.
    steps = grid.n_steps if k_across_per_um else min(grid.n_steps, len(values) + RUN_OUT)
    return filtered(cmath.exp(-1j * source.source_time.phase) * values, steps, dt_s, responses)


def _side(source: Launched) -> int:
    return 1 if source.direction == "+" else -1


def _bloch_phases(grid: Grid, component: int, across: tuple[int, int]) -> Complexes:
    def along(a: int) -> Floats:
        axis = grid.axes[a]
        phases = axis.bloch_k_per_um * axis.positions_um(yee_offset(COMPONENTS[component], a))
        return np.pad(phases, (0, axis.samples - axis.n))

    return np.exp(1j * np.add.outer(*map(along, across)))
