"""The example Scenes with ports, on coarse meshes. benchmarks.ports runs them at full size."""

import json
from pathlib import Path

import pytest

from benchmarks.ports import jobs
from benchmarks.studies.in_process import run_study
from yeeflow.convergence.request import checked_study

EXACT = json.loads((Path(__file__).parents[1] / "physics/cases/modes.json").read_text())


def coarse(name, cache, cells_per_wavelength=7):
    scene = jobs.example(name, cells_per_wavelength=cells_per_wavelength, layers=8)
    return getattr(jobs, name)(scene, cache)


@pytest.mark.parametrize("mode", ["TE0", "TM0"])
def test_the_error_bar_of_a_mode_holds_its_reference_value(tmp_path, mode):
    study = checked_study(jobs.example("strip_modes"), {"kind": "mode", "mode": mode}, 2e-3)
    _, verdict = run_study(study, tmp_path, 1e6)
    error = abs(verdict.finding.value[0] - EXACT["strip"]["n_eff"][mode])
    assert verdict.stop_reason == "tol"
    assert error <= verdict.finding.uncertainty[0] <= 2e-3


def test_the_straight_guide_passes_everything(tmp_path):
    found = coarse("straight_guide", tmp_path)
    assert found["transmission error"] < 2e-3  # the promises hold on any mesh
    assert found["reflection, dB"] < -40
    # A wave on the grid runs ahead by (β·dl)²/24, which is 1.6% here.
    assert found["phase over that of n_eff"] == pytest.approx(1, abs=0.02)


def test_the_splitter_is_reciprocal_and_passive(tmp_path):
    found = coarse("splitter", tmp_path)
    assert found["reciprocity error"] < 0.01
    assert found["largest singular value"] < 1
    assert found["power in each arm"] == pytest.approx(0.488, abs=0.01)  # Meep's, on a fine mesh


def test_the_coupler_beats_as_its_supermodes_do(tmp_path):
    beat_um, expected_um = coarse("coupler", tmp_path).values()
    assert beat_um == pytest.approx(expected_um, rel=0.08)  # (β·dl)²/8 is 5% on this mesh


def test_the_ring_has_the_free_spectral_range_of_its_group_index(tmp_path):
    scene = jobs.example("ring", cells_per_wavelength=10, layers=8)
    small = scene.with_parameters({"radius": "2.4 um", "gap": "170 nm"})
    spacing, expected = jobs.ring(small, tmp_path).values()
    # (β·dl)²/8 is 3.2% on this mesh, and the couplers' own dispersion adds 1.5%.
    assert spacing == pytest.approx(expected, rel=0.05)


def test_the_grating_sends_its_peak_at_the_angle_of_the_grating_equation(tmp_path):
    found = coarse("grating_coupler", tmp_path, 10)
    assert found["reciprocity error"] < 0.01
    # The equation's mean of two slab indices is itself good to about a degree.
    assert found["grating equation's angle, deg"] == pytest.approx(10, abs=1.5)
    assert found["peak, dB"] == pytest.approx(-2.7, abs=0.3)  # Meep's, on a fine mesh
