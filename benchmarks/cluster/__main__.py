"""`python -m benchmarks.cluster [CHECK ...]`: kills each process of a cluster run, and deploys.

Every check that finishes a sweep compares its answer with that of a sweep on this machine.
"""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import anyio
import mcp
import numpy as np
import psutil
from distributed import Client

import yeeflow as yf
from benchmarks.cluster.lab import HOST, Lab, PrefectApi, free_port
from benchmarks.faults.lab import PATIENCE_S, alive, eventually, script
from yeeflow.engine.client import shut_down
from yeeflow.engine.sweep import start_sweep
from yeeflow.engine.waiting import cancel, wait_for
from yeeflow.results.runs import RunRecord

ROOT = Path(__file__).parents[2]
PASSWORD = "for the lab"
VARY = {"structures[0].geometry.size_um[2]": [0.3]}
METRIC = {"kind": "flux", "terms": {"T": 1}, "normalize": "incident"}
STEPS = 400_000  # long enough to be interrupted


class Trial:
    """A sweep of one point, caught in mid-solve on a cluster of two workers."""

    def __init__(self, lab: Lab, api: PrefectApi, name: str) -> None:
        self.lab, self.api, self.folder = lab, api, lab.folder / name
        self.spec = _long_slab(name)
        self.start_cluster()
        self.run_id = self.start()
        eventually(lambda: list(self.folder.rglob("checkpoint.h5")))
        with Client(self.address, set_as_default=False) as dask:
            [busy] = [worker for worker, keys in dask.processing().items() if keys]
            self.worker = psutil.Process(dask.run(os.getpid, workers=[busy])[busy])
        [self.solver] = self.worker.children()

    def start_cluster(self) -> None:
        self.address, self.scheduler = self.lab.scheduler()
        self.workers = [self.lab.worker(self.address, YEEFLOW_CHECKPOINT_S="0.5") for _ in range(2)]
        with Client(self.address, set_as_default=False, timeout=PATIENCE_S) as dask:
            dask.wait_for_workers(2, PATIENCE_S)

    def stop_cluster(self) -> None:
        for process in alive([*self.workers, self.scheduler]):
            process.kill()

    def start(self) -> str:
        return start_sweep(self.spec, VARY, METRIC, self.folder, "cpu", self.address)

    def end(self) -> RunRecord:
        record = wait_for(self.run_id, 3 * PATIENCE_S)
        assert record.status != "running"
        return record

    def wait_until_settled(self, flow_run_id: str) -> None:
        ended = ("COMPLETED", "CANCELLED", "CRASHED", "FAILED")
        eventually(lambda: self.api.state(flow_run_id) in ended)
        eventually(lambda: all(t["state_type"] in ended for t in self.api.solves(flow_run_id)))


def kill_engine(trial: Trial) -> None:
    for child in alive(psutil.Process().children()):
        if "yeeflow.flows.engine" in child.cmdline():
            child.kill()


def kill_scheduler(trial: Trial) -> None:
    trial.scheduler.kill()


def kill_all_workers(trial: Trial) -> None:
    for worker in trial.workers:
        worker.kill()


# Each fault, and the status or error with which its run must end.
FAULTS: dict[str, tuple[Callable[[Trial], object], str]] = {
    "solver": (lambda trial: trial.solver.kill(), "completed"),
    "worker": (lambda trial: trial.worker.kill(), "completed"),
    "worker-shutdown": (lambda trial: trial.worker.terminate(), "completed"),
    "cancel": (lambda trial: cancel(trial.run_id), "cancelled"),
    "engine": (kill_engine, "run-interrupted"),
    "scheduler": (kill_scheduler, "cluster-unreachable"),
    "all-workers": (kill_all_workers, "cluster-empty"),
}


def check_fault(lab: Lab, api: PrefectApi, name: str, wanted: np.ndarray) -> str:
    fault, ending = FAULTS[name]
    trial = Trial(lab, api, name)
    began = time.monotonic()
    fault(trial)
    record, seconds = trial.end(), time.monotonic() - began
    assert (record.error.id if record.error else record.status) == ending, record
    assert record.flow_run_id
    trial.wait_until_settled(record.flow_run_id)
    if ending != "completed":
        assert not list(trial.folder.rglob("manifest.json")), "a worker went on solving"
        if ending.startswith("cluster-"):
            trial.stop_cluster()
            trial.start_cluster()
        trial.run_id = trial.start()
        assert trial.end().status == "completed", trial.end()
    assert np.array_equal(yf.open_sweep(trial.folder).data["value"], wanted)
    trial.stop_cluster()
    eventually(lambda: not alive([trial.solver]))
    return f"{ending} after {seconds:.1f} s; in the end, the local answer bit for bit"


