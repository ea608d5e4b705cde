"""get_schema and estimate."""

import jsonschema
import pytest

from tests.schemas.specs import OPEN
from yeeflow.agent_tools.specs import estimate, get_schema
from yeeflow.schemas.issues import YeeflowError


def test_the_schema_has_every_definition():
    answer = get_schema().model_dump()
    assert len(set(answer["definitions"]) - {"PortPlane", "ResonanceStop"}) == 29  # and our two
    assert get_schema("Box").model_dump()["schema"] == answer["schema"]["$defs"]["Box"]
    assert answer["schema"]["$defs"]["Box"]["required"] == ["type", "center_um", "size_um"]
    assert "full extents" in get_schema("Box").description
    with pytest.raises(YeeflowError, match="unknown-definition"):
        get_schema("Simulation")


def test_given_rates_replace_our_own():
    cost = estimate(OPEN, 20, 300)
    assert cost.cell_steps == 40 * 48 * 56 * 600
    assert (cost.cpu_seconds.low, cost.cpu_seconds.high) == (
        64.512 / 300,
        pytest.approx(64.512 / 20),
    )
    assert estimate(OPEN, cpu_mcells_per_s_high=1e-3).assumptions.cpu_mcells_per_s == (1e-3, 1e-3)
    for rates in ((0, 1), (2, 1), (float("nan"), 1)):
        with pytest.raises(YeeflowError, match="invalid-argument"):
            estimate(OPEN, *rates)


@pytest.mark.parametrize("whole", [None, "Scene", "Metric"])
def test_a_whole_schema_fits_one_answer(whole):
    assert len(get_schema(whole).model_dump_json().encode()) < 20_000


def test_the_short_schema_still_tells_good_specs_from_bad():
    check = jsonschema.Draft202012Validator(get_schema().schema)
    check.validate(OPEN | {"bloch_k_per_um": None, "run": {"n_steps": 5, "run_time_s": None}})
    for key, value in (("size_um", [1, 1]), ("size_um", [1, 1, 0]), ("grid", {"type": "curved"})):
        assert not check.is_valid(OPEN | {key: value})


def test_an_estimate_says_what_its_time_is_for(monkeypatch):
    assert "start-up" in " ".join(estimate(OPEN).notes)
    assert "H100" in estimate(OPEN, device="cuda").assumptions.basis
    monkeypatch.setattr("yeeflow.solver.about.devices", list)
    assert estimate(OPEN, device="auto") == estimate(OPEN)
