"""Studies through the engine: the tool, the Python call, the command and their evidence."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import yeeflow as yf
from tests.convergence import specs
from tests.convergence.specs import AT_200_THZ, TRANSMISSION, slab, transmittance
from yeeflow.agent_tools import convergence_report, measure, run_convergence
from yeeflow.cli import main
from yeeflow.convergence.study_folder import read_evidence
from yeeflow.convergence.verification import verify

EXAMPLES = Path(__file__).parents[2] / "examples"
PATIENCE_S = 600


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    return run_convergence(
        slab(), TRANSMISSION, atol=5e-3, output_dir=str(folder), wait_s=PATIENCE_S
    )


@pytest.fixture
def folder(first, tmp_path):
    return Path(shutil.copytree(first.output_dir, tmp_path / "copy"))


def test_the_tool_gives_a_spectrum_inside_its_bars(first):
    assert (first.status, first.verdict) == ("completed", "converged")
    assert first.freqs_hz == sorted(specs.FREQS_HZ)
    assert (abs(first.value - transmittance(first.freqs_hz)) <= first.uncertainty).all()
    assert max(first.uncertainty) <= 5e-3
    assert set(first.budget) == {"mesh", "run_time", "layers", "float32"}
    assert all(word in first.sentence for word in ("±", "nm", "smoothing", "dispersion", "PML"))
    assert [Path(file).read_bytes()[1:4] for file in first.files[1:]] == [b"PNG"] * 2


def test_the_folder_is_the_finest_rung_and_its_report_is_bound_to_it(folder):
    report, evidence = convergence_report(folder, folder / "rungs/spec.json"), read_evidence(folder)
    assert (report.converged, report.bound, report.stop_reason) == (True, True, "tol")
    assert len({rung.flow_run_id for rung in evidence.ladder}) == len(report.ladder) >= 4
    measured = measure(TRANSMISSION, folder)
    assert measured.has_evidence and measured.value == evidence.ladder[-1].value
    assert not measure(TRANSMISSION | {"terms": {"R": -1}}, folder).has_evidence
    assert "another scene" in convergence_report(folder, slab(0.01)).message
    assert main(["converge", "--verify", str(folder)]) == 0


def test_a_changed_rung_is_noticed(folder):
    coarse, finer = (folder / rung.folder for rung in read_evidence(folder).ladder[:2])
    shutil.copy(coarse / "data.h5", finer)
    report = convergence_report(folder)
    assert (report.converged, report.bound, report.value) == (False, False, None)
    assert main(["converge", "--verify", str(folder)]) == 3


def test_evidence_beside_another_result_is_noticed(folder, tmp_path):
    other = yf.run(slab(0.025), tmp_path / "other").folder
    shutil.copy(folder / "convergence.json", other)
    assert "another scene" in convergence_report(other).message


@pytest.mark.parametrize("key", ["value", "uncertainty"])
def test_verification_finds_an_edited_number(folder, key):
    path = folder / "convergence.json"
    document = json.loads(path.read_text())
    document[key][1] *= 0.9
    path.write_text(json.dumps(document))
    assert key in verify(folder).problems[0]


def test_an_interrupted_study_resumes_and_a_tighter_one_extends_it(folder):
    old = read_evidence(folder)
    (folder / "convergence.json").unlink()
    shutil.rmtree(folder / old.ladder[-1].folder)
    new = yf.converge(slab(), TRANSMISSION, atol=0.7 * max(old.uncertainty), output_dir=folder)
    assert new.verdict == "converged" and len(new.ladder) > len(old.ladder)
    for was, now in zip(old.ladder[:3], new.ladder, strict=False):
        assert (now.flow_run_id, now.value) == (was.flow_run_id, was.value)


def test_a_folder_with_other_work_is_refused_and_untouched(folder):
    before = sorted((path, path.stat().st_mtime_ns) for path in folder.rglob("*"))
    for spec, metric in ((slab(0.01), TRANSMISSION), (slab(), AT_200_THZ)):
        with pytest.raises(yf.YeeflowError, match="output-dir-in-use"):
            yf.converge(spec, metric, output_dir=folder)
    assert sorted((path, path.stat().st_mtime_ns) for path in folder.rglob("*")) == before


def test_without_time_the_command_says_so_and_exits_with_3(tmp_path, capsys):
    request = [json.dumps(slab(0.0123)), "--metric", json.dumps(AT_200_THZ), "-o", str(tmp_path)]
    assert main(["converge", *request, "--budget-s", "0.001", "--json"]) == 3
    answer = json.loads(capsys.readouterr().out)
    assert (answer["verdict"], answer["uncertainty"]) == ("inconclusive", None)
    assert convergence_report(tmp_path).stop_reason == "budget"


def test_measure_solves_the_background_that_it_needs(tmp_path):
    result = yf.run(slab(), tmp_path)
    ratio = measure(TRANSMISSION | {"normalize": "background"}, tmp_path, wait_s=PATIENCE_S)
    # The empty run transmits all that is launched, but for the stop rule's 1e-4.
    assert ratio.value == pytest.approx(measure(TRANSMISSION, result.folder).value, abs=1e-4)
    assert not ratio.has_evidence and "run_convergence" in ratio.interpretation


@pytest.mark.parametrize(
    "arguments", [{"atol": -1}, {"atol": 0, "rtol": 0}, {"rtol": np.nan}, {"budget_s": 0}]
)
def test_bad_numbers_are_refused_before_anything_is_written(tmp_path, arguments):
    with pytest.raises(yf.YeeflowError, match="invalid-argument"):
        yf.converge(slab(), TRANSMISSION, output_dir=tmp_path / "new", **arguments)
    assert not (tmp_path / "new").exists()


def run_example(name, folder):
    command = [sys.executable, EXAMPLES / name]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=PATIENCE_S)
    assert done.returncode == 0, done.stderr
    return done.stdout


def film(index, thickness_um, glass, freqs_hz):
    """Airy's reflectance."""
    top, bottom = (1 - index) / (1 + index), (index - glass) / (index + glass)
    trip = np.exp(4j * np.pi * index * thickness_um * np.array(freqs_hz) / specs.C0_UM)
    return np.mean(abs((top + bottom * trip) / (1 + top * bottom * trip)) ** 2)


