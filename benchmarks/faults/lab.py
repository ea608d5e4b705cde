"""A scratch folder with homes of its own, real MCP servers in it, and a view of what they leave."""

import contextlib
import itertools
import json
import os
import sqlite3
import subprocess
import sysconfig
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import psutil

T = TypeVar("T")
Answer = dict[str, Any]

PATIENCE_S = 180  # only a hang takes this long
MODULES = {"engine": "yeeflow.flows.engine", "solver": "yeeflow.solver.worker"}


def script(name: str) -> str:
    return str(Path(sysconfig.get_path("scripts"), name))


def eventually(condition: Callable[[], T], complaint: Callable[[], object] = str) -> T:
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, complaint()
        time.sleep(0.03)
    return value


def alive(processes: list[psutil.Process]) -> list[psutil.Process]:
    def lives(process: psutil.Process) -> bool:
        with contextlib.suppress(psutil.NoSuchProcess):
            return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
        return False

    return [process for process in processes if lives(process)]


def query(prefect_home: Path, sql: str, *values: object) -> list[Any]:
    with contextlib.closing(
        sqlite3.connect(Path(prefect_home, "prefect.db"), timeout=30)
    ) as database:
        return database.execute(sql, values).fetchall()


class Server:
    """`yeeflow-mcp` over stdio. The SDK's client would not let us kill it in mid-call."""

    def __init__(self, folder: Path, environment: dict[str, str]) -> None:
        pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = psutil.Popen([script("yeeflow-mcp")], cwd=folder, env=environment, **pipes)
        self._ids = itertools.count()
        client = {"name": "lab", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self._greeting = self._send("initialize", hello)

    def ask(self, tool: str, **arguments: Any) -> int:
        if self._greeting >= 0:
            self._reply(self._greeting)
            self._greeting = -1
        return self._send("tools/call", {"name": tool, "arguments": arguments})

    def answer(self, request: int) -> Answer:
        """A refusal comes as `{"status": "refused", "error": issue}`."""
        result = self._reply(request)
        if not result.get("isError"):
            return dict(result["structuredContent"])
        text = result["content"][0]["text"]
        return {"status": "refused", "error": json.loads(text[text.index("{") :])}

    def call(self, tool: str, **arguments: Any) -> Answer:
        return self.answer(self.ask(tool, **arguments))

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        self.process.wait(PATIENCE_S)
        self.process.stdout.close()

    def _send(self, method: str, params: Answer) -> int:
        request = {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self.process.stdin.flush()
        return int(str(request["id"]))

    def _reply(self, request: int) -> Answer:
        replies = map(json.loads, self.process.stdout)
        return dict(next(reply for reply in replies if reply.get("id") == request)["result"])


class Lab:
    """Its processes are those that work in its folder, so we find them when their parent dies."""

    def __init__(self, folder: Path, **variables: object) -> None:
        self.folder = folder.resolve()
        self.folder.mkdir(parents=True, exist_ok=True)
        homes = {"PREFECT_HOME": self.folder / "prefect", "YEEFLOW_HOME": self.folder / "yeeflow"}
        settings = homes | {"YEEFLOW_THREADS": 1} | variables
        self.environment = os.environ | {name: str(value) for name, value in settings.items()}
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)
        self.prefect_home = Path(self.environment["PREFECT_HOME"])
        self._foreign: set[int] = set()

    def __enter__(self) -> "Lab":
        return self

    def __exit__(self, *failure: object) -> None:
        while left := self.processes():
            kill(left)

    def server(self) -> Server:
        return Server(self.folder, self.environment)

    def processes(self, role: str | None = None) -> list[psutil.Process]:
        self._foreign &= set(pids := psutil.pids())
        ours = []
        for pid in sorted(set(pids) - self._foreign):
            with contextlib.suppress(psutil.Error):
                if not Path((process := psutil.Process(pid)).cwd()).is_relative_to(self.folder):
                    self._foreign.add(pid)
                elif role is None or MODULES[role] in process.cmdline():
                    ours.append(process)
        return alive(ours)

    def unfinished_in_history(self) -> list[Any]:
        if not (self.prefect_home / "prefect.db").exists():
            return []
        unfinished = "state_type IN ('PENDING', 'RUNNING', 'CANCELLING')"
        tables = (f"SELECT name FROM {kind}_run WHERE {unfinished}" for kind in ("flow", "task"))
        return query(self.prefect_home, " UNION ALL ".join(tables))

    def wait_until_history_is_settled(self) -> None:
        eventually(
            lambda: not self.unfinished_in_history(),
            lambda: f"still running in the history: {self.unfinished_in_history()}",
        )

    def wait_until_empty(self) -> None:
        wait_until_ended(self.processes)
        assert not self.unfinished_in_history(), self.unfinished_in_history()


def wait_until_ended(processes: Callable[[], list[psutil.Process]]) -> None:
    eventually(lambda: not processes(), lambda: f"left over: {[p.cmdline() for p in processes()]}")


@contextlib.contextmanager
def stopped(processes: list[psutil.Process]) -> Iterator[None]:
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):  # a cancel kills a silent solver
                process.resume()


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    wait_until_ended(lambda: alive(processes))
