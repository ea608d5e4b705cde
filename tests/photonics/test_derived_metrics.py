import numpy as np
import pytest

from benchmarks.studies.in_process import run_study
from tests.photonics.measuring import measured, read, values
from tests.physics.scenes import flux, line, phasor, plane_wave, slab
from yeeflow import YeeflowError, load_simulation
from yeeflow.convergence.request import checked_study
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.metrics.loading import load_metric

C0_UM = 299_792_458e6
INDEX, THICKNESS_UM = 3.5, 1.5
FSR_HZ = C0_UM / (2 * INDEX * THICKNESS_UM)
REFLECTANCE = ((INDEX - 1) / (INDEX + 1)) ** 2
CONTRAST = 4 * REFLECTANCE / (1 - REFLECTANCE) ** 2
WIDTH_HZ = 2 * FSR_HZ / np.pi * np.arcsin(CONTRAST**-0.5)
T = {"kind": "flux", "terms": {"T": 1}, "normalize": "incident"}
R = T | {"terms": {"R": -1}}
SEVENTH = {"kind": "peak", "of": T, "near_hz": 2e14}


def etalon(dl_um=0.005, points=61):
    band = np.linspace(1.6e14, 2.4e14, points).tolist()
    monitors = [flux("T", 3.0, freqs_hz=band), flux("R", 0.5, freqs_hz=band)]
    monitors += [phasor("inside", [0, 0, 1.00125 + 0.3], "Ex", "Hy", freqs_hz=[7 * FSR_HZ])]
    monitors += [phasor("along", [0, 0, 1.75125], "Ex", size_um=[0, 0, 1.5], freqs_hz=[7 * FSR_HZ])]
    glass = [slab(1, 1 + THICKNESS_UM, INDEX**2)]
    return line(3.5, dl_um, [plane_wave(0.75, amplitude=2.0)], monitors, glass, subpixel=True)


@pytest.mark.parametrize(
    ("metric", "exact"),
    [
        (SEVENTH, C0_UM / (7 * FSR_HZ)),
        (SEVENTH | {"quantity": "value"}, 1),
        (SEVENTH | {"quantity": "linewidth_hz"}, WIDTH_HZ),
        (SEVENTH | {"quantity": "q"}, 7 * FSR_HZ / WIDTH_HZ),
        (SEVENTH | {"quantity": "fsr_hz"}, FSR_HZ),
        (SEVENTH | {"quantity": "fsr_um"}, C0_UM / FSR_HZ * (1 / 6 - 1 / 8) / 2),
        (SEVENTH | {"of": R, "dip": True, "quantity": "frequency_hz"}, 7 * FSR_HZ),
        (
            {"kind": "over_band", "statistic": "max", "of": {"kind": "db", "of": T, "loss": True}},
            10 * np.log10(1 + CONTRAST),
        ),
        ({"kind": "over_band", "statistic": "mean", "of": {"kind": "sum", "of": [T, R]}}, 1),
    ],
)
def test_an_etalon_s_features_follow_airy(metric, exact):
    # 86 cells a wavelength inside: the faces' reflectance is off by (k·dl)²/2, or 3e-3.
    assert read(etalon(), metric) == pytest.approx(exact, rel=5e-3)


def test_a_study_s_bar_covers_the_gaps_between_frequencies(tmp_path):
    metric = SEVENTH | {"quantity": "linewidth_hz"}
    study = checked_study(etalon(0.02, points=33), metric, rtol=1e-4)
    finding = run_study(study, tmp_path, 1e8)[1].finding
    assert finding.parts["sampling"] > 1e-4 * WIDTH_HZ
    assert abs(finding.value - WIDTH_HZ) < finding.uncertainty < 0.05 * WIDTH_HZ


