"""Harmonic inversion: the decaying sinusoids that make up a ring-down, by the matrix pencil."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from yeeflow.schemas.arrays import Complexes, Floats

MIN_SAMPLES = 24
TAPS_PER_STRIDE = 16  # with the Kaiser window below: flat to 1/4 of the new rate, -120 dB from 3/4
KAISER_BETA = 12.0
MAX_PENCIL_ROWS = 160
MAX_THINNED_SAMPLES = 10_000  # a longer trace costs more, and shows no more in float32
NOISE = 3e-7  # of the trace's peak: a few float32 roundings


@dataclass(frozen=True)
class Mode:
    """The term amplitude·exp(-decay·t)·cos(2πf·t + phase), with t from the start of the trace."""

    frequency_hz: float
    decay_per_s: float
    amplitude: float
    strength: float  # root mean square over the trace, as a share of the trace's own
    error_hz: float = 0.0  # how far its pole moves when another part of the trace is inverted

    @property
    def q(self) -> float:
        """Infinite if the mode does not decay."""
        return math.pi * self.frequency_hz / self.decay_per_s if self.decay_per_s > 0 else math.inf


def find_modes(times_s: Floats, values: Floats, near_hz: float, span_hz: float) -> list[Mode]:
    """The modes within `span_hz` of `near_hz`, strongest first.

    The trace is real, evenly sampled and free of sources. A short or empty one has no modes.
    """
    trace = np.asarray(values, dtype=float)
    if len(trace) < MIN_SAMPLES or not np.isfinite(trace).all() or not trace.any():
        return []
    peak = np.abs(trace).max()
    trace = trace / peak
    dt_s = (times_s[-1] - times_s[0]) / (len(trace) - 1)
    stride = max(1, min(int(1 / (4 * span_hz * dt_s)), len(trace) // (3 * TAPS_PER_STRIDE)))
    taps, trace = _low_pass(stride), trace[: stride * MAX_THINNED_SAMPLES]
    shifted = trace * np.exp(2j * np.pi * near_hz * dt_s * np.arange(len(trace)))
    thinned = np.einsum("ij,j->i", sliding_window_view(shifted, len(taps))[::stride], taps)

    poles = _poles(thinned)
    if not len(poles):
        return []
    rates = np.log(poles) / stride  # per sample of the trace
    powers = np.vander(poles, len(thinned), increasing=True).T
    norms = np.linalg.norm(powers, axis=0)
    weights = np.abs(np.linalg.lstsq(powers / norms, thinned)[0])
    gains = np.abs(np.exp(np.outer(rates, np.arange(len(taps)))) @ taps)
    modes = [
        Mode(
            frequency_hz=float(near_hz - rate.imag / (2 * np.pi * dt_s)),
            decay_per_s=float(-rate.real / dt_s),
            amplitude=float(2 * peak * weight / (norm * gain)),
            strength=float(weight * math.sqrt(2 / len(thinned) / np.mean(trace**2))),
        )
        for rate, weight, norm, gain in zip(rates, weights, norms, gains, strict=True)
    ]
    in_band = [mode for mode in modes if abs(mode.frequency_hz - near_hz) <= span_hz]
    return sorted(in_band, key=lambda mode: -mode.strength)


def _low_pass(stride: int) -> Floats:
    """A finite filter rescales each mode but leaves its pole where it is."""
    if stride == 1:
        return np.ones(1)
    half = TAPS_PER_STRIDE * stride // 2
    taps = np.sinc(np.arange(-half, half + 1) / stride) * np.kaiser(2 * half + 1, KAISER_BETA)
    return np.asarray(taps / taps.sum())


def _poles(signal: Complexes) -> Complexes:
    """The factors per sample: they shift the Hankel matrix's column space by one row."""
    rows = min(len(signal) // 2, MAX_PENCIL_ROWS)
    hankel = sliding_window_view(signal, rows).T
    basis, singular, _ = np.linalg.svd(hankel, full_matrices=False)
    floor = NOISE * max(singular[0], math.sqrt(hankel.shape[1]))
    basis = basis[:, : min(int(np.sum(singular > floor)), 2 * rows // 3)]
    poles = np.linalg.eigvals(np.linalg.lstsq(basis[:-1], basis[1:])[0]).astype(complex)
    # A pole that grows e^20-fold over the trace fits noise, and its powers would overflow.
    return np.asarray(poles[(abs(poles) > 1e-6) & (abs(poles) < math.exp(20 / len(signal)))])
