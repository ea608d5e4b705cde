"""Both layouts give back what was written, at the right places, and damage is reported."""

import json
import random
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray as xr

from tests.results.recordings import FREQS, WATTS, counting, recording, spec, text, written
from tests.schemas.mutations import ROUNDS, mutated
from yeeflow.results.description import describe
from yeeflow.results.recording import FluxData
from yeeflow.results.result import open_result
from yeeflow.results.summary import summarise
from yeeflow.results.write import claim_folder, write_bin_result, write_result
from yeeflow.schemas.issues import YeeflowError

both_layouts = pytest.mark.parametrize("write", [write_result, write_bin_result])
FLOAT32 = 2e-7  # the .bin layout rounds once on writing and once on scaling back


def error_id(function, *args, **keywords):
    with pytest.raises(YeeflowError) as caught:
        function(*args, **keywords)
    return caught.value.issue.id


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_bytes())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


@both_layouts
def test_values_come_back_at_their_yee_positions(tmp_path, write):
    result = open_result(written(tmp_path, write))
    np.testing.assert_allclose(result["T"].flux, WATTS, rtol=FLOAT32)
    assert result["T"].flux.f.values.tolist() == FREQS
    plane = result["plane"]
    np.testing.assert_allclose(plane.Ey, counting(3, 3, 1, 3, 3)[:, 1] * (1 + 2j), rtol=FLOAT32)
    assert plane.Ex.dims == plane.Ez.dims == ("f", "z", "y", "x")
    np.testing.assert_allclose(plane.Ex.x, [0.15, 0.35, 0.55])
    np.testing.assert_allclose(plane.Ey.x, [0.1, 0.3, 0.5])
    np.testing.assert_allclose(plane.sel(f=FREQS[1]).Ey.y, [0.175, 0.35, 0.55])
    np.testing.assert_allclose([plane.Ex.z.item(), plane.Ez.z.item()], [0.3, 0.35])
    probe, dt_s = result["probe"], result.manifest["run"]["dt_s"]
    np.testing.assert_allclose(probe.Ez.t / dt_s, [4, 8, 10])
    np.testing.assert_allclose(probe.Hy.t / dt_s, [3.5, 7.5, 9.5])
    np.testing.assert_allclose([probe.Ez.x, probe.Hy.x, probe.Hy.y], [0.3, 0.35, 0.25])
    np.testing.assert_array_equal(result["snap"].Hz, counting(1, 7, 5, 6))


def test_xarray_opens_the_file_alone(tmp_path):
    written(tmp_path, T=FluxData(WATTS * 1e-60, WATTS, None))
    with xr.open_datatree(tmp_path / "data.h5", engine="h5netcdf") as tree:
        assert tree["T"].flux.values.tolist() == (WATTS * 1e-60).tolist()  # below float32's range
        assert (tree["T"].launched.units, tree["T"].f.units) == ("W", "Hz")
        assert tree["plane"].Ex.dims == ("f", "z", "y", "x_half")
        assert tree["plane"].Ex.dtype == np.complex64


@pytest.mark.parametrize(("low_edge_um", "images"), [(0.05, 2), (0.06, 1)])
def test_bin_files_hold_the_modelled_part_per_unit_amplitude(tmp_path, low_edge_um, images):
    monitors = spec()["monitors"]
    monitors[3] |= {"center_um": [low_edge_um + 0.125, 0.3], "size_um": [0.25, 0.4]}
    write_bin_result(tmp_path, text(monitors=monitors), recording())
    stored = np.fromfile(tmp_path / "T.bin", "<f4")
    np.testing.assert_allclose(stored, WATTS / 2.5**2 / images, rtol=FLOAT32)
    np.testing.assert_allclose(
        np.fromfile(tmp_path / "plane.bin", "<f4")[:2], [-0.4, -0.8], FLOAT32
    )


def test_an_edited_sim_json_is_not_used_for_scaling(tmp_path):
    written(tmp_path, write_bin_result)
    (tmp_path / "sim.json").write_text(text().replace("-2.5", "-5.0"))
    result = open_result(tmp_path)
    assert result.stored_spec.status == "mismatch"
    assert "per unit source amplitude" in result["T"].flux.units
    assert error_id(lambda: result.simulation) == "result-unreadable"


@both_layouts
@pytest.mark.parametrize("name", ["f", "x_half", "flux", "-", "a.b", "data.h5", "n" * 251])
def test_any_valid_monitor_name_works(tmp_path, write, name):
    monitor = spec()["monitors"][3] | {"name": name}
    write(tmp_path, text(monitors=[monitor]), recording(**{name: FluxData(WATTS, None, None)}))
    np.testing.assert_allclose(open_result(tmp_path)[name].flux, WATTS, rtol=FLOAT32)


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "manifest.json").unlink(),
        lambda folder: (folder / "manifest.json").write_text('{"manifest_version": "1", "ru'),
        lambda folder: (folder / "data.h5").unlink(),
        lambda folder: (folder / "data.h5").write_bytes((folder / "data.h5").read_bytes()[:5000]),
        lambda folder: edit_manifest(folder, lambda m: m.update(format_version=2)),
        lambda folder: edit_manifest(
            folder, lambda m: m["monitors"][2].update(origin_cells=[4] * 3)
        ),
    ],
)
def test_damage_is_reported(tmp_path, damage):
    damage(written(tmp_path))
    assert error_id(open_result, tmp_path) == "result-unreadable"


