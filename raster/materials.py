"""The media of a Simulation as rows of one table, and which of them behave as metals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yeeflow.raster.gridded import GriddedMedium
from yeeflow.raster.media import Mixtures
from yeeflow.schemas.arrays import Bools, Floats, Ints
from yeeflow.schemas.constants import C0, EPS0, UM
from yeeflow.schemas.wire import Medium, Simulation

DEFAULT_FREQ_HZ = C0 / (1.55 * UM)  # stands in when there is no source
BAND_WIDTHS = 3  # a pulse's band ends where its amplitude is 1% of the peak


@dataclass(frozen=True)
class Materials:
    """Structures count from 1, and 0 is the background."""

    table: Mixtures
    row: Ints  # (structures, 3), for each component
    metal: Bools  # (structures,)
    gridded: dict[int, GriddedMedium]  # their rows hold only a typical value
    freq_hz: float

    @classmethod
    def of(cls, sim: Simulation, freq_hz: float | None = None) -> "Materials":
        media = [structure.medium for structure in sim.structures]
        gridded = {
            index: GriddedMedium.of(structure)
            for index, structure in enumerate(sim.structures, 1)
            if structure.medium.permittivity_data is not None
        }
        poles = [_poles(medium) for medium in media]
        kinds = sorted({kind for own in poles for kind in own})
        rows = {(sim.background.permittivity, 0.0, *[0.0] * len(kinds)): 0}
        row = [[0, 0, 0]]
        for index, (medium, own) in enumerate(zip(media, poles, strict=True), 1):
            diagonal: Sequence[float] = medium.permittivity_xyz or [medium.permittivity] * 3
            conductivity = medium.conductivity_s_per_m
            if medium.pec:
                diagonal = [math.inf] * 3
            if index in gridded:
                diagonal = [float(gridded[index].permittivity.mean())] * 3
                conductivity = float(gridded[index].conductivity_s_per_m.max())
            rest = conductivity, *(own.get(kind, 0.0) for kind in kinds)
            row.append([rows.setdefault((eps, *rest), len(rows)) for eps in diagonal])
        columns, (resonance, linewidth) = np.array(list(rows)).T, np.reshape(kinds, (-1, 2)).T
        table = Mixtures(columns[0], columns[1], columns[2:].T, resonance, linewidth)
        bands = [(freq_hz, 0.0)] if freq_hz else _bands(sim)
        metal = np.asarray(_metallic(table, bands)[row].any(axis=1))
        return cls(table, np.array(row), metal, gridded, bands[0][0])

    @property
    def columns(self) -> Floats:
        """The table as (permittivity, conductivity and each pole's strength, rows)."""
        table = self.table
        return np.vstack([table.permittivity, table.conductivity_s_per_m, table.strength_hz2.T])

    def mixtures(self, columns: Floats) -> Mixtures:
        """A table with the same poles, from values laid out as `columns`."""
        table = self.table
        return Mixtures(
            columns[0], columns[1], columns[2:].T, table.resonance_hz, table.linewidth_hz
        )

    @property
    def has_pec(self) -> bool:
        return bool(np.isinf(self.table.permittivity).any())

    @property
    def tone(self) -> Floats:
        """One real number for each structure and component; NaN for a perfect conductor."""
        eps = self.table.permittivity_at(self.freq_hz)
        return np.where(np.isfinite(eps), eps.real - eps.imag, np.nan)[self.row]

    def values(self, structure: Ints, component: Ints | int, points: Floats) -> Floats:
        """The medium of each structure at a point, laid out as `columns`."""
        values: Floats = self.columns.take(self.row[structure, component], axis=1)
        for index, medium in self.gridded.items():
            held = np.flatnonzero(structure == index)
            values[:2, held] = medium.at(points[:, held])
        return values


def _poles(medium: Medium) -> dict[tuple[float, float], float]:
    """The strength in Hz² at each (resonance, linewidth)."""
    terms = [
        (p.resonance_frequency_hz, p.linewidth_hz, p.delta_eps * p.resonance_frequency_hz**2)
        for p in medium.lorentz_poles
    ] + [(0.0, p.linewidth_hz, p.plasma_frequency_hz**2) for p in medium.drude]
    strengths: dict[tuple[float, float], float] = {}
    for resonance, linewidth, strength in terms:
        if strength:
            strengths[resonance, linewidth] = strengths.get((resonance, linewidth), 0) + strength
    return strengths


def _bands(sim: Simulation) -> list[tuple[float, float]]:
    """The centre and half width of each source's band, the first source's first."""
    times = [source.source_time for source in sim.sources]
    bands = [(t.freq0_hz, 0 if t.type == "cw" else BAND_WIDTHS * t.fwidth_hz) for t in times]
    return list(dict.fromkeys(bands)) or [(DEFAULT_FREQ_HZ, 0.0)]


def _metallic(table: Mixtures, bands: Sequence[tuple[float, float]]) -> Bools:
    """Rows with free carriers, a negative permittivity in a band, or mostly conduction."""
    centre, half_width = np.array(bands).T
    metal = (table.strength_hz2[:, table.resonance_hz == 0] > 0).any(axis=1)
    metal |= table.conductivity_s_per_m > 2 * np.pi * centre.min() * EPS0 * table.permittivity
    lo, hi = np.maximum(centre - half_width, centre / 10).min(), (centre + half_width).max()
    # A narrow line is most negative just above its resonance, which a sweep could step over.
    dips = table.resonance_hz * (1 + 1e-9) + table.linewidth_hz / 2
    freqs = np.append(np.linspace(lo, hi, 33), dips[(dips > lo) & (dips < hi)])
    return np.asarray(metal | (table.permittivity_at(freqs).real < 0).any(axis=0))
