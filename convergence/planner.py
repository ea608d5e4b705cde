"""`plan(history, budget)`: the next runs of a study, or its verdict. It solves nothing."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from yeeflow.convergence.costs import Cost
from yeeflow.convergence.error_budget import (
    CURVED_METAL_RUNGS,
    RESOLVED_LEVEL,
    Finding,
    Tolerance,
    find,
)
from yeeflow.convergence.history import Budget, History, NextRun
from yeeflow.convergence.probes import knobs_to_probe
from yeeflow.convergence.refinement.knobs import OPENING_LEVELS, Knobs
from yeeflow.convergence.repairs import settle
from yeeflow.convergence.surfaces import has_curved_metal
from yeeflow.photonics.refinement import FIRST_LEVEL
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.issues import YeeflowError

StopReason = Literal["tol", "budget", "exhausted", "estimate_unavailable", "diverged"]
MAX_LEVEL = 400
CURVED_METAL_OPENING = (*OPENING_LEVELS[:-1], 7)  # one more cheap rung, for its scatter
MIN_STEP, MAX_STEP = 1.15, 1.5  # between rungs: closer ones share their scatter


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
    settings, probe = settle(history, budget)
    finding = find(history.trials, history.metric, settings)
    longer = None if probe else finding.unconfirmed
    if longer and (longer.level >= RESOLVED_LEVEL or finding.meets(history.tolerance)):
        probe = NextRun(longer, "probing the run time on a finer rung")
    if probe is None:
        return _refine(history, budget, settings, finding)
    if budget.covers(history.cost(probe.knobs)):
        return probe
    return stop(history, "budget", f"The budget does not cover {probe.purpose}.")


def stop(history: History, reason: StopReason, why: str) -> Verdict:
    """The verdict on what has been run, when a study can go no further."""
    # A late repair may have left its own ladder too short: take the one that says most.
    begun = {
        t.knobs.at(FIRST_LEVEL)
        for t in history.trials
        if not (t.knobs.rounding or t.knobs.materials)
    } or {Knobs()}
    findings = {knobs: find(history.trials, history.metric, knobs) for knobs in begun}

    def merit(knobs: Knobs) -> tuple[float, int, str]:
        found, total = findings[knobs], findings[knobs].uncertainty
        share = math.inf if total is None else (total / history.tolerance.of(found.value)).max()
        return -share, len(found.rungs), knobs.name

    settings = max(begun, key=merit)
    finding = findings[settings]
    if finding.verdict(history.tolerance) == "converged":
        return Verdict(settings, finding, "tol")
    level = _level_needed(finding, history.tolerance) if finding.rungs else None
    to_reach = history.cost(settings.at(level)) if level else None
    return Verdict(settings, finding, reason, why, to_reach)


def _refine(
    history: History, budget: Budget, settings: Knobs, finding: Finding
) -> NextRun | Verdict:
    if finding.verdict(history.tolerance) == "converged":
        return Verdict(settings, finding, "tol")
    tried = {t.knobs.level: t for t in history.trials if t.knobs.at(FIRST_LEVEL) == settings}
    first = history.trials[0]
    for level in CURVED_METAL_OPENING if has_curved_metal(first.sim) else OPENING_LEVELS[:-1]:
        if level not in tried and budget.covers(history.cost(settings.at(level))):
            return NextRun(settings.at(level), f"rung {len(tried) + 1}")
    if not tried:
        return stop(history, "budget", "There is not enough time for the repaired rungs.")
    last = tried[max(tried)]
    if last.failure:
        return stop(history, "estimate_unavailable", last.failure.issue.message)
    if len(finding.parts) < len(knobs_to_probe(first)):
        return stop(history, "estimate_unavailable", "A probe lost what the metric reads.")
    level = last.knobs.level
    mesh, others = finding.parts.get("mesh"), _other_errors(finding)
    spoilt = others >= history.tolerance.of(finding.value)
    if (
        mesh is not None
        and spoilt.any()
        and (mesh <= np.maximum(others, others[spoilt].max())).all()
    ):
        return stop(history, "exhausted", "No finer mesh can remove the largest error.")
    if level >= MAX_LEVEL / MIN_STEP:
        return stop(history, "exhausted", "The mesh is as fine as a study makes it.")

    if level < OPENING_LEVELS[-1]:
        least, aim = level + 1, next(opening for opening in OPENING_LEVELS if opening > level)
    else:
        least = math.ceil(level * MIN_STEP)
        blind = level * (1.2 if len(tried) < CURVED_METAL_RUNGS else MAX_STEP)
        needed = _level_needed(finding, history.tolerance) if mesh is not None else blind
        aim = max(least, math.ceil(min(needed or MAX_LEVEL, level * MAX_STEP, MAX_LEVEL)))
    for candidate in range(aim, least - 1, -1):
        if budget.covers(cost := history.cost(settings.at(candidate))):
            return NextRun(settings.at(candidate), f"rung {len(tried) + 1}")
    if finding.unconfirmed and budget.covers(history.cost(finding.unconfirmed)):
        return NextRun(finding.unconfirmed, "probing the run time on a finer rung")
    lacking = "time" if cost.seconds > budget.seconds else "memory"
    return stop(history, "budget", f"There is not enough {lacking} for another rung.")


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
