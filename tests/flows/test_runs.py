"""Runs through the real engine and solver, which all these tests share."""

import numpy as np
import pytest

import yeeflow as yf
from tests.flows.jobs import STAGES, eventually, film_scene, long_slab, new_slab, query, states
from tests.flows.jobs import wait_until_stepping as stepping
from tests.physics.scenes import box, dipole
from tests.physics.scenes import spec as wire_spec
from yeeflow.agent_tools import cancel_run, list_runs, run_simulation, run_status
from yeeflow.schemas.constants import C0


def refusal(call, *args, **kwargs):
    with pytest.raises(yf.YeeflowError) as caught:
        call(*args, **kwargs)
    return caught.value


def contents(folder):
    return {p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in folder.rglob("*")}


def test_the_example_matches_the_airy_formula(tmp_path):
    spectrum = yf.run(new_slab(), tmp_path / "a b é")["T"]
    n = np.sqrt(12.11)
    phase = 2 * np.pi * spectrum.f.values / C0 * n * 0.22e-6
    exact = 1 / (1 + ((n**2 - 1) / (2 * n) * np.sin(phase)) ** 2)
    # 33 cells per wavelength in silicon: a phase error of 0.006 rad, on a slope below 1.
    np.testing.assert_allclose(spectrum.flux / spectrum.launched, exact, atol=0.01)


def test_every_stage_is_a_completed_task_with_logs_and_artifacts(tmp_path, private_homes):
    run, home = run_simulation(new_slab(), str(tmp_path)), private_homes / "prefect"
    assert (run.status, run.monitors) == ("completed", ["R", "T", "probe"])
    done = "COMPLETED", dict.fromkeys(STAGES, "COMPLETED")
    eventually(lambda: states(home, run.flow_run_id) == done)
    artifacts = query(home, "SELECT type FROM artifact WHERE flow_run_id = ?", run.flow_run_id)
    assert sorted(artifacts) == [("markdown",), ("progress",)]
    logs = "SELECT 1 FROM log WHERE flow_run_id = ? AND message LIKE '200 cells%'"
    eventually(lambda: query(home, logs, run.flow_run_id))
    assert list_runs(limit=1).runs[0].run_id == run.run_id


def test_finished_solves_are_reused_until_they_are_touched(tmp_path):
    spec = new_slab()

    def reused(folder, **options):
        return run_simulation(spec, str(tmp_path / folder), **options).reused

    assert [reused("a"), reused("a"), reused("b"), reused("b", reuse=False)] == [0, 1, 1, 0]
    assert (
        yf.open_result(tmp_path / "a")["T"].flux == yf.open_result(tmp_path / "b")["T"].flux
    ).all()
    (tmp_path / "b/data.h5").write_bytes(b"damaged")
    assert not reused("c")


def test_a_spec_too_large_for_prefect_parameters_runs(tmp_path):
    spec = new_slab()
    spec["structures"][0]["name"] += "x" * 600_000
    assert run_simulation(spec, str(tmp_path)).status == "completed"


def test_other_work_is_refused_and_untouched(tmp_path):
    yf.run(new_slab(), tmp_path / "result")
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/thesis.txt").write_text("mine")
    before = contents(tmp_path)
    for folder in ("result", "notes"):
        assert refusal(yf.run, new_slab(), tmp_path / folder).issue.id == "output-dir-in-use"
    assert contents(tmp_path) == before


def test_bad_input_is_refused_before_a_folder_is_made(tmp_path):
    out = tmp_path / "out"
    rejected = refusal(yf.run, new_slab() | {"sources": []}, out)
    assert [rejected.issue.id, rejected.issues[0].id] == ["spec-rejected", "no-sources"]
    assert refusal(yf.run, new_slab(), out, device="tpu").issue.id == "invalid-argument"
    assert refusal(yf.run, new_slab(), "").issue.id == "invalid-argument"
    assert not out.exists()


@pytest.mark.parametrize("run_id", ["", "../x", "20200101-000000-00000000"])
def test_unknown_runs_are_named_as_such(run_id):
    assert refusal(run_status, run_id).issue.id == "unknown-run"


def test_a_missing_device_is_an_error(tmp_path):
    assert refusal(yf.run, new_slab(), tmp_path, device="gpu:99").issue.id == "solver-not-found"


def test_a_diverged_run_fails_but_keeps_its_data(tmp_path):
    lossless_film = box([0, 0.605, 0], [99, 0.06, 9], 1.0, drude=[{"plasma_frequency_hz": 1e15}])
    spec = wire_spec(
        [1.2, 1.2, 0], 0.02, "pml pml periodic", [dipole([0.6, 0.72, 0], "Ey")], [], [lossless_film]
    )
    spec["run"] |= {"shutoff": 0.0, "courant": 0.9}
    failure = refusal(yf.run, spec, tmp_path)
    assert [failure.issue.id, failure.issues[0].id] == ["solver-run-failed", "run-aborted"]
    assert yf.open_result(tmp_path).manifest["run"]["aborted"]
    assert run_status(list_runs(limit=1).runs[0].run_id).status == "failed"


def test_one_run_owns_a_folder_until_it_is_cancelled(tmp_path, private_homes):
    spec = long_slab()
    run = stepping(run_simulation(spec, str(tmp_path), wait_s=0).run_id)
    assert run_simulation(spec, str(tmp_path), wait_s=0).run_id == run.run_id
    busy = refusal(yf.run, new_slab(), tmp_path).issue
    assert busy.id == "folder-busy" and run.run_id in busy.message

    assert cancel_run(run.run_id).status == "cancelled"
    home = private_homes / "prefect"
    eventually(lambda: states(home, run.flow_run_id)[1].get("run") == "CANCELLED")
    assert states(home, run.flow_run_id)[0] == "CANCELLED"
    assert yf.run(new_slab(), tmp_path)["T"].flux.size == 7


def test_a_reused_solve_answers_in_the_coordinates_of_the_spec_that_asked(tmp_path):
    scene = film_scene("reused")
    origin_um = yf.run(scene, tmp_path / "a").origin_um
    assert any(origin_um)
    simulation = (tmp_path / "a/sim.json").read_text()
    (tmp_path / "a/scene.json").unlink()
    assert refusal(yf.open_result, tmp_path / "a").issue.id == "result-unreadable"
    for spec, name in (scene, "a"), (simulation, "b"), (scene, "c"), (simulation, "c"):
        assert run_simulation(spec, tmp_path / name).reused
        wanted = origin_um if spec is scene else (0, 0, 0)
        assert yf.open_result(tmp_path / name).origin_um == wanted
        assert (tmp_path / name / "scene.json").exists() == (spec is scene)
