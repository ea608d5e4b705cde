"""Keeps the tests out of the user's Prefect home and data folder, and gives them one engine."""

import os

import pytest

from yeeflow.engine.client import shut_down


@pytest.fixture(scope="session", autouse=True)
def private_homes(tmp_path_factory):
    homes = tmp_path_factory.mktemp("homes")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("PREFECT_")]:
            patch.delenv(name)
        patch.setenv("PREFECT_HOME", str(homes / "prefect"))
        patch.setenv("YEEFLOW_HOME", str(homes / "yeeflow"))
        patch.setenv("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
        patch.setenv("DO_NOT_TRACK", "1")
        yield homes
        shut_down()
