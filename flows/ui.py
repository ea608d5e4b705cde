"""`python -m yeeflow.flows.ui HOST PORT`: Prefect's interface on our history, until input ends."""

import os
import sys
import threading

import uvicorn
from fastapi.middleware.trustedhost import TrustedHostMiddleware

from yeeflow.flows.engine.mender import start_mender
from yeeflow.flows.engine.settings import offline_settings
from yeeflow.results.user_folder import user_folder


def main(host: str, port: int) -> None:
    url = f"http://{host}:{port}"
    os.environ.update(
        offline_settings(),
        PREFECT_API_URL=f"{url}/api",
        PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS=url,
        PREFECT_SERVER_UI_STATIC_DIRECTORY=str(user_folder("ui")),
        PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT="false",
    )
    # After a power cut, flows still show as running.
    threading.Thread(target=start_mender().communicate, daemon=True).start()

    from prefect.server.api.server import create_app

    # A web page elsewhere must not reach this server by giving its own name our address.
    app = TrustedHostMiddleware(create_app(), allowed_hosts=[host, "localhost"])
    config = uvicorn.Config(app, host, port, log_level="warning", timeout_graceful_shutdown=1)
    server = uvicorn.Server(config)

    def stop_with_input() -> None:
        os.read(0, 1)
        server.should_exit = True

    threading.Thread(target=stop_with_input, daemon=True).start()
    server.run()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
