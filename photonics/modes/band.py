"""A mode across a band: solved at a few frequencies, and interpolated between them."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.polynomial import chebyshev

from yeeflow.photonics.modes.cutoff import is_guided
from yeeflow.photonics.modes.eigen import followed, lost
from yeeflow.photonics.modes.mode import Mode
from yeeflow.schemas.arrays import Complexes

STEP = 0.04  # the relative bandwidth for each pair of nodes; n_eff then holds to about 1e-6


@dataclass(frozen=True)
class Band:
    """Sign and phase are those of the mode that it began with, carried on continuously."""

    low_hz: float
    high_hz: float
    series: Complexes  # Chebyshev coefficients of n_eff, e and h, side by side

    @classmethod
    def of(cls, middle: Mode, low_hz: float, high_hz: float) -> Self:
        half_hz = (high_hz - low_hz) / 2
        modes = [middle]
        if half_hz:
            pairs = math.ceil(2 * half_hz / middle.freq_hz / STEP)
            for side in (-1, 1):
                mode = middle
                for place in np.sin(np.pi / 2 * np.arange(1, pairs + 1) / pairs):
                    mode = followed(mode, mode.section, low_hz + half_hz * (1 + side * place))
                    modes.append(mode)
                if not is_guided(mode):
                    raise lost(middle)
        places = [(mode.freq_hz - low_hz) / (half_hz or 1) - 1 for mode in modes]
        values = np.array([np.concatenate([[mode.n_eff], mode.e, mode.h]) for mode in modes])
        series = np.linalg.solve(chebyshev.chebvander(places, len(modes) - 1), values)
        return cls(low_hz, high_hz, series)

    def at(self, freq_hz: float) -> tuple[complex, Complexes, Complexes]:
        """n_eff, e and h, which go on in straight lines beyond the band."""
        place = 2 * (freq_hz - self.low_hz) / (self.high_hz - self.low_hz or 1) - 1
        inside, terms = min(max(place, -1), 1), np.eye(len(self.series))
        slopes = chebyshev.chebval(inside, chebyshev.chebder(terms))
        values = (chebyshev.chebval(inside, terms) + (place - inside) * slopes) @ self.series
        e, h = np.split(values[1:], 2)
        return complex(values[0]), e, h
