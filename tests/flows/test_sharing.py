"""Two MCP servers, started at once on homes that do not exist yet."""

import pytest

from benchmarks.faults.jobs import JOBS
from benchmarks.faults.lab import PATIENCE_S, Lab, eventually, query, stopped
from tests.flows.jobs import long_slab, new_slab
from yeeflow.schemas.machine import own_cores

MEMORY_GB = 0.3  # one small solve fits, and two do not


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("lab"), YEEFLOW_MEMORY_GB=MEMORY_GB) as lab:
        yield lab


@pytest.fixture(scope="module")
def servers(lab):
    yield (servers := [lab.server(), lab.server()])
    for server in servers:
        server.close()
    lab.wait_until_empty()


def start(server, spec, folder):
    return server.call("run_simulation", spec=spec, output_dir=folder, wait_s=0)


def wait_for_progress(server, run, words):
    def reached():
        seen = server.call("run_status", run_id=run["run_id"])
        assert seen["status"] == "running", seen
        return seen["flow_run_id"] and words in str(seen["progress"])

    eventually(reached)


def ending(server, run):
    return server.call("run_status", run_id=run["run_id"], wait_s=PATIENCE_S)


def test_both_record_their_first_runs_in_one_history(lab, servers):
    asked = [
        server.ask("run_simulation", spec=new_slab(), output_dir=f"first{i}", wait_s=PATIENCE_S)
        for i, server in enumerate(servers)
    ]
    runs = [server.answer(request) for server, request in zip(servers, asked, strict=True)]
    assert set(query(lab.prefect_home, "SELECT id, state_type FROM flow_run")) == {
        (run["flow_run_id"], "COMPLETED") for run in runs
    }


def test_of_two_runs_on_one_folder_one_is_refused(servers):
    asked = [
        server.ask("run_simulation", spec=long_slab(), output_dir="one", wait_s=0)
        for server in servers
    ]
    answers = [server.answer(request) for server, request in zip(servers, asked, strict=True)]
    refused, run = sorted(answers, key=lambda answer: answer["status"])
    assert (refused["error"]["id"], run["status"]) == ("folder-busy", "running")
    assert servers[0].call("cancel_run", run_id=run["run_id"])["status"] == "cancelled"


@pytest.mark.parametrize("kind", ["study", "sweep"])
def test_the_same_call_from_the_other_server_joins_the_run(lab, servers, kind):
    call = JOBS[kind].call(lab.folder / kind)
    with stopped(lab.processes("solver")):
        first, second = (server.call(**call, wait_s=0) for server in servers)
        assert first["run_id"] == second["run_id"]
        assert servers[1].call("cancel_run", run_id=first["run_id"])["status"] == "cancelled"


@pytest.mark.skipif(own_cores() < 2, reason="on one core, solves queue for that")
def test_solves_that_do_not_fit_in_memory_together_take_turns(servers):
    ahead = start(servers[0], long_slab(), "ahead")
    wait_for_progress(servers[0], ahead, "step ")
    behind = start(servers[1], new_slab(), "behind")
    wait_for_progress(servers[1], behind, "memory")
    servers[1].call("cancel_run", run_id=ahead["run_id"])
    assert ending(servers[1], behind)["status"] == "completed"
