"""One solve on a thread of its own: reuse a finished one, or queue for the device and run it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from pathlib import Path

from yeeflow.results.folder import claim_folder
from yeeflow.results.publication import expect_scene
from yeeflow.results.reuse import remember, reuse_into, solve_key
from yeeflow.results.runs import Progress
from yeeflow.results.user_folder import user_folder
from yeeflow.schemas.issues import Issue, YeeflowError
from yeeflow.schemas.machine import solver_threads
from yeeflow.tasks.solver_process import POLL_S, Event, close_solver, warm_solver
from yeeflow.tasks.turns import idle_slots, memory_for, slot_on

KEPT_SOLVERS = 4


class Solve:
    """Starts at once. It needs no Prefect, so a new engine can begin while Prefect still loads.

    With few `threads`, it leaves the other cores to solves beside it. It waits until `memory_bytes`
    are to be had. A `scene_text` becomes scene.json together with the result.
    """

    def __init__(
        self,
        folder: Path,
        sim_text: str,
        device: str,
        reuse: bool,
        threads: int | None = None,
        *,
        memory_bytes: int = 0,
        scene_text: str | None = None,
    ) -> None:
        self.progress = Progress(message="setting up")
        self._threads = threads or solver_threads()
        self._memory_bytes, self._scene_text = memory_bytes, scene_text
        self._stop = threading.Event()
        self._reused: Future[bool] = Future()
        self._thread = threading.Thread(
            target=self._run, args=(folder, sim_text, device, reuse), daemon=True
        )
        self._thread.start()

    def wait(self, watch: Callable[[Progress], None]) -> bool:
        """Whether a finished solve was reused. To stop the solve, raise in `watch`."""
        try:
            while not wait([self._reused], POLL_S).done:
                watch(self.progress)
        finally:
            self.stop()
        return self._reused.result()

    def stop(self) -> None:
        self._stop.set()
        self._thread.join()

    def _run(self, folder: Path, sim_text: str, device: str, reuse: bool) -> None:
        try:
            self._reused.set_result(self._reuse_or_solve(folder, sim_text, device, reuse))
        except Exception as error:
            self._reused.set_exception(error)

    def _reuse_or_solve(self, folder: Path, sim_text: str, device: str, reuse: bool) -> bool:
        claim_folder(folder, sim_text)  # under the folder's lock, so no other run can slip in
        key = solve_key(sim_text, device)
        if reuse and reuse_into(folder, key, self._scene_text):
            return True
        with slot_on(device, self._threads, self._pause) as slot:
            if reuse and reuse_into(folder, key, self._scene_text):
                return True  # the run ahead of us was the same
            expect_scene(folder, self._scene_text)
            solver = warm_solver(device, slot, self._threads)
            with memory_for(self._memory_bytes, solver.process.pid, self._pause):
                self.progress = Progress(message="setting up")
                last = solver.solve(sim_text, str(folder), self._watch)
            if last["event"] != "done":
                solver.close()  # its device may be missing or in a bad state
                raise _failure(last)
            if not last["aborted"]:
                remember(folder, key)
        return False

    def _pause(self, reason: str) -> None:
        self.progress = Progress(message=reason)
        self._watch(None)
        time.sleep(POLL_S / 2)

    def _watch(self, event: Event | None) -> None:
        if self._stop.is_set():
            raise CancelledError
        if event and event["event"] == "progress":
            self.progress = _progress(event)


def retire_spare_solvers() -> None:
    """End the idle one-thread solvers of a sweep, but for a few: each holds some memory."""
    for slot in idle_slots("cpu", 1):
        if slot >= KEPT_SOLVERS:
            close_solver("cpu", slot, 1)


def _progress(event: Event) -> Progress:
    message = f"step {event['step']} of at most {event['total']}, {event['phase']}"
    if rate := event.get("mcells_per_s"):
        message += f", {rate:.0f} Mcells/s"
    return Progress(message=message, fraction=event["step"] / event["total"])


def _failure(event: Event) -> YeeflowError:
    if event["event"] == "error":
        return YeeflowError.of(*map(Issue.model_validate, event["issues"]))
    if event["killed"]:
        message = "The solver was killed, by hand or because memory ran out."
        return YeeflowError("run-interrupted", message)
    return YeeflowError(
        "solver-run-failed",
        f"The solver crashed with exit code {event['exit_code']}.",
        f"Its last words are in the newest file of {user_folder('logs')}.",
    )
