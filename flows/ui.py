"""`python -m yeeflow.flows.ui HOST PORT`: Prefect's interface on our history, until input ends."""

import os
import sys
import threading

import uvicorn
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import RedirectResponse
from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from yeeflow.flows.engine.mender import start_mender
from yeeflow.flows.engine.settings import offline_settings
from yeeflow.results.user_folder import user_folder

FIRST_PAGE = "/v2/runs?hide-subflows=true"


def main(host: str, port: int) -> None:
    url = f"http://{host}:{port}"
    os.environ.update(
        offline_settings(),
        PREFECT_API_URL=f"{url}/api",
        PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS=url,
        PREFECT_SERVER_UI_API_URL="/api",  # so that the page also works under the name localhost
        PREFECT_SERVER_UI_STATIC_DIRECTORY=str(user_folder("ui")),
        PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT="false",
    )
    # After a power cut, flows still show as running.
    threading.Thread(target=start_mender().communicate, daemon=True).start()

    from prefect.server.api.server import create_app

    prefect_app = create_app()

    async def from_runs(scope: Scope, receive: Receive, send: Send) -> None:
        """Prefect's own first page lists only the runs that failed."""
        opened = scope.get("path") == "/" and "text/html" in Headers(scope=scope).get("accept", "")
        page = RedirectResponse(FIRST_PAGE) if opened else prefect_app
        await page(scope, receive, send)

    # A web page elsewhere must not reach this server by giving its own name our address.
    app = TrustedHostMiddleware(from_runs, allowed_hosts=[host, "localhost"])
    config = uvicorn.Config(app, host, port, log_level="warning", timeout_graceful_shutdown=1)
    server = uvicorn.Server(config)

    def stop_with_input() -> None:
        os.read(0, 1)
        server.should_exit = True

    threading.Thread(target=stop_with_input, daemon=True).start()
    server.run()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
