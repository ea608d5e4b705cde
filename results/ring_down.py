"""The modes of a probe's ring-down that can be trusted, and which of them is meant."""

import math
from dataclasses import replace

from yeeflow.results.harmonic_inversion import Mode, find_modes
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.wire import Simulation

SEARCH_SPAN = 0.15  # of near_hz: a coarse mesh moves a mode by several percent
MIN_STRENGTH = 1e-3
MIN_PERIODS = 8
MIN_DECAY = 1e-4  # nepers over the trace: float32 rounding alone gives up to 1e-5
QUIET_AFTER_WIDTHS = 6  # a pulse is then below float32 rounding


def quiet_from_s(sim: Simulation) -> float:
    """When the sources have ended; never, if one is continuous."""
    ends = (
        math.inf if time.type == "cw" else (time.offset + QUIET_AFTER_WIDTHS) * time.width_s
        for time in (source.source_time for source in sim.sources)
    )
    return max(ends, default=0.0)


def ringing_modes(times_s: Floats, values: Floats, near_hz: float, span_hz: float) -> list[Mode]:
    """A true mode stays put when the trace starts later; a pole that fits noise does not."""
    later = times_s > times_s[0] + min(3 / near_hz, (times_s[-1] - times_s[0]) / 6)
    again = find_modes(times_s[later], values[later], near_hz, 1.1 * span_hz)
    modes = (with_error(mode, again) for mode in find_modes(times_s, values, near_hz, span_hz))
    return [
        mode
        for mode in modes
        if mode.strength > MIN_STRENGTH
        and mode.error_hz < 0.1 * abs(mode.decay_per_s) / math.pi + 5e-4 * mode.frequency_hz
    ]


def with_error(mode: Mode, again: list[Mode]) -> Mode:
    """Its error is at least the way to the nearest pole of another part of the trace."""
    moved_hz = min((distance_hz(mode, other) for other in again), default=math.inf)
    return replace(mode, error_hz=max(mode.error_hz, moved_hz))


def distance_hz(mode: Mode, other: Mode) -> float:
    return math.hypot(
        mode.frequency_hz - other.frequency_hz, (mode.decay_per_s - other.decay_per_s) / math.tau
    )


def preference(mode: Mode, frequency_hz: float, near_hz: float) -> float:
    """Strength decides among modes within about 1% of `near_hz`, and nearness beyond that."""
    return mode.strength / (1 + ((frequency_hz / near_hz - 1) / 0.01) ** 2) ** 2
