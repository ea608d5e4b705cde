"""Drives the planner and the solver in this process, with work counted in cell-steps."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from yeeflow.convergence.history import Budget, History, NextRun
from yeeflow.convergence.planner import Verdict, plan
from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.convergence.refinement.remeshing import Rung
from yeeflow.convergence.request import Study
from yeeflow.convergence.trials import Trial, read_trial
from yeeflow.photonics.layout import Layout, scene_text
from yeeflow.photonics.metrics.base import Metric
from yeeflow.results.folder import MANIFEST_FILE
from yeeflow.results.publication import set_scene
from yeeflow.results.write import write_result
from yeeflow.schemas.canonical import digest, execution_text, for_execution
from yeeflow.schemas.wire import Simulation
from yeeflow.solver.solve import solve

# The planner's clock ticks once for this much work, so that outcomes do not depend on the machine.
CELL_STEPS_PER_TICK = 1e4


def solved(sim: Simulation, cache: Path, layout: Layout | None = None) -> Path:
    folder = cache / digest(sim)[:24]
    if not (folder / MANIFEST_FILE).exists():
        write_result(folder, execution_text(sim), solve(for_execution(sim)))
    if layout:
        set_scene(folder, scene_text(layout))
    return folder


def run_trial(metric: Metric, knobs: Knobs, rung: Rung, cache: Path) -> Trial:
    runs = metric.runs_of(rung.laid_out)
    folders = {name: solved(sim, cache, rung.layout) for name, sim in runs.items()}
    trial = read_trial(metric, knobs, folders, rung.shift_um)
    return replace(trial, stepping_s=trial.cell_steps / CELL_STEPS_PER_TICK, setup_s=0.0)


def run_study(
    study: Study,
    cache: Path,
    cell_steps: float = 1e9,
    watch: Callable[[NextRun, Trial], None] | None = None,
) -> tuple[History, Verdict]:
    history = History(study.metric, study.tolerance)
    while True:
        left = cell_steps - sum(trial.cell_steps for trial in history.trials)
        step = plan(history, Budget(left / CELL_STEPS_PER_TICK, 4e9))
        if isinstance(step, Verdict):
            return history, step
        trial = run_trial(study.metric, step.knobs, study.ladder(step.knobs), cache)
        history = replace(history, trials=(*history.trials, trial))
        if watch:
            watch(step, trial)
