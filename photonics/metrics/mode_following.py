"""Which mode on one mesh is which on the next."""

import math
from collections.abc import Sequence

from yeeflow.results.harmonic_inversion import Mode
from yeeflow.results.ring_down import preference

MAX_UNLIKENESS = 16  # four standard deviations
LOSSLESS_Q = 1e4  # above this, Q depends on the mesh too much to identify a mode


def most_alike(mode: Mode, others: Sequence[Mode], expected_hz: float, slack: float) -> Mode | None:
    """The one with about this frequency (within the share `slack`), strength and Q, if any."""

    def unlikeness(other: Mode) -> float:
        return (
            ((other.frequency_hz / expected_hz - 1) / slack) ** 2
            + math.log(other.strength / mode.strength) ** 2
            + (math.log(min(other.q, LOSSLESS_Q) / min(mode.q, LOSSLESS_Q)) / 0.7) ** 2
        )

    best = min(others, key=unlikeness)
    return best if unlikeness(best) < MAX_UNLIKENESS else None


def follow_mode(
    cells_um: Sequence[float], rungs: Sequence[Sequence[Mode]], near_hz: float
) -> list[Mode]:
    """The mode that tends to `near_hz`, on as many of the finest rungs as show it."""
    tracks = [_track(mode, cells_um, rungs) for mode in rungs[-1]]
    return max(
        tracks,
        key=lambda track: (
            len(track) ** 2 * preference(track[-1], _frequency_at(0, track, cells_um), near_hz)
        ),
    )


def _track(finest: Mode, cells_um: Sequence[float], rungs: Sequence[Sequence[Mode]]) -> list[Mode]:
    track = [finest]
    for cell_um, modes in zip(cells_um[-2::-1], rungs[-2::-1], strict=True):
        expected_hz = _frequency_at(cell_um, track, cells_um)
        slack = 0.012 if len(track) == 1 else 0.008
        if (match := most_alike(track[0], modes, expected_hz, slack)) is None:
            break
        track.insert(0, match)
    return track


def _frequency_at(cell_um: float, track: Sequence[Mode], cells_um: Sequence[float]) -> float:
    """Along the line in h² through both ends of a track, which lies on the finest rungs."""
    coarse_hz, fine_hz = track[0].frequency_hz, track[-1].frequency_hz
    if len(track) == 1:
        return fine_hz
    coarse_um, fine_um = cells_um[-len(track)], cells_um[-1]
    return fine_hz + (coarse_hz - fine_hz) * (cell_um**2 - fine_um**2) / (coarse_um**2 - fine_um**2)
