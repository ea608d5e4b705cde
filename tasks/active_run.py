"""The run that the calling code belongs to: where its progress goes, and whether it should stop."""

import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from yeeflow.results.room import coded_failure
from yeeflow.results.runs import OwnedRun, Progress
from yeeflow.schemas.issues import YeeflowError
from yeeflow.tasks.solve import Solve

Answer = dict[str, Any]

# Asking Prefect costs milliseconds that are taken from the solver.
HISTORY_POLL_S = 0.75

active_run: ContextVar["ActiveRun | None"] = ContextVar("active_run", default=None)


class ActiveRun:
    def __init__(self, owned: OwnedRun, head_start: Solve | None = None) -> None:
        self.owned = owned
        self.head_start = head_start
        self.parent = active_run.get()
        self.cancelled_in_history: Callable[[], bool] = lambda: False
        self._history_read_at = time.monotonic()
        self._cancelled = False
        self._failure: YeeflowError | None = None
        self._progress: Progress | None = None

    def carry_out(self, work: Callable[[], Answer]) -> Answer:
        """Do the work as this run, and record how it ended."""
        token = active_run.set(self)
        try:
            answer = work()
        except BaseException as error:
            if self.head_start:
                self.head_start.stop()
            self._record_failure(error)
            raise
        finally:
            active_run.reset(token)
        self.owned.finish("completed", answer=answer)
        return answer

    def report(self, progress: Progress) -> None:
        self._progress = progress
        self._show(progress)

    def give_up(self, failure: YeeflowError) -> None:
        """Stop as after a cancel, but end with this failure."""
        self._failure, self._cancelled = failure, True

    def should_stop(self) -> bool:
        if not self._cancelled and time.monotonic() > self._history_read_at + HISTORY_POLL_S:
            self._history_read_at = time.monotonic()
            if self.cancelled_in_history():
                self._cancelled = True
        if (self.parent and self.parent.should_stop()) or self.owned.cancel_requested():
            self._cancelled = True
        if self.parent and self._cancelled:  # a study cannot go on without its rung
            self.parent._cancelled = True
        return self._cancelled

    def _show(self, progress: Progress) -> None:
        if progress != self.owned.record.progress:
            self.owned.update(progress=progress)
            if self.parent:
                self.parent._show_nested(progress)

    def _show_nested(self, nested: Progress) -> None:
        own = self._progress
        message = f"{own.message}: {nested.message}" if own else nested.message
        self._show(Progress(message=message, fraction=own.fraction if own else None))

    def _record_failure(self, error: BaseException) -> None:
        if self._failure:
            self.owned.fail(self._failure)
        elif self._cancelled or isinstance(error, KeyboardInterrupt):
            self._cancelled = True  # for the threads that still work for this run
            self.owned.finish("cancelled")
        else:
            self.owned.fail(coded_failure(error, self.owned.folder))
