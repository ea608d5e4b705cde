"""What off-diagonal terms need to know of the samples on oblique interfaces."""

from typing import NamedTuple

import numpy as np

from yeeflow.raster.contents import NEGLIGIBLE
from yeeflow.raster.materials import Materials
from yeeflow.raster.smoothing import Smoothed
from yeeflow.schemas.arrays import Bools, Floats, Ints
from yeeflow.schemas.grid import Grid

FULL_COURANT = 0.99
ROOMY_COURANT = 0.85  # leaves room for the couplings of a medium whose poles hold most of its eps


def inverse_ceiling(grid: Grid, courant: float) -> float:
    """The largest inverse permittivity that the time step bears: vacuum's, or more if it is short.

    A Bloch vector along a one-cell axis may need that slack itself.
    """
    if grid.has_flat_bloch_axis:
        return 1.0
    return max(FULL_COURANT / courant, 1.0) ** 2


class Tilted(NamedTuple):
    """Samples by ascending key. All values are inverse permittivities."""

    key: Ints
    contrast: Floats  # <1/eps> - 1/<eps>
    off_diagonal: Floats  # (3, samples): the sample's row of Kottke's tensor
    floor: Floats  # the diagonal at zero frequency
    headroom: Floats  # from the diagonal at the grid's highest frequency up to the ceiling
    dispersive: Bools

    @classmethod
    def among(
        cls, keys: Ints, smoothed: Smoothed, materials: Materials, dt_s: float, ceiling: float
    ) -> "Tilted":
        blend, component, every = smoothed.blend, keys % 3, np.arange(len(keys))
        across = smoothed.normal[component, component, every]
        table = materials.mixtures(blend.values)
        # Conduction leaves a sample in series no inverse permittivity at DC to hold couplings.
        dispersive = blend.any(blend.values[2:] > 0)
        conducts_in_series = dispersive & blend.any(blend.values[1] > 0)
        chosen = smoothed.tilted & (across > NEGLIGIBLE) & ~conducts_in_series
        used = chosen[blend.voxel]

        def inverses(eps: Floats) -> tuple[Floats, Floats]:
            eps = np.where(used, eps, 1)
            return blend.mean(1 / eps)[chosen], 1 / blend.mean(eps)[chosen]

        def diagonal(freq_hz: float) -> Floats:
            detuning = np.where(table.resonance_hz > 0, table.resonance_hz**2 - freq_hz**2, np.inf)
            harmonic, arithmetic = inverses(
                table.permittivity + table.strength_hz2 @ (1 / detuning)
            )
            return arithmetic + across[chosen] * (harmonic - arithmetic)

        eps = table.permittivity_at(materials.freq_hz).real
        contrast = np.maximum(np.subtract(*inverses(np.maximum(eps, NEGLIGIBLE))), 0)
        return cls(
            keys[chosen],
            contrast,
            contrast * smoothed.normal[component, :, every][chosen].T,
            diagonal(0),
            np.maximum(ceiling - diagonal(1 / (np.pi * dt_s)), 0),
            dispersive[chosen],
        )
