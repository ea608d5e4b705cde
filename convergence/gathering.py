"""Puts a study's verdict and its runs together as Evidence."""

from collections.abc import Mapping

import numpy as np

from yeeflow.convergence import wording
from yeeflow.convergence.error_budget import Finding, Tolerance
from yeeflow.convergence.estimator import MIN_RUNGS
from yeeflow.convergence.evidence import CostToReach, Evidence, RunRecord, TrialRecord
from yeeflow.convergence.history import History
from yeeflow.convergence.planner import Verdict
from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.convergence.refinement.scales import cells_per_wavelength
from yeeflow.convergence.request import Study
from yeeflow.convergence.trials import Trial
from yeeflow.photonics.metrics.base import MAIN_RUN

RunRecords = Mapping[Knobs, Mapping[str, RunRecord]]
MAX_WARNINGS = 4


def gather(
    history: History,
    verdict: Verdict,
    runs: RunRecords,
    study: Study,
    seconds: float,
    flow_run_id: str | None = None,
) -> Evidence:
    finding, tolerance, cost = verdict.finding, history.tolerance, verdict.to_reach
    name, index = finding.verdict(tolerance), _critical_index(finding, tolerance)
    ladder = [_record(rung, runs[rung.knobs], index) for rung in finding.rungs]
    on_ladder = {rung.knobs for rung in finding.rungs}
    finest = finding.rungs[-1] if finding.rungs else None
    last = finest.measurement if finest else None
    total = None if name == "inconclusive" else finding.uncertainty
    series = [record.metric or 0.0 for record in ladder]
    return Evidence(
        verdict=name,
        value=last.shaped(finding.value.tolist()) if last else None,
        uncertainty=last.shaped(total.tolist()) if last and total is not None else None,
        unit=last.unit if last else None,
        freqs_hz=list(last.freqs_hz) if last and last.freqs_hz else None,
        order=finding.order,
        budget={part: float(error[index]) for part, error in finding.parts.items()},
        repairs=wording.repairs(verdict.settings, finest) if finest else [],
        to_reach=cost
        and CostToReach(
            dl_um=cost.dl_um, seconds=cost.seconds, memory_bytes=int(cost.memory_bytes)
        ),
        sentence=wording.sentence(history.metric.label, finding, total, index),
        interpretation=" Warning: ".join(
            [wording.interpretation(name, verdict, index), *study.warnings[:MAX_WARNINGS]]
        ),
        converged=name == "converged",
        metric_name=history.metric.label,
        tol=tolerance.atol + tolerance.rtol * abs(finding.value[index] if last else 0),
        patience=MIN_RUNGS - 1,
        stop_reason=verdict.stop_reason,
        finest=series[-1] if series else None,
        drift_successive=abs(series[-1] - series[-2]) if len(series) > 1 else None,
        drift_total=abs(series[-1] - series[0]) if len(series) > 1 else None,
        ladder=ladder,
        probes=[
            _record(t, runs[t.knobs], index) for t in history.trials if t.knobs not in on_ladder
        ],
        metric=history.metric.model_dump(mode="json"),
        atol=tolerance.atol,
        rtol=tolerance.rtol,
        critical_index=index,
        settings=verdict.settings.name,
        smoothing=finest.sim.subpixel_method if finest and finest.sim.subpixel else None,
        spec_sha256=study.spec_sha256,
        cell_steps=sum(trial.cell_steps for trial in history.trials),
        seconds=seconds,
        flow_run_id=flow_run_id,
    )


def _critical_index(finding: Finding, tolerance: Tolerance) -> int:
    total = finding.uncertainty
    return 0 if total is None else int(np.argmax(total / tolerance.of(finding.value)))


def _record(trial: Trial, runs: Mapping[str, RunRecord], index: int) -> TrialRecord:
    measured = trial.measurement
    return TrialRecord(
        **runs[MAIN_RUN].model_dump(),
        cells_per_wavelength=cells_per_wavelength(trial.sim),
        dl_um=trial.cell_um,
        metric=measured.values[index] if measured else None,
        value=measured.value if measured else None,
        knobs=trial.knobs.name,
        origin_shift_um=trial.shift_um,
        cell_steps=trial.cell_steps,
        seconds=trial.stepping_s + trial.setup_s,
        other_runs={name: run for name, run in runs.items() if name != MAIN_RUN},
    )
