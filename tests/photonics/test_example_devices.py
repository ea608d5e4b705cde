import json

import pytest

from benchmarks.devices.jobs import JOBS
from tests.photonics.measuring import values
from yeeflow.agent_tools import measure, run_simulation

# Cells per wavelength, and the error that so coarse a mesh may leave.
COARSE = {
    "disk_frequency": (10, {"rel": 0.015}),  # (k·dl)²/24 of the frequency
    "disk_q": (20, {"rel": 0.6}),  # the steps of the rim scatter as much as the mode leaks
    "bands": (8, {"rel": 0.015}),
    "silicon_sphere": (8, {"rel": 0.5}),  # on the flank of a resonance that the mesh moves
    "gold_sphere": (8, {"rel": 0.6}),  # a staircase's plasmon
    "metasurface": (14, {"abs": 0.06}),  # (k·dl)²/24 of 6 rad
    "grating": (10, {"abs": 0.005}),
    "mirror_rate": (10, {"rel": 0.02}),
    "mirror_pattern": (14, {"rel": 0.02}),
}


def coarse(name):
    numerics = {"cells_per_wavelength": COARSE[name][0], "material_tolerance": 0.03}
    return json.loads(JOBS[name].scene.read_bytes()) | {"numerics": numerics}


@pytest.mark.parametrize("name", JOBS)
def test_each_example_is_near_its_independent_answer(name):
    job = JOBS[name]
    assert values(coarse(name), job.metric) == pytest.approx(job.exact(), **COARSE[name][1])


def test_measure_solves_a_scene_again_for_the_monitors_that_it_lacks(tmp_path):
    folder = run_simulation(coarse("mirror_rate"), str(tmp_path / "run")).output_dir
    rate = measure({"kind": "emission"}, folder)
    assert rate.value == pytest.approx(JOBS["mirror_rate"].exact(), **COARSE["mirror_rate"][1])
    angles = {"theta_deg": list(range(91)), "phi_deg": list(range(0, 360, 10))}
    pattern = measure({"kind": "far_field", "quantity": "directivity", **angles}, folder)
    assert len(pattern.value) == 3 * 91 * 36
