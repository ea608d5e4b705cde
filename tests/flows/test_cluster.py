"""The same flows on a Dask cluster of separate processes, with a Prefect server of their own."""

import contextlib
import itertools
import json
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from distributed import Client

import yeeflow as yf
from benchmarks.cluster.lab import Lab, PrefectApi, free_port
from tests.convergence.specs import AT_200_THZ, TRANSMISSION, slab
from tests.flows.jobs import PATIENCE_S, alive, eventually, film_scene
from tests.flows.test_smatrix import stepped_guide
from tests.results.stored import TRANSMITTANCE
from yeeflow.agent_tools import TOOLS, cancel_run, run_status
from yeeflow.agent_tools.definition import define
from yeeflow.cli import main
from yeeflow.engine.sweep import start_sweep
from yeeflow.schemas.machine import own_cores

THICKNESS = "structures[0].geometry.size_um[2]"
ROUNDING = 1e-6  # a worker has fewer threads, so its float32 sums come in another order


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with contextlib.closing(Lab(tmp_path_factory.mktemp("lab"))) as lab:
        port = free_port()
        lab.start("yeeflow", "ui", "--port", str(port))
        address, _ = lab.scheduler()
        workers = [lab.worker(address, YEEFLOW_CHECKPOINT_S="0.5") for _ in range(2)]
        api = PrefectApi(port)
        with Client(address, set_as_default=False, timeout=PATIENCE_S) as dask:
            dask.wait_for_workers(2, PATIENCE_S)
            eventually(api.is_up)
            yield SimpleNamespace(lab=lab, address=address, workers=workers, api=api, dask=dask)


@pytest.fixture
def cluster(lab, monkeypatch):
    """Its Prefect server is named in the user's profile."""
    profiles = lab.lab.folder / "profiles.toml"
    profiles.write_text(f'active = "lab"\n[profiles.lab]\nPREFECT_API_URL = "{lab.api.url}"\n')
    monkeypatch.setenv("PREFECT_PROFILES_PATH", str(profiles))
    monkeypatch.setenv("NO_PROXY", "*")
    return lab.address


def named(spec, name):
    """The same physics, but no solve of it can be reused."""
    return spec | {
        "structures": [part | {"name": name + str(i)} for i, part in enumerate(spec["structures"])]
    }


def solves_that_ended(lab, flow_run_id, least):
    def ended():
        solves = lab.api.solves(flow_run_id)
        return len(solves) >= least and all(task["end_time"] for task in solves) and solves

    return eventually(ended)


def overlap(solves):
    spans = sorted((task["start_time"], task["end_time"]) for task in solves)
    return any(second[0] < first[1] for first, second in itertools.pairwise(spans))


def refusal(cluster, folder):
    with pytest.raises(yf.YeeflowError) as caught:
        yf.sweep(slab(), {THICKNESS: [0.3]}, AT_200_THZ, output_dir=folder, cluster=cluster)
    assert not list(folder.rglob("data.h5"))
    return caught.value.issue


def test_a_study_gives_the_local_answer_and_its_history_goes_to_the_users_server(
    lab, cluster, tmp_path
):
    there = yf.converge(
        named(slab(), "there"), TRANSMISSION, 5e-3, output_dir=tmp_path / "a", cluster=cluster
    )
    here = yf.converge(named(slab(), "here"), TRANSMISSION, 5e-3, output_dir=tmp_path / "b")
    assert there.converged
    for trials in ("ladder", "probes"):
        assert [t.knobs for t in getattr(there, trials)] == [t.knobs for t in getattr(here, trials)]
    assert there.value == pytest.approx(here.value, abs=ROUNDING)
    assert there.uncertainty == pytest.approx(here.uncertainty, abs=10 * ROUNDING)

    assert lab.api.state(there.flow_run_id) == "COMPLETED"
    solves = solves_that_ended(lab, there.flow_run_id, len(there.ladder) + len(there.probes))
    done = {task["name"] for task in solves if task["state_type"] == "COMPLETED"}
    assert {f"solve {rung.folder}" for rung in there.ladder} <= done
    assert overlap(solves)
    assert not lab.api.find("flow_runs", flow_runs={"id": {"any_": [here.flow_run_id]}})


