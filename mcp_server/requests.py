"""Reads a request of the stdio transport as strictly as a spec's file, and within its limits.

The SDK's reader has no limits, keeps the last of two equal keys, and takes five times as long.
So it is handed a call without its arguments, which reach the tool through `call_arguments`.
"""

import contextlib
import json
import re
from collections.abc import Iterator
from contextvars import ContextVar
from typing import IO, Any

from yeeflow.agent_tools import TOOLS
from yeeflow.schemas.issues import YeeflowError, issue, rejection
from yeeflow.schemas.json_text import parse_object
from yeeflow.schemas.limits import MAX_REQUEST_BYTES

END_BYTES = 2**16  # at each end of a request: room for all but its arguments
_TOOL_NAME = re.compile(rf'"name"\s*:\s*"({"|".join(TOOLS)})"'.encode())

# The SDK runs a handler in the context in which its request was read.
call_arguments: ContextVar[dict[str, Any] | None] = ContextVar("call_arguments", default=None)


def lines_of(stream: IO[bytes]) -> Iterator[bytes]:
    """The middle of a line that is past the limit is left out, which keeps it past the limit."""
    while line := stream.readline(MAX_REQUEST_BYTES + 1):
        before = last = b""
        while not (last or line).endswith(b"\n") and (more := stream.readline(END_BYTES)):
            before, last = last, more
        yield line + before + last


def read_message(line: bytes) -> dict[str, Any]:
    """Sets `call_arguments`. Raises YeeflowError `spec-rejected`."""
    call_arguments.set(None)
    if len(line) > MAX_REQUEST_BYTES:
        problem = f"The request is over the limit of {MAX_REQUEST_BYTES:,} bytes."
        raise rejection([issue("spec-too-large", problem, "Give the path of a .json file.")])
    match message := parse_object(line):
        case {"method": "tools/call", "params": {"arguments": dict()} as params}:
            call_arguments.set(params.pop("arguments"))
    return message


def refusal(line: bytes, error: YeeflowError) -> dict[str, Any] | None:
    """The reply to a line that cannot be read, if what stands around its params shows a request."""
    start, end = line[:END_BYTES], line[-END_BYTES:].rstrip()
    around = start.partition(b'"params"')[0] + b'"params":{}' + end[end.rfind(b"}", 0, -1) + 1 :]
    with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
        request = json.loads(around)
        reply = {"jsonrpc": "2.0", "id": request["id"]}
        if request["method"] == "tools/call" and (tool := _TOOL_NAME.search(start + end)):
            content = [{"type": "text", "text": failure_text(tool[1].decode(), error)}]
            result = {"content": content, "isError": True, "resultType": "complete"}
            return reply | {"result": result}
        return reply | {"error": {"code": -32700, "message": str(error)}}  # JSON-RPC's parse error
    return None


def failure_text(tool: str, error: YeeflowError) -> str:
    failure = error.issue.model_dump(include={"id", "severity", "message", "fix"})
    return f"Error executing tool {tool}: {json.dumps(failure, ensure_ascii=False)}"
