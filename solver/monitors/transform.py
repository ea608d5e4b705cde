"""The running Fourier sums of one monitor."""

from collections.abc import Callable

import numpy as np

from yeeflow.schemas.arrays import Complexes, Floats, Ints
from yeeflow.schemas.wire import Apodization
from yeeflow.schemas.workload import buffer_depth
from yeeflow.solver.monitors.sampling import Sampling
from yeeflow.solver.monitors.sharing import BLAS, share

SKETCH_POINTS = 1024
BATCH_POINTS = 2**17
TILE_PHASORS, LEAST_TILE_POINTS = 2**16, 1024  # a product stays in cache until it is added


class Transform:
    """Samples wait in a buffer, and one float32 matrix product adds them to float64 sums.

    `sketch` holds the up-to-date sums of a few points, for the stop rule. For a CW run, `drift`
    is the same with a window that is odd in time, and vanishes in the steady state.
    """

    def __init__(
        self,
        sampling: Sampling,
        freqs_hz: tuple[float, ...],
        channels: list[tuple[int, int]],
        apodization: Apodization | None = None,
    ) -> None:
        """Each channel is a component and its number of points."""
        self._sampling, self._apodization = sampling, apodization
        self.freqs_hz = np.array(freqs_hz)
        self.source_spectrum = sampling.source_spectrum(self.freqs_hz)
        self._lags_s = [sampling.grid.dt_s / 2 * (c >= 3) for c, _ in channels]
        ends = np.cumsum([0] + [points for _, points in channels]).tolist()
        self._places = [slice(*ends[n : n + 2]) for n in range(len(channels))]
        depth = buffer_depth(len(freqs_hz))
        self._buffer = np.zeros((depth, 1 + sampling.complex, ends[-1]), np.float32)
        self._phases = np.zeros((depth, len(freqs_hz)), complex)
        self._waiting = 0
        self._sums = np.zeros((2, len(freqs_hz), 0))  # until the first flush
        count = min(ends[-1], SKETCH_POINTS)
        self._picked = np.sort(np.random.default_rng(0).choice(ends[-1], count, replace=False))
        self._picked_lags_s = np.take(
            self._lags_s, np.searchsorted(ends[1:], self._picked, "right")
        )
        self.sketch, self.drift = np.zeros((2, len(freqs_hz), count), complex)
        self.largest = 0.0

    def add(self, steps: Ints, weights: Floats, channels: list[Floats]) -> None:
        """Each channel holds [step, part, point]."""
        done = 0
        while done < len(steps):
            count = min(len(steps) - done, len(self._buffer) - self._waiting)
            new, slots = slice(done, done + count), slice(self._waiting, self._waiting + count)
            times_s = steps[new] * self._sampling.grid.dt_s
            for values, place, lag_s in zip(channels, self._places, self._lags_s, strict=True):
                window = self._sampling.window(times_s - lag_s, self._apodization)
                scale = window.astype(np.float32)[:, None, None]
                np.multiply(values[new], scale, out=self._buffer[slots, :, place])
            phases = np.exp(2j * np.pi * np.outer(times_s, self.freqs_hz))
            self._phases[slots] = weights[new, None] * phases
            with BLAS.limit(limits=1):
                self._update_sketch(slots, times_s)
            done, self._waiting = done + count, self._waiting + count
            if self._waiting == len(self._buffer):
                self._flush()

    def finish(self, channels: list[int], take: Callable[[slice, list[Complexes]], None]) -> None:
        """Offers the channels' phasors, for stretches of frequencies that stay in cache.

        Each is [freq, point] in stored units, normalised by the first source.
        """
        sums = {channel: self._closed(self._places[channel]) for channel in channels}

        def phasors(channel: int, batch: slice) -> Complexes:
            lag = np.exp(-2j * np.pi * self.freqs_hz[batch] * self._lags_s[channel])
            values = np.empty(sums[channel][0, batch].shape, complex)
            values.real, values.imag = sums[channel][:, batch]
            values *= (lag / self.source_spectrum[batch])[:, None]
            return values

        size = sum(each.size for each in sums.values())
        count = max(1, BATCH_POINTS * 2 * len(self.freqs_hz) // size)
        batches = [slice(start, start + count) for start in range(0, len(self.freqs_hz), count)]
        share(lambda batch: take(batch, [phasors(c, batch) for c in channels]), batches, size)

    def _update_sketch(self, slots: slice, times_s: Floats) -> None:
        picked = self._buffer[slots][:, :, self._picked]
        self.largest = max(self.largest, float(np.abs(picked).max(initial=0)))
        values = picked[:, 0] + 1j * picked[:, 1] if self._sampling.complex else picked[:, 0]
        self.sketch += self._phases[slots].T @ values
        if self._sampling.steady:
            lateness = self._sampling.lateness(times_s[:, None] - self._picked_lags_s)
            self.drift += self._phases[slots].T @ (lateness * values)

    def _closed(self, place: slice) -> Floats:
        if self._sums.size:
            self._flush()
            return self._sums[:, :, place]
        # All samples are still in the buffer, and one product needs no wider sum.
        sums = np.zeros((2, len(self.freqs_hz), place.stop - place.start), np.float32)
        self._add_waiting(sums, place)
        return sums

    def _flush(self) -> None:
        if not self._sums.size:
            self._sums = np.zeros((2, len(self.freqs_hz), self._buffer.shape[2]))
        self._add_waiting(self._sums, slice(None))
        self._waiting = 0

    def _add_waiting(self, to: Floats, place: slice) -> None:
        if not self._waiting:
            return
        phases = self._phases[: self._waiting].T
        turned = np.stack([phases, 1j * phases][: self._buffer.shape[1]], axis=-1)
        matrix = np.stack([turned.real, turned.imag]).astype(np.float32)
        matrix = matrix.reshape(2 * len(phases), -1)
        samples = self._buffer[: self._waiting].reshape(matrix.shape[1], -1)[:, place]
        sums = to.reshape(len(matrix), -1)
        points = max(LEAST_TILE_POINTS, TILE_PHASORS // len(phases))

        def add_tile(start: int) -> None:
            tile = slice(start, start + points)
            sums[:, tile] += matrix @ samples[:, tile]

        share(add_tile, range(0, sums.shape[1], points), sums.size)
