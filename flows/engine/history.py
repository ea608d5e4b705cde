"""The run history as one engine keeps it: opened, mended after a crash, and settled at exit."""

import contextlib
import gc
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator

import httpx
from filelock import FileLock
from prefect import tags
from prefect.client.orchestration import get_client
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import TERMINAL_STATES
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.states import Crashed

from yeeflow.flows.engine.api_server import ApiServer
from yeeflow.flows.engine.database import wanted_home
from yeeflow.flows.engine.mender import start_mender
from yeeflow.flows.engine.server_watch import watching_server
from yeeflow.flows.engine.settings import engine_marks, orphaned_engines
from yeeflow.results.room import full_disk
from yeeflow.schemas.issues import YeeflowError
from yeeflow.tasks.active_run import Answer
from yeeflow.tasks.cluster.prefect_server import server_problem
from yeeflow.tasks.stage import ENGINE_TAG_PREFIX, latest_task_runs

SETTLE_PATIENCE_S = 10.0
UNFINISHED = {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}
_UNWRITABLE = (httpx.HTTPStatusError, httpx.TransportError, OSError)


class History:
    def __init__(self, listener: socket.socket | None) -> None:
        self._server = ApiServer(listener) if listener else None
        self._mender = start_mender()
        self._mark: _Mark | None = None
        self._marking = threading.Lock()
        gc.freeze()
        gc.enable()
        with contextlib.suppress(*_UNWRITABLE):  # the first run reports it
            mend_orphans()

    def record(self, call_flow: Callable[[], Answer]) -> Answer:
        watch = contextlib.nullcontext() if self._server else watching_server()
        try:
            with watch, self._marked() as tag, tags(tag):
                mend_orphans()
                return call_flow()
        except (*_UNWRITABLE, RuntimeError) as error:  # Prefect's client wraps its first failure
            if not self._server and (problem := server_problem()):
                raise YeeflowError("prefect-unreachable", problem) from None
            raise full_disk(error, wanted_home()) or error from None

    def close(self) -> None:
        EventsWorker.drain_all(timeout=SETTLE_PATIENCE_S)
        APILogWorker.drain_all(timeout=SETTLE_PATIENCE_S)
        with contextlib.suppress(*_UNWRITABLE):
            if self._mark:
                if self._server:  # the user's own goes on recording without us
                    _wait_for_task_runs()
                self._mark.remove()
            mend_orphans()
        self._mender.kill()
        if self._server:
            self._server.stop()
        self._mender.wait()

    @contextlib.contextmanager
    def _marked(self) -> Iterator[str]:
        """A mark under which the history could not be written is left as an orphan, to mend."""
        with self._marking:
            mark = self._mark = self._mark or _Mark()
            mark.runs += 1
        try:
            yield mark.tag
        except Exception as error:
            if isinstance(error, _UNWRITABLE) or full_disk(None, wanted_home()):
                self._mark = None
            raise
        finally:
            with self._marking:
                mark.runs -= 1
                if mark is not self._mark and not mark.runs:
                    mark.lock.release()


class _Mark:
    """A locked file named by the tag of our flows. Once it is unlocked, nobody will end them."""

    def __init__(self) -> None:
        self.tag, self.runs = ENGINE_TAG_PREFIX + secrets.token_hex(4), 0
        self.lock = FileLock(engine_marks() / self.tag, thread_local=False)
        self.lock.acquire()

    def remove(self) -> None:
        self.lock.release()
        (engine_marks() / self.tag).unlink(missing_ok=True)


def mend_orphans() -> None:
    for mark in orphaned_engines():
        _mark_crashed(mark.name)
        mark.unlink(missing_ok=True)


def _mark_crashed(tag: str) -> None:
    """End the flows and tasks that a killed engine left running."""
    message = "The yeeflow engine was killed, or could not write to the history."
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
