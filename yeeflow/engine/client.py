"""This process's engine, started on first use. Imports stay light, so that it can start early."""

import atexit
import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from typing import Any

from yeeflow.results.user_folder import user_folder
from yeeflow.schemas.processes import OWN_GROUP, child_environment, send

KEPT_LOGS = 20
EXIT_PATIENCE_S = 15.0


class Engine:
    def __init__(self, device: str, server: dict[str, str]) -> None:
        self.settings = _settings() | server
        self.run_ids: list[str] = []
        logs = user_folder("logs")
        logs.mkdir(parents=True, exist_ok=True)
        for old in sorted(logs.glob("*.log"))[:-KEPT_LOGS]:
            with contextlib.suppress(OSError):
                old.unlink()
        self.log = logs / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log"
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "yeeflow.flows.engine", device],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
                cwd=logs,  # Prefect obeys a .env or pyproject.toml in its working folder
                env=child_environment() | server,
                start_new_session=True,  # runs outlive us, and Ctrl-C reaches only us
                creationflags=OWN_GROUP,
            )

    def ask(self, request: dict[str, Any]) -> dict[str, Any] | None:
        """The reply, or None if the engine has died."""
        assert self.process.stdin and self.process.stdout
        try:
            send(self.process.stdin, request)
            reply: dict[str, Any] = json.loads(self.process.stdout.readline())
        except (OSError, ValueError):
            return None
        except KeyboardInterrupt:
            self._take_back_request()
            raise
        if "run_id" in reply:
            self.run_ids.append(reply["run_id"])
        return reply

    def dismiss(self) -> None:
        """The engine ends once its runs have."""
        assert self.process.stdin
        # A forked child may hold the pipe open, so closing it is not enough.
        with contextlib.suppress(OSError, ValueError), self.process.stdin as requests:
            requests.write("\n")

    def _take_back_request(self) -> None:
        """The request may have been cut off, or may be starting a run."""
        from yeeflow.results.runs import request_cancel

        assert self.process.stdout
        self.dismiss()
        for reply in map(json.loads, self.process.stdout):
            if "run_id" in reply:
                request_cancel(reply["run_id"])

    def usable(self, server: dict[str, str]) -> bool:
        assert self.process.stdin
        alive = self.process.poll() is None and not self.process.stdin.closed
        return alive and self.settings == _settings() | server


def _settings() -> dict[str, str]:
    prefixes = ("YEEFLOW_", "PREFECT_HOME", "HOME", "XDG_DATA_HOME")
    return {name: value for name, value in os.environ.items() if name.startswith(prefixes)}


# A forked child needs its own engine. So does the user's Prefect server: a process reports to one.
_engines: dict[tuple[int, bool], Engine] = {}
_lock = threading.RLock()


def warm_up(device: str = "cpu", server: dict[str, str] | None = None) -> Engine:
    """Start the engine and a solver in the background, unless they run already.

    `server` has the settings of the user's own Prefect server, if the history is to go there.
    """
    key, server = (os.getpid(), bool(server)), server or {}
    with _lock:
        engine = _engines.get(key)
        if engine is None or not engine.usable(server):
            if engine:
                engine.dismiss()
            engine = _engines[key] = Engine(device, server)
        return engine


def ask_engine(request: dict[str, Any], device: str, server: dict[str, str]) -> dict[str, Any]:
    from yeeflow.schemas.issues import YeeflowError

    try:
        with _lock:
            # An engine that has only just been killed still looks alive.
            reply = (engine := warm_up(device, server)).ask(request)
            if reply is None:
                engine.dismiss()
                reply = (engine := warm_up(device, server)).ask(request)
    except OSError as error:
        from yeeflow.results.room import full_disk

        if no_space := full_disk(error, user_folder()):
            raise no_space from None
        fix = "Set YEEFLOW_HOME to a folder that you can write to."
        raise YeeflowError("solver-not-found", f"Cannot start the engine: {error}.", fix) from None
    if reply is None:
        raise YeeflowError("solver-not-found", "The engine did not start.", f"See {engine.log}.")
    return reply


@atexit.register
def shut_down() -> None:
    """Let each engine go. If it has no run left, wait until it has saved the history."""
    for engine in [_engines.pop(key) for key in list(_engines) if key[0] == os.getpid()]:
        engine.dismiss()
        if not engine.run_ids or not _any_running(engine.run_ids):
            deadline = time.monotonic() + EXIT_PATIENCE_S
            while engine.process.poll() is None and time.monotonic() < deadline:
                time.sleep(0.003)  # `wait` with a time-out would oversleep by up to 0.05 s


def _any_running(run_ids: list[str]) -> bool:
    from yeeflow.results.runs import read_run
    from yeeflow.schemas.issues import YeeflowError

    for run_id in reversed(run_ids):
        with contextlib.suppress(YeeflowError):
            if read_run(run_id).status == "running":
                return True
    return False
