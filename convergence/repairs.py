"""Finds the run time, layers and distance at which only the mesh limits a study."""

import numpy as np

from yeeflow.convergence.history import Budget, History, NextRun
from yeeflow.convergence.probes import finest_pair, knobs_to_probe, probe_error
from yeeflow.convergence.refinement.knobs import OPENING_LEVELS, Knobs
from yeeflow.schemas.arrays import Floats

MAX_REPAIRS = {"run_time": 6, "rounding": 0, "materials": 0, "layers": 4, "distance": 3}
MAX_BLIND_DOUBLINGS = 3  # of a run in which the metric finds nothing
ALLOWANCE = 0.15  # of the tolerance, for each error that is not the mesh's
REPAIR_RELUCTANCE = 2  # times that, once a repair would mean running a whole ladder again


def settle(history: History, budget: Budget) -> tuple[Knobs, NextRun | None]:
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
    for knob in knobs_to_probe(first):
        while True:
            error = probe_error(trials, history.metric, knob, settings)
            if isinstance(error, Knobs):
                return settings, NextRun(error, f"probing the {knob.replace('_', ' ')}")
            if knob == "rounding":  # no repair can get below it
                allowed = np.maximum(allowed, 2 * error)
            elif knob == "materials":
                allowed = np.maximum(allowed, ALLOWANCE * error)
            begun = settings.at(OPENING_LEVELS[-1]) in by_knobs
            excess = float((error / allowed).max()) / (REPAIR_RELUCTANCE if begun else 1)
            if 1 < excess < 10 and (closer := _closer_look(history, budget, knob, settings)):
                return settings, NextRun(closer, f"probing the {knob} on a finer rung")
            wanted = excess > 1 or (not begun and _decays_if_longer(history, knob, settings))
            worthwhile = wanted and _may_raise(history, budget, knob, settings)
            if not (worthwhile or _was_raised(history, knob, settings)):
                break
            settings = settings.raised(knob)
    return settings, None


def _closer_look(history: History, budget: Budget, knob: str, settings: Knobs) -> Knobs | None:
    """Much of a PML's echo on the first rung comes from its few cells, and fades by itself."""
    if knob not in ("layers", "distance") or _was_raised(history, knob, settings):
        return None
    base, done = settings.at(OPENING_LEVELS[2]), {trial.knobs for trial in history.trials}
    pair = finest_pair(history.trials, knob, getattr(settings, knob))
    if pair and pair[0].knobs.level >= base.level:
        return None
    if 10 * history.cost(base).seconds > budget.seconds:  # the ladder needs the time more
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
    return 1.3 * sum(history.cost(knobs).seconds for knobs in ladder) <= budget.seconds
