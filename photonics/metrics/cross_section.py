"""The `cross_section` metric: scattering, absorption and extinction in a TFSF box."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

import numpy as np

from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, unsupported
from yeeflow.photonics.metrics.equipping import EquippingMetric
from yeeflow.photonics.metrics.fields.regions import flux_box, outflow_terms
from yeeflow.photonics.metrics.fields.sampled_media import PERFECT_CONDUCTOR, is_clear
from yeeflow.photonics.metrics.fields.surroundings import Nodes, Surroundings, tfsf_nodes
from yeeflow.photonics.metrics.flux import FluxMetric
from yeeflow.photonics.metrics.spectrum import Monitors
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.wire import Simulation

if TYPE_CHECKING:
    from yeeflow.results.result import Result

OUTER, INNER = "scattered", "absorbed"
_SIGNS = {
    "scattering": {OUTER: 1},
    "absorption": {INNER: -1},
    "extinction": {OUTER: 1, INNER: -1},
}


class CrossSectionMetric(EquippingMetric):
    """In µm², of all that lies in a tfsf_box, in free space or on lossless layers."""

    kind: Literal["cross_section"] = "cross_section"
    quantity: Literal["scattering", "absorption", "extinction"] = "scattering"

    @property
    def label(self) -> str:
        return self.at_frequency(f"{self.quantity} cross-section")

    @property
    def follows_thickness(self) -> bool:
        return True

    def monitors_for(self, sim: Simulation, grid: Grid, freqs_hz: list[float]) -> Monitors:
        source = sim.sources[0]
        if source.type != "tfsf_box" or any(other.type != "tfsf_box" for other in sim.sources):
            message = "A cross-section needs a tfsf_box, and no other kind of source."
            raise unsupported(message, "Put a tfsf_box round the object.", "sources")
        around, lit = Surroundings.of(sim, grid), tfsf_nodes(source, grid)
        _require_lossless(around, freqs_hz)
        boxes = {OUTER: _grown(grid, lit, 1), INNER: _grown(grid, lit, -1)}
        margin = 1.5 if INNER in _SIGNS[self.quantity] else 0
        around.require_objects_in(lit, margin, "the tfsf_box")
        for axis, (low, high) in zip(grid.axes, boxes[OUTER], strict=True):
            first, last = axis.interior
            if axis.n > 1 and (high >= last or (low <= first and not axis.mirror)):
                message = f"The tfsf_box is under 2 cells from the layers along {axis.name}."
                raise unsupported(message, "Enlarge the domain.", "sources[0].size_um")
        return [
            m for name in _SIGNS[self.quantity] for m in flux_box(name, grid, boxes[name], freqs_hz)
        ]

    def spectrum_of(self, results: Mapping[str, Result], monitors: Monitors) -> Measurement:
        terms = {
            face: sign * weight
            for name, sign in _SIGNS[self.quantity].items()
            for face, weight in outflow_terms(name, results[MAIN_RUN].simulation).items()
        }
        return FluxMetric(terms=terms, normalize="intensity", freq_hz=self.freq_hz).reduce(results)


def _grown(grid: Grid, nodes: Nodes, cells: int) -> Nodes:
    return [
        (low - cells * bool(low or not axis.mirror), high + cells) if axis.n > 1 else (low, high)
        for axis, (low, high) in zip(grid.axes, nodes, strict=True)
    ]


def _require_lossless(around: Surroundings, freqs_hz: list[float]) -> None:
    for freq_hz in freqs_hz if around.normal is not None else ():
        eps = around.line(around.normal or 0, freq_hz)[0]
        if not np.all(is_clear(eps) | (eps == PERFECT_CONDUCTOR)):
            raise unsupported(
                f"The layers absorb at {freq_hz:.6g} Hz, so a box's flux depends on its size.",
                'Use far_field and absorption, each with "normalize": "intensity".',
                "structures",
            )
