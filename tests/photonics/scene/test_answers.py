"""Scenes with no numerics given, against exact answers."""

import numpy as np
import pytest

from benchmarks.studies import exact
from benchmarks.studies.in_process import run_study
from tests.photonics.scene.building import DIPOLE, block, flux, guide, measured, results_of, scene
from yeeflow import load_scene
from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.convergence.request import checked_study, spec_digest
from yeeflow.photonics.materials import index_at
from yeeflow.photonics.metrics.loading import load_metric
from yeeflow.photonics.scene.slab_mode import slab_index
from yeeflow.results.plane_stats import plane_stats
from yeeflow.schemas.constants import ETA0
from yeeflow.schemas.grid import Grid

WAVE = {"type": "plane_wave", "direction": "+x", "polarization": "s"}
PLANES = [
    {"name": name, "type": "flux", "axis": "x", "position": x}
    for name, x in (("R", "-0.5 um"), ("T", "0.8 um"))
]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("solved")


@pytest.mark.parametrize("polarization", ["s", "p"])
def test_an_oblique_wave_from_inside_glass_follows_fresnel(cache, polarization):
    wave = WAVE | {"polarization": polarization, "angle": "25 deg"}
    interface = scene(block(1.5, x=["-inf", 0]), dimensions=1, sources=[wave], monitors=PLANES)
    inside, outside = np.cos(np.radians(25)), np.sqrt(1 - (1.5 * np.sin(np.radians(25))) ** 2)
    a, b = (1.5 * inside, outside) if polarization == "s" else (inside, 1.5 * outside)
    reflectance = measured(interface, flux(R=-1), cache)
    assert reflectance == pytest.approx(((a - b) / (a + b)) ** 2, abs=4e-3)  # 15 cells a wavelength
    assert measured(interface, flux(R=-1, T=1), cache) == pytest.approx(
        1, abs=1e-3
    )  # known fault 5


@pytest.mark.parametrize("mirrors", [{}, {"x": "magnetic", "y": "magnetic"}])
def test_a_dipole_radiates_the_power_of_its_moment(cache, mirrors):
    box = {"name": "box", "type": "flux_box", "size": "[0.9, 0.7] um"}
    line = scene(sources=[DIPOLE | {"amplitude": 2}], monitors=[box], mirrors=mirrors)
    watts = ETA0 * 2 * np.pi * 2**2 / 8  # of 2 A, for each µm at a wavelength of 1 µm
    assert measured(line, flux("none", box=1), cache) == pytest.approx(
        watts, rel=0.02
    )  # (k·dl)²/12


def test_a_rod_scatters_as_its_series_says(cache):
    rod = {"type": "cylinder", "material": 2.5, "center": "[7, -3] um", "radius": "150 nm"}
    box = {"name": "box", "type": "flux_box", "center": rod["center"], "size": "[1.6, 1.6] um"}
    spec = scene(rod, sources=[WAVE | {"polarization": "p"}], monitors=[box])
    width_um = exact.cylinder_width(2.5**2, 0.15, 2 * np.pi, e_along=False)
    assert measured(spec, flux("intensity", box=1), cache) == pytest.approx(
        width_um, rel=0.02
    )  # as above


def test_a_periodic_cell_may_be_cut_anywhere_or_mirrored(cache):
    def transmittance(centre_um, **keys):
        bar = block(x="[0, 0.3] um", y=f"[{centre_um - 0.15}, {centre_um + 0.15}] um")
        cell = {"domain": {"y": "0.6 um"}, "boundaries": {"y": "periodic"}}
        return measured(
            scene(bar, sources=[WAVE], monitors=PLANES, **cell, **keys), flux(T=1), cache
        )

    centred = transmittance(0)
    assert centred == pytest.approx(
        exact.grating(4, 0.6, 0.5, 0.3, 2 * np.pi, True), abs=0.03
    )  # as above
    # Half a period away, or mirrored, the mesh is the same: only the stop rule differs.
    assert transmittance(0.3) == pytest.approx(centred, abs=3e-4)
    assert transmittance(0, mirrors={"y": "magnetic"}) == pytest.approx(centred, abs=3e-4)


