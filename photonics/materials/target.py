"""What a fit aims at: samples of the index over a band, and the error that each may have."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from yeeflow.photonics.materials.dispersion import Dispersion, span_text
from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Medium

DEFAULT_TOLERANCE = 1e-3
EVEN_SAMPLES = 81
MAX_FITTED_SAMPLES = 400
LOSSLESS_K = 1e-3  # of the tolerance: a k below 1e-6 limits Q only above a million, and is dropped
SLOPE_BAND = 0.03  # either side of the middle: a narrower fit keeps as true a group index


@dataclass(frozen=True)
class Target:
    freqs_hz: Floats
    index: Complexes
    centre_n: float
    n_error: Floats
    k_error: Floats
    lossless: bool

    @classmethod
    def of(cls, data: Dispersion, low_hz: float, high_hz: float, tolerance: float) -> Self:
        measured = C0 / UM / data.knots_um
        even = np.geomspace(low_hz, high_hz, EVEN_SAMPLES)
        freqs = np.union1d(even, measured[(measured > low_hz) & (measured < high_hz)])
        index = data.index(C0 / UM / freqs)
        if not (np.isfinite(index) & (index != 0)).all():
            band = span_text(C0 / UM / high_hz, C0 / UM / low_hz)
            message = f"{data.name} has no finite index somewhere in {band}."
            raise YeeflowError("material-out-of-range", message)
        n, k = index.real, index.imag
        # At a tolerance of 1e-3: metals to 0.3% of k, about as well as they are measured, and
        # whichever of n and k sets the loss to 5% of itself.
        scale = np.maximum(1, 3 * k)
        n_error = tolerance * np.minimum(scale, np.maximum(1, 50 * n))
        lossless = bool(k.max() < LOSSLESS_K * min(tolerance, DEFAULT_TOLERANCE))
        if lossless and low_hz < high_hz:  # else a narrow band would hide the slope
            n_error *= np.clip((high_hz - low_hz) / (high_hz + low_hz) / SLOPE_BAND, 0.03, 1)
        k_error = tolerance * np.minimum(scale, np.maximum(50 * k, max(20 * k.max(), 0.002)))
        centre_n = float(data.index(2 * C0 / UM / (low_hz + high_hz)).real)
        return cls(freqs, index, centre_n, n_error, k_error, lossless)

    @property
    def metallic(self) -> bool:
        """A Drude pole stops the smoothing of curved surfaces, so only these get one."""
        return bool((self.index**2).real.min() < 1)

    def constant(self) -> Medium:
        """The lossless medium that has the right n in the middle of the band, if one can."""
        return Medium(permittivity=max(self.centre_n**2, 1.0))

    def errors(self, medium: Medium) -> tuple[Floats, Floats]:
        difference = np.sqrt([*map(medium.permittivity_at, self.freqs_hz.tolist())]) - self.index
        return np.abs(difference.real), np.abs(difference.imag)

    def misfit(self, medium: Medium) -> float:
        """The worst error, over what is allowed."""
        in_n, in_k = self.errors(medium)
        return float(max((in_n / self.n_error).max(), (in_k / self.k_error).max()))

    def thinned(self) -> Self:
        keep = slice(None, None, math.ceil(len(self.freqs_hz) / MAX_FITTED_SAMPLES))
        arrays = ("freqs_hz", "index", "n_error", "k_error")
        return replace(self, **{name: getattr(self, name)[keep] for name in arrays})