def test_the_ports_of_an_s_matrix_are_solved_side_by_side(lab, cluster, tmp_path, capsys):
    ports, spec = ["narrow:TE0", "wide:TE0"], json.dumps(named(stepped_guide(), "there"))
    command = ["smatrix", spec, "--ports", *ports, "-o", str(tmp_path / "a"), "--json"]
    assert main([*command, "--cluster", cluster]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert overlap(solves_that_ended(lab, answer["flow_run_id"], 2))

    there = yf.smatrix(spec, ports, tmp_path / "a")
    here = yf.smatrix(named(stepped_guide(), "here"), ports, tmp_path / "b")
    assert np.abs(there).max() > 0.9
    assert there.values == pytest.approx(here.values, abs=ROUNDING, nan_ok=True)


def test_a_sweep_needs_neither_a_prefect_server_nor_the_users_code_on_the_workers(lab, tmp_path):
    def build(thickness_um):
        spec = named(slab(), "there")
        spec["structures"][0]["geometry"]["size_um"][2] = thickness_um
        return spec

    values = [0.21, 0.25, -1, 0.33]
    there = yf.sweep(
        build, {"thickness_um": values}, AT_200_THZ, output_dir=tmp_path / "a", cluster=lab.address
    )
    here = yf.sweep(
        named(slab(), "here"), {THICKNESS: values}, AT_200_THZ, output_dir=tmp_path / "b"
    )
    assert there.data["value"].values == pytest.approx(
        here.data["value"].values, abs=ROUNDING, nan_ok=True
    )
    assert [bool(row.error) for row in there.rows] == [False, False, True, False]
    indexed = {path.read_text() for path in (lab.lab.folder / "yeeflow/solved").iterdir()}
    assert {str(tmp_path / "a" / row.folder) for row in there.rows if row.folder} <= indexed

    again = yf.sweep(build, {"thickness_um": values[:2]}, AT_200_THZ, output_dir=tmp_path / "c")
    assert all(row.reused for row in again.rows)


def test_a_worker_writes_the_scene_with_its_result(lab, tmp_path):
    scene = film_scene("on_a_worker")
    table = yf.sweep(
        scene, {"end": ["1.3 um"]}, TRANSMITTANCE, output_dir=tmp_path, cluster=lab.address
    )
    assert any(yf.open_result(tmp_path / table.rows[0].folder).origin_um)


def long_sweep(cluster, folder, n_steps, values):
    spec = named(slab(run={"n_steps": n_steps, "shutoff": 0}), folder.name)
    return start_sweep(spec, {THICKNESS: values}, AT_200_THZ, folder, "cpu", cluster)


def test_a_cancel_stops_the_workers(lab, cluster, tmp_path):
    run_id = long_sweep(cluster, tmp_path, 20_000_000, [0.2, 0.3, 0.4])
    eventually(lambda: len(list(tmp_path.rglob("checkpoint.h5"))) == min(2, own_cores()))
    cancel_run(run_id)
    run = run_status(run_id, PATIENCE_S)
    assert run.status == "cancelled"
    solves = solves_that_ended(lab, run.flow_run_id, 2)
    assert {task["state_type"] for task in solves} == {"CANCELLED"}
    assert lab.api.state(run.flow_run_id) == "CANCELLED"


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        ("vetting.solver_fingerprint = lambda: 'another'", "cluster-mismatch"),
        ("del vetting.vet_worker", "cluster-mismatch"),
        ("vetting.Path = lambda path: Path(path + '-elsewhere')", "cluster-storage"),
    ],
)
def test_one_unfit_worker_is_refused(lab, tmp_path, spoil, code):
    worker = list(lab.dask.nthreads())[:1]
    loaded = "from pathlib import Path; from yeeflow.tasks.cluster import vetting\n"
    lab.dask.run(exec, loaded + spoil, {}, workers=worker)
    try:
        assert refusal(lab.address, tmp_path).id == code
    finally:
        lab.dask.run(
            exec, loaded + "import importlib; importlib.reload(vetting)", {}, workers=worker
        )


def test_a_killed_workers_point_is_retried(lab, cluster, tmp_path):
    run_id = long_sweep(cluster, tmp_path / "there", 400_000, [0.2])
    eventually(lambda: list(tmp_path.rglob("checkpoint.h5")))
    [busy] = [worker for worker, keys in lab.dask.processing().items() if keys]
    pid = lab.dask.run(os.getpid, workers=[busy])[busy]
    [victim] = [worker for worker in lab.workers if worker.pid == pid]
    solvers = victim.children()
    victim.kill()

    run = run_status(run_id, PATIENCE_S)
    assert (run.status, run.solved, run.failed) == ("completed", 1, 0)
    assert solvers and not alive(solvers)
    eventually(lambda: [t["state_type"] for t in lab.api.solves(run.flow_run_id)] == ["COMPLETED"])
    eventually(lambda: "retried on" in lab.api.log(run.flow_run_id))
    short = yf.sweep(slab(), {THICKNESS: [0.2]}, AT_200_THZ, output_dir=tmp_path / "here")
    # The fields rang down long before either run ended.
    assert run.table[0][run.columns.index("value")] == pytest.approx(
        float(short.data["value"][0]), abs=1e-3
    )


def test_a_missing_scheduler_and_an_empty_cluster_are_refused(lab, tmp_path):
    for worker in alive(lab.workers):
        worker.kill()
    eventually(lambda: not lab.dask.nthreads())
    runs = {
        code: start_sweep(slab(), {THICKNESS: [0.3]}, AT_200_THZ, tmp_path / code, "cpu", address)
        for code, address in (
            ("cluster-unreachable", f"127.0.0.1:{free_port()}"),
            ("cluster-empty", lab.address),
        )
    }
    assert [run_status(run_id, PATIENCE_S).error.id for run_id in runs.values()] == [*runs]


def test_a_prefect_server_that_is_down_is_refused(tmp_path, monkeypatch):
    url = f"http://127.0.0.1:{free_port()}/api"
    monkeypatch.setenv("PREFECT_API_URL", url)
    found = refusal(f"127.0.0.1:{free_port()}", tmp_path / "out")
    assert found.id == "prefect-unreachable" and url in found.message


@pytest.mark.parametrize("address", ["", "local", "http://127.0.0.1:8787", "127.0.0.1:99999", 2])
def test_only_an_address_names_a_cluster(tmp_path, address):
    assert refusal(address, tmp_path).path == "cluster"


def test_without_the_extra_the_error_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "prefect_dask", None)
    found = refusal(f"127.0.0.1:{free_port()}", tmp_path)
    assert found.id == "cluster-extra-missing" and "pip install" in found.fix


def test_without_the_option_dask_is_not_imported():
    code = (
        "import sys, yeeflow.flows as f, yeeflow as yf; "
        "f.study_flow, f.sweep_flow, f.smatrix_flow, yf.converge, yf.sweep, yf.smatrix; "
        "assert not {'dask', 'distributed', 'prefect_dask'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_no_tool_lets_an_agent_name_a_cluster():
    assert not any("cluster" in define(name).arguments.model_fields for name in TOOLS)
