"""Every valid spec of the corpus, which is kept outside the repository."""

from pathlib import Path

import numpy as np
import pytest

from tests.physics.scenes import run

CORPUS = Path(__file__).parents[3] / "shared" / "specs" / "valid"
SPECS = sorted(path.name for path in CORPUS.glob("*.json") if "estimate_only" not in path.name)
pytestmark = pytest.mark.skipif(not SPECS, reason="the spec corpus is absent")


@pytest.mark.parametrize("name", SPECS)
def test_a_valid_spec_runs_to_finite_results(name):
    recording = run(CORPUS / name)
    assert not recording.run["aborted"]
    for data in recording.monitors.values():
        values = data.watts if hasattr(data, "watts") else data.values
        assert np.isfinite(values).all()
        assert values.any()
