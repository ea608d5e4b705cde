"""The stdio transport, made to answer what it was asked before the end of input stops it."""

import contextlib
import json
from collections.abc import AsyncIterator, Callable
from typing import Any

import anyio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from yeeflow.mcp_server.requests import lines_of, read_message, refusal
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.processes import claim_stdout

PATIENCE_S = 60.0  # outlasts the default wait of a run tool


class _Pipes:
    """Standard input and output as the SDK uses them, with a note of the requests in hand."""

    def __init__(self, after_reply: Callable[[], object]) -> None:
        self._output = anyio.wrap_file(claim_stdout())
        self._writing = anyio.Lock()  # the SDK's replies, and our refusals
        self._after_reply = after_reply
        self._unanswered: set[str] = set()

    async def __aiter__(self) -> AsyncIterator[str]:
        with open(0, "rb", closefd=False) as stream:
            lines = lines_of(stream)
            while line := await anyio.to_thread.run_sync(next, lines, b""):
                try:
                    message = read_message(line)
                except YeeflowError as error:
                    if reply := refusal(line, error):
                        await self.write(json.dumps(reply) + "\n")
                else:
                    self._note(message, received=True)
                    yield json.dumps(message)
        with anyio.move_on_after(PATIENCE_S):
            while self._unanswered:
                await anyio.sleep(0.01)

    async def write(self, line: str) -> None:
        async with self._writing:
            with contextlib.suppress(BrokenPipeError):  # the client has left
                await self._output.write(line)
                await self._output.flush()
        self._note(json.loads(line), received=False)
        self._after_reply()

    async def flush(self) -> None:
        """`write` has done it."""

    def _note(self, message: dict[str, Any], received: bool) -> None:
        with contextlib.suppress(LookupError, TypeError):
            if not received:
                if "method" not in message:
                    self._unanswered.discard(str(message["id"]))
            elif message["method"] == "notifications/cancelled":
                self._unanswered.discard(str(message["params"]["requestId"]))
            elif type(message["id"]) in (int, str):
                self._unanswered.add(str(message["id"]))


async def serve(server: Server[Any], after_reply: Callable[[], object]) -> None:
    pipes: Any = _Pipes(after_reply)
    async with stdio_server(pipes, pipes) as (requests, replies):
        await server.run(requests, replies, server.create_initialization_options())
