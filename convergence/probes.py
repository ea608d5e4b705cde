"""The errors that no finer mesh removes, each measured by turning one knob on a cheap rung."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.convergence.trials import Trial
from yeeflow.photonics.metrics.base import Metric
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import Grid

# A probe removes most of its error, not all; rounding is one random draw.
SAFETY = {"run_time": 1.5, "rounding": 3.0, "layers": 2.0, "distance": 2.0, "materials": 1.5}
UNCHANGED = 3e-6
SLOWEST_DECAY = 0.9  # of the error per doubling of the run


def knobs_to_probe(trial: Trial) -> list[str]:
    """In the order of probing: a run that is cut short would spoil the later probes."""
    grid = Grid.of(trial.sim)
    knobs = ["run_time", "rounding"]
    if trial.fitted:
        knobs.append("materials")
    if any(axis.layers for axis in grid.axes):
        knobs.append("layers")
        if len(grid.varying) > 1:  # in 1D nothing is evanescent
            knobs.append("distance")
    return knobs


def probe_error(trials: Sequence[Trial], metric: Metric, knob: str, base: Knobs) -> Floats | Knobs:
    """The error that the knob leaves at this setting, or the next run needed to know it."""
    pair = finest_pair(trials, knob, getattr(base, knob))
    if pair is None:
        return base if all(trial.knobs != base for trial in trials) else base.raised(knob)
    change = _change(trials, metric, *pair)
    longer = pair[1]
    if knob == "materials" and any(part.medium.lossy for part in longer.sim.structures):
        # Moved together, the errors in index and in loss could cancel.
        if (in_loss := finest_pair(trials, knob, longer.knobs.materials)) is None:
            return longer.knobs.raised(knob)
        change = change + _change(trials, metric, *in_loss)
    if (
        knob != "run_time"
        or np.isinf(change).any()
        or longer.decayed
        or not may_ring(metric, *pair)
    ):
        return SAFETY[knob] * change
    # The fields still ring, so a small change may be the first of many: sum the series.
    again = finest_pair(trials, knob, longer.knobs.run_time)
    if again is None:
        return longer.knobs.raised(knob)
    second = _change(trials, metric, *again)
    ratio = 0 if again[1].decayed or not change.any() else second.max() / change.max()
    return np.asarray(SAFETY[knob] * change + second / (1 - min(ratio, SLOWEST_DECAY)))


def may_ring(metric: Metric, short: Trial, longer: Trial) -> bool:
    """False if twice the run changed only rounding, as when a dipole leaves a static field."""
    if not (metric.needs_decay and short.measurement and longer.measurement):
        return False
    return not np.allclose(short.measurement.values, longer.measurement.values, UNCHANGED, 0)


def finest_pair(trials: Sequence[Trial], knob: str, setting: int) -> tuple[Trial, Trial] | None:
    """Two trials that differ only in one step of this knob, up from `setting`."""
    by_knobs = {trial.knobs: trial for trial in trials}
    pairs = [
        (trial, by_knobs[knobs.raised(knob)])
        for knobs, trial in by_knobs.items()
        if getattr(knobs, knob) == setting and knobs.raised(knob) in by_knobs
    ]
    # Of the pairs on one mesh, the one whose run is longest and whose layers are best.
    return max(pairs, key=lambda pair: (pair[0].knobs.level, pair[0].knobs.name), default=None)


def measured_rungs(trials: Sequence[Trial], metric: Metric, settings: Knobs) -> list[Trial]:
    """The ladder at these settings, coarse to fine, with one and the same thing measured."""
    rungs = [t for t in trials if t.knobs.at(settings.level) == settings and t.measurement]
    rungs.sort(key=lambda trial: trial.knobs.level)
    if not rungs:
        return []
    measurements = [rung.measurement for rung in rungs if rung.measurement]
    followed = metric.follow([rung.cell_um for rung in rungs], measurements)
    kept = rungs[len(rungs) - len(followed) :]
    return [replace(rung, measurement=m) for rung, m in zip(kept, followed, strict=True)]


def _change(trials: Sequence[Trial], metric: Metric, before: Trial, after: Trial) -> Floats:
    rungs = measured_rungs(trials, metric, before.knobs)
    was = next((r.measurement for r in rungs if r.knobs == before.knobs), before.measurement)
    now = was and after.measurement and metric.like(was, after.measurement)
    if not was or not now:
        return np.array([np.inf])
    change = np.abs(np.subtract(now.values, was.values))
    # An error may pass through zero at one frequency, and a finer mesh moves that frequency.
    padded = np.pad(change, 1, mode="edge")
    return np.asarray(np.maximum(change, np.maximum(padded[:-2], padded[2:]) / 2))
