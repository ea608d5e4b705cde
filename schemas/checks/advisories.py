"""The `advisories` stage: set-ups that will run, but may not give what the user wants."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from yeeflow.schemas.constants import C0
from yeeflow.schemas.grid import AXES, Grid
from yeeflow.schemas.issues import Issue, abridged, issue
from yeeflow.schemas.output_size import output_bytes
from yeeflow.schemas.wire import Monitor, PowerMonitor, ProfileMonitor, Simulation, TimeMonitor

INTERIOR_MARGIN_UM = 1e-12
WEAKEST_ENVELOPE = 0.01
MIN_CLEAN_OFFSET = 4


def advisory_issues(sim: Simulation) -> list[Issue]:
    """Nothing without a source, and `advisory-skipped` alone if numbers overflow."""
    try:
        return abridged(_Advisor(sim, Grid.of(sim)).issues()) if sim.sources else []
    except ArithmeticError as error:
        return [issue("advisory-skipped", f"The setup advisories could not be computed: {error}.")]


def truncation_issues(sim: Simulation) -> list[Issue]:
    """Spectra are divided by that of the whole pulse, which a pulse cut off at t = 0 lacks."""
    for i, source in enumerate(sim.sources if sim.frequency_monitors else ()):
        pulse = source.source_time
        if pulse.type == "gaussian_pulse" and pulse.offset < MIN_CLEAN_OFFSET:
            message = (
                f"With offset {pulse.offset}, the pulse of sources[{i}] jumps on at "
                f"{math.exp(-(pulse.offset**2) / 2):.2g} of its peak, which distorts spectra."
            )
            return [issue("pulse-truncated", message, path=f"sources[{i}].source_time.offset")]
    return []


@dataclass(frozen=True)
class _Advisor:
    sim: Simulation
    grid: Grid

    @property
    def duration_s(self) -> float:
        return self.grid.n_steps * self.grid.dt_s

    @cached_property
    def highest_source_hz(self) -> float:
        waves = (source.source_time for source in self.sim.sources)
        return max(w.freq0_hz + (0 if w.type == "cw" else 3 * w.fwidth_hz) for w in waves)

    def issues(self) -> Iterator[Issue]:
        if not self.sim.monitors:
            yield issue("no-monitors", "There are no monitors, so the run records nothing.")
        for i, monitor in enumerate(self.sim.monitors):
            for found in self._of_monitor(monitor):
                yield found.model_copy(update={"path": f"monitors[{i}]", "monitor": monitor.name})
        total = sum(output_bytes(monitor, self.grid) for monitor in self.sim.monitors)
        if total > 2**31:
            message = f"The monitors record {total / 2**30:.3g} GiB in all."
            yield issue("output-size", message, detail={"output_bytes": total}, severity="info")

    def _of_monitor(self, monitor: Monitor) -> Iterator[Issue]:
        yield from self._absorbing_band(monitor)
        if isinstance(monitor, ProfileMonitor | PowerMonitor):
            yield from self._out_of_band(monitor.freqs_hz)
            yield from self._redundant_frequencies(monitor.freqs_hz)
        if isinstance(monitor, TimeMonitor):
            yield from self._aliasing(monitor.interval_steps)
        if (size := output_bytes(monitor, self.grid)) > 2**30:
            message = f"{monitor.name} records {size / 2**30:.3g} GiB."
            yield issue("output-size", message, detail={"output_bytes": size})
        if isinstance(monitor, ProfileMonitor):
            yield from self._apodization(monitor)

    def _absorbing_band(self, monitor: Monitor) -> Iterator[Issue]:
        for a, position_um in _planes(monitor):
            axis = self.grid.axes[a]
            low, high = (axis.node_um(node) for node in axis.interior)
            inside = low + INTERIOR_MARGIN_UM < position_um < high - INTERIOR_MARGIN_UM
            if axis.layers and low < high and not inside:
                yield issue(
                    "absorbing-band",
                    f"{monitor.name} lies at {axis.name} = {position_um} µm, not strictly inside "
                    f"the interior ({low:.9g}, {high:.9g}) that the {axis.boundary} layers leave.",
                    detail={
                        "axis": axis.name,
                        "position_um": position_um,
                        "interior_um": [low, high],
                        "boundary": axis.boundary,
                    },
                )
                return

    def _out_of_band(self, freqs_hz: tuple[float, ...]) -> Iterator[Issue]:
        pulse = self.sim.sources[0].source_time
        if pulse.type == "cw":  # the engine stage holds its monitors to the carrier
            return
        envelopes = {
            f: math.exp(-(((f - pulse.freq0_hz) / pulse.fwidth_hz) ** 2) / 2) for f in freqs_hz
        }
        if offending := sum(envelope < WEAKEST_ENVELOPE for envelope in envelopes.values()):
            worst_hz = min(envelopes, key=envelopes.__getitem__)
            yield issue(
                "out-of-band",
                f"At {offending} of {len(freqs_hz)} frequencies the first source is below 1% of "
                f"its peak ({envelopes[worst_hz]:.2g} at {worst_hz:.6g} Hz), so noise grows.",
                detail={
                    "offending": offending,
                    "total": len(freqs_hz),
                    "worst_wavelength_nm": min(C0 / worst_hz * 1e9, 1e300),
                    "worst_envelope": envelopes[worst_hz],
                },
            )

    def _redundant_frequencies(self, freqs_hz: tuple[float, ...]) -> Iterator[Issue]:
        span_hz = max(freqs_hz) - min(freqs_hz)
        independent = span_hz * self.duration_s + 1
        if len(freqs_hz) >= 8 and len(freqs_hz) > 1.5 * independent:
            yield issue(
                "redundant-frequencies",
                f"A run of {self.duration_s:.3g} s resolves about {independent:.0f} of these "
                f"{len(freqs_hz)} frequencies; the others interpolate between them.",
                detail={
                    "requested": len(freqs_hz),
                    "independent": independent,
                    "span_hz": span_hz,
                    "duration_s": self.duration_s,
                },
                severity="info",
            )

    def _aliasing(self, interval: int) -> Iterator[Issue]:
        sample_hz, required_hz = 1 / (interval * self.grid.dt_s), 2 * self.highest_source_hz
        if interval > 1 and sample_hz < required_hz:
            largest = max(1, int(1 / (required_hz * self.grid.dt_s)))
            yield issue(
                "aliasing",
                f"Every {interval} steps is {sample_hz:.4g} Hz; sources need {required_hz:.4g}.",
                f"Set interval_steps to {largest} or less.",
                detail={
                    "interval_steps": interval,
                    "sample_hz": sample_hz,
                    "required_hz": required_hz,
                    "max_alias_free_interval": largest,
                },
            )

    def _apodization(self, monitor: ProfileMonitor) -> Iterator[Issue]:
        window, run_s = monitor.apodization, self.duration_s
        if window and window.start_s is not None and window.start_s >= run_s:
            message = f"The window opens at {window.start_s} s, after the run's {run_s:.4g} s."
            detail = {"start_s": window.start_s, "run_duration_s": run_s}
            yield issue("apodization-window", message, detail=detail)
        elif window and window.end_s is not None and window.end_s > run_s:
            message = f"The window closes at {window.end_s} s, after the run's {run_s:.4g} s."
            detail = {"end_s": window.end_s, "run_duration_s": run_s}
            yield issue("apodization-window", message, detail=detail, severity="info")


def _planes(monitor: Monitor) -> list[tuple[int, float]]:
    """The axes along which a monitor has no extent, with its position there."""
    if monitor.type == "flux":
        return [(AXES.index(monitor.axis), monitor.position_um)]
    if monitor.type == "field_time":
        return list(enumerate(monitor.center_um))
    if monitor.type == "field_dft" and not monitor.mode_port:
        return [(a, monitor.center_um[a]) for a in range(3) if not monitor.size_um[a]]
    return []
