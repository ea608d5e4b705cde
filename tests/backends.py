"""The `device` fixture: each back end that this machine has, one after the other."""

from functools import cache

import pytest


@cache
def _devices():
    from yeeflow.solver.devices import probe

    return {found["selector"]: found for found in probe()}


@pytest.fixture(scope="module", params=["cpu", "cuda", "vulkan"])
def device(request):
    if not _devices()[request.param]["available"]:
        pytest.skip(f"no {request.param} device")
    return request.param


def skip_if_emulated(device):
    """Mesa's lavapipe does about two million cells a second, so it gets only the small cases."""
    if device != "cpu" and not _devices()[device]["real_gpu"]:
        pytest.skip("too slow on an emulated GPU")
