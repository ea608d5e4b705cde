"""Prefect's API on a thread of this process, with only the services that record runs.

The stock ephemeral server loses task runs at exit, has no password and outlives a killed parent.
"""

import asyncio
import base64
import contextlib
import hmac
import socket
import threading
from collections.abc import AsyncIterator
from datetime import timedelta
from typing import cast

import uvicorn
from fastapi import FastAPI, Request, Response
from prefect.server.api import admin, artifacts, events, flow_runs, flows, logs, task_runs
from prefect.server.database import provide_database_interface
from prefect.server.events.services import event_persister
from prefect.server.exceptions import ObjectNotFoundError
from prefect.server.services import task_run_recorder
from prefect.server.utilities.messaging import create_consumer
from prefect.settings import PREFECT_SERVER_API_AUTH_STRING
from sqlalchemy.exc import DBAPIError, IntegrityError
from starlette.types import ASGIApp, Receive, Scope, Send

from yeeflow.flows.engine.database import is_current, setup_lock, wanted_home

BATCH_EVENTS, TASK_FLUSH_S = 200, 0.1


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
    """Only the routes that record a run, as they are: Prefect's whole app is slower to start."""
    used = flows, flow_runs, admin, artifacts, events, logs, task_runs
    api = FastAPI(
        routes=[route for module in used for route in module.router.routes],
        exception_handlers={DBAPIError: _answer_error, ObjectNotFoundError: _answer_error},
        openapi_url=None,
    )
    app = FastAPI(openapi_url=None)
    app.mount("/api", _behind_password(api))
    return app


def _behind_password(app: ASGIApp) -> ASGIApp:
    """Prefect's websockets ask for the password themselves."""
    expected = b"Basic " + base64.b64encode(PREFECT_SERVER_API_AUTH_STRING.value().encode())

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        given = dict(scope["headers"]).get(b"authorization", b"")
        allowed = scope["type"] == "websocket" or hmac.compare_digest(given, expected)
        await (app if allowed else Response(status_code=401))(scope, receive, send)

    return guarded


async def _answer_error(request: Request, error: Exception) -> Response:
    from prefect.server.api import server  # not before it is needed: it loads every route

    if isinstance(error, ObjectNotFoundError):
        return await server.prefect_object_not_found_exception_handler(request, error)
    if isinstance(error, IntegrityError):
        return await server.integrity_exception_handler(request, error)
    response = await server.custom_internal_exception_handler(request, error)
    response.headers["Retry-After"] = "0.05"  # else a client sleeps for 2 s when SQLite is busy
    return response


@contextlib.asynccontextmanager
async def _recording_services() -> AsyncIterator[None]:
    """Prefect's own services write each event by itself, or else wait a whole second."""
    async with (
        task_run_recorder.consumer(BATCH_EVENTS, cast(int, TASK_FLUSH_S)) as record_task,
        event_persister.create_handler(BATCH_EVENTS, timedelta(seconds=5)) as record_event,
    ):
        consuming = [
            asyncio.create_task(create_consumer("events").run(handler))
            for handler in (record_task, record_event)
        ]
        yield
        for consumer in consuming:
            consumer.cancel()
        await asyncio.wait(consuming)
