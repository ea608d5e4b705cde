"""One solve on a thread of its own: reuse a finished one, or queue for the device and run it."""

import contextlib
import socket
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, wait
from pathlib import Path

from filelock import FileLock, Timeout

from yeeflow.results.folder import claim_folder
from yeeflow.results.reuse import remember, reuse_into, solve_key
from yeeflow.results.runs import Progress
from yeeflow.results.user_folder import user_folder
from yeeflow.schemas.issues import Issue, YeeflowError
from yeeflow.schemas.machine import own_cores, solver_threads
from yeeflow.tasks.solver_process import POLL_S, Event, warm_solver


class Solve:
    """Starts at once. It needs no Prefect, so a new engine can begin while Prefect still loads."""

    def __init__(self, folder: Path, sim_text: str, device: str, reuse: bool) -> None:
        self.progress = Progress(message="setting up")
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
        if reuse and reuse_into(folder, key):
            return True
        with self._turn_on(device) as slot:
            if reuse and reuse_into(folder, key):  # the run ahead of us was the same
                return True
            solver = warm_solver(device, slot)
            last = solver.solve(sim_text, str(folder), self._watch)
            if last["event"] != "done":
                solver.close()  # its device may be missing or in a bad state
                raise _failure(last)
            if not last["aborted"]:
                remember(folder, key)
        return False

    @contextlib.contextmanager
    def _turn_on(self, device: str) -> Iterator[int]:
        """A solver's threads spin while they wait, so solves of all processes take turns."""
        locks = _device_locks(device)
        while True:
            for slot, lock in enumerate(locks):
                with contextlib.suppress(Timeout):
                    lock.acquire(blocking=False)
                if lock.is_locked:
                    self.progress = Progress(message="setting up")
                    try:
                        yield slot
                    finally:
                        lock.release()
                    return
            self.progress = Progress(message="queued behind another solve")
            self._watch(None)
            time.sleep(POLL_S / 2)

    def _watch(self, event: Event | None) -> None:
        if self._stop.is_set():
            raise CancelledError
        if event and event["event"] == "progress":
            self.progress = _progress(event)


def _device_locks(device: str) -> list[FileLock]:
    """One lock for each solve that this machine can run side by side on the device."""
    kind = "cpu" if device == "cpu" else "gpu"
    slots = max(1, own_cores() // solver_threads()) if kind == "cpu" else 1
    stem = f"{socket.gethostname()}-{kind}"  # a home folder may be shared between machines
    return [FileLock(user_folder("queue", f"{stem}-{slot}.lock")) for slot in range(slots)]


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
