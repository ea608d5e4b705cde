"""The part of a probe's trace in which no source drives it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from yeeflow.photonics.metrics.base import find_monitor, unsupported
from yeeflow.results.ring_down import MIN_PERIODS, quiet_from_s
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation, TimeMonitor

if TYPE_CHECKING:
    from yeeflow.results.result import Result


def check_probe(sim: Simulation, monitor: str, field: str, highest_hz: float) -> None:
    probe = find_monitor(sim, monitor, TimeMonitor, "metric.monitor")
    if field not in probe.fields:
        message = f"The probe {probe.name!r} records {list(probe.fields)}, not {field}."
        raise unsupported(message, f"Add {field} to its fields.", "metric.field")
    for index, source in enumerate(sim.sources):
        if source.source_time.type == "cw":
            path = f"sources[{index}].source_time"
            message = f"{path} is continuous, so nothing rings down."
            raise unsupported(message, "Use a gaussian_pulse.", path)
    longest = 1 / (2 * highest_hz * Grid.of(sim).dt_s)
    if probe.interval_steps > longest:
        message = f"The probe {probe.name!r} is sampled too slowly for {highest_hz:.6g} Hz."
        fix = f"Lower its interval_steps to {max(1, int(longest))}, or correct the frequency."
        raise unsupported(message, fix, "metric.monitor")


def even_trace(result: Result, monitor: str, field: str) -> tuple[Floats, Floats]:
    """Times and values. The last step is always recorded, so it may break the even spacing."""
    times_s = np.asarray(result.labels(monitor).values(field, "t"))
    return times_s[:-1], result.read(monitor, field).ravel()[:-1]


def ring_down(result: Result, monitor: str, field: str, freq_hz: float) -> tuple[Floats, Floats]:
    times_s, values = even_trace(result, monitor, field)
    quiet_s = quiet_from_s(result.simulation)
    times_s, values = times_s[times_s > quiet_s], values[times_s > quiet_s]
    if not len(times_s) or (times_s[-1] - times_s[0]) * freq_hz < MIN_PERIODS:
        message = f"The run ends under {MIN_PERIODS} periods after its sources do."
        needed_s = quiet_s + 5 * MIN_PERIODS / freq_hz
        fix = f"Set run_time_s to {needed_s:.3g} or more, and shutoff to 0."
        raise YeeflowError("no-resonance", message, fix, path="run")
    return times_s, values
