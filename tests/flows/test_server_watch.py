"""A server that is gone ends the run; one that comes back does not."""

import itertools

import pytest
from prefect.exceptions import CancelledRun
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES

from tests.flows.jobs import eventually
from yeeflow.flows.engine import server_watch
from yeeflow.results.runs import OwnedRun
from yeeflow.tasks.active_run import ActiveRun


def test_only_a_lasting_loss_of_the_server_ends_the_run(tmp_path, monkeypatch):
    answers = iter(["a blip", "a blip", None] * 5 + ["gone"] * 9)
    monkeypatch.setattr(server_watch, "server_problem", lambda: next(answers))
    monkeypatch.setattr(server_watch, "awake_s", itertools.count(1, 3).__next__)
    monkeypatch.setattr(server_watch, "LOOK_INTERVAL_S", 0)
    run, retries = ActiveRun(OwnedRun(tmp_path, "sweep", listed=False)), retries_now()

    def work():
        with server_watch.watching_server():
            eventually(lambda: retries_now() == 0 and run.should_stop())
            raise CancelledRun

    with pytest.raises(CancelledRun):
        run.carry_out(work)
    record = run.owned.record
    assert (record.status, record.error.id) == ("failed", "prefect-unreachable")
    assert record.error.message == "gone"
    assert retries_now() == retries > 0


def retries_now():
    return PREFECT_CLIENT_MAX_RETRIES.value()
