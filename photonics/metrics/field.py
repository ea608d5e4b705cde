"""The `field` metric: the steady-state field at a point, or its peak or mean in a region."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, find_monitor, unsupported
from yeeflow.photonics.metrics.fields import regions
from yeeflow.photonics.metrics.fields.incidence import Incidence
from yeeflow.photonics.metrics.spectrum import SpectrumMetric, with_monitors
from yeeflow.raster.shapes.shape import TOUCH_UM
from yeeflow.results.labels import stagger, unit_of
from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.constants import ETA0
from yeeflow.schemas.grid import AXES, COMPONENTS, Grid
from yeeflow.schemas.wire import ProfileMonitor, Simulation, TimeMonitor
from yeeflow.schemas.wire.base import Component
from yeeflow.solver.monitors.sampling import Sampling

if TYPE_CHECKING:
    from yeeflow.photonics.layout import Layout
    from yeeflow.photonics.scene.model import Scene
    from yeeflow.photonics.scene.region import Bounds
    from yeeflow.results.result import Result


class FieldMetric(SpectrumMetric):
    """A component, or the whole vector, that a field_dft monitor records."""

    kind: Literal["field"] = "field"
    monitor: str
    field: Component | Literal["E", "H"] = "E"
    quantity: Literal["abs", "intensity", "real", "imag", "phase"] = Field(
        default="abs", description="intensity is abs². The last three need a point and a component."
    )
    over: Literal["max", "mean"] = Field(default="max", description="The monitor's region.")
    normalize: Literal["none", "incident"] = Field(
        default="none", description="incident: against the plane wave, so an enhancement."
    )

    @property
    def label(self) -> str:
        per = "" if self.normalize == "none" else " / incident"
        return self.at_frequency(f"{self.quantity}({self.field}) on {self.monitor}{per}")

    @property
    def follows_source_strength(self) -> bool:
        return self.normalize == "none" and self.quantity != "phase"

    @property
    def _signed(self) -> bool:
        return self.quantity in ("real", "imag", "phase")

    def check(self, sim: Simulation) -> None:
        monitor, grid = self._monitor(sim), Grid.of(sim)
        self.frequencies(sim)
        if missing := sorted(set(self._components(sim)) - set(monitor.fields)):
            message = f"The monitor {monitor.name!r} records {list(monitor.fields)}."
            raise unsupported(message, f"Add {', '.join(missing)} to its fields.", "metric.field")
        if self._signed and (len(self.field) == 1 or not _is_point(monitor, grid)):
            message = f"metric.quantity is {self.quantity!r}, which needs a component at a point."
            fix = 'Use "abs", or a monitor of size 0 and a field such as "Ez".'
            raise unsupported(message, fix, "metric.quantity")
        if self.normalize == "incident":
            Incidence.of(sim, grid)

    def check_layout(self, layout: Layout) -> None:
        super().check_layout(layout)
        scene = layout.scene
        for monitor in scene.monitors if scene else ():
            if scene and monitor.type == "field" and monitor.name == self.monitor:
                self._require_symmetric(monitor.bounds_um, layout.simulation)
                self._require_in_cell(monitor.bounds_um, scene)

    def frequencies(self, sim: Simulation) -> list[float]:
        return self.shared_frequencies([self._monitor(sim)], "metric.monitor")

    def adapt(self, scene: Scene) -> Scene:
        """As `prepare`, at the Scene's own point, which no mesh has moved yet."""
        probed = any(monitor.name == self._probe for monitor in scene.monitors)
        for monitor in () if probed else scene.monitors:
            if monitor.type == "field" and monitor.name == self.monitor and not monitor.after:
                low, high = np.transpose(monitor.bounds_um[: scene.dimensions])
                if (low == high).all():
                    center = [f"{place!r} um" for place in low.tolist()]
                    probe = {"type": "probe", "name": self._probe, "center": center}
                    return scene.adding(monitors=[probe | {"fields": list(monitor.fields)}])
        return scene

    def prepare(self, sim: Simulation) -> Simulation:
        """A field_dft point snaps to another place on each mesh, but a probe is interpolated."""
        monitor = self._monitor(sim)
        probed = any(other.name == self._probe for other in sim.monitors)
        if probed or monitor.apodization or not _is_point(monitor, Grid.of(sim)):
            return sim
        probe = TimeMonitor(name=self._probe, center_um=monitor.center_um, fields=monitor.fields)
        return with_monitors(sim, [probe])

    def plain_reduce(self, results: Mapping[str, Result]) -> Measurement:
        result = results[MAIN_RUN]
        self.check(sim := result.simulation)
        grid, freqs_hz, names = Grid.of(sim), self.frequencies(sim), self._components(sim)
        scale, unit = 1.0, unit_of(self.field)
        if self.normalize == "incident":
            incidence = Incidence.of(sim, grid)
            scale, unit = float(np.linalg.norm([*incidence.amplitudes.values()])), "1"
            scale *= incidence.permittivity**0.5 / ETA0 if self.field[0] == "H" else 1
        values = []
        for freq_hz in freqs_hz:
            phasors = {name: self._phasors(result, grid, name, freq_hz) / scale for name in names}
            if self._signed:
                value = phasors[self.field].item()
                parts = {"real": value.real, "imag": value.imag, "phase": np.angle(value)}
                values.append(parts[self.quantity])
            else:
                values.append(self._over_region(phasors, sim, grid))
        squared = unit if unit == "1" else f"({unit})^2"
        return self.measured(
            values, {"intensity": squared, "phase": "rad"}.get(self.quantity, unit), freqs_hz
        )

    def _require_symmetric(self, bounds_um: Bounds, sim: Simulation) -> None:
        """A Scene's monitor is cut at a mirror, and the solved half must stand for all of it."""
        for name, mirror, (low, high) in zip(AXES, sim.symmetry, bounds_um, strict=True):
            if mirror and low < 0 and not math.isclose(-low, high):
                message = f"The monitor {self.monitor!r} crosses the {name} mirror off its centre."
                fix = f"Centre it on {name} = 0, keep it above 0, or drop the mirror."
                raise unsupported(message, fix, "metric.monitor")

    def _require_in_cell(self, bounds_um: Bounds, scene: Scene) -> None:
        """It is cut at the faces of a periodic cell too, which will do if it spans the cell."""
        for name, (low, high) in zip(AXES[: scene.dimensions], bounds_um, strict=False):
            if getattr(scene.boundaries, name) == "periodic":
                start, stop = getattr(scene.domain, name)
                spans = low <= start + TOUCH_UM and high >= stop - TOUCH_UM
                ends = [end for end in (low, high) if math.isfinite(end)]
                if not spans and any(not start - TOUCH_UM <= x <= stop + TOUCH_UM for x in ends):
                    message = (
                        f"The monitor {self.monitor!r} runs from {name} = {low:g} to {high:g} µm, "
                        f"but is cut at a face of the periodic cell [{start:g}, {stop:g}]."
                    )
                    fix = f"Shift domain.{name} so that the cell holds it."
                    raise unsupported(message, fix, "metric.monitor")

    def _over_region(self, phasors: dict[str, Complexes], sim: Simulation, grid: Grid) -> float:
        squares: list[Floats] = [
            regions.at_centres(np.abs(values) ** 2, name, grid) for name, values in phasors.items()
        ]
        values = np.sum(squares, axis=0) ** (0.5 if self.quantity == "abs" else 1)
        if self.over == "max":
            return float(values.max())
        cells = regions.cells_of(self._monitor(sim), grid)
        x, y, z = (
            a.widths_um[c][:n] for a, c, n in zip(grid.axes, cells, values.shape, strict=True)
        )
        return float(np.average(values, weights=np.einsum("i,j,k->ijk", x, y, z)))

    def _phasors(self, result: Result, grid: Grid, name: str, freq_hz: float) -> Complexes:
        """[x, y, z]"""
        if self._probe not in result:
            row = result.entry(self.monitor).freqs_hz.index(freq_hz)
            return np.asarray(result.read(self.monitor, name, (slice(row, row + 1),))[0].T, complex)
        trace = np.append(0, result.read(self._probe, name)) + 0j
        sampling = Sampling(result.simulation, grid)
        # Of complex fields a probe holds the real part, which has half of each phasor.
        phasor = sampling.normalised(trace, stagger(name, "t"), np.array([freq_hz]))
        return np.asarray((1 + sampling.complex) * phasor.reshape(1, 1, 1))

    @property
    def _probe(self) -> str:
        return f"{self.monitor}_point"

    def _monitor(self, sim: Simulation) -> ProfileMonitor:
        return find_monitor(sim, self.monitor, ProfileMonitor, "metric.monitor")

    def _components(self, sim: Simulation) -> list[str]:
        if len(self.field) > 1:
            return [self.field]
        live = regions.live_components(sim, Grid.of(sim))
        return [name for name in COMPONENTS if name[0] == self.field and name in live]


def _is_point(monitor: ProfileMonitor, grid: Grid) -> bool:
    return not any(
        size and axis.n > 1 for size, axis in zip(monitor.size_um, grid.axes, strict=True)
    )
