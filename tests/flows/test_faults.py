"""Kills the processes that these tests started, and looks at what is left."""

import json
import os
import signal
import subprocess

import psutil
import pytest

from tests.flows.jobs import alive, eventually, long_slab, new_slab, script, states
from tests.flows.jobs import wait_until_stepping as stepping
from yeeflow.agent_tools import cancel_run, list_runs, run_simulation, run_status
from yeeflow.engine.client import warm_up
from yeeflow.schemas.machine import own_cores, solver_threads


def engine_and_solvers():
    engine = psutil.Process(warm_up().process.pid)
    return engine, engine.children()


def test_a_killed_solver_interrupts_its_run_only(tmp_path):
    run = stepping(run_simulation(long_slab(), str(tmp_path), wait_s=0).run_id)
    for solver in engine_and_solvers()[1]:
        solver.kill()
    ended = run_status(run.run_id, wait_s=60)
    assert (ended.status, ended.error.id) == ("interrupted", "run-interrupted")
    assert run_simulation(new_slab(), str(tmp_path)).status == "completed"


def test_after_a_killed_engine_nothing_runs_and_the_same_call_carries_on(tmp_path, private_homes):
    spec, home = long_slab(), private_homes / "prefect"
    run = stepping(run_simulation(spec, str(tmp_path), wait_s=0).run_id)
    eventually(lambda: states(home, run.flow_run_id)[1].get("run") == "RUNNING")
    engine, solvers = engine_and_solvers()
    engine.kill()
    assert run_status(run.run_id, wait_s=60).status == "interrupted"
    eventually(lambda: not alive(solvers))

    again = stepping(run_simulation(spec, str(tmp_path), wait_s=0).run_id)
    flow, tasks = states(home, run.flow_run_id)
    assert (flow, tasks["run"], tasks["estimate"]) == ("CRASHED", "CRASHED", "COMPLETED")
    assert run_status(run.run_id).status == "interrupted"
    assert cancel_run(again.run_id).status == "cancelled"


def test_solves_beyond_the_cores_queue(tmp_path):
    ahead = [
        stepping(run_simulation(long_slab(), str(tmp_path / str(slot)), wait_s=0).run_id)
        for slot in range(max(1, own_cores() // solver_threads()))
    ]
    queued = run_simulation(new_slab(), str(tmp_path / "queued"), wait_s=0).run_id
    eventually(lambda: "queued" in str(run_status(queued).progress))
    for run in ahead:
        cancel_run(run.run_id)
    assert run_status(queued, wait_s=60).status == "completed"


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_cancels_a_run_but_a_killed_front_does_not(tmp_path, how):
    command = [script("yeeflow"), "run", json.dumps(long_slab()), "-o", str(tmp_path)]
    with psutil.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        # A test runner in the background ignores Ctrl-C, and its children would too.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as front:
        [run] = eventually(lambda: [r for r in list_runs().runs if r.output_dir == str(tmp_path)])
        stepping(run.run_id)
        family = front.children(recursive=True)
        front.send_signal(how)
        assert "Traceback" not in front.communicate()[1]
    if how == signal.SIGTERM:
        before = stepping(run.run_id).progress
        eventually(lambda: stepping(run.run_id).progress != before)
        cancel_run(run.run_id)
    assert run_status(run.run_id).status == "cancelled"
    assert len(family) >= 2
    eventually(lambda: not alive(family))
