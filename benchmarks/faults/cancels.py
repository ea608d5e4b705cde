"""`python -m benchmarks.faults.cancels [WAYS] [CASES]`: the seconds that a cancel takes.

The time runs from the request until the run reads as cancelled, or, for Ctrl-C, until the command
has ended. The way `prefect` sends what the Cancel button of Prefect's interface sends.
"""

import contextlib
import json
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx

from benchmarks.faults.jobs import EXAMPLES, JOBS, THICKNESS
from benchmarks.faults.lab import PATIENCE_S, Answer, Lab, Server, eventually, script

ENDLESS = {"run": {"run_time_s": 1e-9, "shutoff": 0}}
ONE_AT_A_TIME = {"YEEFLOW_THREADS": ""}  # each solve takes all the cores
STEPPING = "step "
DWELL_S = 1.5  # lets the slow step get under way


def _slab(kind: str, folder: Path) -> Answer:
    call = JOBS[kind].call(folder)
    return call | {"spec": call["spec"] | ENDLESS | {"monitors": call["spec"]["monitors"][:2]}}


def _study(folder: Path) -> Answer:
    """A study sets its own run times, so it is the cells that make this one long."""
    call = JOBS["study"].call(folder)
    return call | {"spec": call["spec"] | {"size_um": [4, 4, 2]}}


def _guide(folder: Path, cells_per_wavelength: int, length: str) -> Answer:
    scene = json.loads((EXAMPLES / "straight_guide.json").read_text(encoding="utf-8"))
    scene["parameters"]["length"] = length
    scene["numerics"] = {"cells_per_wavelength": cells_per_wavelength}
    return {"tool": "run_smatrix", "spec": scene, "output_dir": str(folder)}


def _spheres(folder: Path) -> Answer:
    call = _slab("run", folder)
    centres = [[x / 4, y / 4, z / 4] for x in range(1, 20) for y in range(1, 20) for z in (3, 4, 5)]
    shapes = [{"type": "sphere", "center_um": centre, "radius_um": 0.11} for centre in centres]
    structures = [{"geometry": shape, "medium": {"permittivity": 4}} for shape in shapes]
    return call | {"spec": call["spec"] | {"size_um": [5, 5, 2], "structures": structures}}


def cases(folder: Path) -> dict[str, tuple[Answer, str]]:
    """Each call, and the words of its progress that mark the moment to cancel it."""
    return {
        "run": (_slab("run", folder / "run"), STEPPING),
        "study": (_study(folder / "study"), STEPPING),
        "sweep": (_slab("sweep", folder / "sweep"), "points"),
        "S-matrix": (_guide(folder / "matrix", 15, "60 um"), STEPPING),
        "queued": (_slab("run", folder / "queued"), "queued"),
        "rasterising": (_spheres(folder / "spheres"), "setting up"),
        "solving modes": (_guide(folder / "modes", 90, "1 um"), "modes"),
    }


def _command(call: Answer) -> list[str]:
    metric = ["--metric", json.dumps(call.get("metric") or call.get("metrics"))]
    words = {
        "run_simulation": ["run"],
        "run_convergence": ["converge", *metric, "--budget-s", "36000"],
        "run_sweep": ["sweep", *metric, "--vary", f"{THICKNESS}=0.2,0.24,0.28"],
        "run_smatrix": ["smatrix"],
    }[call["tool"]]
    return [script("yeeflow"), *words, json.dumps(call["spec"]), "-o", call["output_dir"]]


def _run_at(server: Server, call: Answer, words: str, in_history: bool) -> Answer:
    def reached() -> Any:
        for listed in server.call("list_runs", limit=1)["runs"]:
            if listed["output_dir"] == call["output_dir"]:
                run = server.call("run_status", run_id=listed["run_id"], wait_s=0.2)
                assert run["status"] == "running", run
                shown = run["flow_run_id"] or not in_history
                return shown and words in str(run["progress"]) and run
        return None

    eventually(reached)
    time.sleep(DWELL_S)
    run = eventually(reached) if words == STEPPING else reached()  # a study steps on and off
    assert run, "the moment has passed"
    return dict(run)


def seconds_to_cancel(lab: Lab, server: Server, api: str, way: str, call: Answer, at: str) -> float:
    if way == "Ctrl-C":
        front = subprocess.Popen(
            _command(call),
            cwd=lab.folder,
            env=lab.environment,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    else:
        server.call(**call, wait_s=0)
    run, began = _run_at(server, call, at, way == "prefect"), time.monotonic()
    if way == "Ctrl-C":
        front.send_signal(signal.SIGINT)
        assert front.wait() == 130
    elif way == "tool":
        server.call("cancel_run", run_id=run["run_id"])
    else:
        state = {"state": {"type": "CANCELLING", "name": "Cancelling"}, "force": True}
        url = f"{api}/flow_runs/{run['flow_run_id']}/set_state"
        httpx.post(url, json=state, trust_env=False, timeout=PATIENCE_S).raise_for_status()
        began = time.monotonic()
    ended = server.call("run_status", run_id=run["run_id"], wait_s=PATIENCE_S)
    assert ended["status"] == "cancelled", ended
    return time.monotonic() - began


@contextlib.contextmanager
def _prefect_api(lab: Lab) -> Iterator[str]:
    command = [script("yeeflow"), "ui", "--port", "0", "--json"]
    with subprocess.Popen(
        command, cwd=lab.folder, env=lab.environment, stdout=subprocess.PIPE
    ) as ui:
        assert ui.stdout
        api = json.loads(b"".join(ui.stdout.readline() for _ in range(3)))["url"] + "/api"

        def healthy() -> bool:
            with contextlib.suppress(httpx.TransportError):
                return httpx.get(f"{api}/health", trust_env=False).is_success
            return False

        try:
            eventually(healthy)
            yield api
        finally:
            ui.terminate()


def main(ways: str = "tool,Ctrl-C,prefect", chosen: str = "") -> None:
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch), **ONE_AT_A_TIME) as lab:
        with _prefect_api(lab) if "prefect" in ways else contextlib.nullcontext("") as api:
            for way in ways.split(","):
                server = lab.server()
                for name, (call, at) in cases(lab.folder / way).items():
                    if chosen and name not in chosen.split(","):
                        continue
                    if name == "queued":
                        ahead = server.call(**_slab("run", lab.folder / "ahead"), wait_s=1)
                    seconds = seconds_to_cancel(lab, server, api, way, call, at)
                    print(f"{way:8}{name:15}{seconds:.2f} s", flush=True)
                    if name == "queued":
                        server.call("cancel_run", run_id=ahead["run_id"])
                    lab.wait_until_history_is_settled()
                server.close()
        lab.wait_until_empty()


if __name__ == "__main__":
    main(*sys.argv[1:])
