"""What a flow or a stage tells the people who watch it."""

import base64
import contextvars
import re
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import TypeVar

from prefect import get_run_logger
from prefect.artifacts import create_image_artifact, create_markdown_artifact
from prefect.exceptions import CancelledRun

from yeeflow.results.runs import Progress
from yeeflow.tasks.active_run import active_run
from yeeflow.tasks.solver_process import POLL_S, STOP_PATIENCE_S

R = TypeVar("R")


def report(message: str, fraction: float | None = None) -> None:
    """Set the progress that run_status, MCP clients and the command line show."""
    if run := active_run.get():
        run.report(Progress(message=message, fraction=fraction))


def raise_if_cancelled() -> None:
    if (run := active_run.get()) and run.should_stop():
        raise CancelledRun("The run was cancelled.")


def until_cancelled(work: Callable[[], R]) -> R:
    """Work that cannot look for a cancel, such as a mode solve, is left behind by one."""
    outcome: Future[R] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(attempt,), daemon=True).start()
    try:
        while not wait([outcome], POLL_S).done:
            raise_if_cancelled()
    except CancelledRun:
        wait([outcome], STOP_PATIENCE_S + 2 * POLL_S)  # a solve does stop, and must before we do
        raise
    return outcome.result()


def log(text: str) -> None:
    get_run_logger().info("%s", text)


def publish_markdown(key: str, text: str, description: str | None = None) -> None:
    create_markdown_artifact(text, key=key, description=description)


def publish_image(key: str, png_path: Path, description: str) -> None:
    url = f"data:image/png;base64,{base64.b64encode(Path(png_path).read_bytes()).decode()}"
    create_image_artifact(url, key=key, description=description)


def markdown_text(text: str) -> str:
    """A user's text, escaped so that it stays text in an artifact."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
