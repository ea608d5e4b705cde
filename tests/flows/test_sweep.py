"""Sweeps through the engine: the tool, the Python call, the command and the table."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import yeeflow as yf
from tests.convergence.specs import AT_200_THZ, EPS, TRANSMISSION, box, slab, transmittance
from yeeflow.agent_tools import cancel_run, plot_result, predict_sweep, run_status, run_sweep
from yeeflow.cli import main
from yeeflow.tasks import turns

THICKNESS = "structures[0].geometry.size_um[2]"
METRICS = {"T": AT_200_THZ, "spectrum": TRANSMISSION}
SPEC = slab(0.01, subpixel=True)
MESH_ERROR = 5e-3  # dispersion at 60 cells per wavelength in the slab
PATIENCE_S = 600


def exact(thickness_um, freqs_hz=2e14):
    return transmittance(freqs_hz, ((EPS, thickness_um),))


def sweep_of(values, folder, **keys):
    return run_sweep(
        SPEC, {THICKNESS: values}, METRICS, output_dir=str(folder), **{"wait_s": PATIENCE_S} | keys
    )


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    values = [-1, "200 nm", 0.24, 0.28, 0.32, 0.36, 0.4]
    return sweep_of(values, tmp_path_factory.mktemp("sweep"))


def test_the_table_is_labelled_and_a_failed_point_loses_nothing_else(first):
    assert (first.status, first.solved + first.reused, first.failed) == ("completed", 6, 1)
    assert first.failures[0]["point"] == 0 and THICKNESS in first.failures[0]["message"]
    with xr.open_dataset(first.files[1], engine="h5netcdf") as data:
        assert data[THICKNESS].units == "um" and data["spectrum"][0].isnull().all()
        for thickness_um, row in zip(data[THICKNESS][1:], data["spectrum"][1:], strict=True):
            wanted = exact(float(thickness_um), data["spectrum_f"].values)
            assert row.values == pytest.approx(wanted, abs=MESH_ERROR)
        lines = list(csv.DictReader(Path(first.files[0]).read_text().splitlines()))
        assert [float(line["spectrum"]) for line in lines[1:]] == data["spectrum"][
            1:
        ].values.ravel().tolist()
    assert (
        yf.open_result(Path(first.output_dir, lines[-1]["folder"]))
        .simulation.structures[0]
        .geometry.size_um[2]
        == 0.4
    )


def test_a_repeated_sweep_solves_only_what_is_new_and_a_search_finds_the_peak(first, tmp_path):
    again = sweep_of({"from": 0.2, "to": "0.4 um", "points": 6}, tmp_path)
    assert (again.solved, again.reused) == (0, 6)
    searched = sweep_of([0.22], tmp_path, goal="max", budget_points=2)
    assert (searched.points, searched.reused) == (9, 6)
    # A half-wave slab passes everything. 1 nm off the peak costs 1e-4, the emulator's resolution.
    assert searched.best["at"][THICKNESS] == pytest.approx(299792458e6 / 2e14 / 5, abs=2e-3)
    assert sweep_of([0.22], tmp_path, goal="max", budget_points=2).solved == 0


def test_predictions_and_pictures_of_a_sweep(first, tmp_path):
    answer = predict_sweep(
        first.output_dir, {THICKNESS: "255 nm"}, metric="spectrum", freq_hz=1.9e14
    )
    (point,) = answer.predictions
    assert abs(point.value - exact(0.255, 1.9e14)) < point.two_sigma + MESH_ERROR < 0.1
    assert "mesh error" in answer.interpretation and "1 failed" in answer.interpretation
    for metric, words in (("T", "2σ"), ("spectrum", "6 curves")):
        plot = plot_result(first.output_dir, metric=metric, output_path=tmp_path / f"{metric}.png")
        assert words in plot.description


def test_the_band_holds_nine_in_ten_fresh_solves(first, tmp_path):
    places = np.random.default_rng(0).uniform(0.2, 0.4, 10)
    fresh = yf.sweep(SPEC, {THICKNESS: places}, AT_200_THZ, output_dir=tmp_path)
    answer = predict_sweep(first.output_dir, [row.at for row in fresh.rows])
    values, bands = np.transpose([(each.value, each.two_sigma) for each in answer.predictions])
    assert (abs(values - fresh.data["value"]) <= bands).sum() >= 9


def test_builders_and_functions_and_text_that_stays_text(tmp_path):
    def build(name, permittivity):
        layer = box([0, 0, 1.3], [9, 9, 0.3], permittivity=permittivity)
        return slab(structures=[layer | {"name": name}])

    def picky(result):
        return 1 / (result.simulation.structures[0].medium.permittivity - 2)

    vary = {"name": ["=1+1", "<b>"], "permittivity": np.array([1, 2])}
    sweep = yf.sweep(build, vary, {"picky": picky, "T": AT_200_THZ}, "zip", output_dir=tmp_path)
    assert sweep.data["picky"].values == pytest.approx([-1, np.nan], nan_ok=True)
    assert sweep.data["T"].notnull().all() and "ZeroDivision" in sweep.rows[1].error_text
    assert "0,'=1+1,1," in (tmp_path / "sweep.csv").read_text()
    assert "&lt;b&gt;" in sweep._repr_html_()


def test_a_cancel_keeps_the_finished_points(tmp_path):
    answer = sweep_of({"from": 0.5, "to": 0.6, "points": 500}, tmp_path, wait_s=0)
    while not (answer.progress and answer.progress.fraction):
        assert answer.status == "running"
        answer = run_status(answer.run_id, 0.1)
    cancel_run(answer.run_id)
    assert run_status(answer.run_id, PATIENCE_S).status == "cancelled"
    rows = yf.open_sweep(tmp_path).rows
    assert 0 < len(rows) < 500 and all(row.readings for row in rows)


def test_a_folder_with_other_work_is_left_alone(first, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for folder in (tmp_path, first.output_dir):
        before = sorted(Path(folder).rglob("*"))
        with pytest.raises(yf.YeeflowError, match="output-dir-in-use"):
            run_sweep(SPEC, {THICKNESS: [0.3]}, AT_200_THZ, output_dir=str(folder))
        assert sorted(Path(folder).rglob("*")) == before


def test_the_command(first, tmp_path, capsys):
    asked = [json.dumps(SPEC), "--vary", f"{THICKNESS}=200nm:0.4:6", "-m", json.dumps(AT_200_THZ)]
    assert main(["sweep", *asked, "-o", str(tmp_path)]) == 0
    assert "6 reused" in capsys.readouterr().out
    assert main(["sweep", "--predict", str(tmp_path), "--at", f"{THICKNESS}=0.5", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["error"]["id"] == "outside-sweep"


def test_one_thread_solves_share_the_cores_and_a_whole_solve_is_not_starved(monkeypatch):
    monkeypatch.setattr(turns, "own_cores", lambda: 2)
    left, right, third, whole = (turns._slots("cpu", threads) for threads in (1, 1, 1, 2))
    assert [turns._take_one(slots) for slots in (left, right, third, whole)] == [0, 1, None, None]
    turns._release(left)
    assert [turns._take_one(slots) for slots in (whole, third)] == [None, None]
    turns._release(right)
    assert turns._take_one(whole) == 0
    turns._release(whole)
