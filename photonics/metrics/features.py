"""Derived metrics that turn a spectrum into one number: `over_band` and `peak`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from yeeflow.photonics.metrics.base import Measurement, unsupported
from yeeflow.photonics.metrics.derived import DerivedMetric, invalid
from yeeflow.photonics.metrics.resonances import BandHz
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.wire.base import Bool, Positive

if TYPE_CHECKING:
    from yeeflow.photonics.metrics.loading import DeclaredMetric

MIN_PROMINENCE = 0.1  # of the spectrum's range: anything less is ripple
MIN_SAMPLES_PER_WIDTH = 3
FINER = 200  # points of the interpolated spectrum, per sample
_UNITS = {"hz": "Hz", "um": "um", "q": "1"}


class OverBandMetric(DerivedMetric):
    """The least, greatest or mean of the values at the recorded frequencies."""

    kind: Literal["over_band"] = "over_band"
    of: DeclaredMetric
    statistic: Literal["min", "max", "mean"]
    band_hz: BandHz | None = Field(default=None, description="By default, the whole spectrum.")

    @property
    def label(self) -> str:
        return f"{self.statistic} of {self.of.label}"

    def combine(self, parts: Sequence[Measurement]) -> Measurement:
        (part,) = parts
        values = _spectrum(part, self.band_hz, 1)[1] if self.band_hz else np.array(part.values)
        return Measurement((float(getattr(values, self.statistic)()),), True, part.unit)


class PeakMetric(DerivedMetric):
    """The place, height, width or spacing of a spectrum's peak or dip, between its samples."""

    kind: Literal["peak"] = "peak"
    of: DeclaredMetric
    quantity: Literal[
        "wavelength_um",
        "frequency_hz",
        "value",
        "linewidth_um",
        "linewidth_hz",
        "q",
        "fsr_um",
        "fsr_hz",
    ] = "wavelength_um"
    dip: Bool = False
    near_hz: Positive | None = Field(default=None, description="By default, the tallest.")
    band_hz: BandHz | None = None

    @property
    def label(self) -> str:
        return f"{self.quantity} of the {'dip' if self.dip else 'peak'} of {self.of.label}"

    @property
    def follows_thickness(self) -> bool:
        return self.quantity == "value" and self.of.follows_thickness

    def combine(self, parts: Sequence[Measurement]) -> Measurement:
        (part,) = parts
        if (part.unit or "").startswith("dB") and self.quantity.startswith(("linewidth", "q")):
            raise invalid("A linewidth is at half of the power.", "Take it before the dB.")
        freqs_hz, values = _spectrum(part, self.band_hz, 7)
        # Two splines differ by about the error of the worse one.
        best, rougher = (self._read(freqs_hz, values, degree) for degree in (5, 3))
        unit = _UNITS.get(self.quantity.split("_")[-1], part.unit)
        return Measurement((best,), True, unit, sampling_error=(2 * abs(best - rougher),))

    def _read(self, freqs_hz: Floats, values: Floats, degree: int) -> float:
        from scipy.interpolate import make_interp_spline
        from scipy.signal import find_peaks, peak_widths

        sign, samples = -1 if self.dip else 1, np.arange(len(values))
        peaks = find_peaks(sign * values, prominence=MIN_PROMINENCE * np.ptp(values))[0]
        if len(peaks) < (2 if self.quantity.startswith("fsr") else 1):
            message = f"{self.of.label} has {len(peaks)} {'dips' if self.dip else 'peaks'}."
            raise unsupported(message, "Widen the band, or record more frequencies.", "metric.of")
        merit = -np.abs(freqs_hz[peaks] - self.near_hz) if self.near_hz else sign * values[peaks]
        own = int(np.argmax(merit))
        width = peak_widths(sign * values, peaks[own : own + 1])[0][0]
        if width < MIN_SAMPLES_PER_WIDTH:
            message = f"The feature at {freqs_hz[peaks[own]]:.6g} Hz is {width:.1f} samples wide."
            raise unsupported(message, "Record more frequencies, or use resonance.", "metric.of")
        curve = make_interp_spline(freqs_hz, sign * values, degree)

        def summit_hz(peak: int) -> float:
            fine = np.linspace(freqs_hz[peak - 1], freqs_hz[peak + 1], 2 * FINER)
            nearest = fine[np.argmax(curve(fine))]
            return float(nearest - curve(nearest, 1) / curve(nearest, 2))

        ends_hz, steps = np.array([summit_hz(peaks[own])]), 1
        top = float(curve(summit := ends_hz[0]))
        if self.quantity.startswith("fsr"):
            first, last = max(own - 1, 0), min(own + 1, len(peaks) - 1)
            ends_hz, steps = (
                np.array([summit_hz(peaks[first]), summit_hz(peaks[last])]),
                last - first,
            )
        elif self.quantity.startswith(("linewidth", "q")):
            fine = np.interp(np.arange(samples[-1] * FINER + 1) / FINER, samples, freqs_hz)
            half = (top + curve(fine).min()) / 2 if self.dip else top / 2
            ends_hz = _crossings_hz(fine, curve(fine) - half, summit)
        elif self.quantity == "value":
            return sign * top
        ends = C0 / UM / ends_hz if self.quantity.endswith("um") else ends_hz
        size = float(np.ptp(ends) / steps if len(ends) > 1 else ends[0])
        return summit / size if self.quantity == "q" else size


def _crossings_hz(freqs_hz: Floats, excess: Floats, summit_hz: float) -> Floats:
    """The nearest zeros either side of the summit."""
    at = np.flatnonzero((excess[:-1] > 0) != (excess[1:] > 0))
    zeros_hz = freqs_hz[at] - excess[at] * np.diff(freqs_hz)[at] / np.diff(excess)[at]
    if not 0 < (above := int(np.searchsorted(zeros_hz, summit_hz))) < len(zeros_hz):
        message = f"The feature at {summit_hz:.6g} Hz does not fall to half on both sides."
        raise unsupported(message, "Widen the band, or use resonance.", "metric.of")
    return zeros_hz[above - 1 : above + 1]


def _spectrum(part: Measurement, band_hz: Sequence[float] | None, least: int) -> Floats:
    freqs_hz, (low, high) = np.array(part.freqs_hz or ()), band_hz or (0, np.inf)
    inside = (freqs_hz >= low * (1 - 1e-9)) & (freqs_hz <= high * (1 + 1e-9))
    if inside.sum() < least:
        message = f"metric.of has {inside.sum()} frequencies in the band, and {least} are needed."
        raise invalid(message, "Give it a spectrum, without freq_hz, that covers band_hz.")
    return np.stack([freqs_hz[inside], np.array(part.values)[inside]])