def test_the_example_with_a_builder_and_its_own_metric(tmp_path):
    assert run_example("study_with_builder.py", tmp_path).startswith("converged")
    evidence = read_evidence(tmp_path / "runs/film")
    exact = film(3.48, 0.12, 1.444, np.arange(191, 197) * 1e12)
    assert abs(evidence.value - exact) <= evidence.uncertainty
    checked = verify(tmp_path / "runs/film")
    assert checked.verified and not checked.remeasured


def test_the_example_inside_a_users_flow(tmp_path):
    assert "coating passes" in run_example("study_in_your_flow.py", tmp_path)
    evidence = read_evidence(tmp_path / "runs/coating")
    assert abs(1 - evidence.value - film(1.9**0.5, 0.28, 3.1**0.5, 193e12)) <= evidence.uncertainty


def test_a_fixed_angle_study_is_measured_whole_and_repeats_its_scene_s_warnings(tmp_path):
    wafer = {"type": "box", "material": "Si", "x": ["-inf", 0]}
    wave = {"type": "plane_wave", "direction": "+x", "polarization": "s", "angle": "5 deg"}
    scene = {"dimensions": 1, "band": ["1.3 um", "1.6 um"], "objects": [wafer], "sources": [wave]}
    evidence = yf.converge(scene, {"kind": "diffraction"}, atol=0.05, output_dir=tmp_path)
    assert "Warning: As a plane wave's medium" in evidence.interpretation
    measured = measure({"kind": "diffraction"}, tmp_path)
    assert (measured.value, len(measured.freqs_hz)) == (evidence.ladder[-1].value, 2)
    with pytest.raises(yf.YeeflowError, match=r"metric-unsupported.*fixed angle"):
        measure({"kind": "diffraction", "polarization": "s"}, tmp_path)
