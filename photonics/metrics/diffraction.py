"""The `diffraction` metric: the power or phase of one order of a periodic cell."""

from __future__ import annotations

import cmath
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, find_monitor, unsupported
from yeeflow.photonics.metrics.equipping import EquippingMetric
from yeeflow.photonics.metrics.fields import regions
from yeeflow.photonics.metrics.fields.cell_planes import OrderPlane
from yeeflow.photonics.metrics.fields.incidence import Incidence
from yeeflow.photonics.metrics.fields.orders import (
    OrderWave,
    amplitudes,
    fourier_part,
    order_tilt_per_um,
)
from yeeflow.photonics.metrics.fields.sampled_media import vacuum_k_per_um
from yeeflow.photonics.metrics.spectrum import Monitors
from yeeflow.schemas.grid import COMPONENTS, Grid, sorted_axes
from yeeflow.schemas.wire import ProfileMonitor, Simulation
from yeeflow.schemas.wire.base import Int, Pair

if TYPE_CHECKING:
    from yeeflow.results.result import Result

FAINT = 1e-5  # of the incident field: the phase of anything weaker is noise


class DiffractionMetric(EquippingMetric):
    """One order of a periodic cell under a plane wave, with k = Bloch k + 2π·order/period."""

    kind: Literal["diffraction"] = "diffraction"
    monitor: str | None = Field(default=None, description="A field_dft plane across the cell.")
    order: Pair[Annotated[Int, Field(ge=-10_000, le=10_000)]] = Field(
        default=(0, 0), description="Along the plane's axes, in x, y, z order."
    )
    quantity: Literal["power", "phase"] = Field(
        default="power", description="A fraction of the incident power, or radians of delay."
    )
    side: Literal["transmitted", "reflected"] | None = Field(
        default=None, description="By default, what leaves through the monitor, or transmitted."
    )
    polarization: Literal["s", "p", "x", "y", "z", "left", "right"] | None = Field(
        default=None, description="By default all the power, and the phase along the source's E."
    )
    reference: Literal["source", "faces"] = Field(
        default="source",
        description="A phase compares both waves on the source's plane, or each on the outer "
        "face of the structures where it enters or leaves.",
    )

    @property
    def label(self) -> str:
        words = (self.side, self.polarization, self.quantity, f"of order {self.order}")
        return self.at_frequency(" ".join(filter(None, words)))

    def monitors_for(self, sim: Simulation, grid: Grid, freqs_hz: list[float]) -> Monitors:
        incidence, named = Incidence.of(sim, grid), self._named(sim)
        plane = self._plane(sim, incidence)
        for a, order in self._orders(incidence).items():
            if order and grid.axes[a].n == 1:
                message = f"metric.order is {self.order}, but nothing varies along {'xyz'[a]}."
                raise unsupported(message, "Give 0 for that axis.", "metric.order")
        if named and plane.letters(named):
            return [named]
        name, band = f"diffraction.{plane.node}", named.freqs_hz if named else freqs_hz
        return [regions.field_monitor(name, grid, plane.cells, plane.fields, band)]

    def spectrum_of(self, results: Mapping[str, Result], monitors: Monitors) -> Measurement:
        result, (monitor,) = results[MAIN_RUN], monitors
        assert isinstance(monitor, ProfileMonitor)
        sim, freqs_hz = result.simulation, self.shared_frequencies(monitors, "metric.monitor")
        grid = Grid.of(sim)
        incidence = Incidence.of(sim, grid)
        plane, orders = self._plane(sim, incidence), self._orders(incidence)
        letters, tilt = plane.letters(monitor), order_tilt_per_um(grid, incidence.normal, orders)
        parts = {
            name: fourier_part(
                regions.read_cells(result, monitor.name, name, freqs_hz, plane.cells),
                name,
                grid,
                orders,
            )
            for name in regions.tangential(incidence.normal, COMPONENTS)
        }
        values = []
        for row, freq_hz in enumerate(freqs_hz):
            k0, eps = vacuum_k_per_um(grid, freq_hz), plane.permittivity(freq_hz)
            wave = OrderWave(incidence.normal, plane.side, k0, eps, tilt)
            if wave.travels:
                own = {name: complex(part[row]) for name, part in parts.items()}
                s, p = amplitudes(wave, own, letters, plane.cell_um)
                wave = replace(wave, s=s, p=p)
            measure = self._power if self.quantity == "power" else self._phase
            values.append(measure(wave, plane, freq_hz))
        return self.measured(values, "1" if self.quantity == "power" else "rad", freqs_hz)

    def _power(self, wave: OrderWave, plane: OrderPlane, freq_hz: float) -> float:
        whole = wave.intensity_w_per_um2(plane.cell_um)
        if whole and self.polarization:
            strength = sum(abs(wave.component(name)) ** 2 for name in "xyz")
            whole *= abs(wave.component(self.polarization)) ** 2 / strength
        return whole / plane.incidence.intensity_w_per_um2(freq_hz)

    def _phase(self, wave: OrderWave, plane: OrderPlane, freq_hz: float) -> float:
        incidence, along = plane.incidence, plane.incidence.source.polarization[1]
        incident = OrderWave(
            wave.normal,
            incidence.side,
            wave.k0_per_um,
            incidence.permittivity,
            incidence.tilt_per_um,
            *incidence.s_and_p(),
        )
        ratio = wave.component(self.polarization or along) / incident.component(along)
        if abs(ratio) < FAINT:
            message = f"Order {self.order} carries no such wave at {freq_hz:.6g} Hz."
            fix = "Choose an order and a polarization whose power is above zero."
            raise unsupported(message, fix, "metric.order")
        # The grid's own wave numbers lead to the faces, so that empty space adds no error.
        nodes_um, source_um = incidence.grid.axes[wave.normal].nodes_um, incidence.position_um
        entry_um, exit_um = plane.faces_um
        turn = wave.turn(nodes_um, nodes_um[plane.node], exit_um)
        turn -= incident.turn(nodes_um, source_um, entry_um)
        if self.reference == "source":
            turn += incident.side * incident.k_along_per_um * (entry_um - source_um)
            turn -= wave.side * wave.k_along_per_um * (exit_um - source_um)
        return cmath.phase(ratio * np.exp(1j * turn.real))

    def _named(self, sim: Simulation) -> ProfileMonitor | None:
        if self.monitor is None:
            return None
        return find_monitor(sim, self.monitor, ProfileMonitor, "metric.monitor")

    def _plane(self, sim: Simulation, incidence: Incidence) -> OrderPlane:
        return OrderPlane.of(sim, incidence, self._named(sim), self.side)

    def _orders(self, incidence: Incidence) -> dict[int, int]:
        return dict(zip(sorted_axes(incidence.normal), self.order, strict=True))
