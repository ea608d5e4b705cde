"""What each E sample of the Yee grid is made of: the raster's answer, and the solver's input."""

from dataclasses import dataclass

import numpy as np

from yeeflow.schemas.arrays import Complexes, Floats, Ints
from yeeflow.schemas.constants import EPS0


@dataclass(frozen=True)
class Mixtures:
    """A table of media. Row m has, with the frequencies f in hertz,

    eps(f) = permittivity[m] + iσ[m]/(2πf·eps0)
             + Σ_p strength_hz2[m, p] / (resonance_hz[p]² - f² - i·linewidth_hz[p]·f).

    A Drude pole has resonance 0. A perfect conductor has infinite permittivity.
    """

    permittivity: Floats  # (rows,)
    conductivity_s_per_m: Floats  # (rows,)
    strength_hz2: Floats  # (rows, poles)
    resonance_hz: Floats  # (poles,)
    linewidth_hz: Floats  # (poles,)

    def permittivity_at(self, freq_hz: float | Floats) -> Complexes:
        """eps(f) of every row, along a last axis added to that of the frequencies."""
        f = np.asarray(freq_hz, float)[..., None]
        detuning = self.resonance_hz**2 - f * f - 1j * self.linewidth_hz * f
        # On a lossless resonance its own rows are huge, and the others must stay finite.
        poles = (1 / np.where(detuning == 0, 1, detuning)) @ self.strength_hz2.T
        conduction = 1j * self.conductivity_s_per_m / (2 * np.pi * f * EPS0)
        return np.asarray(self.permittivity + conduction + poles)

    def densest_index(self, freq_hz: float) -> float:
        """The highest refractive index of any row that light can enter."""
        permittivity = self.permittivity_at(freq_hz).real
        return float(np.sqrt(permittivity[np.isfinite(permittivity)].max(initial=1)))


@dataclass(frozen=True)
class Series:
    """Samples whose media lie in series and so share D: 1/eps(f) = Σ weight/eps_row(f).

    One entry per branch. The row that `Media.rows` gives such a sample is a lossless stand-in.
    """

    component: Ints  # (branches,) 0 to 2
    cell: Ints  # (branches, 3)
    weight: Floats  # (branches,)
    row: Ints  # (branches,)


@dataclass(frozen=True)
class Couplings:
    """Off-diagonal terms of the inverse permittivity: E[target] += value·D[source]/eps0.

    D is the whole displacement where the source is in `Series`, and elsewhere what is left of it
    after that sample's own pole and conduction currents. Target and source are different
    components that touch one node. Both directions are listed, and mirror images are folded in.
    Across a periodic or Bloch face the source's index is -1 or n, so that it can take its phase.
    """

    target_component: Ints  # (terms,)
    target_cell: Ints  # (terms, 3)
    source_component: Ints
    source_cell: Ints
    value: Floats


@dataclass(frozen=True)
class Media:
    """`rows[c][i, j, k]` is the row of `mixtures` for component c, over `Grid.sample_shape`."""

    rows: tuple[Ints, Ints, Ints]
    mixtures: Mixtures
    series: Series
    couplings: Couplings

    def inverse_permittivity(self, table: Complexes) -> Complexes:
        """1/eps as [component, x, y, z], given the eps of each row; 0 in a perfect conductor."""
        table = np.divide(1, table, out=np.zeros_like(table), where=np.isfinite(table))
        inverse, series = table[np.array(self.rows)], self.series
        split = (series.component, *series.cell.T)
        inverse[split] = 0
        np.add.at(inverse, split, series.weight * table[series.row])
        return np.asarray(inverse)
