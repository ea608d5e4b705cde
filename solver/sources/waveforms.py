"""Source waveforms, as complex series whose real part is the wire format's g(t)."""

import math
from collections.abc import Callable

import numpy as np

from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.wire import SourceTime

PULSE_TAIL = 8.0  # a pulse ends this many widths after its peak
RAMP_CYCLES = 3.5  # `smooth_step` over n samples holds no frequency above this over n
RUN_OUT = 256  # steps past the run's end in which a waveform fades, so that filters do not ring


def end_s(time: SourceTime, widths: float = PULSE_TAIL) -> float:
    return math.inf if time.type == "cw" else (time.offset + widths) * time.width_s


def smooth_step(length: int) -> Floats:
    """Rises from 0 to 1, with side lobes below 1e-5."""
    rising = np.kaiser(length + 1, math.pi * RAMP_CYCLES).cumsum()
    return np.asarray(rising[:-1] / rising[-1])


def value(time: SourceTime, times_s: Floats) -> Complexes:
    """The whole waveform at phase 0: a band carrier's tent is left out."""
    if time.type == "cw":
        ramp = np.sin(np.pi / 2 * np.minimum(times_s * time.freq0_hz / time.ramp_cycles, 1)) ** 2
        return np.asarray(ramp * np.exp(-2j * np.pi * time.freq0_hz * times_s))
    late_s = times_s - time.offset * time.width_s
    return np.asarray(
        np.exp(-((late_s / time.width_s) ** 2) / 2 - 2j * np.pi * time.freq0_hz * late_s)
    )


def series(time: SourceTime, grid: Grid, offset: float) -> Complexes:
    """`value` at (step + offset)·dt, until the source or the run has ended."""
    longest = grid.n_steps + 2 * RUN_OUT
    steps = math.ceil(min(end_s(time) / grid.dt_s, longest))
    values = value(time, (np.arange(steps) + offset) * grid.dt_s)
    if steps == longest:
        values[-RUN_OUT:] *= smooth_step(RUN_OUT)[::-1]
    return values


def carrier(
    time: SourceTime, grid: Grid, offset: float, band_hz: tuple[float, ...], index: int
) -> Complexes:
    """The part of a `series` under one tent of a band. The parts sum to the whole.

    A tent's corners make tails that outlast the pulse, and these are faded out smoothly.
    """
    whole, tent = series(time, grid, offset), np.arange(len(band_hz)) == index
    at_centre = float(np.interp(time.freq0_hz, band_hz, tent))
    if time.type == "cw":
        return at_centre * whole
    size = 1 << (8 * len(whole)).bit_length()
    shares = np.interp(np.abs(np.fft.fftfreq(size, grid.dt_s)), band_hz, tent)
    rest = np.fft.ifft(np.fft.fft(whole, size) * (shares - at_centre))[: len(whole)]
    fade = smooth_step(min(math.ceil(2 * time.width_s / grid.dt_s), len(whole)))
    rest[: len(fade)] *= fade
    rest[-len(fade) :] *= fade[::-1]
    return at_centre * whole + rest


def filtered(
    values: Complexes, steps: int, dt_s: float, responses: Callable[[Complexes], list[Complexes]]
) -> list[Complexes]:
    """The first steps of what causal filters make of a series; `responses` takes ω.

    Taking ω a little above the real axis keeps slow tails from wrapping round.
    """
    size = 1 << (2 * max(steps, len(values))).bit_length()
    damping = 14.0 / size
    spectrum = np.fft.fft(values * np.exp(-damping * np.arange(len(values))), size)
    omega = (-2 * np.pi * np.fft.fftfreq(size) + 1j * damping) / dt_s
    undamp = np.exp(damping * np.arange(steps))
    return [np.fft.ifft(spectrum * response)[:steps] * undamp for response in responses(omega)]


class Waves:
    """The real waveforms of a run, one column each."""

    def __init__(self) -> None:
        self.count = 0
        self._columns: list[int] = []
        self._series: list[Floats] = []
        self._table = np.zeros((0, 0), np.float32)
        self._feeds: list[tuple[slice, Callable[[int], Floats]]] = []

    def add(self, values: Complexes) -> int:
        """The column of the real part. The imaginary part has the next one."""
        self._columns += [self.count, self.count + 1]
        self._series += [values.real.astype(np.float32), values.imag.astype(np.float32)]
        self.count += 2
        return self.count - 2

    def add_feed(self, columns: int, next_lines: Callable[[int], Floats]) -> int:
        """Columns that are computed as the run goes."""
        self._feeds.append((slice(self.count, self.count + columns), next_lines))
        self.count += columns
        return self.count - columns

    def skip(self, steps: int) -> None:
        """Bring the feeds to where a checkpoint left them."""
        for first in range(0, steps if self._feeds else 0, 1024):
            self.lines(first, min(1024, steps - first))

    def lines(self, first_step: int, steps: int) -> Floats:
        """Call this once for each stretch of steps, in order."""
        if self._table.shape[1] != len(self._series):
            self._table = np.zeros((max(map(len, self._series)), len(self._series)), np.float32)
            for column, values in zip(self._table.T, self._series, strict=True):
                column[: len(values)] = values
        lines = np.zeros((steps, self.count), np.float32)
        stored = self._table[first_step : first_step + steps]
        lines[: len(stored), self._columns] = stored
        for columns, next_lines in self._feeds:
            lines[:, columns] = next_lines(steps)
        return lines
