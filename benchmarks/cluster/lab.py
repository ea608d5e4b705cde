"""A Dask scheduler, its workers and a Prefect server: separate processes, on loopback."""

import contextlib
import json
import os
import socket
import subprocess
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks.faults.lab import PATIENCE_S, eventually, script

HOST = "127.0.0.1"
ON_LOOPBACK = ("--host", HOST, "--no-dashboard", "--dashboard-address", f"{HOST}:0")


def free_port() -> int:
    with socket.create_server((HOST, 0)) as trial:
        return int(trial.getsockname()[1])


class Lab:
    """Its processes have homes of their own, as on other machines."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._processes: list[psutil.Popen] = []
        self._environment = os.environ | {
            "PREFECT_HOME": str(folder / "prefect"),
            "YEEFLOW_HOME": str(folder / "yeeflow"),
            "DO_NOT_TRACK": "1",
        }
        self._environment.pop("PYTHONDONTWRITEBYTECODE", None)
        folder.mkdir(parents=True, exist_ok=True)

    def start(self, program: str, *arguments: str, **variables: str) -> psutil.Popen:
        with (self.folder / f"{len(self._processes)}-{Path(program).name}.log").open("w") as log:
            process = psutil.Popen(
                [script(program), *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                env=self._environment | variables,
            )
        self._processes.append(process)
        return process

    def scheduler(self) -> tuple[str, psutil.Popen]:
        """Its address, once it listens."""
        file = self.folder / f"scheduler-{len(self._processes)}.json"
        options = "--port", "0", "--scheduler-file", str(file)
        process = self.start("dask", "scheduler", *ON_LOOPBACK, *options)

        def address() -> Any:
            with contextlib.suppress(OSError, ValueError):
                return json.loads(file.read_bytes())["address"]

        return eventually(address), process

    def worker(self, scheduler: str, **variables: str) -> psutil.Popen:
        options = "--no-nanny", "--nthreads", "1", "--local-directory", str(self.folder)
        return self.start("dask", "worker", scheduler, *ON_LOOPBACK, *options, **variables)

    def close(self) -> None:
        for process in self._processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                for each in (*process.children(recursive=True), process):
                    with contextlib.suppress(psutil.NoSuchProcess):
                        each.kill()
            process.wait()


class PrefectApi:
    def __init__(self, port: int, password: str | None = None) -> None:
        self.url = f"http://{HOST}:{port}/api"
        self._auth = ("lab", password) if password else None

    def is_up(self) -> bool:
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/health", trust_env=False).is_success
        return False

    def find(self, kind: str, **filters: Any) -> list[dict[str, Any]]:
        url = f"{self.url}/{kind}/filter"
        reply = httpx.post(url, json=filters, auth=self._auth, trust_env=False, timeout=PATIENCE_S)
        return list(reply.raise_for_status().json())

    def state(self, flow_run_id: str) -> str:
        [run] = self.find("flow_runs", flow_runs={"id": {"any_": [flow_run_id]}})
        return str(run["state_type"])

    def solves(self, flow_run_id: str) -> list[dict[str, Any]]:
        """The tasks that workers ran for the flow."""
        tasks = self.find("task_runs", flow_runs={"id": {"any_": [flow_run_id]}})
        return [task for task in tasks if task["task_key"].startswith("solve_job")]

    def log(self, flow_run_id: str) -> str:
        lines = self.find("logs", logs={"flow_run_id": {"any_": [flow_run_id]}})
        return "\n".join(line["message"] for line in lines)
