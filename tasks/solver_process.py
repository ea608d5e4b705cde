"""The solver children of this process: one per device, kept warm between solves."""

import atexit
import contextlib
import json
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from yeeflow.schemas.machine import solver_threads
from yeeflow.schemas.processes import OWN_GROUP, child_environment, send

Event = dict[str, Any]

POLL_S = 0.1
STOP_PATIENCE_S = 0.5  # a solver that is compiling or rasterising cannot stop by itself
EXIT_PATIENCE_S = 5.0  # Taichi saves its compiled kernels as it exits
KILL_CODES = (-signal.SIGTERM, -9)


class SolverProcess:
    def __init__(self, device: str, threads: int) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "yeeflow.solver.worker", device],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env=child_environment() | _thread_limits(threads),
            process_group=0,  # Ctrl-C reaches only the parent, which stops the solve
            creationflags=OWN_GROUP,
        )
        assert self.process.stdin
        self._requests = self.process.stdin
        self._events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self.has_solved = False
        threading.Thread(target=self._read, daemon=True).start()

    def solve(self, sim_text: str, folder: str, watch: Callable[[Event | None], None]) -> Event:
        """Gives the last event: `done`, `error` or `died`. To stop the solve, raise in `watch`."""
        self.has_solved = True
        self._send({"sim_text": sim_text, "folder": folder})
        try:
            while not _ends_solve(event := self._next_event()):
                watch(event)
        except BaseException:
            self._stop()
            raise
        assert event
        return event

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._requests.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(EXIT_PATIENCE_S if self.has_solved else 0)
        self._kill()

    def _stop(self) -> None:
        self._send({"stop": True})
        deadline = time.monotonic() + STOP_PATIENCE_S
        while not _ends_solve(self._next_event()):
            if time.monotonic() > deadline:
                self._kill()
                return

    def _kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def _send(self, request: Event) -> None:
        with contextlib.suppress(OSError):  # `_read` reports a death
            send(self._requests, request)

    def _next_event(self) -> Event | None:
        try:
            return self._events.get(timeout=POLL_S)
        except queue.Empty:
            return None

    def _read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines, contextlib.suppress(ValueError):  # cut off in mid-line
            for line in lines:
                self._events.put(json.loads(line))
        code = self.process.wait()
        self._events.put({"event": "died", "exit_code": code, "killed": code in KILL_CODES})


def _thread_limits(threads: int) -> dict[str, str]:
    names = ("YEEFLOW_THREADS", "OPENBLAS_NUM_THREADS")
    return {} if threads == solver_threads() else dict.fromkeys(names, str(threads))


def _ends_solve(event: Event | None) -> bool:
    return event is not None and event["event"] not in ("start", "progress")


_solvers: dict[tuple[str, int, int], SolverProcess] = {}
_solvers_lock = threading.Lock()


def warm_solver(device: str, slot: int = 0, threads: int | None = None) -> SolverProcess:
    """The device's solver, started now unless it is alive. Solves side by side use other slots."""
    key = device, slot, threads or solver_threads()
    with _solvers_lock:
        solver = _solvers.get(key)
        if solver is None or solver.process.poll() is not None:
            solver = _solvers[key] = SolverProcess(device, key[2])
        return solver


def close_solver(device: str, slot: int, threads: int) -> None:
    if solver := _solvers.pop((device, slot, threads), None):
        solver.close()


@atexit.register
def close_solvers() -> None:
    while _solvers:
        _solvers.popitem()[1].close()
