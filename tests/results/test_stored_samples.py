"""What earlier releases stored still opens, and means the same."""

import numpy as np
import pytest
import xarray as xr

import yeeflow as yf
from tests.results.stored import SAMPLES, TRANSMITTANCE, sample
from yeeflow import agent_tools as tools
from yeeflow.photonics.ports.matrix_file import read_matrix
from yeeflow.photonics.touchstone.files import read_touchstone
from yeeflow.results.result import open_result
from yeeflow.results.summary import summarise
from yeeflow.schemas.constants import C0, ETA0

FREQS_HZ = np.array([1.9e14, 2e14])
SLAB_N_EFF = 1.6676  # of the guide in the samples


def airy(freqs_hz, thickness_nm=250):
    """The transmittance of a film of index 2."""
    return 1 / (1 + 0.75**2 * np.sin(2 * np.pi * freqs_hz / C0 * 2 * thickness_nm * 1e-9) ** 2)


@pytest.mark.parametrize("name", ["hdf5-1", "bin-1"])
def test_a_result(name):
    """A 2 V/m plane wave on a 0.25 µm slab of index 2, on a 20 nm mesh."""
    result = open_result(SAMPLES / name)
    summary = summarise(result)
    assert (summary.geometry_status, summary.issues) == ("matched", [])
    flux = result["T"].flux
    exact = airy(flux.f)
    # The mesh's own error is under 1%; a wrong convention is a factor of 2 or more.
    np.testing.assert_allclose(flux / result["T"].launched, exact, rtol=0.01)
    np.testing.assert_allclose(flux, exact * 2**2 / (2 * ETA0) * 0.02e-6**2, rtol=0.01)
    line = result["line"]
    np.testing.assert_allclose(abs(line.Ex) ** 2, 2**2 * exact.sel(f=2e14).item(), rtol=0.01)
    np.testing.assert_allclose(line.Hy.z.values - line.Ex.z.values, 0.01)
    assert result["probe"].Ex.t[0] == 25 * result.manifest["run"]["dt_s"]
    assert result["last"].Ex.shape == (1, 200, 1, 1)


def test_a_study_of_a_scene(tmp_path):
    folder = sample("study-1", tmp_path)
    report = tools.convergence_report(folder, spec=folder / "scene.json")
    assert (report.bound, report.verdict) == (True, "converged")
    assert (abs(report.value - airy(FREQS_HZ)) <= report.uncertainty).all()
    assert tools.measure(TRANSMITTANCE, folder).has_evidence
    assert all(open_result(rung).laid_out for rung in folder.glob("rungs/*/"))
    # The Scene has its film at 1 µm and its monitor at 2 µm.
    result = open_result(folder)
    assert result.simulation.monitors[0].position_um + result.origin_um[0] == pytest.approx(2)
    assert yf.load_scene(folder / "scene.json").parameter("thickness") == (250, "nm")
    assert tools.validate_spec(folder / "scene.json").ok


def test_a_sweep(tmp_path):
    folder = sample("sweep-1", tmp_path)
    table = yf.open_sweep(folder).data
    exact = airy(table.T_f, table.thickness).transpose("point", ...)
    np.testing.assert_allclose(table["T"], exact, rtol=0.03)  # a Scene's default mesh
    assert table.identical(xr.load_dataset(folder / "sweep.h5", engine="h5netcdf"))


def test_an_s_matrix(tmp_path):
    """A straight guide 1 µm long."""
    folder = sample("smatrix-1", tmp_path)
    s = read_matrix(folder)
    through = s[:, 1, 0]
    exact = np.exp(2j * np.pi * s.f / C0 * SLAB_N_EFF * 1e-6)
    np.testing.assert_allclose(through, exact, atol=0.2)  # the other phase convention is off by 0.7
    np.testing.assert_allclose(read_touchstone(folder / "smatrix.s2p")[0].s.conj(), s, atol=1e-8)
    runs = [open_result(run) for run in folder.glob("runs/*/")]
    assert [summarise(run).geometry_status for run in runs] == ["matched"]


def test_saved_modes(tmp_path):
    saved = sample("modes-1", tmp_path) / "modes.npz"
    plot = tools.plot_result(saved, output_path=tmp_path / "modes.png")
    assert f"n_eff = {SLAB_N_EFF}" in plot.description
