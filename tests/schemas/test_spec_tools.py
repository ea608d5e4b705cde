"""get_schema and estimate."""

import pytest

from tests.schemas.specs import OPEN
from yeeflow.agent_tools.specs import estimate, get_schema
from yeeflow.schemas.issues import YeeflowError


def test_the_schema_has_every_definition():
    answer = get_schema().model_dump()
    assert len(set(answer["definitions"]) - {"PortPlane", "ResonanceStop"}) == 29  # and our two
    assert get_schema("Box").model_dump()["schema"] == answer["schema"]["$defs"]["Box"]
    assert answer["schema"]["$defs"]["Box"]["required"] == ["type", "center_um", "size_um"]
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
