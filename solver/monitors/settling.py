"""How much a monitor's spectrum has still to change."""

import numpy as np

from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.solver.monitors.sampling import Sampling
from yeeflow.solver.monitors.spectra import Flux, Profile

IN_BAND = 0.01  # where the source is weaker than this share of its best, noise counts less
HANN_VARIANCE = 0.0327  # of `Sampling.lateness` under the CW window


class Settling:
    """Takes the changes between checks for a geometric series, and sums the rest of it."""

    def __init__(self, spectrum: Flux | Profile, sampling: Sampling) -> None:
        self.name, self.transform = spectrum.monitor.name, spectrum.transform
        window = spectrum.monitor.apodization if isinstance(spectrum, Profile) else None
        self._opens_at = ((window and window.start_s) or 0) / sampling.grid.dt_s
        self._steady = sampling.steady
        strength = np.abs(self.transform.source_spectrum)
        self._scale = 1 / np.maximum(strength, IN_BAND * strength.max())
        self._previous = self.transform.sketch.copy()
        self._change: Complexes | None = None
        self._interval = 0
        self.tail = np.full(len(strength), np.inf)

    def check(self, step: int, interval: int, noise: float) -> None:
        """Update `tail`: per frequency, the change to come over the monitor's peak.

        Changes under a phasor of the amplitude `noise` at every point count as none.
        """
        sketch = self.transform.sketch
        change, before = sketch - self._previous, self._change
        self._previous, self._change = sketch.copy(), change
        comparable, self._interval = interval == self._interval, interval
        if self._steady:
            to_come = _norm(self.transform.drift) / HANN_VARIANCE / 2
        elif before is not None and comparable and step >= self._opens_at:
            to_come = _rest_of_series(before, change)
        else:
            return
        floor = noise * np.sqrt(sketch.shape[1])
        to_come = to_come * self._scale * (_norm(change) * self._scale > floor)
        peak = (_norm(sketch) * self._scale).max()
        self.tail = to_come / peak if peak else np.zeros(len(to_come))


def _rest_of_series(before: Complexes, last: Complexes) -> Floats:
    size, size_before = _norm(last), np.maximum(_norm(before), 1e-150)
    ratio = (before.conj() * last).sum(axis=1) / size_before**2
    # What one ratio does not explain is taken to be as slow as the whole.
    stray = _norm(last - ratio[:, None] * before)
    shrink = np.minimum(size / size_before, 0.9)
    return np.asarray(
        size * np.abs(ratio) / np.maximum(np.abs(1 - ratio), 1e-6) + stray * shrink / (1 - shrink)
    )


def _norm(values: Complexes) -> Floats:
    return np.asarray(np.linalg.norm(values, axis=1))
