"""Which steps the frequency monitors sample, with what weight, and how spectra are normalised."""

import math

import numpy as np

from yeeflow.schemas.arrays import Complexes, Floats, Ints
from yeeflow.schemas.bandwidth import highest_beat_hz, sampling_stride
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.wire import Apodization, Simulation
from yeeflow.solver.sources.waveforms import RAMP_CYCLES, smooth_step, value


class Sampling:
    """A sum over `steps` with `weights` equals the sum over every step, to about 1e-6.

    Fields are band-limited, so a stride will do. It shrinks smoothly to 1 at the step cap, where
    fields that still ring are cut off.
    """

    def __init__(self, sim: Simulation, grid: Grid) -> None:
        self.grid, self._first = grid, sim.sources[0].source_time
        self.complex = grid.complex
        beat_hz = highest_beat_hz(sim)
        self.stride = sampling_stride(beat_hz, grid)
        self._tail = _tail_weights(self.stride, beat_hz * grid.dt_s, grid.n_steps)
        self._tail_start = grid.n_steps - len(self._tail) + 1

    @property
    def steady(self) -> bool:
        """Whether the first source is CW, so that spectra are its steady state."""
        return self._first.type == "cw"

    def weights(self, steps: Ints) -> Floats:
        """Zero for the step numbers (from 1) that are not sampled."""
        weights = np.where(steps % self.stride == 0, float(self.stride), 0.0)
        late = steps >= self._tail_start
        weights[late] = self._tail[steps[late] - self._tail_start]
        return weights * (self.lateness(steps * self.grid.dt_s) > -0.5) if self.steady else weights

    def lateness(self, times_s: Floats) -> Floats:
        """From -½ to ½ over the part of a CW run that is analysed: its second half."""
        return 2 * times_s / (self.grid.n_steps * self.grid.dt_s) - 1.5

    def window(self, times_s: Floats, apodization: Apodization | None = None) -> Floats:
        window = np.ones(len(times_s))
        if self.steady:
            window = np.cos(np.pi * np.clip(self.lateness(times_s), -0.5, 0.5)) ** 2
        if apodization:
            end_s = math.inf if apodization.end_s is None else apodization.end_s
            outside_s = times_s - np.clip(times_s, apodization.start_s or 0, end_s)
            window *= np.exp(-((outside_s / apodization.width_s) ** 2) / 2)
        return window

    def source_spectrum(self, freqs_hz: Floats) -> Complexes:
        """S(f) of the first source, over dt. Complex fields carry its positive half, doubled."""
        time = self._first
        if time.type == "cw":
            whole = value(time, np.arange(self.grid.n_steps + 1) * self.grid.dt_s)
            return self._sum(whole * np.exp(-1j * time.phase), 0, freqs_hz)
        tau_s, twice_variance = time.width_s, 2 * time.fwidth_hz**2
        own = np.exp(-1j * time.phase - (freqs_hz - time.freq0_hz) ** 2 / twice_variance)
        image = np.exp(1j * time.phase - (freqs_hz + time.freq0_hz) ** 2 / twice_variance)
        delay = np.exp(2j * np.pi * freqs_hz * time.offset * tau_s)
        area = tau_s * math.sqrt(math.pi / 2) / self.grid.dt_s
        return np.asarray(area * delay * (own + (own if self.complex else image)))

    def normalised(self, values: Complexes, offset: float, freqs_hz: Floats) -> Complexes:
        """What a monitor would report of a source's series, which starts at offset·dt."""
        return self._sum(values, offset, freqs_hz) / self.source_spectrum(freqs_hz)

    def _sum(self, values: Complexes, offset: float, freqs_hz: Floats) -> Complexes:
        weights = self.weights(np.arange(min(len(values), self.grid.n_steps + 1)))
        steps = np.flatnonzero(weights)
        times_s = (steps + offset) * self.grid.dt_s
        terms = (values if self.complex else values.real)[steps] * weights[steps]
        terms = terms * self.window(times_s)
        return np.array([terms @ np.exp(2j * np.pi * f * times_s) for f in freqs_hz])


def _tail_weights(stride: int, band: float, last: int) -> Floats:
    """Weights of the final steps: the stride hands over to one half as long, again and again."""
    strides = [stride >> halvings for halvings in range(stride.bit_length())]
    lengths = [math.ceil(RAMP_CYCLES / (1 / s - band)) for s in strides[:-1]]
    steps = np.arange(last - sum(lengths), last + 1)
    weights, start = np.where(steps % stride == 0, float(stride), 0.0), 0
    for finer, length in zip(strides[1:], lengths, strict=True):
        handed = np.concatenate([np.zeros(start), smooth_step(length)])
        handed = np.pad(handed, (0, len(steps) - len(handed)), constant_values=1)
        weights += handed * (finer * (steps % finer == 0) - weights)
        start += length
    return weights
