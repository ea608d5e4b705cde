"""The run history as one engine keeps it: opened, mended after a crash, and settled at exit."""

import gc
import secrets
import socket
import time
from collections.abc import Callable

from filelock import FileLock
from prefect import tags
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import TERMINAL_STATES
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.states import Crashed

from yeeflow.flows.engine.api_server import ApiServer
from yeeflow.flows.engine.settings import engine_marks, orphaned_engines
from yeeflow.tasks.active_run import Answer
from yeeflow.tasks.stage import ENGINE_TAG_PREFIX, latest_task_runs

SETTLE_PATIENCE_S = 10.0
UNFINISHED = {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}


class History:
    def __init__(self, listener: socket.socket) -> None:
        self._server = ApiServer(listener)
        self._tag = ENGINE_TAG_PREFIX + secrets.token_hex(4)
        self._mark = FileLock(engine_marks() / self._tag, thread_local=False)
        self._mark.acquire()
        for mark in orphaned_engines():
            _mark_crashed(mark.name)
            mark.unlink(missing_ok=True)
        gc.freeze()
        gc.enable()

    def record(self, call_flow: Callable[[], Answer]) -> Answer:
        """The tag lets a later engine find this run, should this one be killed."""
        with tags(self._tag):
            return call_flow()

    def close(self) -> None:
        EventsWorker.drain_all(timeout=SETTLE_PATIENCE_S)
        APILogWorker.drain_all(timeout=SETTLE_PATIENCE_S)
        _wait_for_task_runs()
        self._server.stop()
        self._mark.release()
        (engine_marks() / self._tag).unlink(missing_ok=True)


def _mark_crashed(tag: str) -> None:
    """End the flows and tasks that a killed engine left running."""
    message = "The yeeflow engine was killed."
    flow_runs = FlowRunFilter.model_validate({"tags": {"all_": [tag]}})
    with get_client(sync_client=True) as client:
        for task_run in client.read_task_runs(
            flow_run_filter=flow_runs,
            task_run_filter=TaskRunFilter.model_validate({"state": UNFINISHED}),
        ):
            client.set_task_run_state(task_run.id, Crashed(message=message), force=True)
        unfinished = {"tags": {"all_": [tag]}, "state": UNFINISHED}
        for run in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(unfinished)):
            client.set_flow_run_state(run.id, Crashed(message=message), force=True)


def _wait_for_task_runs() -> None:
    if not latest_task_runs:
        return
    ended = TaskRunFilter.model_validate(
        {"id": {"any_": list(latest_task_runs)}, "state": {"type": {"any_": list(TERMINAL_STATES)}}}
    )
    deadline = time.monotonic() + SETTLE_PATIENCE_S
    with get_client(sync_client=True) as client:
        while len(client.read_task_runs(task_run_filter=ended)) < len(latest_task_runs):
            if time.monotonic() > deadline:
                return
            time.sleep(0.03)
