"""What a study's trials say: a value, and every known part of its error."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from yeeflow.convergence.error_models import FIRST_ORDER_PRIOR, PRIOR, STAIRCASE_PRIOR
from yeeflow.convergence.estimator import assess
from yeeflow.convergence.probes import (
    finest_pair,
    knobs_to_probe,
    may_ring,
    measured_rungs,
    probe_error,
)
from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.convergence.surfaces import has_curved_metal, has_first_order_curves
from yeeflow.convergence.trials import Trial
from yeeflow.photonics.metrics.base import Metric
from yeeflow.photonics.refinement import FIRST_LEVEL
from yeeflow.schemas.arrays import Floats

VerdictName = Literal["converged", "not_converged", "inconclusive"]
FLOAT32_FLOOR = 1e-6  # of the value: coefficients are rounded alike in a probe and its base
CURVED_METAL_RUNGS = 6  # a staircase's plasmons come and go, so a few rungs often agree by chance
RESOLVED_LEVEL = 12  # from here on, resonances lie close to their true frequencies


@dataclass(frozen=True)
class Tolerance:
    atol: float
    rtol: float

    def of(self, values: Floats | Sequence[float]) -> Floats:
        return np.maximum(self.atol + self.rtol * np.abs(values), np.finfo(float).tiny ** 0.5)


@dataclass(frozen=True)
class Finding:
    """`parts` add up to the uncertainty. Without a mesh part there is no claim; see `reason`."""

    rungs: list[Trial]
    value: Floats
    parts: dict[str, Floats]
    order: float | None
    reason: str
    unconfirmed: Knobs | None = None  # a longer run that a verdict of converged still needs

    @property
    def uncertainty(self) -> Floats | None:
        return np.sum([*self.parts.values()], axis=0) if "mesh" in self.parts else None

    def meets(self, tolerance: Tolerance) -> bool:
        total = self.uncertainty
        return total is not None and bool((total <= tolerance.of(self.value)).all())

    def verdict(self, tolerance: Tolerance) -> VerdictName:
        if self.meets(tolerance):
            return "inconclusive" if self.unconfirmed else "converged"
        return "inconclusive" if self.uncertainty is None else "not_converged"


def find(trials: Sequence[Trial], metric: Metric, settings: Knobs) -> Finding:
    """Judge the ladder that has these settings."""
    rungs = measured_rungs(trials, metric, settings)
    if not rungs:
        return Finding([], np.empty(0), {}, None, "No rung has been measured.")
    table = np.array([rung.measurement.values for rung in rungs if rung.measurement])
    finest = table[-1]
    parts: dict[str, Floats] = {}
    for knob in knobs_to_probe(rungs[0]):
        error = probe_error(trials, metric, knob, settings)
        if isinstance(error, Knobs) or np.isinf(error).any():
            name = knob.replace("_", " ")
            return Finding(rungs, finest, parts, None, f"The error from {name} is not known.")
        if knob == "rounding":  # it walks at random, over more steps on the finest rung
            growth = (rungs[-1].knobs.level / FIRST_LEVEL) ** 0.5
            parts["float32"] = growth * error + FLOAT32_FLOOR * np.abs(finest)
        else:
            parts[knob] = error
    if (last := rungs[-1].measurement) and last.sampling_error:
        parts["sampling"] = np.array(last.sampling_error)

    staircased = has_curved_metal(rungs[0].sim)
    if staircased and len(rungs) < CURVED_METAL_RUNGS:
        reason = f"Curved metal needs {CURVED_METAL_RUNGS} rungs, and there are {len(rungs)}."
        return Finding(rungs, finest, parts, None, reason)
    smoothed = FIRST_ORDER_PRIOR if has_first_order_curves(rungs[0].sim) else PRIOR
    mesh = assess([r.cell_um for r in rungs], table, STAIRCASE_PRIOR if staircased else smoothed)
    if mesh.uncertainty is not None:
        parts = {"mesh": mesh.uncertainty, **parts}
    unconfirmed = _unconfirmed_run_time(trials, metric, rungs)
    return Finding(rungs, mesh.value, parts, mesh.order, mesh.reason, unconfirmed)


def _unconfirmed_run_time(
    trials: Sequence[Trial], metric: Metric, rungs: list[Trial]
) -> Knobs | None:
    """A finer mesh may move a resonance onto a frequency that the coarse probe found quiet."""
    finest = rungs[-1].knobs
    pair = finest_pair(trials, "run_time", finest.run_time)
    if rungs[-1].decayed or pair is None or not may_ring(metric, *pair):
        return None
    needed = min(finest.level / 1.5, RESOLVED_LEVEL)
    if pair[0].knobs.level >= needed:
        return None
    return next(rung.knobs for rung in rungs if rung.knobs.level >= needed).raised("run_time")
