import numpy as np
import pytest

from tests.backends import skip_if_emulated
from tests.physics.acceptance import CASES, measure, worst_error


@pytest.mark.parametrize("name", CASES)
def test_case_is_within_twice_meeps_error(device, name):
    if name not in ("slab_r", "slab_t", "lorentz_slab_t"):
        skip_if_emulated(device)
    values = measure(name, device)
    (tolerance,) = CASES[name]["tolerance"].values()
    assert worst_error(name, values) <= tolerance
    # Back ends differ in how they round, which adds up over 10,000 float32 steps.
    np.testing.assert_allclose(values, measure(name, "cpu"), rtol=1e-4, atol=1e-5 * values.max())
