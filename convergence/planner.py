"""`plan(history, budget)`: the next runs of a study, or its verdict. It solves nothing."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from yeeflow.convergence.costs import Cost, predicted_cost
from yeeflow.convergence.error_budget import CURVED_METAL_RUNGS, Finding, Tolerance, find
from yeeflow.convergence.probes import finest_pair, knobs_to_probe, probe_error
from yeeflow.convergence.refinement.knobs import FIRST_LEVEL, Knobs
from yeeflow.convergence.refinement.scales import has_curved_metal
from yeeflow.convergence.trials import Trial
from yeeflow.photonics.metrics.base import Metric
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.issues import YeeflowError

StopReason = Literal["tol", "budget", "exhausted", "estimate_unavailable", "diverged"]
OPENING_LEVELS = (4, 5, 6, 8)
MAX_LEVEL = 400
MAX_REPAIRS = {"run_time": 6, "rounding": 0, "layers": 4, "distance": 3}
MAX_BLIND_DOUBLINGS = 3  # of a run in which the metric finds nothing
ALLOWANCE = 0.15  # of the tolerance, for each error that is not the mesh's
REPAIR_RELUCTANCE = 2  # times that, once a repair would mean running a whole ladder again
MIN_STEP, MAX_STEP = 1.15, 1.5  # between rungs: closer ones share their scatter


@dataclass(frozen=True)
class History:
    metric: Metric
    tolerance: Tolerance
    trials: tuple[Trial, ...] = ()


@dataclass(frozen=True)
class Budget:
    """What is left to spend."""

    seconds: float
    memory_bytes: float

    def covers(self, cost: Cost) -> bool:
        return cost.seconds <= self.seconds and cost.memory_bytes <= self.memory_bytes


@dataclass(frozen=True)
class NextRun:
    knobs: Knobs
    purpose: str


@dataclass(frozen=True)
class Verdict:
    """`to_reach` is the rung that would meet the tolerance, where one can be foreseen."""

    settings: Knobs
    finding: Finding
    stop_reason: StopReason
    why: str = ""
    to_reach: Cost | None = None


def plan(history: History, budget: Budget) -> NextRun | Verdict:
    """Repair the run time and the layers on the first rung, then refine until the bar is met.

    Raises the metric's own error if even a much longer first run gives it nothing to measure.
    """
    if not history.trials:
        return NextRun(Knobs(), "first rung")
    if len({len(t.measurement.values) for t in history.trials if t.measurement}) > 1:
        message = f"{history.metric.label} gives a different number of values on each mesh."
        fix = "Reduce the field to numbers that mean the same on any mesh."
        raise YeeflowError("metric-invalid", message, fix, path="metric")
    settings, probe = _settle(history, budget)
    finding = find(history.trials, history.metric, settings)
    if probe is None and finding.unconfirmed and finding.meets(history.tolerance):
        probe = NextRun(finding.unconfirmed, "probing the run time on a finer rung")
    if probe is None:
        return _refine(history, budget, settings, finding)
    if budget.covers(_cost(history, probe.knobs)):
        return probe
    return stop(history, budget, "budget", f"The budget does not cover {probe.purpose}.")


def stop(history: History, budget: Budget, reason: StopReason, why: str) -> Verdict:
    """The verdict on what has been run, when a study can go no further."""
    settings = _settle(history, budget)[0] if history.trials else Knobs()
    finding = find(history.trials, history.metric, settings)
    if not finding.rungs:  # a repair has not been run yet: fall back on the last that was
        measured = [t.knobs for t in history.trials if t.measurement and not t.knobs.rounding]
        settings = measured[-1].at(FIRST_LEVEL) if measured else settings
        finding = find(history.trials, history.metric, settings)
    if finding.verdict(history.tolerance) == "converged":
        return Verdict(settings, finding, "tol")
    level = _level_needed(finding, history.tolerance) if finding.rungs else None
    to_reach = _cost(history, settings.at(level)) if level else None
    return Verdict(settings, finding, reason, why, to_reach)


def _settle(history: History, budget: Budget) -> tuple[Knobs, NextRun | None]:
    """The least settings whose errors are small, as far as the probes so far can tell."""
    trials, settings = history.trials, Knobs()
    by_knobs = {trial.knobs: trial for trial in trials}
    while (first := by_knobs.get(settings)) and first.failure:
        if first.failure.issue.id != "no-resonance" or settings.run_time == MAX_BLIND_DOUBLINGS:
            raise first.failure
        settings = settings.raised("run_time")
    if first is None:
        return settings, NextRun(settings, "a longer first rung")

    best = max((t for t in trials if t.measurement), key=lambda t: t.knobs.name).measurement
    assert best is not None
    allowed: Floats = ALLOWANCE * history.tolerance.of(best.values)
    for knob in knobs_to_probe(first.sim):
        while True:
            error = probe_error(trials, history.metric, knob, settings)
            if isinstance(error, Knobs):
                return settings, NextRun(error, f"probing the {knob.replace('_', ' ')}")
            if knob == "rounding":  # no repair can get below it
                allowed = np.maximum(allowed, 2 * error)
            begun = settings.at(OPENING_LEVELS[-1]) in by_knobs
            excess = float((error / allowed).max()) / (REPAIR_RELUCTANCE if begun else 1)
            if 1 < excess < 10 and (closer := _closer_look(history, budget, knob, settings)):
                return settings, NextRun(closer, "probing the layers on a finer rung")
            wanted = excess > 1 or (not begun and _decays_if_longer(history, knob, settings))
            worthwhile = wanted and _may_raise(history, budget, knob, settings)
            if not (worthwhile or _was_raised(history, knob, settings)):
                break
            settings = settings.raised(knob)
    return settings, None


def _closer_look(history: History, budget: Budget, knob: str, settings: Knobs) -> Knobs | None:
    """Much of a PML's echo on the first rung comes from its few cells, and fades by itself."""
    if knob != "layers" or _was_raised(history, knob, settings):
        return None
    base, done = settings.at(OPENING_LEVELS[2]), {trial.knobs for trial in history.trials}
    pair = finest_pair(history.trials, knob, settings.layers)
    if (pair and pair[0].knobs.level >= base.level) or 10 * _cost(
        history, base
    ).seconds > budget.seconds:
        return None
    return base.raised(knob) if base in done else base


