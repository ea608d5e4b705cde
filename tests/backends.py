"""The `device` fixture: each back end that this machine has, one after the other."""

from functools import cache

import pytest


@cache
def _present():
    from yeeflow.solver.devices import probe

    return {found["selector"] for found in probe() if found["available"]}


@pytest.fixture(scope="module", params=["cpu", "cuda", "vulkan"])
def device(request):
    if request.param not in _present():
        pytest.skip(f"no {request.param} device")
    return request.param
