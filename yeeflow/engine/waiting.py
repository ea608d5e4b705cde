"""Start a flow in the engine, and follow its status file."""

import base64
import contextlib
import math
import os
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import cloudpickle

from yeeflow.engine.client import ask_engine, warm_up
from yeeflow.engine.identity import call_digest
from yeeflow.engine.users_server import users_server
from yeeflow.results.runs import RunRecord, read_run, request_cancel
from yeeflow.schemas.file_root import require_allowed
from yeeflow.schemas.issues import Issue, YeeflowError

Folder = str | os.PathLike[str]
Watcher = Callable[[RunRecord], None]

CANCEL_PATIENCE_S = 5.0

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextlib.contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Waits in this block show the watcher their run, ten times a second or more."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def folder_for(output_dir: Folder | None, label: str) -> Path:
    """The absolute output folder; by default a new one under ./runs."""
    if output_dir is None:
        output_dir = f"runs/{label}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
    try:
        if not os.fspath(output_dir).strip():
            raise ValueError("it is empty")
        folder = Path(output_dir).expanduser().resolve()
        str(folder).encode()  # answers are JSON, which cannot hold undecodable names
        require_allowed(folder)
        return folder
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        message = f"{output_dir!r:.200} cannot name a folder: {error}."
        raise YeeflowError("invalid-argument", message, path="output_dir") from None


def start_run(
    flow: str,
    output_dir: Folder | None,
    checked_solve: dict[str, Any] | None = None,
    **arguments: Any,
) -> str:
    """The id of the new run, or of the same run if that is already under way in the folder.

    `checked_solve` is the solve that the flow will ask for. It begins without waiting for Prefect.
    """
    try:
        pickled = cloudpickle.dumps(arguments)
    except Exception as error:
        message = f"An argument cannot be sent to the engine process: {error}."
        fix = "Keep open files, locks and connections out of a metric's or builder's closure."
        raise YeeflowError("invalid-argument", message, fix) from None
    request = {
        "flow": flow,
        "output_dir": str(folder_for(output_dir, flow.removesuffix("_flow"))),
        "arguments": base64.b64encode(pickled).decode(),
        "sha256": call_digest(flow, checked_solve or arguments),
        "checked_solve": checked_solve,
        "sys_path": [str(Path(entry).absolute()) for entry in sys.path],
    }
    if arguments.get("cluster") is None:
        reply = ask_engine(request, arguments.get("device", "cpu"), {})
    else:
        reply = ask_engine(request, "cpu", users_server())
    if "issues" in reply:
        raise YeeflowError.of(*map(Issue.model_validate, reply["issues"]))
    return str(reply["run_id"])


def wait_for(run_id: str, wait_s: float) -> RunRecord:
    started = time.monotonic()
    while (record := read_run(run_id)).status == "running":
        waited_s = time.monotonic() - started
        if waited_s >= wait_s:
            break
        if watcher := _watcher.get():
            watcher(record)
        # Adds at most 1% to a short run, and seldom takes a core from a long one.
        time.sleep(min(max(waited_s / 100, 0.005), 0.1))
    mend_history_of(record)
    return record


def mend_history_of(*records: RunRecord) -> None:
    """After a power cut their flows still show as running. A new engine marks them Crashed."""
    if any(record.status == "interrupted" for record in records):
        with contextlib.suppress(OSError):
            warm_up()


def cancel(run_id: str) -> RunRecord:
    request_cancel(run_id)
    return wait_for(run_id, CANCEL_PATIENCE_S)


def raise_if_failed(record: RunRecord) -> None:
    if record.error:
        raise YeeflowError.of(record.error, *record.issues)


def finish(run_id: str) -> RunRecord:
    """Block until the run has completed, or raise. Ctrl-C cancels it."""
    try:
        record = wait_for(run_id, math.inf)
    except KeyboardInterrupt:
        cancel(run_id)
        raise
    if record.status == "cancelled":
        raise YeeflowError("run-cancelled", f"Run {run_id} was cancelled.")
    raise_if_failed(record)
    return record
