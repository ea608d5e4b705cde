"""The `absorption` metric: the power that one object, or all of them, turn into heat."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, find_monitor, unsupported
from yeeflow.photonics.metrics.equipping import EquippingMetric
from yeeflow.photonics.metrics.fields import regions
from yeeflow.photonics.metrics.fields.incidence import Incidence
from yeeflow.photonics.metrics.fields.sampled_media import SampledMedia, vacuum_k_per_um
from yeeflow.photonics.metrics.fields.surroundings import bounds_um
from yeeflow.photonics.metrics.spectrum import Monitors
from yeeflow.raster.shapes.shape import TOUCH_UM
from yeeflow.schemas.constants import ETA0, UM
from yeeflow.schemas.grid import AXES, Grid
from yeeflow.schemas.wire import Medium, ProfileMonitor, Simulation
from yeeflow.schemas.wire.base import Index, Text

if TYPE_CHECKING:
    from yeeflow.results.result import Result

NUDGE = 1e-5  # of an object's loss: what then changes in a shared cell is that object's part
_UNITS = {"none": "W", "incident": "1", "intensity": "um^2"}


class AbsorptionMetric(EquippingMetric):
    """½·ω·Im eps·|E|², summed over an object's samples outside the absorbing layers."""

    kind: Literal["absorption"] = "absorption"
    structure: Text | Index | None = Field(
        default=None, description="A structure's name or index. By default, all that are lossy."
    )
    monitor: str | None = Field(default=None, description="A field_dft volume that holds it.")
    normalize: Literal["none", "incident", "intensity"] = Field(
        default="none", description="Watts, a share of a plane wave, or a cross-section in µm²."
    )

    @property
    def label(self) -> str:
        where = "" if self.structure is None else f" in {self.structure!r}"
        per = "" if self.normalize == "none" else f" / {self.normalize}"
        return self.at_frequency(f"absorption{where}{per}")

    @property
    def follows_source_strength(self) -> bool:
        return self.normalize == "none"

    @property
    def follows_thickness(self) -> bool:
        return self.normalize != "incident"

    def check(self, sim: Simulation) -> None:
        self._copies(sim, Grid.of(sim))
        super().check(sim)
        self._incidence(sim, Grid.of(sim))

    def monitors_for(self, sim: Simulation, grid: Grid, freqs_hz: list[float]) -> Monitors:
        cells = self._cells(sim, grid)
        fields = regions.live_components(sim, grid) & set(regions.E_FIELDS)
        band = tuple(freqs_hz)
        if self.monitor is not None:
            named = find_monitor(sim, self.monitor, ProfileMonitor, "metric.monitor")
            if regions.covers(named, grid, cells, fields):
                return [named]
            band = named.freqs_hz
        name = f"absorption.{'all' if self.structure is None else self._chosen(sim)[0]}"
        return [regions.field_monitor(name, grid, cells, fields, band)]

    def spectrum_of(self, results: Mapping[str, Result], monitors: Monitors) -> Measurement:
        result, name = results[MAIN_RUN], monitors[0].name
        sim, freqs_hz = result.simulation, self.shared_frequencies(monitors, "metric.monitor")
        grid = Grid.of(sim)
        recorded, incidence = self._cells(sim, grid), self._incidence(sim, grid)
        cells = regions.with_high_walls(grid, recorded)
        volumes_um3 = np.stack([regions.volumes_um3(grid, c, cells) for c in regions.E_FIELDS])
        if alone := self._chosen(sim) == _lossy(sim):
            media = SampledMedia(sim, grid, cells)
        else:
            media, nudged = (SampledMedia(self._nudged(sim, n), grid, cells) for n in (1, 2))
        copies, values = self._copies(sim, grid), []
        for freq_hz in freqs_hz:
            e = regions.read_electric(result, name, freq_hz, grid, recorded)
            loss = media.loss(e, freq_hz)
            if not alone:
                loss = (media.loss(e, freq_hz, nudged) - loss) / NUDGE
            per_loss = copies * vacuum_k_per_um(grid, freq_hz) * UM**2 / (2 * ETA0)
            if incidence:
                area_um2 = incidence.area_um2 * regions.images(sim)
                per_loss /= incidence.intensity_w_per_um2(freq_hz)
                per_loss /= area_um2 if self.normalize == "incident" else 1
            values.append(per_loss * np.vdot(loss, volumes_um3))
        return self.measured(values, _UNITS[self.normalize], freqs_hz)

    def _incidence(self, sim: Simulation, grid: Grid) -> Incidence | None:
        if self.normalize == "incident" and sim.sources[0].type != "plane_wave":
            message = 'metric.normalize is "incident", but the source is no plane_wave.'
            fix = 'Use "intensity" with a tfsf_box; else take a ratio to a flux or emission metric.'
            raise unsupported(message, fix, "metric.normalize")
        return None if self.normalize == "none" else Incidence.of(sim, grid)

    def _chosen(self, sim: Simulation) -> list[int]:
        lossy = _lossy(sim)
        chosen = [i for i in lossy if self.structure in (None, i, sim.structures[i].name)]
        if not chosen:
            names = list(dict.fromkeys(sim.structures[i].name or i for i in lossy))[:20]
            message = f"metric.structure is {self.structure!r:.80}, which is no lossy structure."
            fix = f"Use one of {names}." if names else "Give a structure conductivity or damping."
            raise unsupported(message, fix, "metric.structure")
        return chosen

    def _copies(self, sim: Simulation, grid: Grid) -> int:
        """How many copies of its solved part the mirrors make. One object does not count the
        image that stands apart from it.
        """
        if self.structure is None:
            return regions.images(sim)
        bounds, chosen = np.array(list(map(bounds_um, sim.structures))), self._chosen(sim)
        copies = 1
        for a in np.flatnonzero(sim.symmetry).tolist():
            own, others = bounds[chosen, a], np.delete(bounds[:, a], chosen, axis=0)
            own = own[own[:, 1] > -grid.axes[a].length_um]  # less the next period's images
            if not (own[:, 1] > TOUCH_UM).any():
                message = f"{self.structure!r:.80} lies behind the {AXES[a]} mirror, unsolved."
                fix = "Name its image, which absorbs as much."
                raise unsupported(message, fix, "metric.structure")
            # What ends on the mirror is half of an object, unless another is its other half.
            has_twin = np.isclose(others, -own[0, ::-1], atol=TOUCH_UM).all(axis=1).any()
            if own.min() < (-TOUCH_UM if has_twin else TOUCH_UM):
                copies *= 2
        return copies

    def _cells(self, sim: Simulation, grid: Grid) -> regions.Cells:
        """Smoothing reaches the nodes either side of a face."""
        bounds = np.array([bounds_um(sim.structures[i]) for i in self._chosen(sim)])
        cells = []
        for a, axis in enumerate(grid.axes):
            low = max(axis.snap(bounds[:, a, 0].min()) - 1, axis.interior[0])
            stop = min(axis.snap(bounds[:, a, 1].max()) + 2, axis.interior[1])
            at_seam = axis.wraps and (low == 0 or stop == axis.n)
            cells.append(range(axis.n) if at_seam else range(low, stop))
        if not math.prod(map(len, cells)):
            message = "The structure lies in the absorbing layers, or beyond them."
            raise unsupported(message, "Enlarge the domain.", "metric.structure")
        return tuple(cells)

    def _nudged(self, sim: Simulation, steps: int) -> Simulation:
        structures = list(sim.structures)
        for i in self._chosen(sim):
            medium = _with_more_loss(structures[i].medium, 1 + steps * NUDGE)
            structures[i] = structures[i].model_copy(update={"medium": medium})
        return sim.model_copy(update={"structures": tuple(structures)})


def _lossy(sim: Simulation) -> list[int]:
    return [i for i, structure in enumerate(sim.structures) if structure.medium.lossy]


def _with_more_loss(medium: Medium, factor: float) -> Medium:
    """Im eps grows by the factor at every frequency."""
    data = medium.permittivity_data
    if data and data.conductivity_s_per_m:
        stronger = tuple(factor * value for value in data.conductivity_s_per_m)
        data = data.model_copy(update={"conductivity_s_per_m": stronger})
    return medium.model_copy(
        update={
            "conductivity_s_per_m": factor * medium.conductivity_s_per_m,
            "permittivity_data": data,
            "lorentz": None,
            "poles": tuple(
                pole.model_copy(update={"delta_eps": factor * pole.delta_eps})
                for pole in medium.lorentz_poles
            ),
            "drude": tuple(
                pole.model_copy(
                    update={"plasma_frequency_hz": factor**0.5 * pole.plasma_frequency_hz}
                )
                for pole in medium.drude
            ),
        }
    )
