import sys

import pytest

from tests.flows.jobs import SLAB
from yeeflow.tasks.solver_process import SolverProcess


@pytest.mark.skipif(sys.platform != "linux", reason="moves Taichi's cache by its Linux variables")
def test_a_solver_answers_in_order_and_saves_its_kernels_as_it_ends(tmp_path, monkeypatch):
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    solver, events = SolverProcess("cpu", 1), []
    last = solver.solve(SLAB.read_text(), str(tmp_path / "out"), events.append)
    solver.close()
    kinds = [event["event"] for event in [*events, last] if event]
    assert [kinds[0], *kinds[-2:]] == ["start", "progress", "done"]
    assert solver.process.returncode == 0
    assert any(tmp_path.rglob("*.tic"))
