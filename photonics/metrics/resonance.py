"""The `resonance` metric: the frequency or Q of one mode of a probe's ring-down."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, Metric, find_monitor
from yeeflow.photonics.metrics.mode_following import follow_mode, most_alike, preference
from yeeflow.results.harmonic_inversion import Mode, find_modes
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation
from yeeflow.schemas.wire.base import Component, Positive
from yeeflow.schemas.wire.monitors import TimeMonitor

if TYPE_CHECKING:
    from yeeflow.results.result import Result

SEARCH_SPAN = 0.15  # of near_hz: a coarse mesh moves a mode by several percent
MIN_STRENGTH = 1e-3
MIN_PERIODS = 8
MIN_DECAY = 1e-4  # nepers over the trace: float32 rounding alone gives up to 1e-5
QUIET_AFTER_WIDTHS = 6  # a pulse is then below float32 rounding


class ResonanceMetric(Metric):
    """The mode near `near_hz` in a probe's ring-down, by harmonic inversion."""

    kind: Literal["resonance"] = "resonance"
    monitor: str = Field(description="A field_time monitor.")
    field: Component
    near_hz: Positive
    quantity: Literal["frequency_hz", "q"] = "frequency_hz"

    @property
    def label(self) -> str:
        quantity = "Q" if self.quantity == "q" else "frequency"
        return f"{quantity} of the mode near {self.near_hz / 1e12:.6g} THz"

    @property
    def needs_decay(self) -> bool:
        return False

    @property
    def follows_source_strength(self) -> bool:
        return False

    def check(self, sim: Simulation) -> None:
        probe = find_monitor(sim, self.monitor, TimeMonitor, "metric.monitor")
        if self.field not in probe.fields:
            message = f"The probe {probe.name!r} records {list(probe.fields)}, not {self.field}."
            fix = f"Add {self.field} to its fields."
            raise YeeflowError("metric-unsupported", message, fix, path="metric.field")
        _quiet_from_s(sim)
        longest = 1 / (2 * (1 + 2 * SEARCH_SPAN) * self.near_hz * Grid.of(sim).dt_s)
        if probe.interval_steps > longest:
            message = f"The probe {probe.name!r} is sampled too slowly for {self.near_hz:.6g} Hz."
            fix = f"Lower its interval_steps to {max(1, int(longest))}, or correct near_hz."
            raise YeeflowError("metric-unsupported", message, fix, path="metric.near_hz")

    def reduce(self, results: Mapping[str, Result]) -> Measurement:
        result = results[MAIN_RUN]
        self.check(result.simulation)
        # The last step is always recorded, so it may break the even spacing.
        times, values = (
            np.asarray(result.labels(self.monitor).values(self.field, "t"))[:-1],
            result.read(self.monitor, self.field).ravel()[:-1],
        )
        quiet_s = _quiet_from_s(result.simulation)
        times, values = times[times > quiet_s], values[times > quiet_s]
        if not len(times) or (times[-1] - times[0]) * self.near_hz < MIN_PERIODS:
            message = f"The run ends under {MIN_PERIODS} periods after its sources do."
            needed_s = quiet_s + 5 * MIN_PERIODS / self.near_hz
            fix = f"Set run_time_s to {needed_s:.3g} or more, and shutoff to 0."
            raise YeeflowError("no-resonance", message, fix, path="run")

        span_hz = SEARCH_SPAN * self.near_hz
        later = times > times[0] + min(3 / self.near_hz, (times[-1] - times[0]) / 6)
        again = find_modes(times[later], values[later], self.near_hz, 1.1 * span_hz)
        modes = [
            mode
            for mode in find_modes(times, values, self.near_hz, span_hz)
            if mode.strength > MIN_STRENGTH and any(_same_pole(mode, other) for other in again)
        ]
        if not modes:
            message = (
                f"{self.field} at {self.monitor!r} rings in no mode within "
                f"{SEARCH_SPAN:.0%} of {self.near_hz:.6g} Hz."
            )
            raise YeeflowError("no-resonance", message, path="metric.near_hz")
        best = max(modes, key=lambda mode: preference(mode, mode.frequency_hz, self.near_hz))
        if self.quantity == "q" and best.decay_per_s * (times[-1] - times[0]) < MIN_DECAY:
            message = f"The mode at {best.frequency_hz:.6g} Hz does not decay measurably."
            fix = "Lengthen the run. A closed, lossless cavity has no finite Q."
            raise YeeflowError("no-resonance", message, fix, path="metric.quantity")
        return self._measurement(best, modes)

    def remark(self, measured: Measurement) -> str:
        mode, *others = measured.modes
        rivals = [f"{m.frequency_hz:.6g}" for m in others if m.strength > 0.1 * mode.strength]
        offset = mode.frequency_hz / self.near_hz - 1
        words = f"The mode lies at {mode.frequency_hz:.6g} Hz, {offset:+.1%} from near_hz."
        return words + f" Others ring at {', '.join(rivals[:5])} Hz." * bool(rivals)

    def follow(self, cells_um: Sequence[float], rungs: Sequence[Measurement]) -> list[Measurement]:
        track = follow_mode(cells_um, [rung.modes for rung in rungs], self.near_hz)
        kept = rungs[len(rungs) - len(track) :]
        return [self._measurement(mode, rung.modes) for mode, rung in zip(track, kept, strict=True)]

    def like(self, wanted: Measurement, measured: Measurement) -> Measurement | None:
        mode = wanted.modes[0]
        match = most_alike(mode, measured.modes, mode.frequency_hz, 0.005)
        return self._measurement(match, measured.modes) if match else None

    def _measurement(self, mode: Mode, modes: Sequence[Mode]) -> Measurement:
        value, unit = (mode.q, "1") if self.quantity == "q" else (mode.frequency_hz, "Hz")
        others = (other for other in modes if other != mode)
        return Measurement((value,), True, unit, modes=(mode, *others))


def _same_pole(mode: Mode, other: Mode) -> bool:
    """A true mode stays put when the trace starts later; a pole that fits noise does not."""
    linewidth_hz = abs(mode.decay_per_s) / math.pi
    moved_hz = math.hypot(
        mode.frequency_hz - other.frequency_hz, (mode.decay_per_s - other.decay_per_s) / math.tau
    )
    return moved_hz < 0.1 * linewidth_hz + 5e-4 * mode.frequency_hz


def _quiet_from_s(sim: Simulation) -> float:
    ends = [0.0]
    for index, source in enumerate(sim.sources):
        pulse = source.source_time
        if pulse.type == "cw":
            path = f"sources[{index}].source_time"
            message = f"{path} is continuous, so nothing rings down."
            raise YeeflowError("metric-unsupported", message, "Use a gaussian_pulse.", path=path)
        ends.append((pulse.offset + QUIET_AFTER_WIDTHS) / (math.tau * pulse.fwidth_hz))
    return max(ends)
