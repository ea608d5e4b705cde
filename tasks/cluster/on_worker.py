"""One solve on a Dask worker. It is the same `Solve` as on one machine."""

import math
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from distributed import Status, get_worker
from filelock import FileLock, Timeout
from prefect import State, Task
from prefect.cache_policies import NO_CACHE
from prefect.exceptions import CancelledRun
from prefect.states import Cancelled

from yeeflow.results.folder import CONTROL_FOLDER
from yeeflow.results.room import check_room
from yeeflow.results.runs import Progress
from yeeflow.schemas.machine import solver_threads
from yeeflow.tasks.cluster.vetting import require_software
from yeeflow.tasks.solve import Solve
from yeeflow.tasks.solver_process import POLL_S

PROGRESS_TOPIC = "yeeflow-progress"
PROGRESS_INTERVAL_S = 0.5

_one_at_a_time = threading.Lock()  # Dask gives a worker as many tasks as it has threads


@dataclass(frozen=True)
class Job:
    label: str
    folder: str
    sim_text: str
    scene_text: str | None
    device: str
    reuse: bool
    memory_bytes: int
    software: dict[str, str]


def writing_lock(folder: Path) -> FileLock:
    """A worker that Dask has given up on may still be at work in the folder."""
    return FileLock(folder / CONTROL_FOLDER / "worker.lock")


def solve_job(job: Job) -> bool | State[Any]:
    """Whether a finished solve was reused. Cancelled, if its caller or its worker went away."""
    require_software(job.software)  # Dask may move a solve to a worker that we have not seen
    folder, watch = Path(job.folder), _Watch()
    check_room(folder, job.memory_bytes, 0)
    threads = min(get_worker().state.nthreads, solver_threads())
    try:
        while True:
            watch(Progress(message="waiting for its turn"))
            if _one_at_a_time.acquire(timeout=POLL_S):
                try:
                    with writing_lock(folder).acquire(timeout=POLL_S):
                        order = folder, job.sim_text, job.device, job.reuse, threads
                        solve = Solve(
                            *order, memory_bytes=job.memory_bytes, scene_text=job.scene_text
                        )
                        return solve.wait(watch)
                except Timeout:
                    continue
                finally:
                    _one_at_a_time.release()
    except CancelledRun:
        return Cancelled(message="The solve is no longer wanted here.")


solve_task = Task(
    solve_job,
    name="solve on a worker",
    task_run_name="solve {job.label}",
    cache_policy=NO_CACHE,
    persist_result=False,
)


class _Watch:
    """Sends a solve's progress to its caller, and raises when Dask no longer wants the task."""

    def __init__(self) -> None:
        self._worker, self._sent_at = get_worker(), -math.inf
        self._task = self._worker.state.tasks[self._worker.get_current_task()]

    def __call__(self, progress: Progress) -> None:
        closing = self._worker.status in (Status.closing, Status.closed, Status.failed)
        if closing or self._task.state == "cancelled":
            raise CancelledRun
        if time.monotonic() > self._sent_at + PROGRESS_INTERVAL_S:
            self._sent_at = time.monotonic()
            news = {"key": self._task.key, "worker": self._worker.address}
            self._worker.log_event(PROGRESS_TOPIC, news | progress.model_dump())
