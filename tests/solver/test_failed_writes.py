"""What a writer leaves when it is killed, or finds the disk full."""

import contextlib
import json

import pytest

from tests.flows.jobs import new_slab
from yeeflow.results.folder import claim_folder
from yeeflow.results.publication import expect_scene
from yeeflow.results.result import open_result
from yeeflow.results.reuse import reuse_into
from yeeflow.results.user_folder import DRAFTS
from yeeflow.results.write import write_result
from yeeflow.schemas.canonical import execution_text
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.spec import load_simulation
from yeeflow.solver.checkpoint import Checkpoint
from yeeflow.solver.solve import solve

TEXT = execution_text(load_simulation(new_slab()))


@pytest.fixture(scope="module")
def recording():
    return solve(load_simulation(TEXT))


@contextlib.contextmanager
def files_of_at_most(size):
    resource = pytest.importorskip("resource")
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))


def test_a_draft_is_not_other_work(tmp_path):
    (tmp_path / DRAFTS.replace("*", "0a1b")).touch()
    claim_folder(tmp_path)


def test_a_result_appears_with_its_scene_and_ready_for_reuse(tmp_path, recording):
    scene = json.dumps({"objects": [], "laid_out": {"origin_um": [1, 2, 3]}})
    expect_scene(tmp_path, scene)
    write_result(tmp_path, TEXT, recording, "key")
    assert open_result(tmp_path).origin_um == (1, 2, 3)
    assert reuse_into(tmp_path, "key", scene)


@pytest.mark.parametrize("size", [100, 3000, 12_000])
def test_a_write_without_space_is_coded_and_keeps_the_earlier_result(tmp_path, recording, size):
    write_result(tmp_path, TEXT, recording)
    earlier = (tmp_path / "data.h5").read_bytes()
    with pytest.raises(YeeflowError, match="insufficient-disk"), files_of_at_most(size):
        write_result(tmp_path, TEXT, recording)
    assert open_result(tmp_path) and (tmp_path / "data.h5").read_bytes() == earlier


def test_a_checkpoint_without_space_does_not_end_the_solve(tmp_path, monkeypatch, recording):
    monkeypatch.setenv("YEEFLOW_CHECKPOINT_S", "0")
    with files_of_at_most(3000):
        solved = solve(load_simulation(TEXT), checkpoint=Checkpoint(tmp_path / "state.h5", "key"))
    assert (solved.monitors["T"].watts == recording.monitors["T"].watts).all()
    assert not any(tmp_path.iterdir())
