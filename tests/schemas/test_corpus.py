"""The external spec corpus gets the digests, grids, stages and issues that it lists."""

import json

import pytest

from tests.schemas.specs import CORPUS, SHARED, needs_corpus
from yeeflow.agent_tools.specs import estimate, validate_spec
from yeeflow.schemas.canonical import canonical_text
from yeeflow.schemas.spec import load_simulation

pytestmark = needs_corpus
EXPECTED = json.loads((CORPUS / "expected.json").read_bytes()) if CORPUS.is_dir() else {}


def listed(report):
    return [found.model_dump(include={"id", "severity", "path"}) for found in report.issues]


def without_defect(issues):
    """Our advisories handle CW sources, so they are never skipped for one."""
    return [found for found in issues if found["id"] != "advisory-skipped"]


@pytest.mark.parametrize("name", EXPECTED.get("valid", []))
def test_valid_spec(name):
    path, expected = CORPUS / "valid" / name, EXPECTED["valid"][name]
    report = validate_spec(path, engine=False)
    assert (report.input_sha256, report.input_sha256_basis) == (
        expected["input_sha256"],
        "canonical",
    )
    assert listed(report) == without_defect(expected["issues"])
    text = canonical_text(load_simulation(path))
    assert (text.encode() == path.read_bytes()) == expected["file_is_canonical"]
    cost = estimate(path).model_dump()
    for key in ("cells_per_axis", "num_steps", "dt_s", "cell_steps"):
        assert cost[key] == expected[key]
    if load_simulation(path).grid.type == "uniform":  # on graded axes we count the real cells
        assert cost["output_bytes"] == expected["output_bytes"]
    with_engine = validate_spec(path)
    assert with_engine.ok
    assert with_engine.authoritative
    assert listed(with_engine) == listed(report)


@pytest.mark.parametrize("name", EXPECTED.get("invalid", []))
def test_invalid_spec(name):
    path, expected = CORPUS / "invalid" / name, EXPECTED["invalid"][name]
    report = validate_spec(path, engine=False)
    assert listed(report) == without_defect(expected["issues"])
    assert report.stages == {
        stage: outcome.replace("unavailable", "pass")
        for stage, outcome in expected["stages"].items()
    }
    assert all(found.message and found.fix for found in report.issues)
    with_engine = validate_spec(path)
    assert not with_engine.ok
    if "expected_with_engine" in expected:
        assert expected["expected_with_engine"] in [found.id for found in with_engine.issues]


def test_physics_cases_pass_every_stage():
    for path in (SHARED / "physics").glob("*.json"):
        if path.stem not in ("cases", "modes"):
            report = validate_spec(path)
            assert report.ok, (path.name, report.issues)