def check_lost_server(lab: Lab, api: PrefectApi, server: psutil.Process, wanted: np.ndarray) -> str:
    trial = Trial(lab, api, "prefect-server")
    began = time.monotonic()
    server.kill()
    record, seconds = trial.end(), time.monotonic() - began
    assert record.error and record.error.id == "prefect-unreachable", record
    assert [*trial.folder.rglob("manifest.json"), *trial.folder.rglob("checkpoint.h5")]
    here = yf.sweep(trial.spec, VARY, METRIC, output_dir=trial.folder)
    assert np.array_equal(here.data["value"], wanted)
    return f"{record.error.id} after {seconds:.1f} s; carried on here, the same answer bit for bit"


async def check_agent(lab: Lab, api: PrefectApi) -> str:
    address, _ = lab.scheduler()
    lab.worker(address)
    with Client(address, set_as_default=False, timeout=PATIENCE_S) as dask:
        dask.wait_for_workers(1, PATIENCE_S)
    flags, folder = ["--cluster", address], str(lab.folder / "agent")
    server = mcp.StdioServerParameters(
        command=script("yeeflow-mcp"), args=flags, env={**os.environ}
    )
    async with mcp.Client(server) as client:
        asked = {"spec": str(ROOT / "examples/slab.json"), "vary": VARY, "metrics": METRIC}
        reply = await client.call_tool(
            "run_sweep", asked | {"output_dir": folder, "wait_s": PATIENCE_S}
        )
    answer = reply.structured_content
    assert answer and answer["solved"] == 1, reply
    eventually(lambda: api.solves(answer["flow_run_id"]))
    return "run_sweep of `yeeflow-mcp --cluster` was solved on a worker"


def check_deployment(lab: Lab, api: PrefectApi) -> str:
    """The script and the command of docs/clusters.md, with this cluster's address."""
    page = (ROOT / "docs/clusters.md").read_text(encoding="utf-8")
    [code] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    [command] = re.findall(r"^prefect (deployment run .*)", page, re.MULTILINE)
    address, _ = lab.scheduler()
    for _ in range(2):
        lab.worker(address)
    shutil.copytree(ROOT / "examples", lab.folder / "examples")
    (lab.folder / "serve.py").write_text(code.replace("tcp://127.0.0.1:8786", address))
    lab.start("python", "serve.py", **_server_settings(api))
    eventually(lambda: api.find("deployments"))
    subprocess.run([script("prefect"), *command.split()], check=True, capture_output=True)
    [run] = api.find("flow_runs", deployments={"name": {"any_": ["slab"]}})
    eventually(lambda: len(api.solves(run["id"])) == 4)
    assert all(row.readings for row in yf.open_sweep(lab.folder / "runs/served").rows)
    return f"{run['state_name']}, with 4 solves on workers"


def _long_slab(name: str) -> dict[str, object]:
    spec = json.loads((ROOT / "examples/slab.json").read_bytes())
    spec["structures"][0]["name"] = name  # so that no other check's solve is reused
    return dict(spec, run={"n_steps": STEPS, "shutoff": 0})


def _server_settings(api: PrefectApi) -> dict[str, str]:
    return {"PREFECT_API_URL": api.url, "PREFECT_API_AUTH_STRING": f"lab:{PASSWORD}"}


def main(checks: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        homes = {name: f"{scratch}/{name}" for name in ("PREFECT_HOME", "YEEFLOW_HOME")}
        os.environ.update(homes, YEEFLOW_THREADS="1", DO_NOT_TRACK="1", NO_PROXY="*")
        with contextlib.closing(Lab(Path(scratch, "lab"))) as lab:
            api = PrefectApi(port := free_port(), PASSWORD)
            options = "--analytics-off", "--no-ui", "--host", HOST, "--port", str(port)
            password = {"PREFECT_SERVER_API_AUTH_STRING": f"lab:{PASSWORD}"}
            server = lab.start("prefect", "server", "start", *options, **password)
            local = yf.sweep(_long_slab("local"), VARY, METRIC, output_dir=lab.folder / "local")
            eventually(api.is_up)
            os.environ.update(_server_settings(api))
            for name in checks or (*FAULTS, "agent", "deployment", "prefect-server"):
                if name == "deployment":
                    outcome = check_deployment(lab, api)
                elif name == "agent":
                    outcome = anyio.run(check_agent, lab, api)
                elif name == "prefect-server":  # the last, as no check can follow it
                    outcome = check_lost_server(lab, api, server, local.data["value"].values)
                else:
                    outcome = check_fault(lab, api, name, local.data["value"].values)
                print(f"{name:<16}{outcome}", flush=True)
            shut_down()


if __name__ == "__main__":
    main(sys.argv[1:])
