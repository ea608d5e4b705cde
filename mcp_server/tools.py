"""The registry's tools in MCP's terms."""

import base64
import contextlib
import functools
import json
import math
import threading
import time
import traceback
from concurrent.futures import CancelledError
from typing import Any

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from pydantic_core import to_json

from yeeflow.agent_tools import TOOLS
from yeeflow.agent_tools.definition import define
from yeeflow.agent_tools.plots import Plot
from yeeflow.engine.client import warm_up
from yeeflow.engine.waiting import Watcher, watching
from yeeflow.mcp_server.requests import failure_text
from yeeflow.results.answers import within_limit
from yeeflow.results.runs import RunRecord
from yeeflow.schemas.issues import YeeflowError

PROGRESS_INTERVAL_S = 0.5
WARM_UP_DELAY_S = 1.0


def warm_up_soon() -> None:
    """Have the engine ready for the first run, unless the client only came to list the tools."""

    def start() -> None:
        with contextlib.suppress(OSError):  # the first run reports it
            warm_up()

    timer = threading.Timer(WARM_UP_DELAY_S, start)
    timer.daemon = True
    timer.start()


@functools.cache
def listing() -> list[types.Tool]:
    return [
        types.Tool(
            name=name,
            description=define(name).description,
            input_schema=define(name).input_schema(),
            output_schema=define(name).output_schema(),
            annotations=types.ToolAnnotations.model_validate(define(name).annotations()),
        )
        for name, tool in TOOLS.items()
    ]


async def call(
    context: ServerRequestContext[Any], name: str, arguments: dict[str, Any]
) -> types.CallToolResult:
    if name not in TOOLS:
        return types.CallToolResult(content=[_text(f"Unknown tool: {name[:200]}")], is_error=True)
    abandoned = threading.Event()
    try:
        return await anyio.to_thread.run_sync(
            functools.partial(_answer, name, arguments, _progress_sender(context, abandoned)),
            abandon_on_cancel=True,
            # Waiting tools must not use up the threads that read and write the pipes.
            limiter=anyio.CapacityLimiter(math.inf),
        )
    finally:
        abandoned.set()


def _answer(name: str, arguments: dict[str, Any], watcher: Watcher) -> types.CallToolResult:
    try:
        with watching(watcher):
            answer = define(name).call(arguments)
        data = within_limit(json.loads(to_json(answer, inf_nan_mode="null")))
    except CancelledError:
        raise
    except Exception as error:
        if not isinstance(error, YeeflowError):
            traceback.print_exc()
        text = failure_text(name, YeeflowError.wrap(error))
        return types.CallToolResult(content=[_text(text)], is_error=True)
    key = TOOLS[name].block_per_item_of
    blocks = [_text(to_json(item).decode()) for item in (data[key] if key else [data])]
    return types.CallToolResult(content=[*blocks, *_images(answer)], structured_content=data)


def _images(answer: object) -> list[types.ImageContent]:
    pictures = [answer._repr_png_()] if isinstance(answer, Plot) else []
    texts = (base64.b64encode(png).decode() for png in pictures)
    return [types.ImageContent(type="image", data=text, mime_type="image/png") for text in texts]


def _progress_sender(context: ServerRequestContext[Any], abandoned: threading.Event) -> Watcher:
    started = sent_at = time.monotonic()

    def send(record: RunRecord) -> None:
        nonlocal sent_at
        if abandoned.is_set():  # the wait ends, and the run goes on
            raise CancelledError
        if record.progress and time.monotonic() - sent_at > PROGRESS_INTERVAL_S:
            sent_at = time.monotonic()
            # MCP wants a value that only rises, which a study's fraction is not: send seconds.
            message = f"Run {record.run_id}: {record.progress.message}"
            with contextlib.suppress(RuntimeError):  # the server is closing
                report = context.session.report_progress
                anyio.from_thread.run(report, round(sent_at - started, 2), None, message)

    return send


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text)
