"""The `resonance` metric: the frequency or Q of one mode of a probe's ring-down."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, Metric, fitted_over
from yeeflow.photonics.metrics.mode_following import follow_mode, most_alike
from yeeflow.photonics.metrics.probe_traces import check_probe, ring_down
from yeeflow.photonics.modes.query import DISPERSION_BAND
from yeeflow.results.harmonic_inversion import Mode
from yeeflow.results.ring_down import MIN_DECAY, SEARCH_SPAN, preference, ringing_modes
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation
from yeeflow.schemas.wire.base import Component, Positive
from yeeflow.schemas.wire.domain import ResonanceStop

if TYPE_CHECKING:
    from yeeflow.photonics.scene.model import Scene
    from yeeflow.results.result import Result

Q_RTOL = 1e-3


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

    def check(self, sim: Simulation) -> None:
        check_probe(sim, self.monitor, self.field, (1 + 2 * SEARCH_SPAN) * self.near_hz)

    def adapt(self, scene: Scene) -> Scene:
        """The fits must hold the mode, and have a slope there."""
        reach_hz = DISPERSION_BAND * self.near_hz
        return fitted_over(scene, self.near_hz - reach_hz, self.near_hz + reach_hz)

    def prepare(self, sim: Simulation) -> Simulation:
        """A high Q then costs hundreds of periods, not its whole ring-down."""
        rule = sim.run.settle or ResonanceStop(
            monitor=self.monitor,
            field=self.field,
            near_hz=self.near_hz,
            q_rtol=Q_RTOL if self.quantity == "q" else None,
        )
        return sim.model_copy(update={"run": sim.run.model_copy(update={"settle": rule})})

    def runs(self, sim: Simulation) -> dict[str, Simulation]:
        return {MAIN_RUN: self.prepare(sim)}

    def reduce(self, results: Mapping[str, Result]) -> Measurement:
        result = results[MAIN_RUN]
        self.check(result.simulation)
        times, values = ring_down(result, self.monitor, self.field, self.near_hz)
        modes = ringing_modes(times, values, self.near_hz, SEARCH_SPAN * self.near_hz)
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
        return f"{words} Others ring at {', '.join(rivals[:5])} Hz." if rivals else words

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
