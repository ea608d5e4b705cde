"""The `flux` metric: a weighted sum of flux spectra, in watts or normalised."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, find_monitor
from yeeflow.photonics.metrics.fields.regions import box_faces
from yeeflow.photonics.metrics.spectrum import SpectrumMetric
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation
from yeeflow.schemas.wire.base import Float
from yeeflow.schemas.wire.monitors import PowerMonitor

if TYPE_CHECKING:
    from yeeflow.results.result import Result

BACKGROUND_RUN = "background"
_UNITS = {"none": "W", "incident": "1", "intensity": "um^2", "background": "1"}
# normalize -> the Result's variable, and the sources that define it
_DIVISORS = {
    "incident": ("launched", ("plane_wave", "mode_source")),
    "intensity": ("intensity", ("plane_wave", "tfsf_box")),
}


class FluxMetric(SpectrumMetric):
    """Σ weight × flux over monitors. Flux counts toward +axis, so a reflection has weight -1."""

    kind: Literal["flux"] = "flux"
    terms: Annotated[dict[str, Float], Field(min_length=1, description="Monitor name to weight.")]
    normalize: Literal["none", "incident", "intensity", "background"] = Field(
        default="none",
        description="none: watts. incident: a fraction of the launched power. intensity: a "
        "cross-section in µm². background: the ratio to the same run without structures.",
    )

    @property
    def label(self) -> str:
        signed = " ".join(f"{weight:+g}·{name}" for name, weight in self.terms.items())
        total = signed.replace("+1·", "+").replace("-1·", "-").removeprefix("+")
        per = "" if self.normalize == "none" else f" / {self.normalize}"
        return self.at_frequency(f"flux({total}){per}")

    @property
    def follows_source_strength(self) -> bool:
        return self.normalize == "none"

    @property
    def follows_thickness(self) -> bool:
        return self.normalize in ("none", "intensity")

    def check(self, sim: Simulation) -> None:
        self.frequencies(sim)
        if self.normalize in _DIVISORS:
            kinds = _DIVISORS[self.normalize][1]
            if not any(source.type in kinds and source.amplitude for source in sim.sources):
                raise self._no_divisor(f"the spec has no {' or '.join(kinds)} source")

    def frequencies(self, sim: Simulation) -> list[float]:
        monitors = [
            find_monitor(sim, name, PowerMonitor, "metric.terms") for name in self._weights(sim)
        ]
        return self.shared_frequencies(monitors, "metric.terms")

    def plain_runs(self, sim: Simulation) -> dict[str, Simulation]:
        if self.normalize != "background":
            return {MAIN_RUN: sim}
        return {MAIN_RUN: sim, BACKGROUND_RUN: sim.model_copy(update={"structures": ()})}

    def plain_reduce(self, results: Mapping[str, Result]) -> Measurement:
        main = results[MAIN_RUN]
        self.check(main.simulation)
        freqs_hz = self.frequencies(main.simulation)
        total = self._terms(main, freqs_hz).sum(axis=0)
        first = next(iter(self._weights(main.simulation)))
        if self.normalize == "background":
            terms = self._terms(results[BACKGROUND_RUN], freqs_hz)
            # A closed box nets only rounding, and a monitor behind a one-way source only leakage.
            launched = _spectrum(main, first, "launched", freqs_hz)
            scale = np.abs(terms).sum(axis=0) if launched is None else np.abs(launched)
            if (np.abs(terms.sum(axis=0)) <= 1e-4 * scale).any():
                raise self._no_divisor("no net power crosses these monitors without structures")
            total = total / terms.sum(axis=0)
        elif self.normalize in _DIVISORS:
            variable = _DIVISORS[self.normalize][0]
            divisor = _spectrum(main, first, variable, freqs_hz)
            if divisor is None or not (np.abs(divisor) > 0).all():
                raise self._no_divisor(f"the result has no {variable} spectrum above zero")
            total = total / np.abs(divisor)
        return self.measured(total, _UNITS[self.normalize], freqs_hz)

    def _terms(self, result: Result, freqs_hz: list[float]) -> Floats:
        weights = self._weights(result.simulation)
        spectra = np.array([_spectrum(result, name, "flux", freqs_hz) for name in weights])
        return np.asarray(spectra * np.array([*weights.values()])[:, None])

    def _weights(self, sim: Simulation) -> dict[str, float]:
        """The name of a Scene's flux_box stands for its faces, counted outward."""
        names, weights = {monitor.name for monitor in sim.monitors}, dict[str, float]()
        for name, weight in self.terms.items():
            faces = {} if name in names else box_faces(name, sim)
            for face, sign in (faces or {name: 1.0}).items():
                weights[face] = weights.get(face, 0.0) + sign * weight
        return weights

    def _no_divisor(self, reason: str) -> YeeflowError:
        message = f"metric.normalize is {self.normalize!r}, but {reason}."
        fix = (
            'Use "incident" with a plane_wave or mode_source, "intensity" with a tfsf_box, '
            'and "background" or "none" with dipoles.'
        )
        return YeeflowError("metric-unsupported", message, fix, path="metric.normalize")


def _spectrum(result: Result, monitor: str, variable: str, freqs_hz: list[float]) -> Floats | None:
    values = result.read_optional(monitor, variable)
    if values is None:
        return None
    by_frequency = dict(zip(result.entry(monitor).freqs_hz, values, strict=True))
    return np.array([by_frequency[freq] for freq in freqs_hz], dtype=float)
