"""Solves the runs of a study's rungs and probes, each as a subflow."""

import contextlib
import functools
from pathlib import Path

from yeeflow.convergence.evidence import RunRecord
from yeeflow.convergence.foresight import likely_runs
from yeeflow.convergence.history import Budget, History
from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.convergence.request import Study
from yeeflow.convergence.study_folder import note_run, run_folder
from yeeflow.flows.simulation import simulation_flow
from yeeflow.photonics.layout import Layout, holding
from yeeflow.schemas.issues import YeeflowError
from yeeflow.tasks.awake import awake_s
from yeeflow.tasks.cluster.option import active_cluster, solve_ahead
from yeeflow.tasks.progress import until_cancelled

Runs = dict[str, tuple[Path, Layout]]  # by the metric's name for each


class Rungs:
    def __init__(self, study: Study, folder: Path, device: str) -> None:
        self._study, self._folder, self._device = study, folder, device
        self._begun: dict[Knobs, Runs] = {}

    def solve(self, knobs: Knobs, history: History, budget: Budget) -> dict[str, RunRecord]:
        deadline, records = awake_s() + budget.seconds, {}
        runs = self._begin(knobs)
        if cluster := active_cluster.get():
            for likely in likely_runs(history, budget):
                if cluster.has_spare_worker():
                    with contextlib.suppress(YeeflowError):  # it is only a guess
                        self._begin(likely)
        for name, (place, layout) in runs.items():
            left_s = deadline - awake_s()
            answer = simulation_flow(layout, str(place), self._device, deadline_s=left_s)
            records[name] = note_run(self._folder, place, self._device, answer["flow_run_id"])
        del self._begun[knobs]
        return records

    def _begin(self, knobs: Knobs) -> Runs:
        if knobs not in self._begun:
            self._begun[knobs] = until_cancelled(functools.partial(self._lay_out, knobs))
            for place, layout in self._begun[knobs].values():
                solve_ahead(layout, place, self._device)
        return self._begun[knobs]

    def _lay_out(self, knobs: Knobs) -> Runs:
        layout = self._study.ladder(knobs).laid_out
        return {
            name: (run_folder(self._folder, knobs, name, sim), holding(layout, sim))
            for name, sim in self._study.metric.runs_of(layout).items()
        }