def test_the_field_inside_is_the_standing_wave():
    standing = np.hypot(
        *np.array([1, 1 / INDEX]) * [f(7 * np.pi * 0.3 / 1.5) for f in (np.cos, np.sin)]
    )
    metric = {"kind": "field", "monitor": "inside", "normalize": "incident"}
    # The pattern moves by (k·dl)²/24 of the 18 rad to the far face, or 4e-3.
    assert read(etalon(), metric) == pytest.approx(standing, abs=4e-3)
    assert read(etalon(), metric | {"normalize": "none"}) == pytest.approx(2 * standing, abs=8e-3)
    along = metric | {"monitor": "along", "quantity": "intensity"}
    assert read(etalon(), along) == pytest.approx(1, rel=5e-3)
    assert read(etalon(), along | {"over": "mean"}) == pytest.approx((1 + INDEX**-2) / 2, rel=5e-3)


@pytest.mark.parametrize("field", ["Ex", "Hy"])
def test_a_study_s_probe_reads_what_the_monitor_does(field):
    metric = {"kind": "field", "monitor": "inside", "field": field, "quantity": "imag"}
    probed = load_metric(metric).prepare(load_simulation(etalon()))
    assert len(probed.monitors) == len(etalon()["monitors"]) + 1
    assert read(probed, metric) == pytest.approx(read(etalon(), metric), rel=1e-4)


def test_a_study_reads_a_scene_s_field_at_its_very_point(tmp_path):
    scene = {
        "dimensions": 1,
        "band": "1 um",
        "objects": [{"type": "box", "material": 3, "x": [0, "inf"]}],
        "sources": [{"type": "plane_wave", "direction": "+x", "polarization": "Ez"}],
        "monitors": [{"name": "E", "type": "field", "x": "-0.11 um"}],
    }
    study = checked_study(scene, {"kind": "field", "monitor": "E"}, atol=1e-3)
    finding = run_study(study, tmp_path, 1e8)[1].finding
    standing = abs(1 - 0.5 * np.exp(4j * np.pi * 0.11))
    assert abs(finding.value - standing) < finding.uncertainty < 1e-3


def test_parts_share_their_runs():
    background = T | {"normalize": "background"}
    metric = {"kind": "ratio", "of": [background, {"kind": "diffraction", "freqs_hz": [2e14]}]}
    assert list(load_metric(metric).runs_of(lay_out(etalon()))) == ["main", "p0-background"]
    metric["of"][0] |= {"freq_hz": 2e14}
    assert values(etalon(), metric) == pytest.approx(1, abs=3e-4)  # the stop rule


@pytest.mark.parametrize(
    ("metric", "error"),
    [
        ({"kind": "db", "of": R | {"terms": {"R": 1}}}, "no logarithm"),
        ({"kind": "sum", "of": [T, T | {"normalize": "none"}]}, r"are in \['1', 'W'\]"),
        ({"kind": "sum", "of": [T], "weights": [1, 2]}, "one entry for each part"),
        ({"kind": "ratio", "of": [T, T | {"freq_hz": 2e14}]}, "different frequencies"),
        ({"kind": "db", "of": {"kind": "watts"}}, r"metric\.of\.kind"),
        (SEVENTH | {"of": T | {"freq_hz": 2e14}}, "7 are needed"),
        (SEVENTH | {"band_hz": [1.87e14, 1.98e14]}, "has 0 peaks"),
        (SEVENTH | {"band_hz": [1.9e14, 2.1e14], "quantity": "fsr_hz"}, "has 1 peaks"),
        (SEVENTH | {"of": {"kind": "db", "of": T}, "quantity": "q"}, "before the dB"),
        ({"kind": "field", "monitor": "along", "field": "H"}, "Add Hy"),
        ({"kind": "field", "monitor": "along", "quantity": "phase"}, "a component at a point"),
    ],
)
def test_what_cannot_be_derived_gets_a_coded_error(metric, error):
    with pytest.raises(YeeflowError, match=error):
        measured(etalon(), metric)


def test_a_peak_between_too_few_samples_is_refused():
    with pytest.raises(YeeflowError, match="samples wide"):
        read(etalon(points=17), SEVENTH)
