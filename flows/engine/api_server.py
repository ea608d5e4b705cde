"""Prefect's API on a thread of this process, with only the services that record runs.

The stock ephemeral server loses task runs at exit, has no password and outlives a killed parent.
"""

import asyncio
import contextlib
import socket
import threading
from collections.abc import AsyncIterator
from typing import Any, cast

import uvicorn
from fastapi import FastAPI, Request, Response
from prefect.server.api import admin, artifacts, events, flow_runs, flows, logs, task_runs
from prefect.server.api import server as prefect_server
from prefect.server.database import provide_database_interface
from prefect.server.events.services.event_persister import EventPersister
from prefect.server.exceptions import ObjectNotFoundError
from prefect.server.services.task_run_recorder import TaskRunRecorder
from sqlalchemy.exc import DBAPIError, IntegrityError

from yeeflow.flows.engine.database import is_current, setup_lock, wanted_home


class ApiServer:
    def __init__(self, listener: socket.socket) -> None:
        self._started = threading.Event()
        self._stopping = asyncio.Event()
        self._loop = asyncio.new_event_loop()
        self._serving = self._loop.create_task(self._serve(listener))
        self._serving.add_done_callback(lambda _: self._started.set())
        self._thread = threading.Thread(
            target=self._loop.run_until_complete, args=(self._serving,), daemon=True
        )
        self._thread.start()
        self._started.wait()
        if self._serving.done():
            self._serving.result()

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join(timeout=10)

    async def _serve(self, listener: socket.socket) -> None:
        database = provide_database_interface()
        if not is_current(wanted_home()):  # made by us, for an earlier Prefect
            with setup_lock(wanted_home()):
                await database.create_db()
        config = uvicorn.Config(_app(), lifespan="off", log_config=None, access_log=False)
        async with _recording_services():
            serving = asyncio.create_task(uvicorn.Server(config).serve([listener]))
            self._started.set()  # the listener holds calls until they are served
            await self._stopping.wait()
        await (await database.engine()).dispose()
        serving.cancel()


def _app() -> FastAPI:
    handlers = {
        DBAPIError: _retry_soon,
        IntegrityError: prefect_server.integrity_exception_handler,
        ObjectNotFoundError: prefect_server.prefect_object_not_found_exception_handler,
    }
    # FastAPI builds each router when a request first passes it, so those that we call go first.
    used = [each.router for each in (flows, flow_runs, admin, artifacts, events, logs, task_runs)]
    others = [router for router in prefect_server.API_ROUTERS if router not in used]
    prefect_server.API_ROUTERS = cast(Any, (*used, *others))
    app = FastAPI(openapi_url=None)
    api = prefect_server.create_api_app(fast_api_app_kwargs={"exception_handlers": handlers})
    app.mount("/api", api)
    return app


async def _retry_soon(request: Request, error: Exception) -> Response:
    """When SQLite is busy, a client without this header sleeps for two seconds."""
    response = await prefect_server.custom_internal_exception_handler(request, error)
    response.headers["Retry-After"] = "0.05"
    return response


@contextlib.asynccontextmanager
async def _recording_services() -> AsyncIterator[None]:
    services = TaskRunRecorder(), EventPersister()  # type: ignore[no-untyped-call]
    running = [asyncio.create_task(service.start()) for service in services]
    for service in services:
        await service.started_event.wait()
    yield
    await asyncio.gather(*(service.stop() for service in services))
    await asyncio.gather(*running, return_exceptions=True)