def test_a_gaussian_beam_carries_its_power_along_its_angle(cache):
    beam = {"type": "gaussian_beam", "center": [0, 0], "direction": "-y", "waist": "2 um"}
    plane = {"name": "all", "type": "flux", "axis": "y", "position": "-2 um"}
    half = plane | {"name": "half", "x": ["2 um*tan(20 deg)", "inf"]}
    spec = scene(sources=[beam | {"polarization": "s", "angle": "20 deg"}], monitors=[plane, half])
    assert measured(spec, flux(all=-1), cache) == pytest.approx(1, abs=1e-3)  # known fault 5
    assert measured(spec, flux(half=-1), cache) == pytest.approx(0.5, abs=0.02)  # 1.5° of aim


def test_a_study_starts_on_a_mesh_that_keeps_the_poles_stable():
    pole = {"resonance_frequency_hz": 2e15, "delta_eps": 0.1}
    film = block({"medium": {"permittivity": 2, "poles": [pole]}}, x="[0, 0.4] um")
    spec = scene(film, dimensions=1, sources=[WAVE], monitors=PLANES)
    first = checked_study(spec | {"numerics": {"cells_per_wavelength": 30}}, flux(T=1)).ladder(
        Knobs()
    )
    assert np.pi * pole["resonance_frequency_hz"] * Grid.of(first.sim).dt_s < 1


def test_a_result_answers_in_the_scenes_coordinates(cache):
    field = {"name": "E", "type": "field", "x": "[4, 6] um", "fields": ["Ez"]}
    plane = {"name": "P", "type": "flux", "axis": "x", "position": "5.5 um"}
    spec = scene(sources=[DIPOLE | {"center": "[5, -2] um"}], monitors=[field, plane])
    result = results_of(spec, load_metric(flux("none", P=1)), cache)["main"]
    strength = abs(result["E"].Ez).squeeze()
    peak, stats = strength[strength.argmax(...)], plane_stats(result, "E", "Ez")
    assert (peak.x, peak.y) == pytest.approx((5, -2), abs=0.04)  # half a cell
    assert stats.peak_sample_um == pytest.approx({a: float(peak[a]) for a in "xyz"})
    assert spec_digest(result.folder / "scene.json") == spec_digest(load_scene(spec))


def test_a_study_holds_the_answer_of_the_materials_own_data(cache):
    band = {"from": "1.2 um", "to": "1.8 um", "points": 4}
    film = scene(
        block("Si", x="[0, 0.4] um"), dimensions=1, band=band, sources=[WAVE], monitors=PLANES
    )
    truth = [
        exact.stack([(index_at("Si", w) ** 2, 0.4)], 2 * np.pi / w)[1] for w in (1.8, 1.6, 1.4, 1.2)
    ]
    for tolerance, verdict in ((1e-3, "converged"), (0.1, "not_converged")):
        spec = film | {"numerics": {"material_tolerance": tolerance}}
        study = checked_study(spec, flux(T=1), atol=5e-3)
        finding = run_study(study, cache)[1].finding
        assert finding.verdict(study.tolerance) == verdict
        assert (abs(finding.value - truth) <= finding.uncertainty).all()
    assert max(finding.parts, key=lambda part: finding.parts[part].max()) == "materials"


def test_a_study_solves_the_modes_again_on_each_rung(cache):
    ports = [{"name": name, "at": f"bus.{name}", "modes": ["TM0"]} for name in ("start", "end")]
    straight = scene(
        guide({"straight": "0.2 um"}, width="200 nm"), ports=ports, mirrors={"y": "magnetic"}
    )
    metric = {"kind": "s_parameter", "port_out": "end", "port_in": "start", "quantity": "phase"}
    finding = run_study(checked_study(straight, metric, atol=5e-3), cache)[1].finding
    n_eff = slab_index([1, 4, 1], [1, 0.2, 1], 1.0, tm=False)
    assert abs(finding.value - 2 * np.pi * n_eff * 0.2) <= finding.uncertainty <= 5e-3
