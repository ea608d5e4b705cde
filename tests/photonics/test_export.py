import json

import numpy as np
import pandas as pd
import pytest
import scipy.io
import xarray as xr

from tests.results.recordings import FREQS, WATTS, written
from yeeflow.agent_tools import export_result
from yeeflow.cli import main
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.ports.matrix_file import write_matrix
from yeeflow.photonics.scene.editing import template_document
from yeeflow.results.result import open_result
from yeeflow.results.write import write_bin_result
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.spec import load_simulation


@pytest.fixture
def result(tmp_path):
    return open_result(written(tmp_path / "result"))


def exported(result, format, **keys):
    target = result.folder.with_name(format)
    export_result(format, result.folder, output_dir=target, **keys)
    return target


def test_csv_keeps_each_value_with_its_own_coordinates(result):
    folder = exported(result, "csv")
    spectrum = pd.read_csv(folder / "T.csv")
    assert list(spectrum) == ["f (Hz)", "wavelength (um)", "flux (W)"]
    assert spectrum["f (Hz)"].tolist() == FREQS and np.allclose(spectrum["flux (W)"], WATTS, atol=0)
    for row in pd.read_csv(folder / "plane.Ey.csv").to_dict("records"):
        place = {axis: row[f"{axis} (um)"] for axis in "xyz"}
        value = result["plane"].Ey.sel(f=row["f (Hz)"]).sel(place, method="nearest", tolerance=1e-9)
        assert value == row["Ey_re (V/m)"] + 1j * row["Ey_im (V/m)"]


def test_netcdf_and_mat_hold_the_same_arrays(result):
    field = result["plane"].Ex
    with xr.open_dataset(exported(result, "netcdf") / "plane.nc") as plane:
        assert np.array_equal(plane.Ex_re + 1j * plane.Ex_im, field)
        assert np.array_equal(plane.x_half, field.x) and plane.Ex_re.units == "V/m"
    plane = scipy.io.loadmat(exported(result, "mat") / "result.mat", simplify_cells=True)["plane"]
    assert np.array_equal(plane["Ex"], field.squeeze()) and plane["dims"]["Ex"] == "f z y x_half"


def test_vtk_has_x_fastest_on_the_components_own_grid(result):
    folder = exported(result, "vtk")
    assert len(list(folder.iterdir())) == 10
    data, field = (folder / "snap.Hz.0000.vtk").read_bytes(), result["snap"].Hz
    assert b"DIMENSIONS 6 5 7\n" in data
    assert b"Y_COORDINATES 5 double\n" + field.y.values.astype(">f8").tobytes() in data
    assert data.endswith(b"Hz 1 210 float\n" + np.arange(1, 211, dtype=">f4").tobytes() + b"\n")


def test_bin_is_what_the_solver_would_have_written(result, tmp_path):
    folder, direct = exported(result, "bin"), written(tmp_path / "direct", write_bin_result)
    assert {f.name: f.read_bytes() for f in folder.iterdir()} == {
        f.name: f.read_bytes() for f in direct.iterdir()
    }


def test_an_s_matrix_whose_port_is_named_like_a_formula(tmp_path):
    s = np.arange(8).reshape(2, 2, 2) * (1 + 1j)
    write_matrix(tmp_path, [1e14, 2e14], ["-in", "out"], s)
    table = pd.read_csv(export_result("csv", tmp_path, output_dir=tmp_path / "csv").files[0])
    assert table.iloc[5].tolist()[2:] == ["'-in", "out", 5, 5]
    for format in ("mat", "netcdf"):
        assert export_result(format, tmp_path, output_dir=tmp_path / format).n_files == 1


def test_a_scene_becomes_wire_json(tmp_path, capsys):
    scene = json.dumps(template_document("thin_film"))
    assert main(["export", scene, "-o", str(tmp_path), "--json"]) == 0
    (file,) = json.loads(capsys.readouterr().out)["files"]
    assert load_simulation(file).structures == lay_out(scene).simulation.structures


def test_a_refused_export_changes_nothing(result):
    before = sorted(result.folder.parent.rglob("*"))
    with pytest.raises(YeeflowError, match="output-dir-in-use"):
        export_result("csv", result.folder, output_dir=result.folder)
    for format, monitors in [("csv", ["T", "none"]), ("vtk", ["snap", "T"]), ("xlsx", None)]:
        with pytest.raises(YeeflowError):
            exported(result, format, monitors=monitors)
    assert sorted(result.folder.parent.rglob("*")) == before