def _decays_if_longer(history: History, knob: str, settings: Knobs) -> bool:
    """Runs that end by their stop rule look after their own length on every rung."""
    pair = finest_pair(history.trials, knob, settings.run_time) if knob == "run_time" else None
    return bool(pair and history.metric.spectral and pair[1].decayed and not pair[0].decayed)


def _was_raised(history: History, knob: str, settings: Knobs) -> bool:
    """Once a ladder has been begun after a repair, the repair stays."""
    second_rungs = (t.knobs for t in history.trials if t.knobs.level == OPENING_LEVELS[1])
    return any(getattr(knobs, knob) > getattr(settings, knob) for knobs in second_rungs)


def _may_raise(history: History, budget: Budget, knob: str, settings: Knobs) -> bool:
    """A repair is worth nothing if no ladder can be run after it."""
    if getattr(settings, knob) >= MAX_REPAIRS[knob]:
        return False
    ladder = (settings.raised(knob).at(level) for level in OPENING_LEVELS)
    return 1.3 * sum(_cost(history, knobs).seconds for knobs in ladder) <= budget.seconds


def _refine(
    history: History, budget: Budget, settings: Knobs, finding: Finding
) -> NextRun | Verdict:
    if finding.verdict(history.tolerance) == "converged":
        return Verdict(settings, finding, "tol")
    tried = {t.knobs.level: t for t in history.trials if t.knobs.at(FIRST_LEVEL) == settings}
    first = history.trials[0].sim
    for level in (*OPENING_LEVELS[:-1], *[7] * has_curved_metal(first)):  # scatter wants more rungs
        if level not in tried and budget.covers(_cost(history, settings.at(level))):
            return NextRun(settings.at(level), f"rung {len(tried) + 1}")
    if not tried:
        return stop(history, budget, "budget", "There is not enough time for the repaired rungs.")
    last = tried[max(tried)]
    if last.failure:
        return stop(history, budget, "estimate_unavailable", last.failure.issue.message)
    if len(finding.parts) < len(knobs_to_probe(first)):
        return stop(history, budget, "estimate_unavailable", "A probe lost what the metric reads.")
    level = last.knobs.level
    mesh, others = finding.parts.get("mesh"), _other_errors(finding)
    spoilt = others >= history.tolerance.of(finding.value)
    if (
        mesh is not None
        and spoilt.any()
        and (mesh <= np.maximum(others, others[spoilt].max())).all()
    ):
        return stop(history, budget, "exhausted", "No finer mesh can remove the largest error.")
    if level >= MAX_LEVEL / MIN_STEP:
        return stop(history, budget, "exhausted", "The mesh is as fine as a study makes it.")

    if level < OPENING_LEVELS[-1]:
        least, aim = level + 1, next(opening for opening in OPENING_LEVELS if opening > level)
    else:
        least = math.ceil(level * MIN_STEP)
        blind = level * (1.2 if len(tried) < CURVED_METAL_RUNGS else MAX_STEP)
        needed = _level_needed(finding, history.tolerance) if mesh is not None else blind
        aim = max(least, math.ceil(min(needed or MAX_LEVEL, level * MAX_STEP, MAX_LEVEL)))
    for candidate in range(aim, least - 1, -1):
        if budget.covers(cost := _cost(history, settings.at(candidate))):
            return NextRun(settings.at(candidate), f"rung {len(tried) + 1}")
    if finding.unconfirmed and budget.covers(_cost(history, finding.unconfirmed)):
        return NextRun(finding.unconfirmed, "probing the run time on a finer rung")
    lacking = "time" if cost.seconds > budget.seconds else "memory"
    return stop(history, budget, "budget", f"There is not enough {lacking} for another rung.")


def _other_errors(finding: Finding) -> Floats:
    others = (part for name, part in finding.parts.items() if name != "mesh")
    return np.asarray(sum(others, np.zeros_like(finding.value)))


def _level_needed(finding: Finding, tolerance: Tolerance) -> int | None:
    """Where the mesh error would fit into what the other errors leave of the tolerance."""
    room = tolerance.of(finding.value) - _other_errors(finding)
    if (room <= 0).any():
        return None
    level = finding.rungs[-1].knobs.level
    if "mesh" not in finding.parts:
        return max(OPENING_LEVELS[-1], math.ceil(level * MAX_STEP))  # the least for any claim
    order = min(max(finding.order or 1.0, 1.0), 2.0) + 0.5  # each rung also sharpens the fit
    excess = min(max(float((finding.parts["mesh"] / room).max()), 1.0), 1e12)
    return math.ceil(level * math.pow(excess, 1 / order))


def _cost(history: History, knobs: Knobs) -> Cost:
    def distance(trial: Trial) -> tuple[int, int]:
        repairs = sum(abs(getattr(knobs, k) - getattr(trial.knobs, k)) for k in MAX_REPAIRS)
        return repairs, abs(knobs.level - trial.knobs.level)

    return predicted_cost(history.trials, min(history.trials, key=distance), knobs)
