"""Kills the processes that these tests started, and looks at what is left."""

import json
import os
import signal
import subprocess
import time
from types import SimpleNamespace

import psutil
import pytest

from benchmarks.faults.jobs import JOBS, THICKNESS
from benchmarks.faults.lab import MODULES, kill, stopped
from tests.flows.jobs import alive, eventually, long_slab, new_slab, script, states
from tests.flows.jobs import wait_until_stepping as stepping
from yeeflow.agent_tools import cancel_run, list_runs, run_simulation, run_status, run_sweep
from yeeflow.engine.client import warm_up
from yeeflow.engine.sweep import start_sweep
from yeeflow.results.user_folder import user_folder
from yeeflow.schemas.machine import own_cores, solver_threads
from yeeflow.tasks import awake


def engine_and_solvers():
    engine = psutil.Process(warm_up().process.pid)
    return engine, [child for child in engine.children() if MODULES["solver"] in child.cmdline()]


def test_a_killed_solver_interrupts_its_run_only(tmp_path):
    run = stepping(run_simulation(long_slab(), str(tmp_path), wait_s=0).run_id)
    for solver in engine_and_solvers()[1]:
        solver.kill()
    ended = run_status(run.run_id, wait_s=60)
    assert (ended.status, ended.error.id) == ("interrupted", "run-interrupted")
    assert run_simulation(new_slab(), str(tmp_path)).status == "completed"


def test_a_killed_engines_flow_ends_as_crashed_with_no_further_call(tmp_path, private_homes):
    run, home = run_simulation(long_slab(), str(tmp_path), wait_s=0), private_homes / "prefect"
    run = stepping(run.run_id)
    eventually(lambda: states(home, run.flow_run_id)[1].get("run") == "RUNNING")
    engine = engine_and_solvers()[0]
    children = engine.children()
    engine.kill()
    eventually(lambda: not alive(children))
    flow, tasks = states(home, run.flow_run_id)
    assert (flow, tasks["run"], tasks["estimate"]) == ("CRASHED", "CRASHED", "COMPLETED")
    assert run_status(run.run_id).status == "interrupted"


def test_a_sweep_with_a_killed_point_is_not_called_complete(tmp_path):
    call = JOBS["sweep"].call(tmp_path)
    endless = {"spec": call["spec"] | {"run": {"n_steps": 20_000_000, "shutoff": 0}}, "wait_s": 0}
    del call["tool"]
    stale = set(user_folder("queue").glob("*/*.booking"))
    run = run_sweep(**call | endless | {"vary": {THICKNESS: [0.2]}})
    eventually(lambda: set(user_folder("queue").glob("*/*.booking")) - stale)  # it is solving
    kill(engine_and_solvers()[1])
    ended = run_status(run.run_id, wait_s=60)
    assert (ended.status, "Point 0" in ended.error.message) == ("interrupted", True)


def test_a_cancel_does_not_wait_for_work_that_cannot_stop(tmp_path):
    started, release = tmp_path / "started", tmp_path / "release"

    def slow_metric(result):
        started.touch()
        while not release.exists():
            time.sleep(0.05)
        return 1.0

    run_id = start_sweep(new_slab(), {THICKNESS: [0.2]}, slow_metric, tmp_path / "out", "cpu")
    try:
        eventually(started.exists)
        cancel_run(run_id)
        assert run_status(run_id, wait_s=60).status == "cancelled"
    finally:
        release.touch()


def test_a_run_goes_on_after_a_sleep(tmp_path):
    run = stepping(run_simulation(long_slab(), str(tmp_path), wait_s=0).run_id)
    engine, solvers = engine_and_solvers()
    with stopped([engine, *solvers]):
        time.sleep(0.5)
        asleep = run_status(run.run_id)
    assert asleep.status == "running"
    eventually(lambda: stepping(run.run_id).progress.fraction > asleep.progress.fraction)
    assert cancel_run(run.run_id).status == "cancelled"


def test_budgets_do_not_count_a_sleep(monkeypatch):
    now = SimpleNamespace(monotonic=lambda: wall_s, process_time=lambda: cpu_s)
    monkeypatch.setattr(awake, "time", now)
    monkeypatch.setattr(awake._Clock, "_tick", lambda _: None)
    wall_s = cpu_s = 0
    clock, readings = awake._Clock(), []
    for waited_s, worked_s in ((1, 0), (3600, 0), (20, 20)):
        wall_s, cpu_s = wall_s + waited_s, cpu_s + worked_s
        readings.append(clock.read())
    assert readings == [1, 1, 21]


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
