"""Solves the runs of a study's rungs and probes, each as a subflow."""

import contextlib
import copy
import functools
from pathlib import Path

from prefect import Flow

from yeeflow.convergence.evidence import RunRecord
from yeeflow.convergence.foresight import likely_runs
from yeeflow.convergence.history import Budget, History, NextRun
from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.convergence.refinement.scales import widest_cell_um
from yeeflow.convergence.request import Study
from yeeflow.convergence.study_folder import note_run, run_folder
from yeeflow.flows.simulation import simulation_flow
from yeeflow.photonics.layout import Layout, holding
from yeeflow.photonics.metrics.base import MAIN_RUN
from yeeflow.schemas.issues import YeeflowError
from yeeflow.tasks.active_run import Answer
from yeeflow.tasks.awake import awake_s
from yeeflow.tasks.cluster.option import active_cluster, solve_ahead
from yeeflow.tasks.progress import until_cancelled

Runs = dict[str, tuple[Path, Layout]]  # by the metric's name for each


class Rungs:
    def __init__(self, study: Study, folder: Path, device: str) -> None:
        self._study, self._folder, self._device = study, folder, device
        self._begun: dict[Knobs, Runs] = {}

    def solve(self, step: NextRun, history: History, budget: Budget) -> dict[str, RunRecord]:
        deadline, records = awake_s() + budget.seconds, {}
        runs = self._begin(step.knobs)
        if cluster := active_cluster.get():
            for likely in likely_runs(history, budget):
                if cluster.has_spare_worker():
                    with contextlib.suppress(YeeflowError):  # it is only a guess
                        self._begin(likely)
        for name, (place, layout) in runs.items():
            title = f"{step.purpose}, {widest_cell_um(layout.simulation) * 1e3:.3g} nm cells"
            flow = _titled(title if name == MAIN_RUN else f"{title}, {name} run")
            answer = flow(layout, str(place), self._device, deadline_s=deadline - awake_s())
            records[name] = note_run(self._folder, place, self._device, answer["flow_run_id"])
        del self._begun[step.knobs]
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


def _titled(title: str) -> Flow[..., Answer]:
    """The flow, with a name for its run that says more in the history than its folder's."""
    flow = copy.copy(simulation_flow)  # with_options would build its schema again
    flow.flow_run_name = lambda: title
    return flow
