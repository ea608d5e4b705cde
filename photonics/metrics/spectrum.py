"""What the metrics of frequency monitors share: their frequencies, monitors and fixed angles."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field

from yeeflow.photonics.layout import Layout, runnable
from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, Metric, unsupported
from yeeflow.photonics.metrics.fixed_angle import angle_runs, is_oblique, results_by_angle
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import PowerMonitor, ProfileMonitor, Simulation
from yeeflow.schemas.wire.base import Positive
from yeeflow.schemas.wire.monitors import Monitor

if TYPE_CHECKING:
    from yeeflow.results.result import Result

FREQUENCY_MATCH = 1e-3  # relative: lets 193.4 THz stand for 193.414 THz
Monitors = Sequence[PowerMonitor | ProfileMonitor]


class SpectrumMetric(Metric):
    """A spectrum, or its value at one frequency."""

    freq_hz: Positive | None = Field(default=None, description="Picks one monitor frequency.")
    angle: Literal["fixed", "bloch"] | None = Field(
        default=None,
        description="For an oblique wave. fixed (a Scene's default): one run per frequency, all "
        "at the same angle. bloch (a Simulation's): one run, whose angle varies with frequency.",
    )

    @property
    def spectral(self) -> bool:
        return True

    def frequencies(self, sim: Simulation) -> list[float]:
        """Those of its values, ascending, in a spec that has its monitors."""
        raise NotImplementedError

    def plain_runs(self, sim: Simulation) -> dict[str, Simulation]:
        """The runs that it needs at one Bloch vector."""
        return {MAIN_RUN: sim}

    def plain_reduce(self, results: Mapping[str, Result]) -> Measurement:
        raise NotImplementedError

    def in_scene(self, layout: Layout) -> Self:
        return self.model_copy(update={"angle": self.angle or "fixed"})

    def check_layout(self, layout: Layout) -> None:
        (self.in_scene(layout) if layout.scene else self).check(runnable(layout))

    def runs_of(self, layout: Layout) -> dict[str, Simulation]:
        return (self.in_scene(layout) if layout.scene else self).runs(runnable(layout))

    def runs(self, sim: Simulation) -> dict[str, Simulation]:
        runs = self.plain_runs(sim)
        if self.angle == "fixed" and is_oblique(sim):
            return angle_runs(runs, self.frequencies(runs[MAIN_RUN]))
        return runs

    def reduce(self, results: Mapping[str, Result]) -> Measurement:
        parts = [self.plain_reduce(group) for group in results_by_angle(results)]
        if len(parts) == 1:
            return parts[0]
        return replace(
            parts[0],
            values=tuple(value for part in parts for value in part.values),
            freqs_hz=tuple(freq for part in parts for freq in part.freqs_hz or ()),
        )

    def shared_frequencies(self, monitors: Monitors, path: str) -> list[float]:
        lists = [set(monitor.freqs_hz) for monitor in monitors]
        shared = sorted(set.intersection(*lists))
        if not shared or (self.freq_hz is None and any(len(own) > len(shared) for own in lists)):
            message = f"The monitors {[m.name for m in monitors]} record different frequencies."
            raise unsupported(message, "Give them the same freqs_hz.", path)
        return self.picked(shared)

    def picked(self, shared: list[float]) -> list[float]:
        if (wanted := self.freq_hz) is None:
            return shared
        nearest = min(shared, key=lambda freq: abs(freq - wanted))
        if abs(nearest - wanted) > FREQUENCY_MATCH * wanted:
            message = f"metric.freq_hz is {wanted:.6g}, which the monitors do not record."
            fix = f"Add it to their freqs_hz, or use the nearest, {nearest:.9g}."
            raise unsupported(message, fix, "metric.freq_hz")
        return [nearest]

    def measured(self, values: Iterable[float], unit: str, freqs_hz: list[float]) -> Measurement:
        scalar = self.freq_hz is not None
        return Measurement(tuple(map(float, values)), scalar, unit, tuple(freqs_hz))

    def at_frequency(self, words: str) -> str:
        return words + (f" at {self.freq_hz / 1e12:.6g} THz" if self.freq_hz else "")

    def follow(self, cells_um: Sequence[float], rungs: Sequence[Measurement]) -> list[Measurement]:
        followed = [rungs[-1]]
        for rung in rungs[-2::-1]:
            followed.insert(0, _on_branch_of(followed[0], rung))
        return followed

    def like(self, wanted: Measurement, measured: Measurement) -> Measurement | None:
        return _on_branch_of(wanted, measured)


def with_monitors(sim: Simulation, monitors: Iterable[Monitor]) -> Simulation:
    """Each takes the place of any monitor of its name."""
    by_name = {m.name: m for m in (*sim.monitors, *monitors)}
    return sim.model_copy(update={"monitors": tuple(by_name.values())})


def require_source(sim: Simulation) -> None:
    if not sim.sources:
        raise YeeflowError("no-sources", "The spec has no source.", path="sources")


def require_monitors(sim: Simulation, monitors: Monitors, label: str) -> None:
    if missing := [monitor for monitor in monitors if monitor not in sim.monitors]:
        texts = (m.model_dump_json(exclude_none=True, exclude={"freqs_hz"}) for m in missing)
        raise unsupported(
            f"The result does not record all that {label} needs.",
            "Pass the spec to run_convergence, which adds the monitors; or run it again with "
            f"these, each with your freqs_hz: [{', '.join(texts)}]",
            "monitors",
        )


def _on_branch_of(wanted: Measurement, measured: Measurement) -> Measurement:
    """A phase near ±π must not jump by a turn from one mesh to the next."""
    if measured.unit != "rad":
        return measured
    pairs = zip(wanted.values, measured.values, strict=True)
    return replace(measured, values=tuple(a + math.remainder(b - a, math.tau) for a, b in pairs))
