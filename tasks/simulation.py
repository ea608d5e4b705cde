"""The stages of one simulation, each a thin task over a lower layer."""

import math
from pathlib import Path
from typing import cast
from uuid import UUID

from prefect.artifacts import create_progress_artifact, update_progress_artifact

from yeeflow.photonics.layout import Layout, lay_out, runnable, scene_text
from yeeflow.photonics.scene.recognition import AnySpec
from yeeflow.raster.checks import engine_issues
from yeeflow.results.result import open_result
from yeeflow.results.room import check_room
from yeeflow.results.runs import Progress
from yeeflow.results.summary import ResultSummary, summarise
from yeeflow.schemas.canonical import execution_text
from yeeflow.schemas.checks.stages import device_issues, preflight_issues, runnable_issues
from yeeflow.schemas.estimate import Estimate, estimate
from yeeflow.schemas.issues import Issue, YeeflowError, errors_in, rejection
from yeeflow.schemas.wire import Simulation
from yeeflow.tasks.active_run import active_run
from yeeflow.tasks.awake import awake_s
from yeeflow.tasks.cluster.option import start_solve
from yeeflow.tasks.progress import log, markdown_text, publish_markdown, raise_if_cancelled, report
from yeeflow.tasks.stage import stage

ARTIFACT_INTERVAL_S = 5.0  # each update takes a core from the solver for some milliseconds


class Diverged(YeeflowError):
    """The fields grew without bound. The folder holds the data up to that point."""


@stage("schema check")
def check_schema(spec: AnySpec | Layout) -> Layout:
    """Read the spec and check it against its format. A Scene gets its mesh."""
    return lay_out(spec)


@stage("solve modes")
def drive_port(layout: Layout) -> Simulation:
    """Launch the mode of the Scene's driven port."""
    return runnable(layout)


@stage("runnable checks")
def check_runnable(sim: Simulation, device: str) -> None:
    """Check that the spec makes a run: sources, layers, ports and the device."""
    _accept([*preflight_issues(sim), *runnable_issues(sim), *device_issues(device)])


@stage("engine validate")
def check_engine(sim: Simulation) -> None:
    """Check that the solver can run the spec correctly."""
    _accept(engine_issues(sim))


@stage("estimate")
def check_cost(sim: Simulation, folder: Path, device: str) -> Estimate:
    """Estimate time, memory and disk, and refuse what does not fit."""
    cost = estimate(sim, device=device)
    log(
        f"{cost.num_cells:,} cells, at most {cost.num_steps:,} steps: "
        f"{cost.cpu_seconds.low:.3g} to {cost.cpu_seconds.high:.3g} s, "
        f"{cost.memory_bytes / 1e6:,.0f} MB of memory"
    )
    check_room(folder, cost.memory_bytes, cost.output_bytes)
    return cost


@stage("run")
def run_solver(
    layout: Layout, cost: Estimate, folder: Path, device: str, reuse: bool, deadline_s: float | None
) -> bool:
    """Solve in a child process, unless a finished solve is reused."""
    run = active_run.get()
    solve = (run and run.head_start) or start_solve(
        folder,
        execution_text(layout.simulation),
        scene_text(layout),
        device,
        reuse,
        None,
        cost.memory_bytes,
    )
    watch = _Watch(math.inf if deadline_s is None else deadline_s)
    reused = solve.wait(watch)
    watch.publish(100, "done")
    log("Reused a finished solve of this spec" if reused else f"Solved on {device}")
    return reused


@stage("summary")
def summarise_run(folder: Path) -> ResultSummary:
    """Check the data, and publish a summary."""
    summary = summarise(open_result(folder))
    publish_markdown("yeeflow-summary", _markdown(summary))
    for found in summary.issues:
        log(f"{found.severity} {found.id}: {found.message}")
    return summary


class _Watch:
    """Passes a solve's progress on, and raises when the solve must stop."""

    def __init__(self, deadline_s: float) -> None:
        self._deadline_s = deadline_s
        self._started = self._published = awake_s()
        self._artifact: UUID | None = None

    def __call__(self, progress: Progress) -> None:
        raise_if_cancelled()
        now = awake_s()
        if now - self._started > self._deadline_s:
            message = f"The solve was stopped after {self._deadline_s:.3g} s, {progress.message}."
            raise YeeflowError("out-of-time", message)
        report(progress.message, progress.fraction)
        if now - self._published > ARTIFACT_INTERVAL_S:
            self._published = now
            self.publish(100 * (progress.fraction or 0), progress.message)

    def publish(self, percent: float, message: str) -> None:
        if self._artifact:
            update_progress_artifact(self._artifact, percent, message)
        else:
            self._artifact = cast(UUID, create_progress_artifact(percent, description=message))


def _accept(issues: list[Issue]) -> None:
    if errors_in(issues):
        raise rejection(issues)
    for found in issues:
        log(f"{found.severity} {found.id}: {found.message}")


def _markdown(summary: ResultSummary) -> str:
    rows = {
        "Folder": summary.output_dir,
        "Spec digest": summary.input_sha256,
        "Cells": " × ".join(map(str, summary.grid["shape"])),
        "Steps": f"{summary.run['steps_run']} of {summary.run['n_steps']}",
        "Stopped by": summary.run["stop_reason"],
        "Stepping": f"{summary.run['wall_seconds']:.3g} s",
        "Monitors": ", ".join(monitor.name for monitor in summary.monitors[:50]),
    }
    lines = ["| | |", "|---|---|", *(f"| {k} | {markdown_text(str(v))} |" for k, v in rows.items())]
    lines += [
        "",
        *(f"- **{found.id}**: {markdown_text(found.message)}" for found in summary.issues),
    ]
    return "\n".join(lines)
