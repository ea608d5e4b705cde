"""Sends the solves of one flow run to workers, and follows each like a solve on this machine."""

import contextlib
import os
import time
from pathlib import Path
from uuid import UUID

import httpx
from distributed import Future, KilledWorker
from prefect import Flow, State
from prefect.client.orchestration import get_client
from prefect.context import FlowRunContext, SettingsContext
from prefect.exceptions import PrefectException
from prefect.states import Crashed

from yeeflow.results.folder import MANIFEST_FILE, claim_folder
from yeeflow.results.reuse import remember, reuse_into, solve_key
from yeeflow.results.runs import Progress
from yeeflow.schemas.cluster import PRIVATE_SERVER_VARIABLE
from yeeflow.schemas.issues import YeeflowError
from yeeflow.tasks.cluster.on_worker import Job, solve_job, solve_task, writing_lock
from yeeflow.tasks.cluster.workers import LOSS_PATIENCE_S, Workers
from yeeflow.tasks.progress import log
from yeeflow.tasks.solve import Solve
from yeeflow.tasks.solver_process import POLL_S, STOP_PATIENCE_S

ATTEMPTS = 3  # of a solve whose solver is killed. Dask itself retries one whose worker is.


class Cluster:
    def __init__(self, address: str, folder: Path) -> None:
        settings, flow = SettingsContext.get(), FlowRunContext.get()
        assert settings and flow and flow.flow
        self.folder, self.settings = folder, settings
        # Prefect sends this to the workers, which may lack the modules of the user's functions.
        stand_in = Flow(solve_job, name=flow.flow.name)
        self.flow = flow.model_copy(update={"flow": stand_in, "parameters": {}})
        self.workers_report = (
            bool(settings.settings.api.url) and PRIVATE_SERVER_VARIABLE not in os.environ
        )
        self.workers = Workers(
            address, folder, settings.serialize() if self.workers_report else None
        )
        self.lost_task_runs: list[UUID] = []
        self._ahead: dict[Path, RemoteSolve] = {}

    def begin(
        self, folder: Path, sim_text: str, scene: str | None, device: str, memory_bytes: int
    ) -> None:
        self._ahead[folder] = RemoteSolve(self, folder, sim_text, scene, device, True, memory_bytes)

    def has_spare_worker(self) -> bool:
        return sum(solve.running for solve in self._ahead.values()) < len(self.workers)

    def take_solve(
        self,
        folder: Path,
        sim_text: str,
        scene: str | None,
        device: str,
        reuse: bool,
        memory_bytes: int,
    ) -> Solve:
        begun = self._ahead.pop(folder, None)
        return begun or RemoteSolve(self, folder, sim_text, scene, device, reuse, memory_bytes)

    def close(self) -> None:
        self.workers.close()  # which tells every solve to stop
        for solve in list(self._ahead.values()):
            solve.stop()
        for lost in self.lost_task_runs:  # their workers can no longer say so
            with (
                contextlib.suppress(httpx.HTTPError, PrefectException),
                get_client(sync_client=True) as client,
            ):
                client.set_task_run_state(lost, Crashed(message="Its worker was lost."), force=True)


class RemoteSolve(Solve):
    def __init__(
        self,
        cluster: Cluster,
        folder: Path,
        sim_text: str,
        scene: str | None,
        device: str,
        reuse: bool,
        memory_bytes: int,
    ) -> None:
        self._cluster, self._workers = cluster, cluster.workers
        label = folder.relative_to(cluster.folder).as_posix()
        software = cluster.workers.software
        self._job = Job(label, str(folder), sim_text, scene, device, reuse, memory_bytes, software)
        super().__init__(folder, sim_text, device, reuse)

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def _reuse_or_solve(self, folder: Path, sim_text: str, device: str, reuse: bool) -> bool:
        claim_folder(folder, sim_text)
        key = solve_key(sim_text, device)
        if reuse and reuse_into(folder, key, self._job.scene_text):
            return True
        reused = self._solve_in_flow()
        self._wait_for_files(folder)
        if reuse_into(folder, key, self._job.scene_text):
            remember(folder, key)  # the worker may keep its index in another home
        return reused

    def _solve_in_flow(self) -> bool:
        with self._cluster.settings.model_copy(), self._cluster.flow.model_copy():
            for _ in range(ATTEMPTS):
                if (reused := self._attempt()) is not None:
                    return reused
                log(f"{self._job.label}: its solver was killed")
        raise self._killed()

    def _attempt(self) -> bool | None:
        """Whether the worker reused a finished solve; None if it was interrupted."""
        self._watch(None)
        while (place := self._workers.reserve()) is None:
            self._workers.raise_if_lost()
            self._pause("waiting for a worker")
        key, worker = place
        function, extra = solve_job, {}
        if self._cluster.workers_report:
            function, extra = solve_task, {"return_type": "state"}
        try:
            self._workers.raise_if_lost()
            future = self._workers.client.submit(
                function, self._job, key=key, workers=[worker], allow_other_workers=True, **extra
            )
            return self._outcome(future)
        finally:
            self._workers.release(key)

    def _outcome(self, future: Future) -> bool | None:
        try:
            self._follow(future)
            outcome = future.result(LOSS_PATIENCE_S)
        except KilledWorker:
            self._note_lost(future)
            raise self._killed() from None
        except YeeflowError as error:
            outcome = error
        finally:
            self._let_go(future)
        if isinstance(outcome, State):
            if outcome.is_cancelled() or outcome.is_crashed():
                return None
            outcome = outcome.result(raise_on_failure=False)
        if isinstance(outcome, YeeflowError) and outcome.issue.id == "run-interrupted":
            return None
        if isinstance(outcome, BaseException):
            raise outcome
        return bool(outcome)

    def _follow(self, future: Future) -> None:
        worker = None
        while future.status in ("pending", "lost"):
            self._watch(None)
            self._raise_if_lost(future)
            if news := self._workers.news.get(future.key):
                if worker != news["worker"]:
                    verb, worker = "retried" if worker else "solving", news["worker"]
                    log(f"{self._job.label}: {verb} on {worker}")
                message = f"{news['message']} on {worker}"
                self.progress = Progress(message=message, fraction=news["fraction"])
            time.sleep(POLL_S / 5)
        if future.cancelled():
            self._workers.give_up("it dropped a solve")
            self._raise_if_lost(future)

    def _raise_if_lost(self, future: Future) -> None:
        try:
            self._workers.raise_if_lost()
        except YeeflowError:
            self._note_lost(future)
            raise

    def _let_go(self, future: Future) -> None:
        """A worker stops a solve that nobody waits for. The folder is not free until it has."""
        unfinished = not future.done()
        future.release()
        if unfinished:
            lock = writing_lock(Path(self._job.folder))
            with contextlib.suppress(OSError), lock.acquire(timeout=2 * STOP_PATIENCE_S):
                pass

    def _wait_for_files(self, folder: Path) -> None:
        """A network file system may remember for a while that a file was missing."""
        deadline = time.monotonic() + LOSS_PATIENCE_S
        while folder / MANIFEST_FILE not in folder.iterdir():
            if time.monotonic() > deadline:
                message = f"The result that a worker wrote has not appeared in {folder}."
                raise YeeflowError("cluster-storage", message, path="output_dir")
            self._pause("waiting for its files")

    def _note_lost(self, future: Future) -> None:
        if self._cluster.workers_report:
            self._cluster.lost_task_runs.append(future.task_run_id)

    def _killed(self) -> YeeflowError:
        message = f"{self._job.label} was killed on every try, by hand or because memory ran out."
        return YeeflowError("run-interrupted", message)
