"""One solve on a thread of its own: reuse a finished one, or queue for the device and run it."""

import contextlib
import itertools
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
from yeeflow.tasks.solver_process import POLL_S, Event, close_solver, warm_solver

KEPT_SOLVERS = 4


class Solve:
    """Starts at once. It needs no Prefect, so a new engine can begin while Prefect still loads.

    With `one_thread`, it leaves the other cores to solves beside it.
    """

    def __init__(
        self, folder: Path, sim_text: str, device: str, reuse: bool, one_thread: bool = False
    ) -> None:
        self.progress = Progress(message="setting up")
        self._threads = 1 if one_thread else solver_threads()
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
            solver = warm_solver(device, slot, self._threads)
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
        slots = _slots(device, self._threads)
        try:
            while (slot := _take_one(slots)) is None:
                self.progress = Progress(message="queued behind another solve")
                self._watch(None)
                time.sleep(POLL_S / 2)
            self.progress = Progress(message="setting up")
            yield slot
        finally:
            _release(slots)

    def _watch(self, event: Event | None) -> None:
        if self._stop.is_set():
            raise CancelledError
        if event and event["event"] == "progress":
            self.progress = _progress(event)


def retire_spare_solvers() -> None:
    """End the idle one-thread solvers of a sweep, but for a few: each holds some memory."""
    for slot, locks in list(enumerate(_slots("cpu", 1)))[KEPT_SOLVERS:]:
        if _take_one([locks]) is not None:
            close_solver("cpu", slot, 1)
            _release([locks])


def _slots(device: str, threads: int) -> list[list[FileLock]]:
    """For each solve that can run side by side on the device, the locks of its cores."""
    kind, cores = ("cpu", own_cores()) if device == "cpu" else ("gpu", 1)
    stem = f"{socket.gethostname()}-{kind}"  # a home folder may be shared between machines
    locks = [FileLock(user_folder("queue", f"{stem}-{core}.lock")) for core in range(cores)]
    width = min(threads, cores)
    return [locks[first : first + width] for first in range(0, cores - width + 1, width)]


def _take_one(slots: list[list[FileLock]]) -> int | None:
    """With one slot, locks are kept as they come free, so that small solves cannot starve it."""
    for slot, locks in enumerate(slots):
        with contextlib.suppress(Timeout):
            for lock in locks:
                if not lock.is_locked:
                    lock.acquire(blocking=False)
            return slot
        if len(slots) > 1:
            _release([locks])
    return None


def _release(slots: list[list[FileLock]]) -> None:
    for lock in itertools.chain(*slots):
        lock.release()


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
