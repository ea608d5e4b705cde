import numpy as np
import pytest

from tests.physics.acceptance import CASES, measure, worst_error


@pytest.mark.parametrize("name", CASES)
def test_case_is_within_twice_meeps_error(device, name):
    values = measure(name, device)
    (tolerance,) = CASES[name]["tolerance"].values()
    assert worst_error(name, values) <= tolerance
    # Back ends differ in how they round, which adds up over 10,000 float32 steps.
    np.testing.assert_allclose(values, measure(name, "cpu"), rtol=1e-4, atol=1e-5 * values.max())
