"""The `emission` metric: the power that dipoles give off, and so their decay rate."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, unsupported
from yeeflow.photonics.metrics.equipping import EquippingMetric
from yeeflow.photonics.metrics.fields.regions import flux_box, outflow_terms
from yeeflow.photonics.metrics.fields.sampled_media import CLEAR, PERFECT_CONDUCTOR, SampledMedia
from yeeflow.photonics.metrics.fields.surroundings import Nodes, holds
from yeeflow.photonics.metrics.flux import FluxMetric
from yeeflow.photonics.metrics.spectrum import Monitors
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.wire import Simulation

if TYPE_CHECKING:
    from yeeflow.results.result import Result

BOX = "emitted"
MAX_REACH_CELLS = 8  # nearer in, the flux is a small difference of large near fields


class EmissionMetric(EquippingMetric):
    """All the power that the dipoles give off, whether it is radiated, guided or absorbed."""

    kind: Literal["emission"] = "emission"
    quantity: Literal["decay_rate", "power"] = Field(
        default="decay_rate", description="Against the run without structures, or in watts."
    )

    @property
    def label(self) -> str:
        rate = "decay rate / background"
        return self.at_frequency(rate if self.quantity == "decay_rate" else "emitted power")

    @property
    def follows_source_strength(self) -> bool:
        return self.quantity == "power"

    @property
    def follows_thickness(self) -> bool:
        return self.quantity == "power"

    def monitors_for(self, sim: Simulation, grid: Grid, freqs_hz: list[float]) -> Monitors:
        places = [source.center_um for source in sim.sources if source.type == "point_dipole"]
        if len(places) < len(sim.sources):
            message = "Emission is that of dipoles, but the spec has other sources."
            raise unsupported(message, "Keep only point_dipole sources.", "sources")
        span_um = np.column_stack([np.min(places, axis=0), np.max(places, axis=0)])
        nodes = _lossless_box(sim, grid, span_um, freqs_hz)
        if not holds(grid, nodes, span_um, 2 if sim.placement == "exact" else 1):
            message = "The dipoles lie under 3 cells from something lossy or the domain's edge."
            fix = "Refine the mesh there, or move them into a lossless medium."
            if any(axis.wraps and axis.n > 1 for axis in grid.axes):
                fix += " Cut a periodic cell so that they lie well inside it."
            raise unsupported(message, fix, "sources")
        return flux_box(BOX, grid, nodes, freqs_hz)

    def plain_runs(self, sim: Simulation) -> dict[str, Simulation]:
        equipped = super().plain_runs(sim)[MAIN_RUN]
        return self._flux(equipped).runs(equipped)

    def spectrum_of(self, results: Mapping[str, Result], monitors: Monitors) -> Measurement:
        return self._flux(results[MAIN_RUN].simulation).reduce(results)

    def _flux(self, sim: Simulation) -> FluxMetric:
        return FluxMetric(
            terms=outflow_terms(BOX, sim),
            normalize="background" if self.quantity == "decay_rate" else "none",
            freq_hz=self.freq_hz,
        )


def _lossless_box(sim: Simulation, grid: Grid, span_um: Floats, freqs_hz: list[float]) -> Nodes:
    """Each face moves out from the span a cell at a time, until it would meet a lossy sample."""
    nodes, limits = [], []
    for axis, (low_um, high_um) in zip(grid.axes, span_um, strict=True):
        first, last = axis.interior[0] + (not axis.mirror), axis.interior[1] - 1
        low, high = axis.snap(low_um, 0.5), axis.snap(high_um, 0.5) + 1
        room = max(first, low - MAX_REACH_CELLS), min(last, high + MAX_REACH_CELLS)
        limits.append(room if axis.n > 1 else (0, 1))
        nodes.append(np.clip([low, high], *limits[-1]).tolist())
    cells = tuple(
        range(low, min(high + 1, a.n)) for a, (low, high) in zip(grid.axes, limits, strict=True)
    )
    eps = SampledMedia(sim, grid, cells).permittivity(freqs_hz[0])
    lossy = (eps.imag > CLEAR * np.abs(eps)) & (eps != PERFECT_CONDUCTOR)

    def clear() -> bool:
        """Samples along an axis stop half a cell short of its last node."""
        return not any(
            lossy[c][
                tuple(
                    slice(low - own.start, high - own.start + (a != c))
                    for a, ((low, high), own) in enumerate(zip(nodes, cells, strict=True))
                )
            ].any()
            for c in range(3)
        )

    for _ in range(MAX_REACH_CELLS):
        for ends, limit in zip(nodes, limits, strict=True):
            for side, step in enumerate((-1, 1)):
                if ends[side] != limit[side]:
                    ends[side] += step
                    if not clear():
                        ends[side] -= step
    return [(low, high) for low, high in nodes]
