"""Ends a run soon after the user's own Prefect server has gone.

Prefect alone would take minutes, as each call on a flow's way out goes through all its retries.
"""

import contextlib
import contextvars
import threading
from collections.abc import Iterator

from prefect.settings import Settings, temporary_settings

from yeeflow.schemas.issues import YeeflowError
from yeeflow.tasks.active_run import active_run
from yeeflow.tasks.awake import awake_s
from yeeflow.tasks.cluster.prefect_server import server_problem

LOOK_INTERVAL_S = 2.0
LOSS_PATIENCE_S = 10.0  # enough for a restart, and less than the retries of one call


@contextlib.contextmanager
def watching_server() -> Iterator[None]:
    ended = threading.Event()
    with temporary_settings() as settings:  # a copy, for this run alone
        watch = contextvars.copy_context().run
        threading.Thread(target=watch, args=(_watch, settings, ended), daemon=True).start()
        try:
            yield
        finally:
            ended.set()


def _watch(settings: Settings, ended: threading.Event) -> None:
    lost_at = None
    while not ended.wait(LOOK_INTERVAL_S):
        problem = server_problem()
        lost_at = (lost_at or awake_s()) if problem else None
        if problem and lost_at and awake_s() - lost_at >= LOSS_PATIENCE_S:
            if run := active_run.get():
                run.give_up(YeeflowError("prefect-unreachable", problem))
            settings.client.max_retries = 0  # Prefect reads it before each try
            return
