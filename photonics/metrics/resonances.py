"""The `resonances` metric: every mode that rings in a band."""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import AfterValidator, Field

from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, Metric, fitted_over
from yeeflow.photonics.metrics.probe_traces import check_probe, ring_down
from yeeflow.results.harmonic_inversion import Mode, find_modes
from yeeflow.results.labels import unit_of
from yeeflow.results.ring_down import MIN_DECAY, SEARCH_SPAN, ringing_modes, with_error
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation
from yeeflow.schemas.wire.base import Component, Count, Pair, Positive, ascending

if TYPE_CHECKING:
    from yeeflow.photonics.scene.model import Scene
    from yeeflow.results.result import Result

BandHz = Annotated[Pair[Positive], AfterValidator(ascending)]


class ResonancesMetric(Metric):
    """All modes of a probe's ring-down within a band, by rising frequency."""

    kind: Literal["resonances"] = "resonances"
    monitor: str = Field(description="A field_time monitor.")
    field: Component
    band_hz: BandHz
    quantity: Literal["frequency_hz", "q", "amplitude"] = "frequency_hz"
    count: Count | None = Field(default=None, description="Keeps only the strongest so many.")

    @property
    def label(self) -> str:
        low, high = (freq / 1e12 for freq in self.band_hz)
        return f"{self.quantity} of the modes from {low:.6g} to {high:.6g} THz"

    @property
    def follows_source_strength(self) -> bool:
        return self.quantity == "amplitude"

    def check(self, sim: Simulation) -> None:
        check_probe(sim, self.monitor, self.field, (1 + SEARCH_SPAN) * self.band_hz[1])

    def adapt(self, scene: Scene) -> Scene:
        return fitted_over(scene, *self.band_hz)

    def reduce(self, results: Mapping[str, Result]) -> Measurement:
        result, (low, high) = results[MAIN_RUN], self.band_hz
        self.check(result.simulation)
        times_s, values = ring_down(result, self.monitor, self.field, low)
        pieces = math.ceil(math.log(high / low) / (2 * SEARCH_SPAN))
        edges = np.geomspace(low, high, pieces + 1).tolist()
        modes = [mode for ends in pairwise(edges) for mode in _between(times_s, values, *ends)]
        if len(modes) < (self.count or 1):
            message = f"{self.field} at {self.monitor!r} rings in {len(modes)} modes of the band."
            raise YeeflowError("no-resonance", message, path="metric.band_hz")
        modes = sorted(modes, key=lambda mode: -mode.strength)[: self.count]
        modes.sort(key=lambda mode: mode.frequency_hz)
        slowest = min(modes, key=lambda mode: mode.decay_per_s)
        if self.quantity == "q" and slowest.decay_per_s * np.ptp(times_s) < MIN_DECAY:
            message = f"The mode at {slowest.frequency_hz:.6g} Hz does not decay measurably."
            fix = "Lengthen the run, or narrow the band."
            raise YeeflowError("no-resonance", message, fix, path="metric.quantity")
        unit = {"frequency_hz": "Hz", "q": "1", "amplitude": unit_of(self.field)}[self.quantity]
        numbers = tuple(getattr(mode, self.quantity) for mode in modes)
        return Measurement(numbers, False, unit, modes=tuple(modes))


def _between(times_s: Floats, values: Floats, low_hz: float, high_hz: float) -> list[Mode]:
    """Their errors also cover an inversion of the first two thirds of the trace."""
    near_hz, early = (low_hz + high_hz) / 2, slice(2 * len(times_s) // 3)
    span_hz = 1.1 * SEARCH_SPAN * near_hz
    again = find_modes(times_s[early], values[early], near_hz, 1.1 * span_hz)
    return [
        with_error(mode, again)
        for mode in ringing_modes(times_s, values, near_hz, span_hz)
        if low_hz <= mode.frequency_hz < high_hz
    ]
