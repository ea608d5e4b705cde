"""Derives a study's evidence again from its stored runs."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field

from yeeflow.convergence.error_budget import Tolerance, find
from yeeflow.convergence.evidence import Evidence, Numbers, TrialRecord
from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.convergence.study_folder import binding_problems, read_evidence
from yeeflow.convergence.trials import Trial, read_trial
from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, Metric
from yeeflow.photonics.metrics.function import FunctionMetric
from yeeflow.photonics.metrics.loading import MetricLike, load_metric


class Verification(BaseModel):
    verified: bool
    verdict: str = Field(description="The stored one.")
    remeasured: bool = Field(description="False if a Python metric's values were taken on trust.")
    problems: list[str]
    interpretation: str


def verify(folder: str | Path, metric: MetricLike | None = None) -> Verification:
    """Check the runs' digests, measure them again, and compare the verdict and its numbers.

    A metric that was a Python function is not stored: pass it, or its values are trusted.
    """
    folder = Path(folder).expanduser().resolve()
    evidence = read_evidence(folder)
    remeasured = metric is not None or evidence.metric.get("kind") != "function"
    used = (
        load_metric(metric or evidence.metric)
        if remeasured
        else FunctionMetric(name="", function=id)
    )
    problems = binding_problems(folder, evidence) or _differences(
        folder, evidence, used, remeasured
    )
    if problems:
        words = f"Do not rely on this evidence. {problems[0]}"
    else:
        words = f"The stored runs give the same verdict: {evidence.verdict}. {evidence.sentence}"
        if not remeasured:
            words += " The metric is a Python function, so its values were not read again."
    return Verification(
        verified=not problems,
        verdict=evidence.verdict,
        remeasured=remeasured,
        problems=problems[:10],
        interpretation=words,
    )


def _differences(folder: Path, evidence: Evidence, metric: Metric, remeasure: bool) -> list[str]:
    trials = []
    for record in (*evidence.probes, *evidence.ladder):
        if (knobs := Knobs.from_name(record.knobs)) is None:
            return [f"{record.knobs[:40]!r} names no rung."]
        trials.append(_trial(folder, record, knobs, metric, remeasure))
    finding = find(trials, metric, Knobs.from_name(evidence.settings) or Knobs())
    verdict = finding.verdict(Tolerance(evidence.atol, evidence.rtol))
    problems = []
    if (verdict, verdict == "converged") != (evidence.verdict, evidence.converged):
        problems.append(f"The runs give the verdict {verdict}, which is not the stored one.")
    total = None if verdict == "inconclusive" else finding.uncertainty
    measured = [x for rung in finding.rungs if rung.measurement for x in rung.measurement.values]
    recorded = [float(x) for record in evidence.ladder for x in np.ravel(record.value or 0.0)]
    # Linear algebra differs in its last digits between machines, and probes are small differences.
    slack = 0.0 if total is None else 1e-3 * float(total.max())
    for name, stored, derived in (
        ("value", evidence.value, finding.value.tolist()),
        ("uncertainty", evidence.uncertainty, [] if total is None else total.tolist()),
        ("ladder", recorded, measured),
    ):
        if not _agree(stored, derived, slack):
            problems.append(f"The runs give another {name}: {derived[:4]}.")
    return problems


def _trial(
    folder: Path, record: TrialRecord, knobs: Knobs, metric: Metric, remeasure: bool
) -> Trial:
    runs = {MAIN_RUN: record, **record.other_runs}
    folders = {name: folder / run.folder for name, run in runs.items()}
    trusted = None
    if not remeasure:
        values = np.ravel(np.nan if record.value is None else record.value)
        trusted = Measurement(tuple(values.tolist()), isinstance(record.value, float), None)
    return read_trial(metric, knobs, folders, record.origin_shift_um, trusted)


def _agree(stored: Numbers | None, derived: list[float], slack: float) -> bool:
    numbers = np.ravel([] if stored is None else stored)
    return len(numbers) == len(derived) and np.allclose(numbers, derived, rtol=1e-9, atol=slack)
