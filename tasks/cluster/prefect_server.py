"""Whether the Prefect server of the current settings can take a run's history."""

import httpx
from prefect.client.orchestration import get_client
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, get_current_settings, temporary_settings

PATIENCE_S = 30.0  # a new server's first answer is slow; one that is down refuses at once


def server_problem() -> str | None:
    try:
        with (
            temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 0}),
            get_client({"timeout": PATIENCE_S}, sync_client=True) as client,
        ):
            client.raise_for_api_version_mismatch()
            client.read_flow_runs(limit=1)  # unlike the health check, it needs the password
    except (httpx.HTTPError, httpx.InvalidURL, RuntimeError, ValueError) as error:
        cause = error.__cause__ or error
        reason = " ".join(str(cause).split())[:200] or type(cause).__name__
        return f"The Prefect server at {get_current_settings().api.url} cannot be used: {reason}."
    return None
