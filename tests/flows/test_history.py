"""A real MCP server, a user's own flow and `yeeflow ui`, against one Prefect server."""

import contextlib
import json
import os
import select
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import anyio
import httpx
import mcp
import pytest

from benchmarks.faults.jobs import JOBS, TRANSMISSION
from tests.flows.jobs import PATIENCE_S, STAGES, eventually, long_slab, new_slab, script
from tests.flows.jobs import wait_until_stepping as stepping
from yeeflow.agent_tools import run_simulation, run_status

USERS_FLOW = """
import sys
from prefect import flow
from prefect.runtime import flow_run
from yeeflow.flows import simulation_flow
from yeeflow import YeeflowError

@flow
def mine(spec, folder, taken):
    try:
        simulation_flow(spec, taken)
    except YeeflowError as error:
        print(error.issue.id)
    print(flow_run.id, simulation_flow(spec, folder)["flow_run_id"])

mine(*sys.argv[1:])
"""


@pytest.fixture(scope="module")
def api():
    """Prefect's own full server on the tests' home, as `yeeflow ui` starts it."""
    command = [script("yeeflow"), "ui", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as ui:
        try:
            url = json.loads("".join(ui.stdout.readline() for _ in range(3)))["url"]
            with httpx.Client(base_url=f"{url}/api", trust_env=False, timeout=PATIENCE_S) as client:

                def healthy():
                    assert ui.poll() is None
                    with contextlib.suppress(httpx.ConnectError):
                        return client.get("/health").is_success

                eventually(healthy)
                yield client
        finally:
            ui.terminate()


def completed_tasks(api, flow_run_id):
    search = {"flow_runs": {"id": {"any_": [flow_run_id]}}, "sort": "EXPECTED_START_TIME_ASC"}
    tasks = api.post("/task_runs/filter", json=search).raise_for_status().json()
    return [task["name"] for task in tasks if task["state_type"] == "COMPLETED"]


def test_an_agent_runs_a_job_over_stdio_and_nothing_reaches_a_decoy(api, tmp_path, private_homes):
    async def agent(environment):
        server = mcp.StdioServerParameters(
            command=script("yeeflow-mcp"), env=environment, cwd=tmp_path
        )
        async with mcp.Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments, progress_callback=note)
                assert not result.is_error, result.content
                return result.structured_content

            spec = new_slab()
            assert (await call("capabilities"))["devices"][0]["available"]
            assert (await call("validate_spec", spec=spec))["authoritative"]
            assert (await call("estimate", spec=json.dumps(spec)))["num_cells"] == 200
            run = await call("run_simulation", spec=spec, output_dir="out", wait_s=PATIENCE_S)
            assert (await call("result_summary"))["output_dir"] == str(tmp_path / "out")
            assert (await call("convergence_report"))["found"] is False
            assert (await call("measure", metric=TRANSMISSION))["value"]
            await call("plot_result")
            await call("find_material", name="Si")
            await call("edit_scene", template="coupler")
            for kind in ("sweep", "study"):
                job = await call(**JOBS[kind].call(tmp_path / kind), wait_s=PATIENCE_S)
                assert job["status"] == "completed"
            assert any(job["run_id"] in message for message in progress)
            slow = await call("run_simulation", spec=long_slab(), output_dir="slow", wait_s=0)
            assert (await call("cancel_run", run_id=slow["run_id"]))["status"] == "cancelled"
            return run

    async def note(done, total, message):
        progress.append(message)

    progress = []
    with socket.create_server(("127.0.0.1", 0)) as decoy:
        url = f"http://127.0.0.1:{decoy.getsockname()[1]}"
        (tmp_path / ".env").write_text(f"PREFECT_API_URL={url}/api\n")
        (tmp_path / "prefect.toml").write_text(f'[api]\nurl = "{url}/api"\n')
        (tmp_path / "profiles.toml").write_text(
            f'active = "decoy"\n[profiles.decoy]\nPREFECT_API_URL = "{url}/api"\n'
        )
        proxies = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy")
        lures = dict.fromkeys((*proxies, "PREFECT_API_URL", "OTEL_EXPORTER_OTLP_ENDPOINT"), url)
        lures |= {"NO_PROXY": "", "no_proxy": "", "DO_NOT_TRACK": ""}
        lures |= {"PREFECT_SERVER_ANALYTICS_ENABLED": "true"}
        lures |= {"PREFECT_PROFILES_PATH": str(tmp_path / "profiles.toml")}
        in_its_usual_place = shutil.copy(tmp_path / "profiles.toml", private_homes / "prefect")
        try:
            run = anyio.run(agent, dict(os.environ) | lures)
        finally:
            Path(in_its_usual_place).unlink()
        eventually(lambda: completed_tasks(api, run["flow_run_id"]) == STAGES)
        assert select.select([decoy], [], [], 0)[0] == []


@pytest.mark.parametrize("state", ["CANCELLING", "PAUSED"])
def test_cancel_and_pause_in_prefect_stop_the_run(api, tmp_path, state):
    run = stepping(run_simulation(long_slab(), str(tmp_path), wait_s=0).run_id)
    path = f"/flow_runs/{run.flow_run_id}"
    deployment = eventually(lambda: api.get(path).json()["deployment_id"])  # or there is no button
    api.get(f"/deployments/{deployment}").raise_for_status()
    api.post(f"{path}/set_state", json={"state": {"type": state}, "force": True}).raise_for_status()
    assert run_status(run.run_id, wait_s=60).status == "cancelled"
    assert api.get(path).json()["state_type"] == "CANCELLED"


def test_deleting_a_run_in_prefect_stops_it(api, tmp_path):
    run = stepping(run_simulation(long_slab(), str(tmp_path), wait_s=0).run_id)
    eventually(lambda: api.delete(f"/flow_runs/{run.flow_run_id}").is_success)  # 503 while busy
    assert run_status(run.run_id, wait_s=60).status == "cancelled"


def test_the_flow_runs_inside_a_users_own(api, tmp_path):
    taken = tmp_path / "taken"
    (taken / "notes").mkdir(parents=True)
    mine = subprocess.run(
        [sys.executable, "-c", USERS_FLOW, json.dumps(new_slab()), tmp_path / "out", taken],
        env=dict(os.environ, PREFECT_API_URL=str(api.base_url), NO_PROXY="*", no_proxy="*"),
        capture_output=True,
        text=True,
    )
    assert mine.returncode == 0, mine.stderr
    refusal, parent, child = mine.stdout.split()
    assert (refusal, [path.name for path in taken.iterdir()]) == ("output-dir-in-use", ["notes"])
    eventually(lambda: completed_tasks(api, child) == STAGES)
    link = api.get(f"/flow_runs/{child}").json()["parent_task_run_id"]
    assert api.get(f"/task_runs/{link}").json()["flow_run_id"] == parent


def test_the_interface_answers_only_to_its_own_name(api):
    assert "<html" in api.get(api.base_url.join("/"), follow_redirects=True).text.lower()
    assert api.get("/health", headers={"Host": "elsewhere.example"}).status_code == 400
