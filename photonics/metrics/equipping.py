"""The metrics that add the monitors which they need."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Self

from pydantic import Field

from yeeflow.photonics.layout import Layout
from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, unsupported
from yeeflow.photonics.metrics.spectrum import (
    FREQUENCY_MATCH,
    Monitors,
    SpectrumMetric,
    require_monitors,
    require_source,
    with_monitors,
)
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.wire import PowerMonitor, ProfileMonitor, Simulation
from yeeflow.schemas.wire.monitors import Frequencies

if TYPE_CHECKING:
    from yeeflow.results.result import Result


class EquippingMetric(SpectrumMetric):
    """Adds its own monitors to each run, unless it names some that will do."""

    freqs_hz: Frequencies | None = Field(
        default=None, description="For the monitors that it adds; else the spec's frequencies."
    )

    def monitors_for(self, sim: Simulation, grid: Grid, freqs_hz: list[float]) -> Monitors:
        """The monitors that it reads on this mesh: the spec's, or new ones at `freqs_hz`."""
        raise NotImplementedError

    def spectrum_of(self, results: Mapping[str, Result], monitors: Monitors) -> Measurement:
        raise NotImplementedError

    def in_scene(self, layout: Layout) -> Self:
        self._require_fitted(layout)
        band = {"freqs_hz": self.freqs_hz or layout.freqs_hz}
        return super().in_scene(layout).model_copy(update=band)

    def check(self, sim: Simulation) -> None:
        self.frequencies(sim)

    def frequencies(self, sim: Simulation) -> list[float]:
        return self.shared_frequencies(self._monitors(sim), "metric")

    def plain_runs(self, sim: Simulation) -> dict[str, Simulation]:
        return {MAIN_RUN: with_monitors(sim, self._monitors(sim))}

    def plain_reduce(self, results: Mapping[str, Result]) -> Measurement:
        sim = results[MAIN_RUN].simulation
        monitors = self._monitors(sim)
        require_monitors(sim, monitors, self.label)
        return self.spectrum_of(results, monitors)

    def _require_fitted(self, layout: Layout) -> None:
        recorded = (f for monitor in layout.simulation.frequency_monitors for f in monitor.freqs_hz)
        band = sorted({*layout.freqs_hz, *recorded})
        key, wanted = ("freq_hz", [self.freq_hz]) if self.freq_hz else ("freqs_hz", self.freqs_hz)
        for freq_hz in wanted or () if layout.fits else ():
            if not band[0] * (1 - FREQUENCY_MATCH) <= freq_hz <= band[-1] * (1 + FREQUENCY_MATCH):
                message = (
                    f"metric.{key} has {freq_hz:.6g} Hz, but the Scene's materials are fitted "
                    f"only from {band[0]:.6g} to {band[-1]:.6g} Hz."
                )
                raise unsupported(message, "Widen the Scene's band to hold it.", f"metric.{key}")

    def _monitors(self, sim: Simulation) -> Monitors:
        require_source(sim)
        recorded = sorted({f for monitor in sim.frequency_monitors for f in monitor.freqs_hz})
        band = [self.freq_hz] if self.freq_hz else list(self.freqs_hz or recorded)
        band = band or [sim.sources[0].source_time.freq0_hz]
        present = {monitor.name: monitor for monitor in sim.frequency_monitors}
        return [
            present[m.name] if m.name in present and _alike(present[m.name], m) else m
            for m in self.monitors_for(sim, Grid.of(sim), band)
        ]


def _alike(one: PowerMonitor | ProfileMonitor, other: PowerMonitor | ProfileMonitor) -> bool:
    return one.model_dump(exclude={"freqs_hz"}) == other.model_dump(exclude={"freqs_hz"})
