import pytest

from benchmarks.studies.in_process import run_study
from yeeflow.convergence.request import checked_study


@pytest.fixture(scope="session")
def solves(tmp_path_factory):
    return tmp_path_factory.mktemp("solves")


@pytest.fixture
def study(solves):
    """Runs the planner and the solver in this process; gives the verdict's name and the Verdict."""

    def run(spec, metric, cell_steps=1e9, **tolerance):
        asked = checked_study(spec, metric, **tolerance)
        verdict = run_study(asked, solves, cell_steps)[1]
        return verdict.finding.verdict(asked.tolerance), verdict

    return run