def test_a_flipped_bit_in_the_data_is_noticed(tmp_path):
    path = written(tmp_path) / "data.h5"
    path.write_bytes(
        path.read_bytes().replace(WATTS[:1].tobytes(), np.nextafter(WATTS[:1], 1).tobytes())
    )
    result = open_result(tmp_path)
    assert error_id(result.read, "T", "flux") == "result-unreadable"
    assert [found.id for found in summarise(result).issues] == ["read-error"]


@both_layouts
def test_a_mutated_manifest_draws_only_coded_errors(tmp_path, write):
    rng, path = random.Random(1), written(tmp_path, write) / "manifest.json"
    clean = json.loads(path.read_bytes())
    for _ in range(2 * ROUNDS):
        path.write_text(json.dumps(mutated(clean, rng)))
        try:
            result = open_result(tmp_path)
            summarise(result).model_dump_json()
            describe(result).model_dump_json()
            assert all(result[name].data_vars for name in result)
        except YeeflowError as error:
            assert error.issue.id == "result-unreadable"


def test_nothing_outside_the_folder_is_read(tmp_path):
    other, named, linked = (written(tmp_path / name, write_bin_result) for name in "abc")
    edit_manifest(named, lambda m: m["monitors"][3].update(file="../a/T.bin"))
    (linked / "T.bin").unlink()
    (linked / "T.bin").symlink_to(other / "T.bin")
    with h5py.File(written(tmp_path / "d") / "data.h5", "r+") as file:
        del file["T"]
        file["T"] = h5py.ExternalLink(str(written(tmp_path / "e") / "data.h5"), "T")
    assert {error_id(open_result, tmp_path / name) for name in "bcd"} == {"result-unreadable"}


@pytest.mark.parametrize("name", ["notes.txt", "sim.json", "data.h5", "T.bin", "convergence.json"])
def test_a_folder_with_foreign_files_is_left_untouched(tmp_path, name):
    (tmp_path / name).write_text("{}")
    assert error_id(claim_folder, tmp_path, text()) == "output-dir-in-use"
    assert contents(tmp_path) == {tmp_path / name: b"{}"}


@both_layouts
def test_a_result_gives_way_only_to_its_own_spec(tmp_path, write):
    before = contents(written(tmp_path, write))
    assert error_id(claim_folder, tmp_path, text(pml_m=2)) == "output-dir-in-use"
    assert error_id(claim_folder, tmp_path, study=True) == "output-dir-in-use"
    assert claim_folder(tmp_path, text()) == tmp_path
    assert contents(tmp_path) == before


def test_a_study_folder_is_for_studies(tmp_path):
    (written(tmp_path) / "rungs").mkdir()
    assert error_id(claim_folder, tmp_path, text()) == "output-dir-in-use"
    assert claim_folder(tmp_path, study=True) == tmp_path


def test_a_failed_write_keeps_the_earlier_result(tmp_path):
    before = contents(written(tmp_path))
    with pytest.raises(ValueError, match="convert"):
        written(tmp_path, T=FluxData(np.array(["a", "b", "c"]), None, None))
    assert contents(tmp_path) == before


def test_an_interrupted_write_is_no_result_and_no_obstacle(tmp_path, monkeypatch):
    replace = Path.replace

    def die_before_the_manifest(source, target):
        if source.name == "manifest.json":
            raise KeyboardInterrupt
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", die_before_the_manifest)
    with pytest.raises(KeyboardInterrupt):
        written(tmp_path)
    assert error_id(open_result, tmp_path) == "result-unreadable"
    assert claim_folder(tmp_path, text(pml_m=2)) == tmp_path


def test_a_result_that_was_replaced_is_not_mixed_with_the_old(tmp_path):
    result = open_result(written(tmp_path / "a"))
    shutil.copy2(written(tmp_path / "b") / "data.h5", tmp_path / "a")
    assert error_id(result.read, "T", "flux") == "result-unreadable"


def test_photonhubs_client_may_put_its_files_beside_the_spec(tmp_path):
    (tmp_path / "client.json").write_text("{}")
    assert error_id(claim_folder, tmp_path, text()) == "output-dir-in-use"
    (tmp_path / "sim.json").write_bytes(text().encode())
    assert claim_folder(tmp_path, text()) == tmp_path


def test_arguments_of_the_wrong_type_are_refused(tmp_path):
    assert error_id(open_result, None) == "invalid-argument"
    assert error_id(open_result(written(tmp_path)).__getitem__, 3) == "unknown-monitor"
