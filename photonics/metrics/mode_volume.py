"""The `mode_volume` metric: the volume of a resonance, and its Purcell factor."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, Metric, unsupported
from yeeflow.photonics.metrics.fields import regions
from yeeflow.photonics.metrics.fields.stored_energy import mode_volume
from yeeflow.photonics.metrics.resonance import ResonanceMetric
from yeeflow.photonics.metrics.spectrum import with_monitors
from yeeflow.results.harmonic_inversion import Mode
from yeeflow.results.ring_down import quiet_from_s
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.wire import Apodization, ProfileMonitor, Simulation
from yeeflow.schemas.wire.base import Component, Positive

if TYPE_CHECKING:
    from yeeflow.photonics.scene.model import Scene
    from yeeflow.results.result import Result

VOLUME = "mode_volume"
WINDOW_WIDTHS = 4.5  # of the Gaussian time window, either side of its middle
WINDOW_PERIODS = (4, 32)  # one for a low Q, and one that parts close modes
REACH = 0.05  # of near_hz, for the frequencies that are recorded
UNSEEN = 1e-5  # of the strongest mode: rounding, and modes too weak to be listed
MAX_ADMIXTURE = 0.03  # of other modes' amplitude


class ModeVolumeMetric(Metric):
    """∫eps·|E|² / max(eps·|E|²) of the mode that a probe finds near `near_hz`."""

    kind: Literal["mode_volume"] = "mode_volume"
    monitor: str = Field(description="A field_time monitor.")
    field: Component
    near_hz: Positive
    quantity: Literal["volume", "purcell"] = Field(
        default="volume", description="µm³ (µm² in 2D), or the Purcell factor at the antinode."
    )

    @property
    def label(self) -> str:
        quantity = "volume" if self.quantity == "volume" else "Purcell factor"
        return f"{quantity} of the mode near {self.near_hz / 1e12:.6g} THz"

    @property
    def _resonance(self) -> ResonanceMetric:
        quantity: Literal["q", "frequency_hz"] = (
            "q" if self.quantity == "purcell" else "frequency_hz"
        )
        return ResonanceMetric(
            monitor=self.monitor, field=self.field, near_hz=self.near_hz, quantity=quantity
        )

    def check(self, sim: Simulation) -> None:
        self._resonance.check(sim)

    def adapt(self, scene: Scene) -> Scene:
        return self._resonance.adapt(scene)

    def prepare(self, sim: Simulation) -> Simulation:
        return self._resonance.prepare(sim)

    def runs(self, sim: Simulation) -> dict[str, Simulation]:
        """The stop rules are off: the run must last until the time window has closed."""
        sim = with_monitors(self.prepare(sim), self._recorders(sim))
        run = sim.run.model_copy(update={"shutoff": 0.0, "dft_shutoff": None})
        return {MAIN_RUN: sim.model_copy(update={"run": run})}

    def reduce(self, results: Mapping[str, Result]) -> Measurement:
        result, found = results[MAIN_RUN], self._resonance.reduce(results)
        sim, mode = result.simulation, found.modes[0]
        grid = Grid.of(sim)
        monitor, freq_hz, admixture = self._purest(sim, found.modes)
        volume, index, component = mode_volume(result, monitor.name, freq_hz, mode.frequency_hz)
        dimensions = len(grid.varying)
        value, unit = volume, "um" if dimensions == 1 else f"um^{dimensions}"
        if self.quantity == "purcell":
            k_per_um = math.tau * mode.frequency_hz / C0 * UM * index
            # From a free dipole's power, which in 2D is half as much for one in the plane.
            factor = {1: 2, 2: 4 if grid.axes[component].n == 1 else 8, 3: 6 * math.pi}[dimensions]
            value, unit = factor * mode.q / (k_per_um**dimensions * volume), "1"
        error = (2 * admixture * value,)
        return Measurement((value,), True, unit, modes=found.modes, sampling_error=error)

    def remark(self, measured: Measurement) -> str:
        return self._resonance.remark(measured)

    def follow(self, cells_um: Sequence[float], rungs: Sequence[Measurement]) -> list[Measurement]:
        """Each rung measured the volume of one mode, so the track ends where that is another."""
        track = self._resonance.follow(cells_um, rungs)
        pairs = zip(track[::-1], rungs[::-1], strict=False)
        same = [*(a.modes[0] == b.modes[0] for a, b in pairs), False].index(False)
        return list(rungs[-max(same, 1) :])

    def like(self, wanted: Measurement, measured: Measurement) -> Measurement | None:
        match = self._resonance.like(wanted, measured)
        return measured if match and match.modes[0] == measured.modes[0] else None

    def _recorders(self, sim: Simulation) -> list[ProfileMonitor]:
        grid, quiet_s, monitors = Grid.of(sim), quiet_from_s(sim), {}
        rung_s = max(grid.n_steps * grid.dt_s - quiet_s, 1 / self.near_hz)
        fields = regions.live_components(sim, grid) & set(regions.E_FIELDS)
        cells = regions.interior_cells(grid)
        for periods in WINDOW_PERIODS:
            width_s = min(rung_s / (2 * WINDOW_WIDTHS + 1), periods / self.near_hz)
            step_hz, middle_s = 3 / (math.tau * width_s), quiet_s + WINDOW_WIDTHS * width_s
            count = int(REACH * self.near_hz / step_hz + 0.5)
            freqs_hz = [self.near_hz + n * step_hz for n in range(-count, count + 1)]
            monitor = regions.field_monitor(f"{VOLUME}.{periods}", grid, cells, fields, freqs_hz)
            window = Apodization(start_s=middle_s, end_s=middle_s, width_s=width_s)
            monitors[width_s] = monitor.model_copy(update={"apodization": window})
        return list(monitors.values())

    def _purest(
        self, sim: Simulation, modes: Sequence[Mode]
    ) -> tuple[ProfileMonitor, float, float]:
        """The monitor and frequency with the least admixture of other modes, and that share."""
        grid, wanted = Grid.of(sim), self._recorders(sim)[-1]
        options = [
            (monitor, freq_hz, _admixture(modes, window, freq_hz, sim))
            for monitor in sim.monitors
            if monitor.type == "field_dft" and (window := monitor.apodization)
            if (window.start_s or 0) - 3 * window.width_s >= quiet_from_s(sim)
            if regions.covers(monitor, grid, regions.interior_cells(grid), wanted.fields)
            for freq_hz in [min(monitor.freqs_hz, key=lambda f: abs(f - modes[0].frequency_hz))]
        ]
        if not options:
            raise unsupported(
                "The result has no record of E over the interior after the sources have ended.",
                "Pass the spec to run_convergence, which adds it; or run it again with the "
                f"monitor {wanted.model_dump_json(exclude_none=True)}",
                "monitors",
            )
        best = min(options, key=lambda option: option[2])
        if best[2] > MAX_ADMIXTURE:
            raise unsupported(
                f"The recorded fields are not those of the mode at {modes[0].frequency_hz:.6g} Hz "
                "alone.",
                "Set near_hz to that frequency. Part close modes by a longer run or a mirror.",
                "metric.near_hz",
            )
        return best


def _admixture(
    modes: Sequence[Mode], window: Apodization, freq_hz: float, sim: Simulation
) -> float:
    """The probe's other modes against the first, as this window and frequency let them through."""
    grid, quiet_s, closes_s = Grid.of(sim), quiet_from_s(sim), window.end_s or math.inf
    end_s = min(closes_s + 6 * window.width_s, grid.n_steps * grid.dt_s)
    times_s = np.arange(quiet_s, end_s, 0.25 / freq_hz)
    outside_s = times_s - np.clip(times_s, window.start_s or 0, closes_s)
    weights = np.exp(-((outside_s / window.width_s) ** 2) / 2)
    rates = [2j * math.pi * (freq_hz - m.frequency_hz) - m.decay_per_s for m in modes]
    own, *others = (
        mode.amplitude * abs(weights @ np.exp(rate * (times_s - quiet_s)))
        for mode, rate in zip(modes, rates, strict=True)
    )
    unseen = UNSEEN * max(mode.amplitude for mode in modes) * weights.sum()
    return float((sum(others) + unseen) / own) if own else math.inf
