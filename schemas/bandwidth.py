"""How seldom the frequency monitors may sample a run."""

import math

from yeeflow.schemas.grid import Grid
from yeeflow.schemas.wire import Simulation, Source

PULSE_WIDTHS = 5.5  # a pulse holds nothing that matters this many fwidth above its centre
CARRIER_WIDTHS = 16.0  # the same for band carriers, whose tails are faded
CLEAN_OFFSET = 4.5  # a pulse that starts closer to its peak starts with a click
MARGIN = 0.12  # of the sampling rate, kept free for the blend at the end of a run


def sampling_stride(beat_hz: float, grid: Grid) -> int:
    return max(1, math.floor(min((1 - MARGIN) / (beat_hz * grid.dt_s), grid.n_steps)))


def highest_beat_hz(sim: Simulation) -> float:
    """The highest frequency in any monitor's summand."""
    highest_hz = 0.0
    for monitor in sim.monitors:
        if monitor.type == "flux" or monitor.type == "field_dft":
            spread_hz = 0.0
            if monitor.type == "field_dft" and monitor.apodization:
                # The window's curvature jumps, so its spectrum falls only as the cube.
                width = monitor.apodization.width_s
                time = sim.sources[0].source_time
                signal_s = min(width, time.width_s) if time.type == "gaussian_pulse" else width
                spread_hz = (1e6 / (width**2 * signal_s)) ** (1 / 3) / (2 * math.pi)
            highest_hz = max(highest_hz, max(monitor.freqs_hz) + spread_hz)
    return highest_hz + max(map(_bandwidth_hz, sim.sources))


def _bandwidth_hz(source: Source) -> float:
    time = source.source_time
    if time.type == "cw":  # as for apodization, at the ends of the ramp
        return time.freq0_hz * (1 + 40 / math.cbrt(time.ramp_cycles**2))
    if time.offset < CLEAN_OFFSET:
        return math.inf
    banded = time.band_freqs_hz or (source.type == "mode_source" and source.freqs_hz)
    return time.freq0_hz + (CARRIER_WIDTHS if banded else PULSE_WIDTHS) * time.fwidth_hz
