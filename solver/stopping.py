"""When a run has rung down, and when it has diverged."""

import math
from typing import Any

from yeeflow.raster.media import Mixtures
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.wire import Simulation
from yeeflow.schemas.workload import CHECKS_PER_DOUBLING, check_steps
from yeeflow.solver.monitors.recorder import Recorder
from yeeflow.solver.monitors.ringing import Ringing
from yeeflow.solver.monitors.settling import Settling
from yeeflow.solver.sources.waveforms import end_s
from yeeflow.solver.stepper import Level

ENOUGH = 1e-3  # without dft_shutoff, spectra with less than this to come have rung down
PLATEAU = 1e-9  # below this share of its peak, energy that no longer falls is rounding noise
SILENCE = 1e-11  # below this share, changes of rounding size hold no run open
ROUNDING = 1e-7


class Watch:
    """Is told the field level at each step that `next_check` names."""

    def __init__(self, sim: Simulation, grid: Grid, mixtures: Mixtures, recorder: Recorder) -> None:
        self._run, self._grid, self._recorder = sim.run, grid, recorder
        times = {source.source_time for source in sim.sources}
        self._sources_end = max(end_s(time) for time in times) / grid.dt_s
        self._sources_fade = max(end_s(time, 5.0) for time in times) / grid.dt_s
        freq_hz = min(time.freq0_hz for time in times)
        self._transit = _transit_s(grid, mixtures, freq_hz) / grid.dt_s
        self._spectra = [Settling(spectrum, recorder.sampling) for spectrum in recorder.spectra]
        stride = recorder.sampling.stride if self._spectra else 1
        self._interval = self._due = math.ceil(check_steps(sim, grid) / stride) * stride
        self._threshold = sim.run.dft_shutoff or ENOUGH
        self._energies: list[float] = []
        self._level = self._peak = Level(0.0, 0.0)
        self._after_sources = self._lowest = self._quiet_since = math.inf
        self._settled_checks = 0
        self._ringing = Ringing(sim, recorder.probes, grid.dt_s) if sim.run.settle else None

    @property
    def holders(self) -> list[object]:
        """All the objects that remember something of the run so far."""
        r = self._recorder
        recording = [r, *r.probes, *r.snapshots, *(spectrum.transform for spectrum in r.spectra)]
        return [self, *self._spectra, *filter(None, [self._ringing]), *recording]

    @property
    def next_check(self) -> int:
        return min(self._due, self._grid.n_steps)

    @property
    def decay(self) -> float:
        share = self._level.energy / self._peak.energy if self._peak.energy else 0.0
        return share if math.isfinite(share) else 1.0

    def injecting(self, step: int) -> bool:
        return step < self._sources_end

    def check(self, step: int, level: Level) -> str | None:
        """The reason to stop here, if there is one."""
        self._level = level
        if not math.isfinite(level.energy):
            return "non_finite_energy"
        self._energies = [*self._energies[-7:], level.energy]
        self._peak = Level(
            max(self._peak.energy, level.energy), max(self._peak.amplitude, level.amplitude)
        )
        if self._grows(step):
            return "divergence"
        if step == self._due or self._recorder.sampling.steady:
            noise = ROUNDING * self._peak.amplitude * (self.decay < SILENCE)
            for spectrum in self._spectra:
                spectrum.check(step, self._interval, noise)
            self._settled_checks = self._settled_checks + 1 if self._spectra_settled() else 0
            if step >= 2 * CHECKS_PER_DOUBLING * self._interval:
                self._interval *= 2
            self._due += self._interval
        if self._ringing and self._ringing.settled(step) and self._settled_checks >= 2:
            return "resonance_settled"
        return self._early_stop(step) or ("step_cap" if step == self._grid.n_steps else None)

    def verdict(self, step: int, reason: str) -> dict[str, Any]:
        """The manifest's keys on how the run ended."""
        if reason != "step_cap":
            return {"rang_down": True}
        drained = self._nothing_in_flight() or step - self._sources_fade >= 2 * self._transit
        rang_down = self._spectra_settled() and (
            self._recorder.sampling.steady or (step >= self._sources_fade and drained)
        )
        verdict: dict[str, Any] = {
            "rang_down": bool(rang_down or (step >= self._sources_fade and self.decay < SILENCE)),
            "energy_rule_passed_at_cap": self._quiet_since <= step,
        }
        if self._spectra:
            worst = max(self._spectra, key=lambda spectrum: spectrum.tail.max())
            tail = float(worst.tail.max())
            verdict["dft_hold"] = {
                "monitor": worst.name,
                "frequency_hz": float(worst.transform.freqs_hz[worst.tail.argmax()]),
                "threshold": self._threshold,
                "estimated_tail": tail if math.isfinite(tail) else None,
                "unresolved": not math.isfinite(tail),
                "unsettled_bins": sum(
                    int((s.tail >= self._threshold).sum()) for s in self._spectra
                ),
                "included_bins": sum(len(s.tail) for s in self._spectra),
            }
        return verdict

    def _grows(self, step: int) -> bool:
        """A passive scene cannot gain energy once its sources have ended.

        The margins allow for energy that poles hold for a while, which the level leaves out.
        """
        if self.injecting(step):
            return self._level.amplitude > 1e6 * step  # a source adds at most about 1 a step
        self._after_sources = min(self._after_sources, self._peak.energy)
        self._lowest = min(self._lowest, max(self._energies[-5:]))
        regrown = max(1e4 * self._lowest, 1e-6 * self._after_sources)
        return self._level.energy > min(30 * self._after_sources, regrown)

    def _early_stop(self, step: int) -> str | None:
        if not self._run.shutoff or self.injecting(step):
            return None
        recent = self._energies
        flat = len(recent) == 8 and max(recent) < min(2 * min(recent), PLATEAU * self._peak.energy)
        decayed = max(recent[-2:]) <= self._run.shutoff * self._peak.energy
        self._quiet_since = min(self._quiet_since, step) if decayed or flat else math.inf
        if self._quiet_since > step:
            return None
        # A weak pulse may still be on its way to a monitor.
        if not (self._nothing_in_flight() or step - self._quiet_since >= self._transit):
            return None
        watches_spectra = bool(self._run.dft_shutoff and self._spectra)
        if watches_spectra and self._settled_checks < 2:
            return None
        if not decayed:
            return "fp32_plateau"
        return "dft_decay_estimate" if watches_spectra else "energy_decay"

    def _spectra_settled(self) -> bool:
        return all((spectrum.tail < self._threshold).all() for spectrum in self._spectra)

    def _nothing_in_flight(self) -> bool:
        """Whether the field that is left is small beside what every monitor has seen."""
        seen = [spectrum.transform.largest for spectrum in self._spectra]
        seen += [probe.largest for probe in self._recorder.probes]
        return self._level.amplitude <= 3 * self._threshold * min(seen, default=math.inf)


def _transit_s(grid: Grid, mixtures: Mixtures, freq_hz: float) -> float:
    """How long a pulse takes across the domain in the densest medium, group delay allowed for."""
    across_um = math.hypot(
        *(axis.length_um * (1 + abs(axis.mirror)) for axis in grid.axes if axis.n > 1)
    )
    return float(1.2 * mixtures.densest_index(freq_hz) * across_um * UM / C0)
