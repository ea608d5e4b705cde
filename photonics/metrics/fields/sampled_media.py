"""The media of a box of cells as the solver steps them, at one frequency."""

import math
from dataclasses import replace

import numpy as np

from yeeflow.photonics.metrics.fields.regions import Cells
from yeeflow.raster.rasterise import rasterise
from yeeflow.schemas.arrays import Bools, Complexes, Floats, Ints
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.wire import Simulation

PERFECT_CONDUCTOR = 1e20j  # a finite stand-in, so that products with a field of zero are zero
CLEAR = 1e-4  # a loss tangent below this counts as none
COUPLING_SWEEPS = 30


def vacuum_k_per_um(grid: Grid, freq_hz: float) -> float:
    """ω/c as the time step's differences see it."""
    return math.tau * grid.seen_hz(freq_hz) / C0 * UM


def is_clear(eps: Complexes | complex) -> Bools:
    """Whether waves travel in it without loss."""
    values = np.asarray(eps)
    return np.asarray(np.abs(values.imag) < CLEAR * values.real)


class SampledMedia:
    """Arrays are [component, x, y, z] over `cells`."""

    def __init__(self, sim: Simulation, grid: Grid, cells: Cells) -> None:
        self._dt_s = grid.dt_s
        self._media = media = rasterise(sim, grid, [(own.start, own.stop) for own in cells])
        self._rows = np.stack(media.rows)
        self._branch_sample = self._flat(media.series.component, media.series.cell)

    def permittivity(self, freq_hz: float) -> Complexes:
        table, split = self._table(freq_hz), self._branch_sample
        eps = table[self._rows]
        if len(split):
            eps.flat[split] = 1 / self._media.inverse_permittivity(table).flat[split]
        return np.asarray(eps)

    def uncoupled(self, e: Complexes, freq_hz: float) -> Complexes:
        """E without the part that off-diagonal smoothing adds from its neighbours."""
        couplings, own = self._media.couplings, e.astype(complex)
        if not len(couplings.value):
            return own
        from scipy.sparse import csr_array

        # Only media in series pass on their whole D.
        eps = self._media.mixtures.permittivity[self._rows].astype(complex)
        eps.flat[self._branch_sample] = self.permittivity(freq_hz).flat[self._branch_sample]
        source = self._flat(couplings.source_component, couplings.source_cell)
        target = self._flat(couplings.target_component, couplings.target_cell)
        samples, place = np.unique([target, source], return_inverse=True)
        values = couplings.value * eps.flat[source]
        added = csr_array((values, tuple(place.reshape(2, -1))), (len(samples),) * 2)
        whole = part = own.flat[samples]
        for _ in range(COUPLING_SWEEPS):
            part = (part + whole - added @ part) / 2
        own.flat[samples] = part
        return own

    def loss(self, e: Complexes, freq_hz: float, of: "SampledMedia | None" = None) -> Floats:
        """Im eps·|E|² at each sample; with `of`, what its media would lose in the same fields."""
        series, table = self._media.series, self._table(freq_hz)
        lossy = (of or self)._table(freq_hz)
        lossy = np.where(lossy == PERFECT_CONDUCTOR, 0, lossy.imag)
        loss = lossy[(of or self)._rows] * np.abs(e.astype(complex)) ** 2
        if len(sample := self._branch_sample):
            d = (self.permittivity(freq_hz) * self.uncoupled(e, freq_hz)).flat[sample]
            rows = (of or self)._media.series.row
            loss.flat[sample] = 0
            by_branch = series.weight * lossy[rows] * np.abs(d / table[series.row]) ** 2
            np.add.at(loss.reshape(-1), sample, by_branch)
        return np.asarray(loss)

    def _table(self, freq_hz: float) -> Complexes:
        """Central differences see a slightly lower frequency, and less damping."""
        mixtures, half_step = self._media.mixtures, math.pi * freq_hz * self._dt_s
        stepped = replace(
            mixtures,
            conductivity_s_per_m=mixtures.conductivity_s_per_m * math.cos(half_step),
            linewidth_hz=mixtures.linewidth_hz * math.cos(half_step),
        )
        eps = stepped.permittivity_at(freq_hz * math.sin(half_step) / half_step)
        return np.where(np.isfinite(eps), eps, PERFECT_CONDUCTOR)

    def _flat(self, component: Ints, cell: Ints) -> Ints:
        return np.asarray(np.ravel_multi_index((component, *cell.T), self._rows.shape, "wrap"))
