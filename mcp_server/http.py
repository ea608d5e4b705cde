"""The streamable HTTP transport: on loopback only, behind a token."""

import hmac
import os
import secrets
import socket
import sys
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from yeeflow.schemas.issues import YeeflowError

HOST = "127.0.0.1"
TOKEN_VARIABLE = "YEEFLOW_MCP_TOKEN"
SHORTEST_TOKEN = 16
SHUTDOWN_S = 2  # a client may hold a stream open for ever


async def serve(server: Server[Any], port: int) -> None:
    given = os.environ.pop(TOKEN_VARIABLE, None)  # the engine has no need of it
    if given is not None and len(given) < SHORTEST_TOKEN:
        message = f"{TOKEN_VARIABLE} has fewer than {SHORTEST_TOKEN} characters."
        raise YeeflowError(
            "invalid-argument", message, "Lengthen it, or unset it to get a new one."
        )
    token = given or secrets.token_urlsafe(32)
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        message = f"Cannot listen on port {port}: {error}."
        raise YeeflowError("invalid-argument", message, "Choose another --port.") from None
    hosts = [f"{name}:{listener.getsockname()[1]}" for name in (HOST, "localhost")]
    checks = TransportSecuritySettings(
        allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts]
    )
    app = _behind_token(server.streamable_http_app(transport_security=checks), token)
    print(f"Serving http://{hosts[0]}/mcp", file=sys.stderr)
    print(f"Authorization: Bearer {f'${TOKEN_VARIABLE}' if given else token}", file=sys.stderr)
    config = uvicorn.Config(
        app, log_level="warning", ws="none", lifespan="on", timeout_graceful_shutdown=SHUTDOWN_S
    )
    await uvicorn.Server(config).serve([listener])


def _behind_token(app: ASGIApp, token: str) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, sent = dict(scope.get("headers", ())).get(b"authorization", b"").partition(b" ")
        known = scheme.lower() == b"bearer" and hmac.compare_digest(sent, os.fsencode(token))
        refusal = PlainTextResponse("Send the server's token.", 401, {"WWW-Authenticate": "Bearer"})
        await (app if known or scope["type"] == "lifespan" else refusal)(scope, receive, send)

    return guarded
