"""What every metric can do, and what it gives."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from pydantic import BaseModel, ConfigDict

from yeeflow.photonics.layout import Layout, lay_out, runnable
from yeeflow.results.harmonic_inversion import Mode
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation
from yeeflow.schemas.wire.monitors import PowerMonitor, ProfileMonitor, TimeMonitor

if TYPE_CHECKING:
    from yeeflow.photonics.scene.model import Scene
    from yeeflow.results.result import Result

MAIN_RUN = "main"
Recorder = TypeVar("Recorder", PowerMonitor, ProfileMonitor, TimeMonitor)


@dataclass(frozen=True)
class Measurement:
    """One number, or a spectrum along the rising `freqs_hz`."""

    values: tuple[float, ...]
    scalar: bool
    unit: str | None
    freqs_hz: tuple[float, ...] | None = None
    modes: tuple[Mode, ...] = ()  # of a resonance: the measured one first, then its neighbours
    parts: tuple[Measurement, ...] = ()  # of a derived metric: what it was derived from
    sampling_error: tuple[float, ...] = ()  # from too few frequencies or directions, on any mesh

    def shaped(self, numbers: Sequence[float]) -> float | list[float]:
        """One number per value, as a float or a list like the measurement itself."""
        return float(numbers[0]) if self.scalar else [float(number) for number in numbers]

    @property
    def value(self) -> float | list[float]:
        return self.shaped(self.values)


class Metric(BaseModel):
    """Names the runs that it needs, and reduces their Results to a Measurement.

    Callers use `check_layout`, `runs_of` and `reduce`. A metric that needs no ports defines `check`
    and `runs`, which are given the Simulation that a plain run would solve.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @property
    def label(self) -> str:
        """A few words for titles and sentences."""
        raise NotImplementedError

    @property
    def spectral(self) -> bool:
        """Whether it reads only frequency monitors, so that a run may end once fields decay."""
        return False

    @property
    def needs_decay(self) -> bool:
        """Whether fields that still ring when the run ends may spoil the value."""
        return self.spectral

    @property
    def follows_source_strength(self) -> bool:
        """Whether stronger sources change the value, as they do one in watts or volts."""
        return False

    @property
    def follows_thickness(self) -> bool:
        """Whether the value is proportional to the thickness of a one-cell axis."""
        return False

    def check(self, sim: Simulation) -> None:
        """Raise YeeflowError if the Simulation cannot support this metric."""

    def runs(self, sim: Simulation) -> dict[str, Simulation]:
        return {MAIN_RUN: sim}

    def adapt(self, scene: Scene) -> Scene:
        """The Scene with whatever it must gain before it is laid out for this metric."""
        return scene

    def check_layout(self, layout: Layout) -> None:
        """Raise YeeflowError, before any solve, if the spec cannot support this metric."""
        self.check(runnable(layout))

    def runs_of(self, layout: Layout) -> dict[str, Simulation]:
        """Every run to solve, by name."""
        return self.runs(runnable(layout))

    def unmeshed(self, sim: Simulation) -> Simulation:
        """The spec without sources that belong to its one mesh, if the metric brings its own."""
        return sim

    def prepare(self, sim: Simulation) -> Simulation:
        """The spec as a study should refine it."""
        return sim

    def reduce(self, results: Mapping[str, Result]) -> Measurement:
        raise NotImplementedError

    def finite(self, measured: Measurement) -> Measurement:
        if not all(map(math.isfinite, measured.values)):
            fix = "Check the run for divergence, and the metric for a division by zero."
            raise YeeflowError("metric-invalid", f"{self.label} is not finite.", fix, path="metric")
        return measured

    def remark(self, measured: Measurement) -> str:
        """What a reader should know about this measurement, if anything."""
        return ""

    def follow(self, cells_um: Sequence[float], rungs: Sequence[Measurement]) -> list[Measurement]:
        """The same thing on each rung, coarse to fine. Coarse rungs that lack it are left off."""
        return list(rungs)

    def like(self, wanted: Measurement, measured: Measurement) -> Measurement | None:
        """What corresponds to `wanted` in another run on the same mesh."""
        return measured


def fitted_over(scene: Scene, low_hz: float, high_hz: float) -> Scene:
    """With its band widened to these frequencies, if any of its materials is fitted over it."""
    if (scene.band[0] <= low_hz and high_hz <= scene.band[-1]) or not lay_out(scene).fits:
        return scene
    return scene.changed(band=[f"{freq!r} Hz" for freq in (low_hz, *scene.band, high_hz)])


def unsupported(message: str, fix: str, path: str) -> YeeflowError:
    return YeeflowError("metric-unsupported", message, fix, path=path)


def find_monitor(sim: Simulation, name: str, kind: type[Recorder], path: str) -> Recorder:
    for monitor in sim.monitors:
        if monitor.name == name and isinstance(monitor, kind):
            return monitor
    type_name = kind.model_fields["type"].default
    names = [monitor.name for monitor in sim.monitors if isinstance(monitor, kind)]
    fix = f"Add a {type_name} monitor of that name" + (f", or use {names[:20]}." if names else ".")
    known = any(monitor.name == name for monitor in sim.monitors)
    message = f"{path} names {name[:80]!r}, but the spec has no {type_name} monitor of that name."
    raise YeeflowError(
        "metric-unsupported" if known else "unknown-monitor", message, fix, path=path
    )
