"""Turns a function that fills a folder into a Prefect flow with a status, a lock and a cancel."""

import contextlib
import functools
import inspect
import json
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, cast

import httpx
from prefect import Flow, State
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.objects import StateType
from prefect.context import FlowRunContext
from prefect.exceptions import CancelledRun, ObjectNotFound, PrefectException
from prefect.futures import PrefectFuture
from prefect.runtime import flow_run
from prefect.states import Cancelled
from prefect.utilities.annotations import quote
from pydantic import BaseModel
from pydantic_core import to_json

from yeeflow.flows.engine.cancel_button import offer_cancel
from yeeflow.photonics.layout import Layout
from yeeflow.results.folder import CONTROL_FOLDER
from yeeflow.results.runs import OwnedRun
from yeeflow.schemas.cluster import PRIVATE_SERVER_VARIABLE
from yeeflow.tasks.active_run import ActiveRun, Answer, active_run
from yeeflow.tasks.solver_process import POLL_S

P = ParamSpec("P")

MAX_SHOWN_PARAMETER_CHARS = 20_000  # Prefect's server refuses a run with over 512 kB
# A pause is a cancel too: the same call carries on from either.
STOPPING = (StateType.CANCELLING, StateType.CANCELLED, StateType.PAUSED)


class _FolderFlow(Flow[P, Answer]):
    """Left to itself, Prefect walks every vertex and source of a spec, twice, in Python."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return super().__call__(*map(_closed, args), **{k: _closed(v) for k, v in kwargs.items()})

    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        return {name: _shown(value) for name, value in parameters.items()}


def _closed(value: Any) -> Any:
    """Prefect opens a quote for the flow's function. Only plain data may hold its futures."""
    plain = isinstance(value, dict | list) and not _holds_futures(value)
    return quote(value) if plain or isinstance(value, BaseModel | Layout) else value


def _holds_futures(data: Any) -> bool:
    """The JSON encoder walks in C, and hands over whatever is not plain."""
    others: list[Any] = []
    with contextlib.suppress(ValueError, RecursionError):  # the stages refuse such a spec
        json.dumps(data, default=others.append, skipkeys=True)
    return any(isinstance(other, PrefectFuture | State) for other in others)


def _shown(value: Any) -> Any:
    value = value.unwrap() if isinstance(value, quote) else value
    with contextlib.suppress(ValueError):
        text = to_json(value, inf_nan_mode="strings", fallback=_placeholder)
        if len(text) <= MAX_SHOWN_PARAMETER_CHARS:
            return json.loads(text)
    return _placeholder(value)


def _placeholder(value: Any) -> str:
    return f"<{type(value).__name__}>"


def run_flow(
    name: str, claim: Callable[[Path, dict[str, Any]], object] | None = None
) -> Callable[[Callable[P, Answer]], Flow[P, Answer]]:
    """The function takes `output_dir` and returns a small dict that JSON can hold.

    `claim(folder, arguments)` may refuse a folder before the run's status is first written to it.
    """

    def decorate(function: Callable[P, Answer]) -> Flow[P, Answer]:
        @functools.wraps(function)
        def body(*args: P.args, **kwargs: P.kwargs) -> Answer:
            arguments = inspect.signature(function).bind(*args, **kwargs).arguments
            folder = Path(arguments["output_dir"]).expanduser().resolve()
            if claim and folder.exists() and not (folder / CONTROL_FOLDER).exists():
                claim(folder, arguments)
            try:
                return _in_folder(folder, function.__name__, lambda: function(*args, **kwargs))
            except CancelledRun as cancel:
                return cast(Answer, Cancelled(message=str(cancel)))

        return _FolderFlow(
            body,
            name=name,
            flow_run_name=_run_name,
            validate_parameters=False,  # the stages do, with coded issues
            persist_result=False,
        )

    return decorate


def _run_name() -> str:
    return "/".join(Path(flow_run.parameters["output_dir"]).parts[-2:])


def _in_folder(folder: Path, flow: str, work: Callable[[], Answer]) -> Answer:
    run = active_run.get()
    if run and run.owned.folder == folder:  # the engine or a parent flow holds the lock
        _link_to_history(run)
        return work()
    run = ActiveRun(OwnedRun(folder, flow, listed=run is None))
    _link_to_history(run)
    return run.carry_out(work)


def _link_to_history(run: ActiveRun) -> None:
    context = FlowRunContext.get()
    if run.owned.record.flow_run_id or not context or not context.flow_run:
        return
    client, flow_run_id = cast(SyncPrefectClient, context.client), context.flow_run.id

    def cancelled_in_history() -> bool:
        try:
            seen = client.read_flow_run(flow_run_id)
        except ObjectNotFound:  # deleted
            return True
        except (httpx.HTTPError, PrefectException):  # losing the history must not lose the run
            return False
        if not seen.deployment_id and not run.parent:
            offer_cancel(flow_run_id)
        return seen.state_type in STOPPING

    private = PRIVATE_SERVER_VARIABLE in os.environ
    run.cancelled_in_history = cancelled_in_history if private else _briefly(cancelled_in_history)
    run.owned.update(flow_run_id=str(flow_run_id))


def _briefly(ask: Callable[[], bool]) -> Callable[[], bool]:
    """Asks on a thread: a server that is down takes a minute to fail, and the run must not wait."""
    asking, said_yes = threading.Lock(), threading.Event()

    def wait_for_answer() -> None:
        with asking, contextlib.suppress(RuntimeError):  # the client closes with its flow
            if ask():
                said_yes.set()

    def answer_so_far() -> bool:
        if not asking.locked():
            (thread := threading.Thread(target=wait_for_answer, daemon=True)).start()
            thread.join(POLL_S)
        return said_yes.is_set()

    return answer_so_far
