"""The convergence study: a loop of plan, solve and measure."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from prefect.runtime import flow_run

from yeeflow.convergence.evidence import DEFAULT_BUDGET_S, RunRecord, answer_of
from yeeflow.convergence.history import Budget, History, NextRun
from yeeflow.convergence.planner import StopReason, Verdict
from yeeflow.convergence.refinement.builders import Builder
from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.convergence.request import Study
from yeeflow.convergence.study_folder import claim_study, earlier_runs
from yeeflow.flows.run_flow import run_flow
from yeeflow.flows.rungs import Rungs
from yeeflow.photonics.metrics.loading import MetricLike
from yeeflow.photonics.scene.recognition import AnySpec
from yeeflow.results.folder import claim_folder
from yeeflow.results.room import machine_memory_bytes
from yeeflow.schemas.issues import YeeflowError
from yeeflow.tasks import study as stages
from yeeflow.tasks.active_run import Answer
from yeeflow.tasks.awake import awake_s
from yeeflow.tasks.cluster.option import on_cluster
from yeeflow.tasks.progress import report, until_cancelled
from yeeflow.tasks.simulation import Diverged

CLOSING_S = 2.0  # kept back for the evidence and its pictures
MEMORY_SHARE = 0.8
# A run that fails in one of these ways ends the study with a verdict, not an error.
_STOPS: dict[str, StopReason] = {
    "out-of-time": "budget",
    "insufficient-memory": "budget",
    "insufficient-disk": "budget",
    "spec-rejected": "exhausted",
    "cannot-refine": "exhausted",
}


def _claim(folder: Path, arguments: dict[str, Any]) -> None:
    claim_folder(folder, study=True)


@run_flow("convergence study", _claim)
def study_flow(
    spec: AnySpec | Builder,
    metric: MetricLike,
    output_dir: str,
    atol: float | None = None,
    rtol: float | None = None,
    budget_s: float = DEFAULT_BUDGET_S,
    device: str = "cpu",
    coarsest_dl_um: float | None = None,
    cluster: str | None = None,
) -> Answer:
    """Refine a spec until the metric's uncertainty is within atol + rtol·|value|."""
    started = awake_s()
    folder = Path(output_dir).expanduser().resolve()
    study = stages.check_study(spec, metric, atol, rtol, budget_s, coarsest_dl_um)
    claim_study(folder, study)

    def left() -> Budget:
        seconds = max(budget_s - CLOSING_S, 0.8 * budget_s) - (awake_s() - started)
        return Budget(seconds, MEMORY_SHARE * machine_memory_bytes())

    history = History(study.metric, study.tolerance)
    runs = until_cancelled(lambda: earlier_runs(folder, study, device))
    for knobs in runs:
        history = _with_trial(history, study, knobs, folder, runs[knobs])
    step = stages.plan_next_run(history, left())
    rungs = Rungs(study, folder, device)
    with on_cluster(cluster, folder):
        while isinstance(step, NextRun):
            report(step.purpose, min((awake_s() - started) / budget_s, 1))
            try:
                runs[step.knobs] = rungs.solve(step, history, left())
            except YeeflowError as error:
                step = _stopped_by(error, history)
            else:
                history = _with_trial(history, study, step.knobs, folder, runs[step.knobs])
                step = stages.plan_next_run(history, left())

    seconds = awake_s() - started
    evidence = stages.gather_evidence(history, step, runs, study, seconds, flow_run.id)
    return answer_of(evidence, folder, stages.publish_evidence(evidence, folder))


def _with_trial(
    history: History, study: Study, knobs: Knobs, folder: Path, runs: dict[str, RunRecord]
) -> History:
    folders = {name: folder / run.folder for name, run in runs.items()}
    trial = stages.measure_trial(study.metric, knobs, folders, study.ladder(knobs).shift_um)
    return replace(history, trials=(*history.trials, trial))


def _stopped_by(error: YeeflowError, history: History) -> Verdict:
    reason = "diverged" if isinstance(error, Diverged) else _STOPS.get(error.issue.id)
    if reason is None:
        raise error
    return stages.stop_short(history, reason, f"{error.issue.message} {error.issue.fix}")
