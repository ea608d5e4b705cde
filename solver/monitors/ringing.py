"""Whether the frequency and Q of a resonance have stopped changing as its trace grows."""

from dataclasses import astuple

from yeeflow.results.harmonic_inversion import Mode
from yeeflow.results.ring_down import (
    MIN_DECAY,
    SEARCH_SPAN,
    distance_hz,
    preference,
    quiet_from_s,
    ringing_modes,
)
from yeeflow.schemas.wire import Simulation
from yeeflow.solver.monitors.traces import Probe

FIRST_PERIODS = 30
GROWTH = 1.3  # of the trace between two looks
RIVAL = 0.1  # a mode that is preferred this much as the best might be the one that is meant


class Ringing:
    """`settled` once two looks in a row have each found what the one before did."""

    def __init__(self, sim: Simulation, probes: list[Probe], dt_s: float) -> None:
        assert sim.run.settle is not None
        self._rule, self._dt_s, self._quiet_s = sim.run.settle, dt_s, quiet_from_s(sim)
        self._probe = next(probe for probe in probes if probe.monitor.name == self._rule.monitor)
        self._due_s = FIRST_PERIODS / self._rule.near_hz
        self._found: list[list[float]] = []  # the last look's modes, as plain data for checkpoints
        self._agreements = 0

    def settled(self, step: int) -> bool:
        rung_s, near_hz = step * self._dt_s - self._quiet_s, self._rule.near_hz
        if rung_s >= self._due_s:
            steps, values = self._probe.trace(self._rule.field)
            quiet = steps * self._dt_s > self._quiet_s
            times_s, before = steps[quiet] * self._dt_s, [Mode(*mode) for mode in self._found]
            modes = ringing_modes(times_s, values[quiet], near_hz, SEARCH_SPAN * near_hz)
            self._found = [list(astuple(mode)) for mode in modes]
            liked = {mode: preference(mode, mode.frequency_hz, near_hz) for mode in modes}
            meant = [mode for mode in liked if liked[mode] >= RIVAL * max(liked.values())]
            agree = meant and before and all(self._holds(m, before, rung_s) for m in meant)
            self._agreements = self._agreements + 1 if agree else 0
            self._due_s = GROWTH * rung_s
        return self._agreements >= 2

    def _holds(self, mode: Mode, before: list[Mode], rung_s: float) -> bool:
        was, rule = min(before, key=lambda other: distance_hz(mode, other)), self._rule
        if abs(mode.frequency_hz / was.frequency_hz - 1) > rule.frequency_rtol:
            return False
        return rule.q_rtol is None or (
            mode.decay_per_s * rung_s > MIN_DECAY
            and abs(was.decay_per_s / mode.decay_per_s - 1) <= rule.q_rtol
        )
