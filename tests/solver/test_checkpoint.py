import itertools
from dataclasses import astuple

import numpy as np
import pytest

from tests.backends import skip_if_emulated
from tests.physics import scenes as s
from yeeflow.schemas.canonical import for_execution
from yeeflow.schemas.spec import load_simulation
from yeeflow.solver.checkpoint import Checkpoint
from yeeflow.solver.solve import Stopped, solve

METAL = {"drude": [{"plasma_frequency_hz": 5e14, "linewidth_hz": 5e13}]}
SIM = for_execution(
    load_simulation(
        s.spec(
            [2.4, 0, 2.4],
            0.04,
            "pml periodic pml",
            [s.tfsf([1.2, 0, 1.2], [1, 9, 1])],
            [
                s.flux("up", 1.8),
                s.probe("p", [1.1, 0, 1.5], "Ex", interval_steps=7),
                s.snapshot("movie", "Hy", interval_steps=250),
            ],
            [s.box([1.2, 0, 1.2], [0.3, 9, 0.21], 4.0, **METAL)],
            subpixel=True,
        )
    )
)


@pytest.fixture
def interrupted(tmp_path, monkeypatch):
    monkeypatch.setenv("YEEFLOW_CHECKPOINT_S", "0")

    def interrupt(launches, device="cpu"):
        path, count = tmp_path / "checkpoint.h5", itertools.count()
        with pytest.raises(Stopped):
            solve(SIM, device, None, lambda: next(count) == launches, Checkpoint(path, "key"))
        return path

    return interrupt


@pytest.mark.parametrize("launches", [4, 11])
def test_a_resumed_solve_gives_the_same_bits(device, interrupted, launches):
    skip_if_emulated(device)
    whole = solve(SIM, device)
    resumed = solve(SIM, device, checkpoint=Checkpoint(interrupted(launches, device), "key"))
    assert 0 < resumed.run["resumed_at_step"] < resumed.run["steps_run"] == whole.run["steps_run"]
    for name, data in whole.monitors.items():
        np.testing.assert_equal(astuple(resumed.monitors[name]), astuple(data))


def test_a_foreign_or_truncated_checkpoint_is_ignored(interrupted):
    path = interrupted(4)
    saved = path.read_bytes()
    assert solve(SIM, checkpoint=Checkpoint(path, "another spec")).run["resumed_at_step"] == 0
    path.write_bytes(saved[: len(saved) // 2])
    assert solve(SIM, checkpoint=Checkpoint(path, "key")).run["resumed_at_step"] == 0
