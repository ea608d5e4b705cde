"""A fitted material is good only over its band, and a study must count all of its error."""

import numpy as np
import pytest

from benchmarks.studies.in_process import run_study
from tests.photonics.scene.building import DIPOLE, block, flux, scene
from yeeflow.convergence.request import checked_study
from yeeflow.photonics.materials import index_at, medium_for
from yeeflow.photonics.metrics.loading import layout_for, load_metric
from yeeflow.schemas.issues import YeeflowError

C0_UM = 299792458e6
WAVE = {"type": "plane_wave", "direction": "+x", "polarization": "s"}
PLANE = {"name": "T", "type": "flux", "axis": "x", "position": "0.8 um"}


def test_a_narrow_band_keeps_the_group_index():
    freqs_hz = C0_UM / np.array([1.555, 1.545])
    medium = medium_for("Si", tuple(freqs_hz)).medium
    fitted = [np.sqrt(medium.permittivity_at(f)).real for f in freqs_hz]
    true = [index_at("Si", C0_UM / f).real for f in freqs_hz]
    ours, theirs = (np.diff(freqs_hz * n) / np.diff(freqs_hz) for n in (fitted, true))
    assert ours == pytest.approx(theirs, abs=0.035)  # 1e-3 over 3%; a constant is 0.12 off


def test_a_frequency_outside_the_fitted_band_is_refused():
    metric = load_metric({"kind": "diffraction", "freq_hz": C0_UM / 1.2})
    film = {"dimensions": 1, "band": "1.55 um", "sources": [WAVE]}
    layout_for(scene(block(3.5, x="[0, 0.4] um"), **film), metric)
    with pytest.raises(YeeflowError, match=r"metric-unsupported.*fitted only"):
        layout_for(scene(block("Si", x="[0, 0.4] um"), **film), metric)


def test_a_resonance_off_the_band_rings_in_the_index_of_its_own_frequency(tmp_path):
    walls = {"domain": {"x": "[0, 0.86] um"}, "boundaries": {"x": "pec"}}
    probe = {"name": "p", "type": "probe", "center": ["0.31 um"], "fields": ["Ez"]}
    parts = {"sources": [DIPOLE | {"center": ["0.1 um"]}], "monitors": [probe]}
    cavity = scene(block("Si"), dimensions=1, band="1.55 um", **walls, **parts)
    wavelength_um = 1.5
    for _ in range(9):  # four half waves fill it
        wavelength_um = 0.86 / 2 * index_at("Si", wavelength_um).real
    metric = {"kind": "resonance", "monitor": "p", "field": "Ez", "near_hz": 2e14}
    finding = run_study(checked_study(cavity, metric, rtol=5e-4), tmp_path)[1].finding
    # The index at 1.55 µm would put it 1.3e-3 too high.
    assert abs(finding.value - C0_UM / wavelength_um) <= finding.uncertainty <= 5e-4 * 2e14


def test_the_errors_in_index_and_in_loss_are_probed_apart(tmp_path):
    band = {"from": "0.7 um", "to": "0.9 um", "points": 2}
    film = scene(block("Si", x="[0, 0.1] um"), dimensions=1, band=band)
    study = checked_study(film | {"sources": [WAVE], "monitors": [PLANE]}, flux(T=1), atol=0.05)
    history, verdict = run_study(study, tmp_path)
    plain, index, loss = (
        np.array(next(t for t in history.trials if t.knobs.materials == n).measurement.values)
        for n in range(3)
    )
    assert (abs(loss - index) > 0).all()
    assert (verdict.finding.parts["materials"] >= abs(index - plain) + abs(loss - index)).all()
