import numpy as np
import pytest

from benchmarks.devices import exact
from tests.photonics.measuring import measured, read, result_of, values
from tests.physics.scenes import box, dipole, flux, probe, pulse, slab, spec
from yeeflow import YeeflowError, load_simulation
from yeeflow.photonics.metrics.loading import load_metric
from yeeflow.results.findings import result_issues
from yeeflow.schemas.constants import EPS0

C0_UM = 299_792_458e6
RIM = {"monitor": "p", "field": "Ez", "near_hz": 2.1e14}
SIGMA = 100.0


def rod(centre_um, radius_um, permittivity):
    shape = {"type": "cylinder", "axis": "z", "center_um": centre_um, "length_um": 9}
    return {"geometry": shape | {"radius_um": radius_um}, "medium": {"permittivity": permittivity}}


def disk(run, *monitors):
    source, rim = dipole([0.85, 0, 0], "Ez", pulse(2.1e14, 1e13)), probe("p", [0.87, 0.02, 0], "Ez")
    parts = [source], [rim, *monitors], [rod([0, 0, 0], 1.0, 9.0)]
    keys = {"subpixel": True, "symmetry": [1, 1, 0], "pml_num_layers": 16}
    return spec([2.8, 2.8, 0], 0.04, "pml pml periodic", *parts, run=run, **keys)


def closed(size_um, sources, monitors, sigma=SIGMA):
    """Metal walls round a slightly conducting vacuum."""
    faces = " ".join("pec" if size else "periodic" for size in size_um)
    filling = [box([0, 0, 0], [99, 99, 99], 1.0, conductivity_s_per_m=sigma)]
    return spec(size_um, 0.05, faces, sources, monitors, filling, run={"run_time_s": 2e-12})


def test_a_high_q_costs_hundreds_of_periods():
    q = {"kind": "resonance", "quantity": "q", **RIM}
    result = result_of(load_metric(q).prepare(load_simulation(disk({"run_time_s": 1e-9}))))
    run, found = result.manifest["run"], load_metric(q).reduce({"main": result}).value
    assert run["stop_reason"] == "resonance_settled"
    assert run["steps_run"] * run["dt_s"] * 2.1e14 < 1000 and found > 1e5
    assert "step-cap-reached" not in [issue.id for issue in result_issues(result)]
    assert found == pytest.approx(read(disk({"run_time_s": 1.5e-11}), q)[0], rel=2e-3)  # 2·q_rtol


def test_spectra_that_still_ring_hold_the_run_open():
    rule = {"monitor": "p", "field": "Ez", "near_hz": 2.1e14}
    ringing = flux("out", 1.5, "x", [2.09e14])
    run = result_of(disk({"run_time_s": 3e-12, "settle": rule}, ringing)).manifest["run"]
    assert run["stop_reason"] == "step_cap"


def test_a_stop_rule_needs_its_probe():
    with pytest.raises(YeeflowError, match=r"run\.settle needs a field_time monitor 'q'"):
        load_simulation(disk({"n_steps": 9, "settle": RIM | {"monitor": "q"}}))


def test_all_modes_of_a_band_are_listed_with_their_q_and_error():
    cavity = closed([0, 0, 6], [dipole([0, 0, 0.35], "Ex")], [probe("p", [0, 0, 0.55], "Ex")])
    metric = {"kind": "resonances", "monitor": "p", "field": "Ex", "band_hz": [1.4e14, 2.6e14]}
    found, dt_s = measured(cavity, metric), result_of(cavity).manifest["run"]["dt_s"]
    on_grid_hz = np.arcsin(0.99 * np.sin(np.pi * np.arange(6, 11) / 240)) / (np.pi * dt_s)
    assert found.values == pytest.approx(on_grid_hz, rel=2e-5)  # damping moves them by 1/(8Q²)
    assert all(0 < mode.error_hz < 1e-5 * mode.frequency_hz for mode in found.modes)
    q = values(cavity, metric | {"quantity": "q"})
    assert q == pytest.approx(2 * np.pi * on_grid_hz * EPS0 / SIGMA, rel=1e-3)  # float32
    assert len(values(cavity, metric | {"count": 2})) == 2


@pytest.mark.parametrize("size_um", [[1.2, 1.0, 0], [1.2, 1.0, 0.6]])
def test_a_metal_box_has_a_quarter_of_its_volume(size_um):
    place = [0.4, 0.45, size_um[2] / 3]
    cavity = closed(size_um, [dipole(place, "Ez")], [probe("p", place, "Ez")], sigma=20.0)
    metric = {"kind": "mode_volume", "monitor": "p", "field": "Ez", "near_hz": 1.95e14}
    whole = np.prod([size for size in size_um if size])
    # The peak is read between four samples, which lowers it by (k·dl)²/2, or 2%.
    assert values(cavity, metric) == pytest.approx(whole / 4, rel=0.025)


def test_the_purcell_factor_is_the_decay_rate_on_resonance():
    """One wavelength of vacuum between Bragg mirrors, with the dipole on an antinode."""
    mirrors = [slab(z, z + 0.125, 9.0) for z in (0.625, 1.125, 2.75, 3.25)]
    parts = [dipole([0, 0, 1.625], "Ex")], [probe("p", [0, 0, 1.625], "Ex")], mirrors
    cavity = spec([0, 0, 4], 0.0125, "periodic periodic pml", *parts, subpixel=True)
    cavity["run"] = {"run_time_s": 2e-11}
    metric = {"kind": "mode_volume", "monitor": "p", "field": "Ex", "near_hz": 2e14}
    found = measured(cavity, metric | {"quantity": "purcell"})
    rate = values(cavity, {"kind": "emission", "freq_hz": found.modes[0].frequency_hz})
    assert found.value == pytest.approx(rate[0], rel=0.02)  # one mode tells all, up to about 1/Q


@pytest.mark.parametrize("polarization", ["Ez", "Hz"])
def test_an_empty_lattice_has_each_band_as_often_as_it_is_degenerate(polarization):
    cell = spec(
        [1, 1, 0], 1 / 32, "periodic periodic periodic", [dipole([0] * 3, polarization)], []
    )
    path = [[0, 0, 0], [0.5, 0, 0], [0.5, 0.5, 0], [0.3, 0.1, 0]]
    metric = {"kind": "bands", "path": path, "count": 4, "highest_hz": 1.25 * C0_UM}
    g = np.stack(np.meshgrid(range(-2, 3), range(-2, 3)), -1).reshape(-1, 2)
    lines = [np.sort(np.linalg.norm(g + k[:2], axis=1))[:4] for k in np.array(path)]
    # 28 cells a wavelength: (k·dl)²/24 is 2e-3.
    assert values(cell, metric) / C0_UM == pytest.approx(np.ravel(lines), rel=2e-3)


def test_bands_of_rods_follow_plane_waves_and_refuse_a_short_range():
    rods = [rod([0.5, 0.5, 0], 0.2, 8.9)]
    cell = spec([1, 1, 0], 1 / 24, "periodic periodic periodic", [dipole([0] * 3, "Ez")], [], rods)
    cell["subpixel"] = True
    metric = {"kind": "bands", "path": [[0.5, 0.5, 0]], "highest_hz": 0.65 * C0_UM}
    wanted = exact.rod_bands(0.2, 8.9, [0.5, 0.5], 3, reach=8)
    assert values(cell, metric) / C0_UM == pytest.approx(wanted, rel=5e-3)  # 15 cells a wavelength
    with pytest.raises(YeeflowError, match="only 3 bands lie below"):
        values(cell, metric | {"count": 4})
