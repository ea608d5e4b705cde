"""convergence.json as this release stored it, as the reference writes it, and damaged."""

import json
import shutil
from pathlib import Path

import pytest

from yeeflow import YeeflowError
from yeeflow.agent_tools import convergence_report
from yeeflow.convergence.study_folder import read_evidence

SAMPLE = Path(__file__).parent / "evidence_v1"
RUNG = {"cells_per_wavelength": 10, "dl_um": 0.04, "metric": 0.5, "cost_usd": 0.0}
WIRE_REPORT = {
    "converged": False,
    "metric_name": "T",
    "tol": 0.01,
    "patience": 2,
    "stop_reason": "budget",
    "finest": 0.5,
    "drift_successive": None,
    "drift_total": None,
    "total_cost_usd": 0.0,
    "ladder": [RUNG],
}


def report_of(folder, text):
    (folder / "convergence.json").write_bytes(text if isinstance(text, bytes) else text.encode())
    return convergence_report(folder)


def test_format_version_1_is_still_read():
    evidence = read_evidence(SAMPLE)
    assert (evidence.verdict, evidence.format_version, len(evidence.ladder)) == ("converged", 1, 4)
    assert abs(evidence.value - 0.482574895) <= evidence.uncertainty  # the transfer matrix's
    assert WIRE_REPORT.keys() <= json.loads((SAMPLE / "convergence.json").read_text()).keys()


def test_evidence_without_its_runs_is_not_believed(tmp_path):
    shutil.copy(SAMPLE / "convergence.json", tmp_path)
    report = convergence_report(tmp_path)
    assert (report.found, report.bound, report.converged) == (True, False, False)


def test_a_newer_format_is_not_believed(tmp_path):
    newer = json.loads((SAMPLE / "convergence.json").read_text()) | {"format_version": 2}
    with pytest.raises(YeeflowError, match=r"result-unreadable.*newer release"):
        report_of(tmp_path, json.dumps(newer))
    with pytest.raises(YeeflowError, match="result-unreadable"):
        read_evidence(tmp_path)


def test_the_reference_s_file_is_reported_key_for_key(tmp_path):
    report = report_of(tmp_path, json.dumps(WIRE_REPORT | {"budget_detail": "x"})).model_dump()
    assert {key: report[key] for key in WIRE_REPORT} == WIRE_REPORT
    assert (report["format"], report["message"]) == ("photonhub.convergence_report", None)


def test_another_kind_of_file_is_unrecognized(tmp_path):
    report = report_of(tmp_path, '{"b": 1, "a": NaN}')
    assert (report.format, report.keys, report.converged) == ("unrecognized", ["a", "b"], None)


@pytest.mark.parametrize("text", ["", "{oops", b"\xff\x00\xfe", "[" * 10**5], ids=range(4))
def test_a_damaged_file_gives_a_message(tmp_path, text):
    report = report_of(tmp_path, text)
    assert report.found and report.message and report.converged is None


def test_a_folder_that_is_no_result_is_an_error(tmp_path):
    with pytest.raises(YeeflowError, match="result-unreadable"):
        convergence_report(tmp_path / "nowhere")
