"""Turns a plain function into a Prefect task."""

import functools
import logging
from collections import deque
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast
from uuid import UUID

from prefect import Task
from prefect.cache_policies import NO_CACHE
from prefect.context import TagsContext
from prefect.exceptions import CancelledRun
from prefect.states import Cancelled, Completed

from yeeflow.tasks.progress import raise_if_cancelled, until_cancelled

P = ParamSpec("P")
R = TypeVar("R")

ENGINE_TAG_PREFIX = "yeeflow-engine-"
# Prefect records tasks after the fact. An engine waits for these before it exits.
latest_task_runs: deque[UUID] = deque(maxlen=50)


def stage(
    name: str, was_cached: Callable[[Any], bool] = lambda _: False
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Each call of the function shows as a task, which a cancel leaves Cancelled, not Failed.

    It ends as Cached if `was_cached` says so of the function's value.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        task = Task(
            _attempt,
            name=name,
            task_run_name=name,
            description=function.__doc__,
            cache_policy=NO_CACHE,
            persist_result=False,
        )
        task.task_key = name

        @functools.wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            raise_if_cancelled()
            # Values go round Prefect, which would walk through every vertex of a spec.
            results: list[R] = []

            def work() -> Any:
                results.append(until_cancelled(lambda: function(*args, **kwargs)))
                return Completed(name="Cached") if was_cached(results[0]) else None

            # Each tag on a task costs a call to the server.
            tags = {
                t for t in TagsContext.get().current_tags if not t.startswith(ENGINE_TAG_PREFIX)
            }
            with TagsContext(current_tags=tags):
                state = task(work, return_state=True)
            latest_task_runs.append(cast(UUID, state.state_details.task_run_id))
            if not state.is_completed():
                state.result()  # raises what the function raised
            return results[0]

        return call

    return decorate


def hide_routine_logs() -> None:
    """A line for every task that ends well would bury what the stages have to say."""
    routine = ("Finished in state Completed()", "Finished in state Cached(type=COMPLETED)")
    logging.getLogger("prefect.task_runs").addFilter(lambda line: line.msg not in routine)


def _attempt(work: Callable[[], Any]) -> Any:
    try:
        return work()
    except CancelledRun as cancel:
        return Cancelled(message=str(cancel))
