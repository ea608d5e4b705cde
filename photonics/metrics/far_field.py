"""The `far_field` metric: a radiation pattern, its directivity, or the power within a cone."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, find_monitor, unsupported
from yeeflow.photonics.metrics.equipping import EquippingMetric
from yeeflow.photonics.metrics.fields.cones import cone_power
from yeeflow.photonics.metrics.fields.far_box import FarBox
from yeeflow.photonics.metrics.fields.incidence import Incidence
from yeeflow.photonics.metrics.fields.radiation import Radiation
from yeeflow.photonics.metrics.spectrum import Monitors
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import AXES, Grid, cyclic_axes
from yeeflow.schemas.wire import ProfileMonitor, Simulation
from yeeflow.schemas.wire.base import AxisName, Float, Positive, require

if TYPE_CHECKING:
    from yeeflow.results.result import Result

MAX_VALUES = 2_000_000
Theta = Annotated[Float, Field(ge=0, le=180)]
Phi = Annotated[Float, Field(ge=-360, le=360)]


class FarFieldMetric(EquippingMetric):
    """What leaves a closed box for the far field, in free space or over flat layers."""

    kind: Literal["far_field"] = "far_field"
    monitors: Annotated[tuple[str, ...], Field(max_length=6)] = Field(
        default=(), description="field_dft monitors: the faces of a box, or one that fills it."
    )
    quantity: Literal["power", "intensity", "directivity"] = Field(
        default="power", description="Power in all or in a cone; or, by direction, per steradian."
    )
    axis: AxisName | None = Field(
        default=None, description="θ = 0. By default the layers' normal, or the last open axis."
    )
    theta_deg: Theta | Annotated[tuple[Theta, ...], Field(min_length=1, max_length=2000)] = 0.0
    phi_deg: Phi | Annotated[tuple[Phi, ...], Field(min_length=1, max_length=2000)] | None = Field(
        default=None, description="From the next axis in the cycle x, y, z."
    )
    numerical_aperture: Positive | None = Field(default=None, description="n·sinθ of the cone.")
    toward: Literal["+", "-"] | None = Field(
        default=None, description="The half of space, along axis; + for a cone by default."
    )
    polarization: Literal["s", "p"] | None = Field(default=None, description="E along φ, or θ.")
    normalize: Literal["none", "radiated", "intensity"] = Field(
        default="none",
        description="none: watts. radiated: a share of the whole far field. intensity: a "
        "cross-section in µm².",
    )

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if self.quantity == "power":
            aimed = self.theta_deg != 0 or self.phi_deg is not None
            require(
                not aimed, 'theta_deg and phi_deg need the quantity "intensity" or "directivity"'
            )
        else:
            cone = self.numerical_aperture or self.toward
            require(not cone, 'numerical_aperture and toward need the quantity "power"')
        require(
            self.quantity != "directivity" or self.normalize == "none", "directivity is a ratio"
        )
        return self

    @property
    def label(self) -> str:
        cone = f" within NA {self.numerical_aperture:g}" if self.numerical_aperture else ""
        per = "" if self.normalize == "none" else f" / {self.normalize}"
        return self.at_frequency(f"far-field {self.quantity}{cone}{per}")

    @property
    def follows_source_strength(self) -> bool:
        return self.normalize == "none" and self.quantity != "directivity"

    @property
    def follows_thickness(self) -> bool:
        return self.normalize != "radiated" and self.quantity != "directivity"

    def check(self, sim: Simulation) -> None:
        count = len(self.frequencies(sim)) * np.size(self.theta_deg) * np.size(self.phi_deg or 0)
        if count > MAX_VALUES:
            message = f"The metric asks for {count} values; the most is {MAX_VALUES}."
            raise unsupported(message, "Ask for fewer angles or frequencies.", "metric.theta_deg")
        self._phi(self.box_of(sim, Grid.of(sim)))
        if self.normalize == "intensity":
            Incidence.of(sim, Grid.of(sim))

    def monitors_for(self, sim: Simulation, grid: Grid, freqs_hz: list[float]) -> Monitors:
        return self.box_of(sim, grid).monitors(freqs_hz)

    def spectrum_of(self, results: Mapping[str, Result], monitors: Monitors) -> Measurement:
        result = results[MAIN_RUN]
        sim, freqs_hz = result.simulation, self.shared_frequencies(monitors, "metric.monitors")
        self.check(sim)
        box = self.box_of(sim, grid := Grid.of(sim))
        incidence = Incidence.of(sim, grid) if self.normalize == "intensity" else None
        rows = []
        for freq_hz, radiation in zip(freqs_hz, box.radiations(result, freqs_hz), strict=True):
            values, error = self._watts(radiation, box)
            divisor = incidence.intensity_w_per_um2(freq_hz) if incidence else 1.0
            if self.quantity == "directivity" or self.normalize == "radiated":
                whole, slack = (part.sum() for part in cone_power(radiation, box, 0, math.pi))
                error = error + values * slack / (whole or math.nan)
                divisor = (whole or math.nan) / (box.whole_angle if self.normalize == "none" else 1)
            rows.append(np.stack([values, error]).reshape(2, -1) / divisor)
        values, errors = np.concatenate(rows, axis=1)
        measured = self.measured(values, self._unit(box), freqs_hz)
        if len(values) > len(freqs_hz):
            measured = replace(measured, scalar=False, freqs_hz=None)
        return replace(measured, sampling_error=tuple(errors.tolist()) if errors.any() else ())

    def remark(self, measured: Measurement) -> str:
        ordered = "Values run through phi_deg first, then theta_deg, then rising frequency."
        return "" if measured.freqs_hz else ordered

    def _watts(self, radiation: Radiation, box: FarBox) -> tuple[Floats, Floats]:
        """With the error of summing over directions."""
        wanted = {"s": [1, 0], "p": [0, 1], None: [1, 1]}[self.polarization]
        if self.quantity != "power":
            theta = np.radians(np.atleast_1d(self.theta_deg))
            density = np.tensordot(wanted, radiation.power_density(theta, self._phi(box)), 1)
            return density, 0 * density
        downward, opening = self.toward == "-", math.pi / 2 if self.toward else math.pi
        if aperture := self.numerical_aperture:
            index = radiation.indices[downward]
            if aperture > index * (1 + 1e-9):
                message = f"metric.numerical_aperture is {aperture:g}, above the index {index:.6g}."
                fix = "Lower it, or look toward the other side: an absorbing one counts as 0."
                raise unsupported(message, fix, "metric.numerical_aperture")
            opening = math.asin(min(aperture / index, 1))
        ends = (math.pi - opening, math.pi) if downward else (0, opening)
        power, error = cone_power(radiation, box, *ends)
        return np.asarray(power @ wanted), np.asarray(error @ wanted)

    def _phi(self, box: FarBox) -> Floats:
        plane = box.plane_phi
        phi: Floats = np.radians(np.atleast_1d(self.phi_deg if self.phi_deg is not None else 0.0))
        if plane is None:
            return phi
        if self.phi_deg is not None and np.abs(np.sin(phi - plane)).max() > 1e-9:
            flat, degrees = AXES[cyclic_axes(box.normal)[not plane]], math.degrees(plane)
            message = f"metric.phi_deg leaves the plane of the scene, which is flat along {flat}."
            raise unsupported(message, f"Use {degrees:g} or {degrees + 180:g}.", "metric.phi_deg")
        return phi if self.phi_deg is not None else np.array([plane])

    def _unit(self, box: FarBox) -> str:
        unit = {"none": "W", "radiated": "1", "intensity": "um^2"}[self.normalize]
        per = "/sr" if box.plane_phi is None else "/rad"
        return {"power": unit, "intensity": unit + per, "directivity": "1"}[self.quantity]

    def box_of(self, sim: Simulation, grid: Grid) -> FarBox:
        named = [find_monitor(sim, n, ProfileMonitor, "metric.monitors") for n in self.monitors]
        return FarBox.of(sim, grid, named, self.axis)
